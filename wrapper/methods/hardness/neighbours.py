"""Lanes from the races on the nearest instances. A regression cannot follow a stream of very many kinds."""

import math
from collections.abc import Iterator

from ...core.shapes import Embedding, Features
from ..embedding import position, standardise

TYPE_CHECKING = False
if TYPE_CHECKING:
    from .shapes import Neighbour

REACH = 1.0  # In standard deviations: no one feature decides who is near.
NEAR = 4  # A race counts for less beyond about this many nearer ones.
FARTHEST = 250
# A race counts by a power of its seconds. To lose a short one says little, but to win one says more.
LOSS_POWER, WIN_POWER = 0.28, 0.16
HUNCH = 1.0  # How many near races the model's own prediction is worth.
EVEN_CHANCE = 0.55
HANDICAP = 1.5  # At this the model halves an entry's chance.
RECORD = 0.6  # How much of that prediction gives way to an entry's record on all instances.
OPTIMISM = 0.11
COVERED = 0.5  # What a race still counts for once its winner has a lane.


def place(embedding: Embedding, features: Features) -> list[float]:
    return standardise(embedding, position(embedding["regions"]["names"], features), REACH)


def by_neighbours(neighbours: list[Neighbour], here: list[float], handicaps: list[float]) -> Iterator[int]:
    """Entries by their optimistic chance to win here. `handicaps` are the model's, in standard deviations."""
    nearest = sorted((math.dist(here, one["place"]) + 1e-3, index) for index, one in enumerate(neighbours))[:FARTHEST]
    usual, longest = nearest[: NEAR + 2][-1][0], max(one["seconds"] for one in neighbours)
    races = [neighbours[index] for _, index in nearest]
    weights = [
        min(usual / distance, 8) ** 1.5 / (1 + (rank / NEAR) ** 1.5) for rank, (distance, _) in enumerate(nearest)
    ]
    stakes = [race["seconds"] / longest for race in races]
    unit = math.sumprod(weights, (stake**LOSS_POWER for stake in stakes)) / sum(weights)

    hunches = [EVEN_CHANCE / (1 + (handicap / HANDICAP) ** 2) for handicap in handicaps]
    won, raced = [2 * hunch for hunch in hunches], [2.0] * len(hunches)
    for race in neighbours:
        weight = (race["seconds"] / longest) ** LOSS_POWER / unit
        for entry in (*race["losers"], race["winner"]):
            if entry is not None:
                raced[entry] += weight
                won[entry] += weight * (entry == race["winner"])
    hunches = [hunch + RECORD * (wins / races - hunch) for hunch, wins, races in zip(hunches, won, raced, strict=True)]
    left = list(range(len(hunches)))
    while left:
        wins, tries = [HUNCH * hunch for hunch in hunches], [HUNCH] * len(hunches)
        for race, weight, stake in zip(races, weights, stakes, strict=True):
            for loser in race["losers"]:
                tries[loser] += weight * stake**LOSS_POWER / unit
            if (winner := race["winner"]) is not None:
                credit = weight * stake**WIN_POWER / unit
                wins[winner] += credit
                tries[winner] += credit
        chances = [won / tried + OPTIMISM / math.sqrt(1 + tried) for won, tried in zip(wins, tries, strict=True)]
        pick = max(left, key=chances.__getitem__)
        left.remove(pick)
        weights = [
            weight * (COVERED if race["winner"] == pick else 1) for race, weight in zip(races, weights, strict=True)
        ]
        yield pick
