"""From an engine's values to a solution as cbc gives it: with whole integers, row activities and duals."""

import math

from ...core.typing import Any, Frozen
from ...instances.mip.highs_reader import is_mip, quiet_highs, solution_at
from .task import OPTIMAL, STOPPED, Result, Task

SLIP = 1e-6  # Relative: how far tolerances alone may move an objective.


class Point(Frozen):
    highs: Any  # It has the basis, if there is one.
    solution: Any
    objective: float | None
    is_loose: bool = False  # The engine's integers are not quite whole, and its objective rests on that.


def relaxation(highs: Any) -> Any:
    lp = highs.getLp()
    lp.integrality_ = []
    return lp


def best_point(task: Task, result: Result) -> Point:
    highs = task.highs
    if not is_mip(highs):
        return _solution_of(highs) if result.status == OPTIMAL else _as_it_is(highs, None)
    found, sense = _as_it_is(highs, result.values), int(highs.getLp().sense_)
    fixed = _with_integers_fixed(highs, result.values)
    if result.status == STOPPED:  # An engine that takes no start may not have found anything as good.
        points = filter(None, [fixed, _with_integers_fixed(highs, task.start)])
        return min(points, key=lambda point: sense * (point.objective or 0), default=found)
    if found.objective is None:
        return found
    # With a big-M, whole integers may cost more than the optimum that was proved. That must not pass as optimal.
    is_sound = fixed and sense * ((fixed.objective or 0) - found.objective) <= SLIP * max(abs(found.objective), 1)
    return fixed if fixed and is_sound else found.replace(is_loose=True)


def _solution_of(highs: Any) -> Point:
    return Point(highs=highs, solution=highs.getSolution(), objective=highs.getObjectiveValue())


def _with_integers_fixed(highs: Any, values: list[float] | None) -> Point | None:
    """The optimum of the LP that remains. Whichever engine has searched, the caller's tolerances hold for that."""
    if not values:
        return None
    lp, fixed = relaxation(highs), quiet_highs()
    for name in ("primal_feasibility_tolerance", "dual_feasibility_tolerance", "small_matrix_value"):
        fixed.setOptionValue(name, highs.getOptionValue(name)[1])
    lower, upper = lp.col_lower_, lp.col_upper_
    for column, kind in enumerate(highs.getLp().integrality_):
        if int(kind):
            lower[column] = upper[column] = round(values[column])
    lp.col_lower_, lp.col_upper_ = lower, upper
    fixed.passModel(lp)
    fixed.run()
    return _solution_of(fixed) if fixed.getModelStatus().name == "kOptimal" else None


def _as_it_is(highs: Any, values: list[float] | None) -> Point:
    """Without duals. With no values, it is all zeros."""
    point = values or [0.0] * highs.getNumCol()
    highs.setSolution(solution_at(point))
    solution = highs.getSolution()
    solution.col_dual, solution.row_dual = [0.0] * len(point), [0.0] * highs.getNumRow()
    terms = (highs.getCol(column)[1] * value for column, value in enumerate(point) if value)
    return Point(highs=highs, solution=solution, objective=math.fsum(terms) + highs.getLp().offset_ if values else None)
