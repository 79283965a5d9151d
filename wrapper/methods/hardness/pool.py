"""Remove weak members of the pool and breed new ones, as in ReACTR (Fitzgerald, section 4.3.3).

Two lanes give one comparison a call, too few to find good offspring by racing them. So the hardness model screens
them first, and a member that it expects to be the best somewhere is safe from removal.
"""

from collections.abc import Callable
from random import Random

import numpy as np

from ...core.breeding import crossover, mutate
from ...core.shapes import Configuration, Member, Space
from ...core.space import allows, every_configuration, permitted
from ..evidence import RECENT_CALLS
from ..ratings import newcomer
from .chooser import TEMPERING
from .climbing import Climber
from .model import DRAWS, Hardness
from .terms import Array

MOST_VETERANS = 14  # Each member makes the plan longer, and every call reads that.
SETTLED_SIGMA = 6.0  # A rating this certain takes about three races.
PARENTS = 5  # The best rated breed, as in ReACTR's top-n rule.
BROOD = 16  # How many offspring the model screens in one renewal.
MOST_CHANGES = 2  # In one mutation. The model can judge only what lies near past races.


def renew(
    pool: list[Member],
    model: Hardness,
    quarantine: list[Configuration],
    guard: Callable[[Configuration], Configuration],
    rng: Random,
) -> list[Member]:
    """The next pool. The prior's founders always stay: the user's own settings, and presets without a family."""
    space = model.prior.space
    fixed = every_configuration(space)
    founders = fixed or [*map(guard, model.prior.founders)]

    def is_usable(configuration: Configuration) -> bool:
        return (
            configuration not in quarantine and allows(space, configuration) and guard(configuration) == configuration
        )

    known = [member["configuration"] for member in pool]
    members = pool + [newcomer(founder) for founder in _distinct(founders) if founder not in known]
    members = [member for member in members if is_usable(member["configuration"])]
    if fixed:
        return members
    views = _views(model, rng)
    veterans = _survivors(members, founders, model, [point for draw, point in views if draw == 0])
    kept = [member["configuration"] for member in veterans]

    climber = Climber(space, model.prior.terms)
    summits = [permitted(space, climber.best(_tempered(model.term_weights(point), draw))) for draw, point in views]
    rated = [member["configuration"] for member in sorted(veterans, key=lambda member: -member["mu"])[:PARENTS]]
    brood = [_child(space, summits + rated, rng) for _ in range(BROOD)]
    candidates = kept + list(filter(is_usable, map(guard, summits + brood)))
    effects = model.effects(candidates)
    favourites = _distinct([candidates[int(np.argmin(_tempered(effects, draw) @ point))] for draw, point in views])

    records = {str(member["configuration"]): member for member in members}
    return veterans + [records.get(str(one)) or newcomer(one) for one in favourites if one not in kept]


def _tempered(draws: Array, draw: int) -> Array:
    tempered: Array = draws[0] + TEMPERING * (draws[draw] - draws[0])
    return tempered


def _distinct(configurations: list[Configuration]) -> list[Configuration]:
    return [one for index, one in enumerate(configurations) if one not in configurations[:index]]


def _views(model: Hardness, rng: Random) -> list[tuple[int, Array]]:
    """The posterior mean at the latest instance of each region, and each draw at some recent instance."""
    region = model.points[:, model.region_columns].argmax(axis=1)
    latest = dict(zip(region.tolist(), model.points, strict=True))
    recent = list(model.points[-RECENT_CALLS:])
    return [(0, point) for point in latest.values()] + [(draw + 1, rng.choice(recent)) for draw in range(DRAWS)]


def _survivors(
    members: list[Member], founders: list[Configuration], model: Hardness, points: list[Array]
) -> list[Member]:
    """Out go the settled members of the lower half, those that never raced, then the least promising."""
    predictions = model.effects([member["configuration"] for member in members])[0] @ np.array(points).T
    regrets = (predictions - predictions.min(axis=0)).min(axis=1)
    median = np.median([member["mu"] for member in members])
    stay = []
    for member, regret in zip(members, regrets, strict=True):
        is_weak = member["mu"] < median and member["sigma"] < SETTLED_SIGMA
        if member["configuration"] in founders:
            stay.append((-1.0, member))
        elif regret == 0 or (member["races"] and not is_weak):
            stay.append((regret, member))
    return [member for _, member in sorted(stay, key=lambda pair: pair[0])[:MOST_VETERANS]]


def _child(space: Space, parents: list[Configuration], rng: Random) -> Configuration:
    child = rng.choice(parents)
    if rng.random() < 0.5:
        child = crossover(space, child, rng.choice(parents), rng)
    return mutate(space, child, rng.randint(0, MOST_CHANGES), rng)
