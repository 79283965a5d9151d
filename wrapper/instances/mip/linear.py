"""A mixed-integer linear model in plain lists, and the check of a solution against it."""

import itertools
import math
import re
from operator import mul

from ...core.shapes import Scales
from ..instance import Content, Unreadable

INTEGRALITY = 1e-4  # Further than this from a whole number is no rounding error.
ABSOLUTE = 1e-5  # For a row, times its continuous coefficients where they come to less than 1.
NOISE = 1e-9  # For any row: what the arithmetic that made the model may have left in its bounds.
RELATIVE = 1e-6  # Of each continuous term: solvers print as few as eight digits.
ROUNDING = 1e-12  # Of each integer term.
FINEST_SHARE = 1e-3  # Of the smallest cost: where costs have more digits than this, no optimum is meant so exactly.


class Linear(Content):
    """Column j has the coefficients `values[starts[j]:starts[j + 1]]`, in the rows at the same places of `rows`."""

    names: list[str]
    is_integer: list[bool]
    column_bounds: list[tuple[float, float]]
    row_bounds: list[tuple[float, float]]
    starts: list[int]
    rows: list[int]
    values: list[float]
    costs: list[float]
    offset: float
    sense: int

    def scales(self) -> Scales:
        sizes = {1.0, *map(abs, self.values)} - {0.0}
        ranges = itertools.compress(self.column_bounds, self.is_integer)
        return {
            "span": max(sizes) / min(sizes),
            "magnitude": self._magnitude(),
            "resolution": _resolution(self.costs),
            "has_general_integers": any(high - low > 1 for low, high in ranges),
            "sense": self.sense,
        }

    def _magnitude(self) -> float:
        """A large bound that admits 0, as one that stands for infinity does, forces nothing."""
        forced = [max(low, -high) for low, high in self.row_bounds]
        for index, (low, high) in enumerate(self.column_bounds):
            if (least := max(low, -high)) > 0:
                forced.append(least * max([1.0, *map(abs, self.values[self.starts[index] : self.starts[index + 1]])]))
        return max([0.0, *forced])

    def check(self, solution: bytes, objective: float | None = None) -> bool:
        point = read_point(self.names, solution)
        if not self._is_feasible(point):
            return False
        return has_objective([*map(mul, self.costs, point, strict=True)], self.offset, objective)

    def _is_feasible(self, point: list[float]) -> bool:
        """It first rounds the integers in place, as 1e-7 times 1e9 is not 0. So a row of integers alone is exact."""
        activity, slack, weight = ([0.0] * len(self.row_bounds) for _ in range(3))
        for index, value in enumerate(point):
            if not math.isfinite(value):
                return False
            is_integer = self.is_integer[index]
            if is_integer and abs(value - (value := round(value))) > INTEGRALITY:
                return False
            error, point[index] = (ROUNDING if is_integer else RELATIVE) * abs(value), value
            if not _is_within(value, self.column_bounds[index], ABSOLUTE + error):
                return False
            if value:
                span = slice(self.starts[index], self.starts[index + 1])
                for row, coefficient in zip(self.rows[span], self.values[span], strict=True):
                    activity[row] += coefficient * value
                    slack[row] += error * abs(coefficient)
                    weight[row] += 0 if is_integer else abs(coefficient)
        slack = [one + NOISE + ABSOLUTE * min(size, 1) for one, size in zip(slack, weight, strict=True)]
        return all(map(_is_within, activity, self.row_bounds, slack, strict=True))


def read_point(names: list[str], solution: bytes) -> list[float]:
    """`solution` has a name, or `#` and an index, and a value on each line."""
    keys = map("#{}".format, range(len(names))) if re.match(rb"#\d+ ", solution) else names
    column = {key.encode(): index for index, key in enumerate(keys)}
    point = [0.0] * len(names)
    try:
        for name, text in (line.rsplit(maxsplit=1) for line in solution.splitlines()):
            point[column[name.strip()]] = float(text)
    except KeyError, ValueError:
        raise Unreadable from None
    return point


def has_objective(terms: list[float], offset: float, claimed: float | None) -> bool:
    """Solvers differ on the sign of the constant, and some report a maximum negated."""
    if claimed is None:
        return True
    total, slack = math.fsum(terms), ABSOLUTE + RELATIVE * (sum(map(abs, terms)) + abs(offset))
    return any(abs(abs(total + sign * offset) - abs(claimed)) <= slack for sign in (1, 0, -1))


def _is_within(value: float, bounds: tuple[float, float], slack: float) -> bool:
    return bounds[0] - slack <= value <= bounds[1] + slack


def _resolution(costs: list[float]) -> float:
    """The greatest common divisor of the costs, where they have one that is not too fine."""
    sizes = {abs(cost) for cost in costs if 0 < abs(cost) < math.inf}
    if not sizes:
        return math.inf
    finest = FINEST_SHARE * min(sizes)
    unit = 10.0 ** math.floor(math.log10(finest))
    multiples = [size / unit for size in sizes]
    if all(math.isclose(one, round(one), rel_tol=ROUNDING) for one in multiples):
        return max(finest, unit * math.gcd(*map(round, multiples)))
    return finest
