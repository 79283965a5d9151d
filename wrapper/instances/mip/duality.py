"""A model without integers. Its duals prove an optimum, so no guard on the sizes of its numbers is needed."""

import itertools
import math
from array import array
from collections.abc import Iterable, Iterator, Sequence
from operator import mul

from ...core.shapes import Scales
from ...core.typing import Any
from ..instance import DUALS, Content, Unreadable
from .content import Model
from .highs_reader import highs_core, solution_at
from .linear import ABSOLUTE, FINEST_SHARE, RELATIVE

CANCELLATION = 1e-10  # Of the terms of a reduced cost: below this, it stands for zero.
MOST_GAP = 1e-8  # Of the terms of the objective. Tiny costs beside large ones make it less.
ROUGH_GAP = 1e-3  # Likewise. Up to here we look for better duals, which a solve that has stopped must not wait for.


class LinearProgram(Model):
    def __init__(self, highs: Any = None, most_seconds: float = 0.0) -> None:
        """`highs` holds the model too, and may take this long to find a proof where the solver has given none."""
        self._highs, self._most_seconds = highs, most_seconds

    def scales(self) -> Scales:
        if any(self.is_integer):  # The first look at the file was misled, so its lanes have the wrong parameters.
            raise Unreadable
        return Content.scales(self) | {"sense": self.sense}

    def check(self, solution: bytes, objective: float | None = None) -> bool:
        """The primal solution is followed by `DUALS`, and a double for each row. Without a proof we cannot tell."""
        primal, _, packed = solution.partition(DUALS)
        point = self.point(primal)
        if not (rows := self.rows_at(point)) or not self.has_objective(point, objective):
            return False
        size = sum(map(abs, map(mul, self.costs, point, strict=True)))
        allowed = min(MOST_GAP * size, FINEST_SHARE * min(map(abs, filter(None, self.costs)), default=0.0))
        for gap in self._duality_gaps(point, *rows, array("d", packed)):
            if gap <= allowed:
                return True
            better_gaps = self._duality_gaps(point, *rows, self._duals_near(point)) if gap <= ROUGH_GAP * size else ()
            if any(one <= allowed for one in better_gaps):
                return True
        raise Unreadable

    def _duals_near(self, point: list[float]) -> Sequence[float]:
        """Beside large penalties, a solver's tolerance leaves its duals too rough, even at a true optimum."""
        if not (highs := self._highs):
            return ()
        highs.changeObjectiveSense(highs_core().ObjSense(self.sense))
        highs.setOptionValue("time_limit", highs.getRunTime() + self._most_seconds)
        highs.setSolution(solution_at(point))
        highs.run()
        duals: list[float] = highs.getSolution().row_dual
        return duals

    def _duality_gaps(
        self, point: list[float], activity: list[float], slack: list[float], duals: Sequence[float]
    ) -> Iterator[float]:
        """One for each sign of the duals, since solvers differ on that in a maximisation."""
        if len(duals) != len(self.row_bounds):
            return
        terms = [*map(mul, self.values, map(duals.__getitem__, self.rows), strict=True)]
        columns = [terms[start:end] for start, end in itertools.pairwise(self.starts)]
        margins = [ABSOLUTE + RELATIVE * abs(value) for value in point]
        for sign in (1, -1):
            reduced = [_reduced_cost(sign * cost, column) for cost, column in zip(self.costs, columns, strict=True)]
            column_gap = _gap(sign * self.sense, reduced, point, self.column_bounds, margins)
            yield column_gap + _gap(sign * self.sense, duals, activity, self.row_bounds, slack)


def _reduced_cost(cost: float, terms: list[float]) -> float:
    reduced = cost - sum(terms)
    return 0.0 if abs(reduced) <= CANCELLATION * sum(map(abs, terms)) < math.inf else reduced


def _gap(
    sense: int,
    prices: Iterable[float],
    values: Sequence[float],
    bounds: Iterable[tuple[float, float]],
    margins: Iterable[float],
) -> float:
    """What the objective could gain if each value moved to the bound that its price favours.

    Solvers leave tiny prices on sides that have no bound. So a move is at most as long as the largest value.
    """
    reach = max([1.0, *map(abs, values)])
    return sum(
        abs(price) * max(min(value - low if sense * price > 0 else high - value, reach) - margin, 0)
        for price, value, (low, high), margin in zip(prices, values, bounds, margins, strict=True)
        if price
    )
