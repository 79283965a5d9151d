"""Group the instances seen into regions, so that the model can learn a different best for each family."""

from __future__ import annotations

import numpy as np

from ..choose.basis import position
from ..core.shapes import Basis, Features, Record, Regions

DIAMETER = 2.4
MOST_REGIONS = 10


def lay_out(races: list[Record]) -> Basis:
    features = [race["features"] for race in races]
    regions = _cluster(features)
    return {
        "mean": np.mean([position(regions["names"], one) for one in features], axis=0).round(3).tolist(),
        "regions": regions,
        "deep_regions": _cluster([race["deep_features"] for race in races if race.get("deep_features")]),
    }


def _cluster(features: list[Features]) -> Regions:
    if not features:
        return {"names": [], "centres": []}
    names = sorted(features[-1])
    points = np.array([position(names, one) for one in features])
    labels = np.zeros(len(points), int)
    if np.linalg.norm(points - points.mean(axis=0), axis=1).max() > DIAMETER / 2:
        # A stream of one family never pays for this import.
        from sklearn.cluster import AgglomerativeClustering

        labels = AgglomerativeClustering(None, linkage="complete", distance_threshold=DIAMETER).fit_predict(points)
        if labels.max() >= MOST_REGIONS:
            labels = AgglomerativeClustering(MOST_REGIONS, linkage="complete").fit_predict(points)
    return {"names": names, "centres": [points[labels == k].mean(axis=0).round(3).tolist() for k in np.unique(labels)]}
