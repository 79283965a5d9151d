"""An instance as the numbers that the hardness model multiplies with a configuration's terms."""

from __future__ import annotations

import math

TYPE_CHECKING = False
if TYPE_CHECKING:
    from ..core.shapes import Basis, Features, Regions

SHARE_UNIT = 0.25
FEATURE_COUNT = 8
REACH = 3.0  # How far from the mean a feature may pull a prediction.
EDGE = 0.3  # The closeness, at a distance of 1.55, beyond which an instance starts to leave a region.


def position(names: list[str], features: Features) -> list[float]:
    """Features in units in which instances of one family lie about 1 apart, however many features there are."""
    weight = math.sqrt(FEATURE_COUNT / max(len(names), FEATURE_COUNT))
    return [
        weight * (features.get(name, 0) / SHARE_UNIT if name.endswith("_share") else math.log1p(features.get(name, 0)))
        for name in names
    ]


def membership(regions: Regions, features: Features | None) -> list[float]:
    """Sums to 1 for an instance like those seen, and fades to 0 for an unfamiliar one."""
    if not features:
        return [0.0] * len(regions["centres"])
    here = position(regions["names"], features)
    closeness = [math.exp(-(math.dist(here, centre) ** 2) / 2) for centre in regions["centres"]]
    total = max(sum(closeness), EDGE)
    return [value / total for value in closeness]


def expand(basis: Basis, features: Features, deep_features: Features | None = None) -> list[float]:
    """A constant, the centred features, then the memberships of the regions and of the deep regions."""
    here = position(basis["regions"]["names"], features)
    return [
        1.0,
        *(min(max(value - mean, -REACH), REACH) for value, mean in zip(here, basis["mean"], strict=True)),
        *membership(basis["regions"], features),
        *membership(basis["deep_regions"], deep_features),
    ]


def dot(coefficients: list[float], point: list[float]) -> float:
    return sum(map(float.__mul__, point, coefficients))
