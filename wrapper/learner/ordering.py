"""The order in which a known set of instances is solved (Fitzgerald, sections 5.3 and 5.4)."""

import math
import os
from collections.abc import Mapping, Sequence

from ..core.shapes import Features
from ..methods.embedding import position

FOLDS = 5  # Each costs the fit of a forest.


def ordered(names: Sequence[str], keys: Mapping[str, float | str], descending: bool, grouped: bool) -> list[str]:
    """Ties keep the order given. Grouped, the instances of one folder stay together, in their order."""
    order = sorted(names, key=keys.__getitem__, reverse=descending)
    return sorted(order, key=os.path.dirname) if grouped else order


def predicted(features: Mapping[str, Features], seconds: Mapping[str, float]) -> dict[str, float]:
    """Each instance's log seconds by a random forest that has seen only the others."""
    from sklearn.ensemble import RandomForestRegressor
    from sklearn.model_selection import KFold, cross_val_predict

    table = [position([*one], one) for one in features.values()]
    logs = [math.log(seconds[name] + 0.01) for name in features]
    forest = RandomForestRegressor(30, max_features="sqrt", random_state=0)
    folds = KFold(min(FOLDS, len(table)), shuffle=True, random_state=0)
    return dict(zip(features, cross_val_predict(forest, table, logs, cv=folds).tolist(), strict=True))
