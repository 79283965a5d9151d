"""How often each contender of a portfolio answers first, on each kind of instance.

Solvers differ a hundredfold, and some never answer, which a regression of log seconds fits badly. So they get
strengths, after Bradley and Terry: a lane wins in proportion to its strength and to the time that it was given.
"""

from random import Random

import numpy as np

from ...core.shapes import Configuration, Preset, Record, Snapshot, Solver, Space
from ...core.space import PICK, SOLVER, contenders
from ..evidence import observations
from ..hardness import learner as hardness
from ..hardness.regions import cluster, distances, positions
from ..hardness.terms import Array
from ..options import Options
from .chooser import SHORT_TURN, prior_strengths
from .shapes import PortfolioPlan, Standing

MOST_KINDS = 24  # Each makes the plan longer.
RADIUS = 0.5  # Of a kind, in the units of `position`.
REACH = 0.5  # How far away a race still says much.
ELSEWHERE = 0.08  # What a race on another kind of instance counts for.
PRIOR_RACES = 1.5  # How many races a solver's prior strength is worth.
SHORT_SECONDS = 0.03  # A race counts by its seconds and these, against the mean of its kind,
MOST_STAKE = 3.0  # but for no more than this.
SECOND_PICK = 0.3  # Of the first pick's strength: two picks of one solver are mostly quick on the same instances.
OPTIMISM = 0.3  # Raises a strength that rests on few wins, so that it is tested.
FEWEST_TRIES = 0.5  # With fewer short turns on a kind, a solver is still untried there.
PROMISING_WINS, TRIAL_RACES = 0.5, 6  # It has won this share of fewer races than this.
ROUNDS = 5  # Of the iteration that fits the strengths.


def replan(snapshot: Snapshot, solver: Solver, space: Space, rng: Random) -> PortfolioPlan | None:
    if not (plan := hardness.replan(snapshot, solver, space, rng)):
        return None
    presets = solver["presets"] if Options(snapshot["workload"]["strategy"]).priors else []
    return {**plan, "standings": _standings(snapshot["races"], contenders(space), presets)}


def _standings(races: list[Record], each: list[Configuration], presets: list[Preset]) -> list[Standing]:
    """One for an instance like none of those seen, then one for each kind."""
    names, points = positions([race["features"] for race in races])
    centres = cluster(names, points, RADIUS, MOST_KINDS)["centres"]
    likeness = np.insert(np.exp(-((distances(points, np.array(centres)) / REACH) ** 2) / 2), 0, 0, axis=1)
    seconds = np.array([race["wall_seconds"] for race in races]) + SHORT_SECONDS
    usual = seconds @ (likeness + 1e-6) / (likeness + 1e-6).sum(axis=0)
    weights = (likeness + ELSEWHERE) * np.minimum(seconds[:, None] / usual, MOST_STAKE)
    given, won = _results(races, each)
    scores = _scores(given, won, weights, each, prior_strengths(each, presets))
    is_tried = likeness.T @ np.minimum(given / SHORT_TURN, 1) > FEWEST_TRIES
    # A quick win makes its race short, and so adds little to a strength. It earns more turns instead.
    is_promising = (likeness.T @ (won - given * PROMISING_WINS) > FEWEST_TRIES / 2) & (likeness.T @ given < TRIAL_RACES)
    return [
        {
            "centre": centre,
            "seconds": round(float(usual[kind]), 3) if kind else 0.0,
            "order": np.argsort(-scores[:, kind]).tolist(),
            "tried": np.flatnonzero(is_tried[kind]).tolist(),
            "promising": np.flatnonzero(is_promising[kind]).tolist(),
        }
        for kind, centre in enumerate([[], *centres])
    ]


def _results(races: list[Record], each: list[Configuration]) -> Array:
    """By [race, contender]: its seconds as a share of the longest lane's; and whether it won."""
    results = np.zeros((2, len(races), len(each)))
    for index, race in enumerate(races):
        seen = observations(race)
        longest = max(1e-4, *(one.seconds for one in seen))
        for one in seen:
            if one.configuration in each:
                results[:, index, each.index(one.configuration)] = one.seconds / longest, not one.is_bound
    return results


def _scores(given: Array, won: Array, weights: Array, each: list[Configuration], prior: list[float]) -> Array:
    """By [contender, kind]: its strength, raised where that rests on few wins."""
    first_picks = [each.index({SOLVER: one[SOLVER]}) for one in each]
    is_second = np.array([[PICK in one] for one in each])
    strengths = expected = np.tile(np.array(prior)[:, None], weights.shape[1])
    for _ in range(ROUNDS):
        wins = won.T @ weights + PRIOR_RACES * np.where(is_second, SECOND_PICK * strengths[first_picks], expected)
        strengths = wins / (given.T @ (weights / np.maximum(given @ strengths, 1e-9)) + PRIOR_RACES)
    scores: Array = strengths * (1 + OPTIMISM / np.sqrt(wins))
    return scores
