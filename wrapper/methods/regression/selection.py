"""Which basis functions a model gets, and how strong a ridge (sections 3.2, 4.2 and 6.1)."""

from itertools import combinations, combinations_with_replacement

import numpy as np
from numpy.typing import NDArray

from ...core.shapes import Space
from .options import RegressionOptions
from .polynomial import Array

SELECTION_RIDGE = 0.01  # It keeps near copies among the functions from making a matrix singular.
RIDGES = [10.0**power for power in range(-6, 3)]
FOLDS = 5  # Each costs a fit for every ridge.
MOST_MIXED = 3  # Among more numeric parameters, products of different ones would outnumber any data.
MOST_FUNCTIONS = 6000  # Each step of the selection weighs them all.


def functions(features: int, space: Space, options: RegressionOptions) -> list[list[int]]:
    """Each monomial of the parameters times each feature; with a quadratic basis, products of two features too."""
    numeric: list[int] = []
    choices: list[int] = []
    column = features
    for parameter in space["parameters"].values():
        width = len(set(parameter["values"]) - {parameter.get("default")}) if "values" in parameter else 1
        (choices if "values" in parameter else numeric).extend(range(column, column + width))
        column += width
    monomials = [
        list(factors)
        for degree in range(1, options.order + 1)
        for group in ([numeric] if len(numeric) <= MOST_MIXED else [[one] for one in numeric])
        for factors in combinations_with_replacement(group, degree)
    ]
    parameter_parts = [[], *sorted(monomials + [[one] for one in choices], key=len)] if options.joint else [[]]
    pairs = combinations(range(features), 2) if options.basis == "quadratic" else ()
    crossed = [[feature, *part] for part in parameter_parts for feature in range(features)]
    return [*parameter_parts, *map(list, pairs), *crossed][:MOST_FUNCTIONS]


def forward_selection(rows: Array, targets: Array, is_held_out: NDArray[np.bool_], most: int) -> list[int]:
    """Add the column that lowers the held-out error most, and keep the best set on the way. Column 0 comes first."""
    training, validation = rows[~is_held_out], rows[is_held_out]
    known, wanted = targets[~is_held_out], targets[is_held_out]
    squares, chosen, errors = np.sum(training**2, axis=0) + SELECTION_RIDGE, [0], []
    while True:
        overlap = training[:, chosen].T @ training
        inverse = np.linalg.inv(overlap[:, chosen] + SELECTION_RIDGE * np.eye(len(chosen)))
        weights = inverse @ training[:, chosen].T @ known
        misses = wanted - validation[:, chosen] @ weights
        errors.append(misses @ misses)
        if len(chosen) >= min(most, rows.shape[1]):
            return chosen[: int(np.argmin(errors)) + 1]
        # One more column changes a ridge fit in closed form, so all are tried at once.
        explained = inverse @ overlap
        novelty = np.maximum(squares - np.sum(overlap * explained, axis=0), SELECTION_RIDGE)
        steps = training.T @ (known - training[:, chosen] @ weights) / novelty
        outcomes = np.sum((misses[:, None] - (validation - validation[:, chosen] @ explained) * steps) ** 2, axis=0)
        outcomes[chosen] = np.inf
        chosen.append(int(outcomes.argmin()))


def cross_validated_ridge(rows: Array, targets: Array, instances: NDArray[np.intp]) -> float:
    """An instance's runs stay in one fold."""
    from sklearn.linear_model import RidgeCV
    from sklearn.model_selection import GroupKFold

    folds = list(GroupKFold(min(FOLDS, len(set(instances)))).split(rows, groups=instances))
    return float(
        RidgeCV(RIDGES, fit_intercept=False, cv=folds, scoring="neg_mean_squared_error").fit(rows, targets).alpha_
    )
