"""An instance as the numbers that the hardness model multiplies with a configuration's terms."""

import math

from ..core.shapes import Embedding, Features, Regions

SHARE_UNIT = 0.25  # A share that differs by this much counts like a size that differs by a factor of e.
FEATURE_COUNT = 8  # More features than this are scaled down, so that distances keep their meaning.
REACH = 2.5  # In standard deviations: how far from the mean a feature may pull a prediction.
LEAST_SPREAD = 0.05  # A feature that has hardly varied must not be blown up.
EDGE = 0.3  # The closeness, at a distance of 1.55, beyond which an instance starts to leave a region.


def _weight(count: int) -> float:
    return math.sqrt(FEATURE_COUNT / max(count, FEATURE_COUNT))


def position(names: list[str], features: Features) -> list[float]:
    """Features in units in which instances of one family lie about 1 apart, however many features there are."""
    weight = _weight(len(names))
    return [
        weight * (value / SHARE_UNIT if name.endswith("_share") else math.copysign(math.log1p(abs(value)), value))
        for name in names
        for value in [features.get(name, 0)]
    ]


def standardise(embedding: Embedding, here: list[float], reach: float = REACH) -> list[float]:
    """A position in units of the stream's own spread, which tells even the instances of one family apart."""
    weight = _weight(len(here))
    return [
        weight * reach * math.tanh((value - mean) / max(spread, weight * LEAST_SPREAD) / reach)
        for value, mean, spread in zip(here, embedding["mean"], embedding["spread"], strict=True)
    ]


def membership(regions: Regions, here: list[float]) -> list[float]:
    """Sums to 1 for an instance like those seen, and fades to 0 for an unfamiliar one."""
    closeness = [math.exp(-(math.dist(here, centre) ** 2) / 2) for centre in regions["centres"]]
    total = max(sum(closeness), EDGE)
    return [value / total for value in closeness]


def expand(embedding: Embedding, features: Features) -> list[float]:
    """A constant, the standardised features, then the memberships of the regions."""
    here = position(embedding["regions"]["names"], features)
    return [1.0, *standardise(embedding, here), *membership(embedding["regions"], here)]


def evaluate(coefficients: list[float], point: list[float]) -> float:
    """A plan of release 0.1.0 may have further coefficients, for features that no call computes. Those count as 0."""
    return math.sumprod(coefficients[: len(point)], point)
