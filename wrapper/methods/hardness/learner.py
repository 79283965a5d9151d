"""Fit the hardness model, renew the pool, and reduce both to the plan that a call reads."""

import functools
import math
from collections import Counter
from collections.abc import Sequence
from itertools import chain
from random import Random

import numpy as np

from ...core.shapes import Hazard, Record, Snapshot, Solver, Space
from ...core.space import every_configuration, normalise
from ...engines.answer import NO_OPTIMUM
from ...race.trust import guarded_within
from ..embedding import expand
from ..evidence import FEWEST_CALLS, RECENT_CALLS, RECENT_RACES, observations, phase_shares, prediction_error
from ..options import Options
from . import hindsight, outlines, winners
from .model import Hardness
from .pool import renew
from .prior import Prior
from .shapes import Plan
from .terms import Array

HEIRS = 3  # How many of the best configurations a related workload inherits.
MOST_ERRORS = 99  # Of these, five fall outside each end of a 90% interval.
CONFIRMING_ODDS = 2  # Where more than this many answers need confirming for each that does not, tuning cannot lead.
SOLO_SD = 0.3  # In log seconds: how much better than a race, or worse, all threads in one lane may be on a new stream.


def absorb(snapshot: Snapshot, record: Record) -> None:
    memory = snapshot["memory"]
    if record.get("solo"):
        solos = [*memory.get("solos", ()), record][-RECENT_RACES:]
        memory["solos"] = [{field: value for field, value in one.items() if field != "call"} for one in solos]
    else:
        winners.remember(memory.setdefault("winners", {}), record)
        outlines.remember(memory.setdefault("outlines", []), record)


def fit_model(snapshot: Snapshot, solver: Solver, space: Space, rng: Random) -> Hardness:
    prior = Prior(space, solver if Options(snapshot["workload"]["strategy"]).priors else None, snapshot["inherited"])
    prior.allow_for(phase_shares(snapshot["races"]))
    generator = np.random.default_rng(rng.getrandbits(64))
    return Hardness(prior, snapshot["races"], solver["idle_seconds"], snapshot["memory"].get("scales"), generator)


def replan(snapshot: Snapshot, solver: Solver, space: Space, rng: Random) -> Plan | None:
    races, memory = snapshot["races"], snapshot["memory"]
    if not races:
        return None
    model = fit_model(snapshot, solver, space, rng)
    memory["scales"] = model.scales
    hazards = _usual_hazards(races)
    guard = functools.partial(guarded_within, space, solver, hazards)
    pool = snapshot["pool"] = renew(snapshot["pool"], model, snapshot["quarantine"], guard, rng)
    effects = model.effects([member["configuration"] for member in pool])

    typical = effects[0] @ model.points[-RECENT_CALLS:].mean(axis=0)
    raced = [[lane["configuration"] for lane in race["lanes"]] for race in races]
    is_untried = [not any(member["configuration"] in lanes for lanes in raced) for member in pool]
    snapshot["best"] = [
        {"values": pool[index]["configuration"], "speedup": round(math.exp(-typical[index]), 2)}
        for index in np.lexsort((typical, is_untried))[:HEIRS]
    ]
    memory["speedup"] = hindsight.speedup(model, races)
    recent = [race for race in races if not race.get("training")][-RECENT_CALLS:]
    is_safe = len(recent) >= FEWEST_CALLS and all(
        any(lane["outcome"] == "won" for lane in race["lanes"]) for race in recent
    )
    confirming = [1 if race["status"] == NO_OPTIMUM else -CONFIRMING_ODDS for race in races]
    # Among unrelated algorithms, none tells anything about another, which is what the model is for.
    regions = model.embedding["regions"]
    is_varied = regions["names"] and (len(regions["centres"]) >= outlines.FEWEST_REGIONS or every_configuration(space))
    presets = (normalise(space, preset["values"]) for preset in solver["presets"])
    past_winners, winning_configurations = winners.for_plan(memory.get("winners", {}), snapshot["quarantine"])
    racing_gain, gain_over_own = hindsight.racing_gains(model, races)
    return {
        "basis": model.embedding,
        "level": model.level.round(3).tolist(),
        "paces": model.paces,
        "errors": _errors(races, model.spread),
        "idle_seconds": solver["idle_seconds"],
        "spread": round(model.spread, 3),
        "own_races": _by_region(model, [*map(_own_ran_without_winning, races)]),
        "confirming": _by_region(model, confirming),
        "entries": [
            {
                "configuration": member["configuration"],
                "effect": effects[0, index].round(3).tolist(),
                "draws": effects[1:, index].round(2).tolist(),
            }
            for index, member in enumerate(pool)
        ],
        "quarantined_presets": [one for one in presets if one in snapshot["quarantine"]],
        "neighbours": outlines.for_plan(memory.get("outlines", []) if is_varied else [], model.embedding, pool),
        "winners": past_winners,
        "winning_configurations": winning_configurations,
        "solo_cost": _solo_cost(model, effects[0], races, memory.get("solos", [])),
        "safe_seconds": max(race["wall_seconds"] for race in recent) if is_safe else None,
        "racing_gain": racing_gain,
        "gain_over_own": gain_over_own,
        "hazards": hazards,
        "check_seconds": hindsight.check_seconds(races),
    }


def _usual_hazards(races: list[Record]) -> list[Hazard]:
    recent = [race["hazards"] for race in races[-RECENT_CALLS:] if "hazards" in race]
    return [hazard for hazard, count in Counter(chain(*recent)).items() if 2 * count > len(recent)]


def _own_ran_without_winning(race: Record) -> bool:
    """A run with no rival is no win. Otherwise a call with one lane would never try anything else."""
    lanes = race["lanes"]
    return any(not lane["configuration"] and (lane["outcome"] != "won" or len(lanes) == 1) for lane in lanes)


def _errors(races: list[Record], spread: float) -> list[float]:
    """A 90% interval from how far the last predictions were off (conformal prediction), once there are enough."""
    errors = sorted([error for race in races if (error := prediction_error(race)) is not None][-MOST_ERRORS:])
    outside = (len(errors) + 1) // 20
    low, high = (errors[outside - 1], errors[-outside]) if outside else (-2 * spread, 2 * spread)
    return [round(min(low, -0.05), 3), round(max(high, 0.05), 3)]


def _by_region(model: Hardness, values: Sequence[float]) -> list[float]:
    """Coefficients for the sum of a value over the races on like instances."""
    coefficients = np.zeros(len(model.level))
    coefficients[model.region_columns] = np.array(values) @ model.points[:, model.region_columns]
    return [round(float(one), 1) for one in coefficients]


def _solo_cost(model: Hardness, effects: Array, races: list[Record], solos: list[Record]) -> list[float]:
    """Compare how solo calls and races have fared against what the model predicts for their instances."""

    def surprises(records: list[Record]) -> list[float]:
        points = [expand(model.embedding, record["features"]) for record in records]
        return [
            model.log_seconds(min(one.seconds for one in seen)) - model.level @ point - (effects @ point).min()
            for record, point in zip(records, points, strict=True)
            if (seen := [one for one in observations(record) if not one.is_bound])
        ]

    mean, deviation = 0.0, SOLO_SD
    if (alone := surprises(solos)) and (raced := surprises(races[-RECENT_RACES:])):
        precision = 1 / (model.spread**2 * (1 / len(alone) + 1 / len(raced)))
        total = precision + deviation**-2
        mean = precision * float(np.mean(alone) - np.mean(raced)) / total
        deviation = total**-0.5
    return [round(mean, 3), round(deviation, 3)]
