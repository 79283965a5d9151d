"""A mixed-integer linear model in plain lists, and the check of a solution against it."""

import math

from .instance import Content, Unreadable

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

    from ..core.shapes import Features

INTEGRALITY = 1e-4  # Further than this from a whole number is no rounding error.
ABSOLUTE = 1e-5
RELATIVE = 1e-6  # Of the bound, and of each continuous term: solvers print as few as eight digits.


class Linear(Content):
    """Column j has the coefficients `values[starts[j]:starts[j + 1]]`, in the rows at the same places of `rows`."""

    names: list[str]
    is_integer: list[bool]
    column_bounds: list[tuple[float, float]]
    row_bounds: list[tuple[float, float]]
    starts: list[int]
    rows: list[int]
    values: list[float]
    costs: Callable[[], list[float]]  # Of the minimisation. Only the features need them, and highspy's need numpy.

    def span(self) -> float:
        sizes = [abs(value) for value in self.values if value]
        return max(sizes) / min(1.0, min(sizes)) if sizes else 1.0

    def check(self, solution: bytes) -> bool:
        """`solution` has a name, or `#` and an index, and a value on each line.

        Integers are rounded first: 1e-7 times 1e9 is not 0.
        """
        names = map("#{}".format, range(len(self.names))) if solution.startswith(b"#0 ") else self.names
        column = {name.encode(): index for index, name in enumerate(names)}
        point = [0.0] * len(self.names)
        try:
            for name, text in (line.rsplit(maxsplit=1) for line in solution.splitlines()):
                point[column[name.strip()]] = float(text)
        except KeyError, ValueError:
            raise Unreadable from None

        activity = [0.0] * len(self.row_bounds)
        slack = [0.0] * len(self.row_bounds)
        for index, value in enumerate(point):
            if not math.isfinite(value):
                return False
            is_integer = self.is_integer[index]
            if is_integer and abs(value - (value := round(value))) > INTEGRALITY:
                return False
            if not _is_within(value, self.column_bounds[index], 0):
                return False
            if value:
                span = slice(self.starts[index], self.starts[index + 1])
                for row, coefficient in zip(self.rows[span], self.values[span], strict=True):
                    activity[row] += coefficient * value
                    slack[row] += 0 if is_integer else RELATIVE * abs(coefficient * value)
        return all(map(_is_within, activity, self.row_bounds, slack, strict=True))

    def features(self) -> Features:
        from .linear_features import describe

        return describe(self)


def _is_within(value: float, bounds: tuple[float, float], slack: float) -> bool:
    low, high = bounds
    slack += ABSOLUTE
    return low - RELATIVE * abs(low) - slack <= value <= high + RELATIVE * abs(high) + slack
