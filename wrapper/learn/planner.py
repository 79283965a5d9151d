"""From one workload's snapshot and new records to its next snapshot and plan. Nothing here touches the state folder.

A method is a package beside this module. Its own `planner` has an `absorb`, an `amend` and a `replan`.
"""

from __future__ import annotations

from importlib import import_module
from random import Random
from types import ModuleType
from typing import Any

from ..core.shapes import Preset, Record, Snapshot, Solver, Strategy, Workload
from ..core.space import tunable
from ..core.strategies import with_defaults
from .evidence import cpu_seconds, observations
from .ratings import forget_departed, rate

MOST_RACES = 240
OLD_RACES = 80  # Among this many of the oldest, the long ones are kept longest.
MOST_QUARANTINED = 500


def new_snapshot(workload: Workload, inherited: list[Preset]) -> Snapshot:
    return {
        "workload": workload,
        "folded": [],
        "calls": 0,
        "wall_seconds": 0.0,
        "cpu_seconds": 0.0,
        "races": [],
        "pool": [],
        "inherited": inherited,
        "quarantine": [],
        "best": [],
        "memory": {},
    }


def _method(strategy: Strategy) -> ModuleType:
    return import_module(f".{strategy['method']}.planner", __package__)


def absorb(snapshot: Snapshot, record: Record) -> None:
    strategy = with_defaults(snapshot["workload"]["strategy"])
    snapshot["calls"] += 1
    snapshot["wall_seconds"] += record["wall_seconds"]
    snapshot["cpu_seconds"] += cpu_seconds(record)
    rate(snapshot["pool"], record, snapshot["calls"], strategy)
    quarantine = snapshot["quarantine"]
    quarantine += [
        lane["configuration"] for lane in record["lanes"] if lane["blamed"] and lane["configuration"] not in quarantine
    ]
    del quarantine[:-MOST_QUARANTINED]

    races = snapshot["races"]
    # A solo call's time says more about its threads than about its configuration.
    if observations(record) and not record.get("solo"):
        races.append(record)
    if len(races) > MOST_RACES:
        # Long races decide the total, so they stay longer; but every race goes in the end.
        shortest = min(range(OLD_RACES), key=lambda index: races[index]["wall_seconds"])
        del races[shortest if snapshot["calls"] % 10 else 0]
    _method(strategy).absorb(snapshot, record)


def amend(plan: Any, snapshot: Snapshot) -> bool:
    """Bring a plan up to the race just absorbed, without the costly part. False if the method has no such way."""
    return plan is not None and bool(_method(with_defaults(snapshot["workload"]["strategy"])).amend(plan, snapshot))


def replan(snapshot: Snapshot, solver: Solver, rng: Random) -> Any:
    """Renew the pool, and reduce what was learned to what a call needs. None if nothing was."""
    strategy = with_defaults(snapshot["workload"]["strategy"])
    if strategy["seed"]:
        rng = Random(f"{strategy['seed']}/{snapshot['calls']}")
    space = tunable(solver["space"], snapshot["workload"]["pinned"], strategy)
    plan = _method(strategy).replan(snapshot, solver, space, strategy, rng)
    forget_departed(snapshot["pool"])
    return plan
