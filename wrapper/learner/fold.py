"""Fold the pending records of a state folder into its snapshots, and write the plans."""

import contextlib
import traceback
from collections.abc import Callable, Collection
from random import Random

from ..core.shapes import Preset, Record, Snapshot, Solver, Workload
from ..core.space import for_lp
from ..methods.options import Options
from ..methods.registry import read_plan
from ..state import files, snapshots, upkeep
from ..state.home import LEDGER, Home
from . import accounts
from .planner import absorb, replan

MOST_RELATIVES = 8  # Each is a snapshot to read.
MOST_AT_ONCE = 2000  # Records of one workload, so that a backlog does not have to fit in memory.


def fold(home: Home, rng: Random, keys: Collection[str] | None = None) -> tuple[list[Record], list[str]]:
    """Returns the solves that were folded in, and what stood in the way of others. `keys` confines it to those."""
    solves: list[Record] = []
    problems = []
    upkeep.adopt_killed_calls(home)
    for key, names in snapshots.pending(home).items():
        if keys is not None and key not in keys:
            continue
        try:
            for start in range(0, len(names), MOST_AT_ONCE):
                some = names[start : start + MOST_AT_ONCE]
                if key == LEDGER:
                    _fold_ledger(home, some)
                else:
                    solves += update(home, key, rng, some)
        except files.TooNew as error:
            problems.append(f"{error} is from a later release")
        except OSError as error:
            problems.append(str(error))
        except Exception:  # One workload must not keep the others from learning.
            log_failure(home)
            problems.append(f"the learner has failed; the reason is in {home.log}")
    return solves, problems


def replace_missing_plans(home: Home, rng: Random) -> None:
    """A plan is derived, so one that is lost or of another shape is made again from its snapshot."""
    for key in set(home.names(home.workloads)) - {LEDGER}:
        with contextlib.suppress(OSError, files.TooNew):
            if (snapshot := snapshots.view(home, key).snapshot) and not read_plan(home, snapshot["workload"]):
                update(home, key, rng, [])


def log_failure(home: Home) -> None:
    with contextlib.suppress(OSError):
        files.replace(home.log, traceback.format_exc().encode(errors="replace"))


def _fold_ledger(home: Home, names: list[str]) -> None:
    while not snapshots.commit(home, seen := snapshots.view(home, LEDGER, names), accounts.ledger(seen)):
        pass


def update(
    home: Home, key: str, rng: Random, names: list[str], change: Callable[[Snapshot | None], Snapshot] | None = None
) -> list[Record]:
    """Fold these records into one workload, after any other change, and plan anew. Returns the records."""
    while True:
        seen = snapshots.view(home, key, names)
        snapshot, records = change(seen.snapshot) if change else seen.snapshot, [*seen.records.values()]
        if not records and names and not change and not (snapshot and set(names) & set(snapshot["folded"])):
            return []
        if snapshot is None:
            if not records:
                return []
            snapshot = snapshots.new_snapshot(records[0]["workload"], _inheritance(home, records[0]["workload"]))
        for record in records:
            absorb(snapshot, record)
        workload, solver = snapshot["workload"], fitted_solver(home, snapshot)
        plan = solver and replan(snapshot, solver, rng, home.steering(workload["solver"], workload["name"]))
        if snapshots.commit(home, seen, snapshot):
            if plan:
                home.store(home.plan_path(key), plan)
            return records


def fitted_solver(home: Home, snapshot: Snapshot) -> Solver | None:
    """The profile of the latest binary that raced, or else of any in the cache that has the workload's version."""
    workload, cached = snapshot["workload"], [name.removesuffix(".json") for name in home.names(home.cache)]
    raced = [race["solver_id"] for race in reversed(snapshot["races"]) if race["solver_id"] in cached]
    for name in dict.fromkeys(raced + [name for name in cached if name.rpartition("-")[0] == workload["solver"]]):
        solver: Solver | None = files.read_or_none(home.cache_path(name))
        if solver and solver["version"] == workload["version"] and "failed_at" not in solver:
            return for_lp(solver) if "problem" in workload and "lp" in solver else solver
    return None


def _inheritance(home: Home, workload: Workload) -> list[Preset]:
    """The best configurations of the nearest relative: the same solver and workload name, with the closest settings."""

    def distance(relative: Snapshot) -> tuple[bool, int, int]:
        other = relative["workload"]
        differences = other["pinned"].items() ^ workload["pinned"].items()
        return other["version"] != workload["version"], len(differences), -relative["calls"]

    if not Options(workload["strategy"]).priors:
        return []
    relatives: list[Snapshot] = snapshots.of_solver(home, workload["solver"], workload["name"], MOST_RELATIVES)
    relatives = [one for one in relatives if one["workload"].get("problem") == workload.get("problem")]
    return min(relatives, key=distance)["best"] if relatives else []
