"""From one workload's snapshot and new records to its next snapshot and plan. Nothing here touches a file."""

from __future__ import annotations

import math
from random import Random

import numpy as np

from ..choose.basis import expand
from ..core.shapes import Plan, Preset, Record, Snapshot, Solver, Workload
from ..core.space import is_forbidden, normalise, without
from .evidence import observations
from .hardness import FLOOR_SECONDS, Hardness
from .pool import renew
from .ratings import rate
from .terms import Array

MOST_RACES = 240
OLD_RACES = 80  # Among this many of the oldest, the long ones are kept longest.
MOST_QUARANTINED = 500
RECENT_CALLS = 20
FEWEST_SAFE_CALLS = 8
HEIRS = 3
MOST_SOLOS = 40
SOLO_COST = 0.4, 0.3  # The prior for `solo_cost`: small solves gain more from a race than from threads.


def new_snapshot(workload: Workload, inherited: list[Preset]) -> Snapshot:
    return {
        "workload": workload,
        "folded": [],
        "calls": 0,
        "wall_seconds": 0.0,
        "races": [],
        "solos": [],
        "pool": [],
        "inherited": inherited,
        "quarantine": [],
        "best": [],
    }


def absorb(snapshot: Snapshot, record: Record) -> None:
    snapshot["calls"] += 1
    snapshot["wall_seconds"] += record["wall_seconds"]
    rate(snapshot["pool"], record)
    quarantine = snapshot["quarantine"]
    quarantine += [
        lane["configuration"] for lane in record["lanes"] if lane["blamed"] and lane["configuration"] not in quarantine
    ]
    del quarantine[:-MOST_QUARANTINED]

    races = snapshot["races"]
    if record.get("solo"):  # Its time says more about its threads than about its configuration.
        snapshot["solos"] = [*snapshot["solos"], record][-MOST_SOLOS:]
    elif observations(record):
        races.append(record)
    if len(races) > MOST_RACES:
        # Long races decide the total, so they stay longer; but every race goes in the end.
        shortest = min(range(OLD_RACES), key=lambda index: races[index]["wall_seconds"])
        del races[shortest if snapshot["calls"] % 10 else 0]


def replan(snapshot: Snapshot, solver: Solver, rng: Random) -> Plan | None:
    """Fit the model, renew the pool, and reduce both to what a call needs."""
    races = snapshot["races"]
    if not races:
        return None
    space = without(solver["space"], snapshot["workload"]["pinned"])
    presets: list[Preset] = [
        {"values": values, "speedup": preset["speedup"]}
        for preset in solver["presets"] + snapshot["inherited"]
        if (values := normalise(space, preset["values"])) and not is_forbidden(space, values)
    ]
    model = Hardness(space, presets, races, np.random.default_rng(rng.getrandbits(64)))
    founders = [{}, *(preset["values"] for preset in presets)]
    pool = snapshot["pool"] = renew(snapshot["pool"], space, model, founders, snapshot["quarantine"], rng)
    effects = model.effects([member["configuration"] for member in pool])

    typical = effects[0] @ model.points[-RECENT_CALLS:].mean(axis=0)
    snapshot["best"] = [
        {"values": pool[index]["configuration"], "speedup": round(math.exp(-typical[index]), 2)}
        for index in np.argsort(typical)[:HEIRS]
    ]
    recent = races[-RECENT_CALLS:]
    is_safe = len(recent) >= FEWEST_SAFE_CALLS and all(
        any(lane["outcome"] == "won" for lane in race["lanes"]) for race in recent
    )
    costs = [race["deep_seconds"] for race in races if "deep_seconds" in race]
    return {
        "basis": model.basis,
        "level": model.level.round(3).tolist(),
        "spread": round(model.spread, 3),
        "entries": [
            {
                "configuration": member["configuration"],
                "skill": member["mu"],
                "effect": effects[0, index].round(3).tolist(),
                "draws": effects[1:, index].round(2).tolist(),
            }
            for index, member in enumerate(pool)
        ],
        "deep_seconds": float(np.median(costs)) if costs else 0.0,
        "deep_saving": _deep_saving(model, effects[0], races),
        "solo_cost": _solo_cost(model, effects[0], races, snapshot["solos"]),
        "safe_seconds": max(race["wall_seconds"] for race in recent) if is_safe else None,
    }


def _deep_saving(model: Hardness, effects: Array, races: list[Record]) -> float:
    """The share of time by which the choice made with deep features is predicted to beat the one made without."""
    savings = []
    for race, point in zip(races, model.points, strict=True):
        if race.get("deep_features"):
            informed = effects @ point
            blind_choice = np.argmin(effects @ expand(model.basis, race["features"]))
            savings.append(1 - math.exp(informed.min() - informed[blind_choice]))
    return round(sum(savings) / len(savings), 3) if savings else 0.0


def _solo_cost(model: Hardness, effects: Array, races: list[Record], solos: list[Record]) -> list[float]:
    """Compare how solo calls and races have fared against what the model predicts for their instances."""

    def surprises(records: list[Record]) -> list[float]:
        points = [expand(model.basis, record["features"]) for record in records]
        return [
            math.log(min(one.seconds for one in seen) + FLOOR_SECONDS) - model.level @ point - (effects @ point).min()
            for record, point in zip(records, points, strict=True)
            if (seen := [one for one in observations(record) if not one.is_bound])
        ]

    mean, deviation = SOLO_COST
    if (alone := surprises(solos)) and (raced := surprises(races[-MOST_SOLOS:])):
        precision = 1 / (model.spread**2 * (1 / len(alone) + 1 / len(raced)))
        total = precision + deviation**-2
        mean = (precision * float(np.mean(alone) - np.mean(raced)) + mean * deviation**-2) / total
        deviation = total**-0.5
    return [round(mean, 3), round(deviation, 3)]
