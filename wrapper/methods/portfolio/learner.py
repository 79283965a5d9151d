"""How often each contender of a portfolio answers first, on each kind of instance.

Solvers differ a hundredfold, and some never answer, which a regression of log seconds fits badly. So they get
strengths, after Bradley and Terry: a lane wins in proportion to its strength and to the time that it was given.
"""

from random import Random

import numpy as np

from ...core.shapes import Configuration, Record, Snapshot, Solver, Space, Value
from ...core.space import PICK, SOLVER
from ..evidence import is_own, observations
from ..hardness import learner as hardness
from ..hardness.regions import cluster, distances, positions
from ..hardness.terms import Array
from ..options import Options
from .priors import prior_strengths, ranked_configurations
from .shapes import PortfolioPlan, Standing

MOST_KINDS = 24  # Each makes the plan longer.
RADIUS = 0.5  # Of a kind, in the units of `position`.
REACH = 0.5  # How far away a race still says much.
ELSEWHERE = 0.3  # What a race on another kind of instance counts for.
PRIOR_RACES = 1.5  # How many races a solver's prior strength is worth.
OPTIMISM = 0.3  # Raises a strength that rests on few wins, so that it is tested.
LEAST_STRENGTH = 0.2  # A solver that the priors put lower gets a lane only now and then.
TRY_ELSEWHERE = 0.5  # A solver has been tried after one race on a kind, and a race on another counts for this much.
# A solver's other configurations are taken to be this strong beside its best, until they have raced. So the leading
# solver gets the second lane before far weaker ones do, and only there does it learn its parameters.
SIBLING_STRENGTH = 0.7
WIN_WEIGHT = 4  # After a win, the caller's own settings keep a lane until they have lost races this many times as long.
ROUNDS = 5  # Of the iteration that fits the strengths.


def replan(snapshot: Snapshot, solver: Solver, space: Space, rng: Random) -> PortfolioPlan | None:
    if not (plan := hardness.replan(snapshot, solver, space, rng)):
        return None
    experience = solver["experience"] * Options(snapshot["workload"]["strategy"]).priors
    standings = _standings(snapshot["races"], space, experience)
    return {**plan, "standings": standings, "has_own_won": _has_own_won(snapshot["races"])}


def _has_own_won(races: list[Record]) -> bool:
    """Of late. One long solve outweighs many short ones."""
    seconds_left = 0.0
    for race in races:
        outcomes = [lane["outcome"] for lane in race["lanes"] if is_own(lane)]
        if "won" in outcomes:
            seconds_left = max(seconds_left, WIN_WEIGHT * race["wall_seconds"])
        elif outcomes:
            seconds_left -= race["wall_seconds"]
    return seconds_left > 0


def _standings(races: list[Record], space: Space, experience: str) -> list[Standing]:
    """One for an instance like none of those seen, then one for each kind."""
    each = ranked_configurations(space)
    own = space["parameters"][SOLVER].get("own", "")
    solvers = np.array([one.get(SOLVER, own) for one in each])
    names, points = positions([race["features"] for race in races])
    centres = cluster(names, points, RADIUS, MOST_KINDS)["centres"]
    likeness = np.insert(np.exp(-((distances(points, np.array(centres)) / REACH) ** 2) / 2), 0, 0, axis=1)
    given, won = _results(races, each)
    typical = [races[-1], *(races[index] for index in likeness[:, 1:].argmax(axis=0))]
    prior = np.array([prior_strengths(experience, each, race["features"]) for race in typical])
    strengths, scores = _strengths(given, won, likeness + ELSEWHERE, prior.T)
    is_leading = solvers[:, None] == solvers[scores.argmax(axis=0)]
    raised = np.maximum(prior.T, is_leading * SIBLING_STRENGTH * strengths.max(axis=0))
    _, scores = _strengths(given, won, likeness + ELSEWHERE, raised)
    is_untried = (likeness + TRY_ELSEWHERE).T @ given < 1 - TRY_ELSEWHERE / 2
    return [
        {
            "centre": centre,
            "order": np.argsort(-scores[:, kind]).tolist(),
            "untried": [
                place for place in _worth_trying(each, own, prior[kind], is_leading[:, kind]) if is_untried[kind, place]
            ],
        }
        for kind, centre in enumerate([[], *centres])
    ]


def _worth_trying(each: list[Configuration], own: Value, strengths: Array, is_leading: Array) -> list[int]:
    """The caller's own settings, the best pick of each solver to which the priors give a chance, and the leader's.

    Of the caller's own solver it is the first pick, since the second alone is the own settings over again.
    """
    best: dict[Value | None, int] = {None: each.index({})}
    for place in np.argsort(-strengths, kind="stable").tolist():
        if strengths[place] >= LEAST_STRENGTH and (each[place].get(SOLVER) != own or PICK not in each[place]):
            best.setdefault(each[place].get(SOLVER), place)
    return [*best.values(), *np.flatnonzero(is_leading).tolist()]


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


def _strengths(given: Array, won: Array, weights: Array, prior: Array) -> tuple[Array, Array]:
    """By [contender, kind]: its strength; and its score, which is raised where the strength rests on few wins."""
    strengths = prior
    for _ in range(ROUNDS):
        wins = won.T @ weights + PRIOR_RACES * prior
        strengths = wins / (given.T @ (weights / np.maximum(given @ strengths, 1e-9)) + PRIOR_RACES)
    return strengths, strengths * (1 + OPTIMISM / np.sqrt(wins))
