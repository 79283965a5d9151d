"""How long past calls would have taken otherwise. A race cuts its losers short, so the model fills in their times."""

import math
from collections.abc import Callable
from statistics import NormalDist, geometric_mean, median

import numpy as np

from ...core.shapes import Configuration, Record
from ...core.space import normalise
from ..evidence import FEWEST_CALLS, RECENT_RACES, is_own, observations
from .chooser import FLOOR_SECONDS, LEAST_RACING_GAIN
from .model import Hardness

FEWEST_RACES = 16  # A workload's first races explore, so they do not show what a second lane is worth.
FEWEST_WHOLE_RUNS = 2  # Of the own settings. One alone may be a fluke.
UNCERTAIN = 0.9  # A lower end that claims no gain.
DEVIATIONS = 1.645  # For a 90% interval.


def speedup(model: Hardness, races: list[Record]) -> list[float] | None:
    """The seconds of the caller's own settings over those of the calls, between the ends of a 90% interval.

    While those settings are always cut short, only the priors say how long they would take, so there is no estimate.
    """
    calls = {index: race for index, race in enumerate(races) if not race.get("training") and race["lanes"]}
    whole_runs = [
        lane["wall_seconds"] + FLOOR_SECONDS
        for race in races
        for lane in race["lanes"]
        if is_own(lane)
        and lane["outcome"] in ("won", "tied")  # Those that reach a limit are the longest, and no sample.
    ]
    if len(calls) < FEWEST_CALLS or len(whole_runs) < FEWEST_WHOLE_RUNS:
        return None
    own, ours, errors = [], 0.0, []
    for index, race in calls.items():
        won = next((lane for lane in race["lanes"] if lane["outcome"] == "won"), None)
        seconds = _seconds_alone(model, index, race, _own_label(race), _median_beyond) if won else race["wall_seconds"]
        if won and len(race["lanes"]) > 1:  # The bare solver would not have had another lane beside it.
            seconds /= LEAST_RACING_GAIN
        winner = won["configuration"] if won and not is_own(won) else {}
        own.append(min(seconds, race.get("limit_seconds", math.inf)))
        ours += race["wall_seconds"] + race.get("startup_seconds", 0) - (won.get("waited_seconds", 0) if won else 0)
        effects = model.effects([normalise(model.prior.space, winner)])[:, 0] @ model.points[index]
        errors.append([model.noise * bool(winner), *(effects[1:] - effects[0])])
    # An error in a configuration's effect is common to its calls; the noise of each run averages out.
    shares = np.array(errors) * (np.array(own) / sum(own))[:, None]
    crowding = math.log(LEAST_RACING_GAIN) / DEVIATIONS  # No record shows how much the lanes have slowed each other.
    deviation = math.hypot(np.linalg.norm(shares[:, 0]), np.sqrt(np.mean(shares[:, 1:].sum(axis=0) ** 2)), crowding)
    middle = sum(own) / max(ours, FLOOR_SECONDS)
    low, high = (middle * math.exp(side * DEVIATIONS * deviation) for side in (-1, 1))
    # A lost race cannot correct hopeful priors. So a gain is certain only as far as the runs that did end show it.
    seen = geometric_mean(whole_runs) / geometric_mean(race["wall_seconds"] + FLOOR_SECONDS for race in calls.values())
    return [round(one, 3) for one in (min(low, max(seen, UNCERTAIN)), middle, high)]


def racing_gains(model: Hardness, races: list[Record]) -> tuple[float, float] | tuple[None, None]:
    """Of recent calls that began with several lanes: the gain over the first alone, and over the own settings alone."""
    raced = [
        (index, race, min(answered))
        for index, race in enumerate(races)
        if not race.get("training") and len(seen := observations(race)) > 1 and not race.get("began_alone")
        if (answered := [one.seconds for one in seen if not one.is_bound])
    ][-RECENT_RACES:]
    if len(raced) < FEWEST_RACES:
        return None, None
    first = own = together = 1e-4
    for index, race, seconds in raced:
        first += _seconds_alone(model, index, race, race["lanes"][0]["configuration"], _mean_beyond)
        own += _seconds_alone(model, index, race, _own_label(race), _mean_beyond)
        together += seconds
    return round(first / together, 3), round(own / together, 3)


def check_seconds(races: list[Record]) -> float:
    """How long a tuned answer has lately had to wait for its check."""
    waits = [
        race["wall_seconds"] - lane["start_seconds"] - lane["wall_seconds"]
        for race in races
        for lane in race["lanes"]
        if lane["outcome"] == "won" and not is_own(lane) and not race.get("training")
    ]
    return round(max(median(waits[-RECENT_RACES:] or [0.0]), 0.0), 4)


def _own_label(race: Record) -> Configuration:
    return next((lane["configuration"] for lane in race["lanes"] if is_own(lane)), {})


def _seconds_alone(
    model: Hardness,
    index: int,
    race: Record,
    configuration: Configuration,
    estimate: Callable[[NormalDist, float], float],
) -> float:
    """As measured; or else estimated from the model's distribution of log seconds, beyond the time that it did run."""
    seen = [one for one in observations(race) if one.configuration == configuration]
    if seen and not seen[-1].is_bound:
        return seen[-1].seconds
    effect = model.effects([normalise(model.prior.space, configuration)])[0, 0] @ model.points[index]
    mean, deviation = float(model.own_log_seconds[index] + effect), model.noise
    bound = model.log_seconds(max((one.seconds for one in seen), default=0))
    mean = max(mean, bound - 3 * deviation)  # Further out, the tails would be lost in rounding.
    return estimate(NormalDist(mean, deviation), bound) - FLOOR_SECONDS + model.idle_seconds


def _mean_beyond(logs: NormalDist, bound: float) -> float:
    """It counts the rare long runs, against which a second lane insures."""
    return math.exp(logs.mean + logs.variance / 2) * (1 - logs.cdf(bound - logs.variance)) / (1 - logs.cdf(bound))


def _median_beyond(logs: NormalDist, bound: float) -> float:
    """It claims no saving from long runs that nobody has seen."""
    return math.exp(logs.inv_cdf((1 + logs.cdf(bound)) / 2))
