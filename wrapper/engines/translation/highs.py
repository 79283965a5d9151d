"""Solve with highspy, in this process."""

import math
import time

from ...core.space import START, spell_out
from ...core.typing import Any
from ...instances.mip.highs_reader import highs_core, is_mip, solution_at
from .task import INFEASIBLE, INTEGER_INFEASIBLE, OPTIMAL, STOPPED, UNBOUNDED, Declined, Result, Task

_STATUSES = {"kOptimal": OPTIMAL, "kInfeasible": INFEASIBLE, "kUnbounded": UNBOUNDED}
_STATUSES |= {"kTimeLimit": STOPPED, "kInterrupt": STOPPED}


def solve(task: Task) -> Result:
    core, highs, has_integers = highs_core(), task.highs, is_mip(task.highs)
    values = task.solver["grammar"].get("cure", {}) if has_integers else {}  # Its defaults need that too.
    values = values | spell_out(task.solver["space"], task.configuration)
    values |= task.solver["grammar"]["with_start"] if values.pop(START, None) else {}
    values |= {"mip_rel_gap": task.relative_gap, "time_limit": max(task.deadline - time.monotonic(), 0.01)}
    values |= {"mip_abs_gap": task.absolute_gap} if task.absolute_gap else {}
    for name, value in values.items():
        highs.setOptionValue(name, value)
    if task.start:
        highs.setSolution(solution_at(task.start))

    def interrupt(kind: int, message: str, state: Any, orders: Any, data: None) -> None:
        orders.user_interrupt = task.is_interrupted()

    highs.setCallback(interrupt, None)
    kinds = core.cb.HighsCallbackType
    for kind in (
        [kinds.kCallbackMipInterrupt]
        if has_integers
        else [kinds.kCallbackSimplexInterrupt, kinds.kCallbackIpmInterrupt]
    ):
        highs.startCallback(kind)
    highs.run()
    info, name = highs.getInfo(), highs.getModelStatus().name
    effort = max(info.simplex_iteration_count, 0) + max(info.ipm_iteration_count, 0), max(info.mip_node_count, 0)
    if name == "kUnboundedOrInfeasible" or (name == "kInfeasible" and has_integers):
        return Result(status=_by_relaxation(highs), effort=effort)
    if name not in _STATUSES:
        raise Declined(f"HiGHS ended with the status {name[1:]}")
    has_solution = info.primal_solution_status == core.kSolutionStatusFeasible and name != "kUnbounded"
    return Result(
        status=_STATUSES[name],
        values=highs.getSolution().col_value if has_solution else None,
        bound=info.mip_dual_bound if has_integers and math.isfinite(info.mip_dual_bound) else None,
        effort=effort,
    )


def _by_relaxation(highs: Any) -> str:
    """What cbc would say of a model that has no optimum."""
    highs.setOptionValue("solve_relaxation", True)
    highs.setOptionValue("presolve", "off")
    highs.run()
    return {"kUnbounded": UNBOUNDED, "kOptimal": INTEGER_INFEASIBLE}.get(highs.getModelStatus().name, INFEASIBLE)
