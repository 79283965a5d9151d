"""Group the instances seen into regions, so that the model can learn a different best for each family."""

import numpy as np

from ...core.shapes import Embedding, Features, Record, Regions
from ..embedding import position
from .terms import Array

RADIUS = 1.5  # In the units of `position`, in which instances of one family lie about 1 apart.
MOST_REGIONS = 12  # Each adds weights to the model, which the same few races must determine.


def lay_out(races: list[Record]) -> Embedding:
    names, points = positions([race["features"] for race in races])
    return {
        "mean": points.mean(axis=0).round(3).tolist(),
        "spread": points.std(axis=0).round(3).tolist(),
        "regions": cluster(names, points),
    }


def positions(features: list[Features]) -> tuple[list[str], Array]:
    names = sorted(features[-1])
    return names, np.array([position(names, one) for one in features])


def cluster(names: list[str], points: Array, radius: float = RADIUS, most: int = MOST_REGIONS) -> Regions:
    """Split off the farthest point until all are near a centre. Importing scikit-learn would cost thirty fits."""
    centres = points.mean(axis=0, keepdims=True)
    for _ in range(most - 1):
        nearest = distances(points, centres).min(axis=1)
        if nearest.max() <= radius:
            break
        centres = np.vstack([centres, points[nearest.argmax()]])
        labels = distances(points, centres).argmin(axis=1)
        centres = np.array([points[labels == label].mean(axis=0) for label in sorted(set(labels))])
    return {"names": names, "centres": centres.round(3).tolist()}


def distances(points: Array, centres: Array) -> Array:
    each: Array = np.linalg.norm(points[:, None] - centres, axis=2)
    return each
