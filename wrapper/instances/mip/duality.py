"""A model without integers. Its duals prove an optimum, so no guard on the sizes of its numbers is needed.

LPs that are worth tuning are large and their solutions dense. So this check, unlike a MIP's, repays importing numpy.
"""

from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ...core.shapes import Features, Scales
from ..instance import DUALS, Content, Unreadable
from .content import Model
from .highs_reader import fill, highs_core, is_mip, solution_at
from .linear import ABSOLUTE, FINEST_SHARE, NOISE, RELATIVE, has_objective, read_point

type Vector = NDArray[np.float64]
CANCELLATION = 1e-10  # Of the terms of a reduced cost: below this, it stands for zero.
MOST_GAP = 1e-8  # Of the terms of the objective. Tiny costs beside large ones make it less.
ROUGH_GAP = 1e-3  # Likewise. Up to here we look for better duals, which a solve that has stopped must not wait for.
PRIMAL_SIMPLEX = 4


class LinearProgram(Content):
    def __init__(self, highs: Any, proof_seconds: float) -> None:
        """`highs` holds the model, and may take this long to find a proof where the solver has given none."""
        self._highs, self._proof_seconds = highs, proof_seconds
        self._lp = lp = highs.getLp()
        self.sense, self._names, self._costs = int(lp.sense_), lp.col_names_, np.array(lp.col_cost_)
        self._values, self._rows = np.array(lp.a_matrix_.value_), np.array(lp.a_matrix_.index_, int)
        self._columns = np.repeat(np.arange(lp.num_col_), np.diff(lp.a_matrix_.start_))
        # Columns and rows are treated alike: a row's value is its activity.
        self._lower, self._upper = np.array([lp.col_lower_ + lp.row_lower_, lp.col_upper_ + lp.row_upper_])

    def scales(self) -> Scales:
        if is_mip(self._highs) or not self._names:  # The first look was misled, so the lanes have the wrong parameters.
            raise Unreadable
        return super().scales() | {"sense": self.sense}

    def features(self) -> Features:
        return fill(Model(), self._highs).features()

    def check(self, solution: bytes, objective: float | None = None) -> bool:
        """The primal solution is followed by `DUALS`, and a double for each row. Without a proof we cannot tell."""
        primal, _, packed = solution.partition(DUALS)
        point = np.array(listed := read_point(self._names, primal))
        if not np.isfinite(point).all():
            return False
        values, margins = self._values_at(point)
        is_feasible = ((self._lower - margins <= values) & (values <= self._upper + margins)).all()
        if not is_feasible or not has_objective((self._costs * point).tolist(), self._lp.offset_, objective):
            return False
        size, costs = np.abs(self._costs * point).sum(), np.abs(self._costs[self._costs != 0])
        allowed = min(MOST_GAP * size, FINEST_SHARE * costs.min(initial=np.inf))  # Without costs, the size is 0.
        for gap in self._duality_gaps(values, margins, np.frombuffer(packed)):
            if gap <= allowed:
                return True
            better_gaps = (
                self._duality_gaps(values, margins, self._duals_near(listed)) if gap <= ROUGH_GAP * size else ()
            )
            if any(one <= allowed for one in better_gaps):
                return True
        raise Unreadable

    def _values_at(self, point: Vector) -> tuple[Vector, Vector]:
        """Of the columns and then the rows, and how far each may be off."""
        terms = self._values * point[self._columns]
        activity, size, weight = (
            np.bincount(self._rows, one, self._lp.num_row_)
            for one in (terms, np.abs(terms), np.abs(self._values) * (terms != 0))
        )
        margins = ABSOLUTE + RELATIVE * np.abs(point), NOISE + ABSOLUTE * np.minimum(weight, 1) + RELATIVE * size
        return np.concatenate([point, activity]), np.concatenate(margins)

    def _duals_near(self, point: list[float]) -> Vector:
        """Beside large penalties, a solver's tolerance leaves its duals too rough, even at a true optimum."""
        highs = self._highs
        highs.changeObjectiveSense(highs_core().ObjSense(self.sense))
        highs.setOptionValue("time_limit", highs.getRunTime() + self._proof_seconds)
        highs.setOptionValue("simplex_strategy", PRIMAL_SIMPLEX)  # The point is feasible.
        highs.setSolution(solution_at(point))
        highs.run()
        return np.array(highs.getSolution().row_dual)

    def _duality_gaps(self, values: Vector, margins: Vector, duals: Vector) -> Iterator[float]:
        """What the objective could gain if each value moved to the bound that its price favours.

        There is one gap for each sign of the duals, since solvers differ on that in a maximisation. They also leave
        tiny prices on sides that have no bound. So a move is at most as long as the largest value of its kind.
        """
        if len(duals) != self._lp.num_row_:
            return
        terms = self._values * duals[self._rows]
        charged, size = (np.bincount(self._columns, one, self._lp.num_col_) for one in (terms, np.abs(terms)))
        kinds = np.split(np.abs(values), [self._lp.num_col_])
        reach = np.concatenate([np.full(len(kind), kind.max(initial=1.0)) for kind in kinds])
        for sign in (1, -1):
            reduced = sign * self._costs - charged
            reduced[(np.abs(reduced) <= CANCELLATION * size) & np.isfinite(size)] = 0
            prices = sign * self.sense * np.concatenate([reduced, duals])
            moves = np.minimum(np.where(prices > 0, values - self._lower, self._upper - values), reach)
            yield float((np.abs(prices) * np.maximum(moves - margins, 0)).sum())
