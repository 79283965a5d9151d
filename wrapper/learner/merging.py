"""Carry what was learned from one state folder to another.

Only evidence travels: races, counts and the operator's decisions. The profile and the plan are made anew here, so
nothing that comes in can name a program, or a parameter outside the allow-list.
"""

import contextlib
import copy
import os
from random import Random
from typing import Any

from ..call.solvers import load_solver
from ..core.exits import Mistake
from ..core.privacy import exported_snapshot, exported_steering
from ..core.settings import Settings
from ..core.shapes import Snapshot, Steering
from ..engines.discovery import find_binary, solver_names
from ..engines.translation.members import LIBRARIES
from ..methods import strategies
from ..state import files, snapshots
from ..state.home import LEDGER, Home, key_of
from .fold import update
from .planner import absorb, learn_from, quarantine

_MALFORMED = (ArithmeticError, AttributeError, LookupError, TypeError, ValueError)


def bundle(home: Home) -> dict[str, Any]:
    found, pending = [], snapshots.pending(home)
    for key in sorted({*home.names(home.workloads), *pending} - {LEDGER}):
        seen = snapshots.view(home, key, pending[key])
        if records := [*seen.records.values()] or seen.snapshot:
            snapshot = seen.snapshot or snapshots.new_snapshot(records[0]["workload"], [])
            snapshot["origin"] = snapshot["origin"] if seen.snapshot else records[0]["id"]
            for record in seen.records.values():
                absorb(snapshot, record)
            found.append(exported_snapshot(snapshot))
    steerings = filter(None, map(files.read_or_none, home.paths(home.steerings)))
    return {"snapshots": found, "steerings": [*map(exported_steering, steerings)]}


def merge(home: Home, content: dict[str, Any], settings: Settings, rng: Random) -> list[str]:
    """Returns what had to be left out."""
    problems = []
    for part, take in (("steerings", _merge_steering), ("snapshots", _merge_workload)):
        for theirs in content[part]:
            try:
                solver = theirs.get("workload", theirs)["solver"]
                if solver not in (*solver_names(), *LIBRARIES):
                    raise Mistake(f"there is no profile for {solver}; add it, and merge again")
                take(home, theirs, settings, rng)
            except Mistake as error:
                problems.append(f"left out a workload: {error}")
            except _MALFORMED:
                problems.append("left out a workload that is not as `solver-auto dump` writes it")
    return problems


def _merge_steering(home: Home, theirs: Any, settings: Settings, rng: Random) -> None:
    """A pin is this machine's own affair if it has one."""
    ours: Steering = home.steering(theirs["solver"], str(theirs["name"]))
    for field in ("banned", "added"):
        ours[field] += [one for one in map(dict, theirs[field]) if one and one not in ours[field]]
    if ours["pinned"] is None and theirs["pinned"] is not None:
        ours["pinned"] = dict(theirs["pinned"])
    home.store(home.steering_path(ours["solver"], ours["name"]), ours)


def _merge_workload(home: Home, theirs: Snapshot, settings: Settings, rng: Random) -> None:
    theirs = exported_snapshot(theirs)  # An earlier release's dump holds more.
    workload, environment = theirs["workload"], dict(os.environ)
    strategies.resolve("theirs", {"theirs": workload["strategy"]})
    with contextlib.suppress(OSError):  # A plan needs the profile as it fits here. Otherwise the first call sees to it.
        if binary := find_binary(workload["solver"], settings, environment):
            load_solver(workload["solver"], binary, home, environment)

    def combined(ours: Snapshot | None) -> Snapshot:
        snapshot = ours or snapshots.new_snapshot(workload, [])
        known, since = {race["id"] for race in snapshot["races"]}, snapshot["memory"].setdefault("merged_until", {})
        for race in copy.deepcopy(theirs["races"]):
            # What an earlier merge brought may have left our window since.
            if race["id"] not in known and race["id"] > since.get(theirs["origin"], ""):
                learn_from(snapshot, race)
        since[theirs["origin"]] = max((race["id"] for race in theirs["races"]), default="")
        quarantine(snapshot, [*map(dict, theirs["quarantine"])])
        for origin, tally in {**theirs["merged"], theirs["origin"]: theirs["tally"]}.items():
            if origin != snapshot["origin"] and tally.get("calls", 0) >= snapshot["merged"].get(origin, {}).get(
                "calls", 0
            ):
                snapshot["merged"][origin] = {name: float(value) for name, value in tally.items()}
        return snapshot

    update(home, key_of(workload), rng, [], combined)
