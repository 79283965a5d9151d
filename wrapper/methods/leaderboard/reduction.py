"""Which parameters matter, by what predicts a member's rating or its having won (section 6.3)."""

import math
from typing import Any, TypedDict

import numpy as np
from numpy.typing import NDArray

from ...core.shapes import Configuration, Member, Parameter, Space, Value

MOST_EXAMPLES = 300  # They are stored in the snapshot.
ONLINE_EXAMPLES = 100  # During a stream each renewal of the pool fits a model, so it takes only the latest.
FEWEST_EXAMPLES = 15  # Fewer would rank the parameters by chance.
TREES = 50  # Boruta fits the forest in each round, so it is small.
BORUTA_ROUNDS = 30  # Enough for the test to be significant among hundreds of parameters.
SIGNIFICANCE = 0.05  # For all the parameters together (Bonferroni).


class Example(TypedDict):
    configuration: Configuration
    mu: float
    has_won: bool


def remember(examples: dict[str, Example], pool: list[Member]) -> None:
    """Each member that has raced, as it last stood. They stay here when they leave the pool."""
    for member in pool:
        if member["races"]:
            examples.pop(member["id"], None)
            examples[member["id"]] = {
                "configuration": member["configuration"],
                "mu": member["mu"],
                "has_won": member["wins"] > 0,
            }
    for oldest in [*examples][:-MOST_EXAMPLES]:
        del examples[oldest]


def _code(parameter: Parameter, value: Value | None) -> float:
    """A number is itself, a choice is its place, and a value that is unset has a constant of its own."""
    if value is None:
        return -1
    if "values" in parameter:
        return parameter["values"].index(value) if value in parameter["values"] else -1
    return float(value)


def important(examples: list[Example], space: Space, method: str, seed: int) -> list[str]:
    """Empty while there is too little to tell."""
    if len(examples) < FEWEST_EXAMPLES or len({example["has_won"] for example in examples}) < 2:
        return []
    from sklearn.ensemble import RandomForestRegressor
    from sklearn.feature_selection import SelectFromModel
    from sklearn.preprocessing import scale
    from sklearn.svm import LinearSVC

    parameters = space["parameters"]
    table = scale(
        [
            [_code(one, example["configuration"].get(name, one.get("default"))) for name, one in parameters.items()]
            for example in examples
        ]
    )
    ratings = [example["mu"] for example in examples]
    forest = RandomForestRegressor(TREES, random_state=np.random.RandomState(seed))
    if method == "boruta":
        is_kept = _boruta(forest, table, ratings, np.random.default_rng(seed))
    elif method == "regression":
        is_kept = SelectFromModel(forest).fit(table, ratings).get_support()
    else:
        machine = LinearSVC(dual=False)
        is_kept = SelectFromModel(machine).fit(table, [example["has_won"] for example in examples]).get_support()
    return [name for name, matters in zip(parameters, is_kept, strict=True) if matters]


def _boruta(forest: Any, table: NDArray[np.float64], ratings: list[float], rng: np.random.Generator) -> list[bool]:
    """Kursa and Rudnicki's test: a column matters if it beats every shuffled copy more often than a coin would."""
    width = table.shape[1]
    hits = np.zeros(width, int)
    for _ in range(BORUTA_ROUNDS):
        importances = forest.fit(np.hstack([table, rng.permuted(table, axis=0)]), ratings).feature_importances_
        hits += importances[:width] > importances[width:].max()
    tails = (sum(math.comb(BORUTA_ROUNDS, more) for more in range(count, BORUTA_ROUNDS + 1)) for count in hits)
    return [tail / 2**BORUTA_ROUNDS < SIGNIFICANCE / width for tail in tails]
