"""Fold the pending records of a state folder into its snapshots, and write the plans."""

from __future__ import annotations

from random import Random
from typing import Any

from ..core.shapes import Preset, Record, Snapshot, Solver, Workload
from ..core.strategies import with_defaults
from ..state import files, snapshots
from ..state.home import ASIDES, Home
from .planner import absorb, new_snapshot, replan


def fold(home: Home, rng: Random, patience_seconds: float) -> tuple[list[Record], list[str]]:
    """Returns the solves that were folded in, and what stood in the way of others."""
    solves: list[Record] = []
    problems = []
    with snapshots.folding(home, patience_seconds):
        for key, names in snapshots.pending(home).items():
            try:
                snapshot = snapshots.load(home, key)
                records = snapshots.fresh_records(home, names, snapshot)
                if key == ASIDES:
                    snapshots.commit(home, key, _count_asides(snapshot, records), [*records])
                elif snapshot or records:
                    _fold_workload(home, key, snapshot, records, rng)
                    solves += records.values()
            except files.TooNew as error:
                problems.append(f"{error} is from a later release")
            except OSError as error:
                problems.append(str(error))
    return solves, problems


def _count_asides(snapshot: Any, records: dict[str, Any]) -> Any:
    snapshot = snapshot or {"folded": [], "counts": {}}
    for record in records.values():
        counts = snapshot["counts"].setdefault(record["solver"], {})
        counts[record["reason"]] = counts.get(record["reason"], 0) + 1
    return snapshot


def _fold_workload(home: Home, key: str, snapshot: Snapshot | None, records: dict[str, Record], rng: Random) -> None:
    if snapshot is None:
        workload = next(iter(records.values()))["workload"]
        snapshot = new_snapshot(workload, _inheritance(home, workload))
    for record in records.values():
        absorb(snapshot, record)
    solver = fitted_solver(home, snapshot)
    plan = replan(snapshot, solver, rng) if solver else None
    snapshots.commit(home, key, snapshot, [*records])
    if plan:
        files.write(home.plan_path(key), plan)


def fitted_solver(home: Home, snapshot: Snapshot) -> Solver | None:
    """The profile of the latest binary that raced, as far as it is still in the cache."""
    solvers = (files.read_or_none(home.cache_path(race["solver_id"])) for race in reversed(snapshot["races"]))
    return next(filter(None, solvers), None)


def _inheritance(home: Home, workload: Workload) -> list[Preset]:
    """The best configurations of the nearest relative: the same solver and workload name, with the closest settings."""

    def distance(relative: Snapshot) -> tuple[bool, int, int]:
        other = relative["workload"]
        differences = other["pinned"].items() ^ workload["pinned"].items()
        return other["version"] != workload["version"], len(differences), -relative["calls"]

    if not with_defaults(workload["strategy"])["priors"]:
        return []
    relatives: list[Snapshot] = snapshots.of_solver(home, workload["solver"], workload["name"])
    return min(relatives, key=distance)["best"] if relatives else []
