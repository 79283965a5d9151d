"""Lanes from the races on the nearest instances. A regression cannot follow a stream of very many kinds."""

import math
from collections.abc import Iterator

from ...core.shapes import Embedding, Features
from ..embedding import position, standardise

TYPE_CHECKING = False
if TYPE_CHECKING:
    from .shapes import Neighbour

REACH = 1.0  # In standard deviations: no one feature decides who is near.
NEAR, FARTHEST = 4, 250  # A race counts half with this many nearer ones, and not at all with this many.
STAKE_POWER = 0.25  # A race counts by this power of its seconds, as long ones decide the total.
OPTIMISM = 0.1  # Added to the chance of an entry that has not raced nearby, so that it gets to.


def place(embedding: Embedding, features: Features) -> list[float]:
    return standardise(embedding, position(embedding["regions"]["names"], features), REACH)


def by_neighbours(neighbours: list[Neighbour], here: list[float], handicaps: list[float]) -> Iterator[int]:
    """Entries by their chance to win here. The model's `handicaps`, in standard deviations, count as one near race."""
    races = sorted(neighbours, key=lambda race: math.dist(here, race["place"]))[:FARTHEST]
    nearness = [1 / (1 + (rank / NEAR) ** 1.5) for rank in range(len(races))]
    stakes = [race["seconds"] ** STAKE_POWER for race in races]
    usual = math.sumprod(nearness, stakes) / sum(nearness)
    weights = [near * stake / usual for near, stake in zip(nearness, stakes, strict=True)]
    left = list(range(len(handicaps)))
    while left:
        wins, tries = [1 / (2 + handicap**2) for handicap in handicaps], [1.0] * len(handicaps)
        for race, weight in zip(races, weights, strict=True):
            for entry in (*race["losers"], race["winner"]):
                if entry is not None:
                    tries[entry] += weight
                    wins[entry] += weight * (entry == race["winner"])
        chances = [won / tried + OPTIMISM / math.sqrt(1 + tried) for won, tried in zip(wins, tries, strict=True)]
        left.remove(pick := max(left, key=chances.__getitem__))
        yield pick
        # The next lane is for the races that this one would not have won.
        weights = [weight / (1 + (race["winner"] == pick)) for race, weight in zip(races, weights, strict=True)]
