"""What it takes to solve a linear model over bounded integers alone."""

import math
from collections import defaultdict

from .linear import INTEGRALITY, Linear

MOST_ROUNDS = 8  # Of propagation. Each follows a chain of definitions at least one step further.


def has_integer_optimum(model: Linear) -> bool:
    """Whether the continuous columns may be taken for integers.

    That holds if each row has at most one of them, or the difference of two, and all else in such rows is whole. Their
    matrix is then that of a network, and totally unimodular. Slacks, makespans and start times are of this kind.
    """
    entries = defaultdict(list)
    for column, is_integer in enumerate(model.is_integer):
        if not is_integer:
            if not all(map(_is_whole, model.column_bounds[column])):
                return False
            for at in range(model.starts[column], model.starts[column + 1]):
                entries[model.rows[at]].append(model.values[at])
    return all(
        sorted(values) in ([1], [-1], [-1, 1]) and all(map(_is_whole, model.row_bounds[row]))
        for row, values in entries.items()
    ) and all(value.is_integer() for row, value in zip(model.rows, model.values, strict=True) if row in entries)


def _is_whole(bound: float) -> bool:
    return math.isinf(bound) or bound.is_integer()


def implied_bounds(model: Linear) -> list[tuple[float, float]]:
    """Whole bounds, finite wherever a row implies one. Translators often leave columns free, and bound them by rows."""
    lower, upper = map(list, zip(*model.column_bounds, strict=True))
    rows = defaultdict(list)
    for column in range(len(lower)):
        for at in range(model.starts[column], model.starts[column + 1]):
            rows[model.rows[at]].append((column, model.values[at]))
    for _ in range(MOST_ROUNDS):
        open_columns = [column for column, low in enumerate(lower) if upper[column] - low == math.inf]
        touched = {
            row for column in open_columns for row in model.rows[model.starts[column] : model.starts[column + 1]]
        }
        sides = (
            (rows[row], sign, side)
            for row in touched
            for sign, side in zip((-1, 1), model.row_bounds[row], strict=True)
        )
        if not sum(
            _propagate(terms, sign, sign * side, lower, upper) for terms, sign, side in sides if abs(side) < math.inf
        ):
            break
    return list(zip(lower, upper, strict=True))


def _propagate(terms: list[tuple[int, float]], sign: int, most: float, lower: list[float], upper: list[float]) -> int:
    """Fill in infinite bounds from one side of a row: `sign` times its activity is at most `most`. Returns how many."""
    least = [sign * value * (lower[column] if sign * value > 0 else upper[column]) for column, value in terms]
    if (unbounded := least.count(-math.inf)) > 1:
        return 0
    room, filled = most - math.fsum(one for one in least if one > -math.inf), 0
    for (column, value), own in zip(terms, least, strict=True):
        side, direction = (upper, 1) if sign * value > 0 else (lower, -1)
        if math.isinf(side[column]) and (not unbounded or own == -math.inf):
            reach = (room + (0 if unbounded else own)) / abs(value)
            side[column] = direction * float(math.floor(reach + INTEGRALITY * (1 + abs(reach))))
            filled += 1
    return filled
