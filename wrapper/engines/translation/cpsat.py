"""Solve with OR-Tools' CP-SAT. It knows only bounded integers, so it gets only models that lose nothing by that."""

import json
import math
import os
import re
import time

from ...core.space import spell_out
from ...instances.mip.highs_reader import fill, quiet_highs
from ...instances.mip.integrality import has_integer_optimum, implied_bounds
from ...instances.mip.linear import Linear
from ...instances.mip.mps_writer import write_mps
from ...system import process
from ..dialects.mip import write_lines
from ..engine import STDOUT, Command, read_file
from .command import run
from .task import INFEASIBLE, OPTIMAL, SAME_OBJECTIVE, STOPPED, Declined, Result, Task

LARGEST_VALUE = 1e8  # An infinite bound is cut to this.
_STATUSES = {"OPTIMAL": OPTIMAL, "INFEASIBLE": INFEASIBLE, "FEASIBLE": STOPPED, "NOT_SOLVED": STOPPED}
_STATUSES["UNKNOWN_STATUS"] = STOPPED


def solve(task: Task) -> Result:
    model = fill(Linear(), task.highs)
    if not has_integer_optimum(model):
        raise Declined("CP-SAT takes no continuous variables")
    bounds = implied_bounds(model)
    if any(min(-low, high) > LARGEST_VALUE or max(low, -high) > LARGEST_VALUE for low, high in bounds):
        raise Declined("CP-SAT takes no free variables")
    model.is_integer = [True] * len(bounds)
    model.column_bounds = [(max(low, -LARGEST_VALUE), min(high, LARGEST_VALUE)) for low, high in bounds]
    result = _search(task, model)
    if model.column_bounds != bounds and result.status != INFEASIBLE:
        is_whole = result.values and _cuts_off_nothing(task, model, bounds, result.values)
        if not is_whole and result.status == OPTIMAL:
            raise Declined("CP-SAT cannot rule out a better solution with larger values")
        return result if is_whole else result.replace(bound=None)
    return result


def _search(task: Task, model: Linear) -> Result:
    """In a process of its own, since OR-Tools brings a HiGHS that clashes with ours."""
    write_mps(model, os.path.join(task.folder, "model.mps"))
    parameters = task.solver["grammar"]["settings"] | spell_out(task.solver["space"], task.configuration)
    parameters |= {"num_workers": task.threads, "mip_max_bound": LARGEST_VALUE, "absolute_gap_limit": task.absolute_gap}
    parameters["relative_gap_limit"] = task.relative_gap
    parameters["max_time_in_seconds"] = max(task.deadline - time.monotonic(), 0.01)
    order = {"parameters": " ".join(f"{name}:{value}" for name, value in parameters.items()), "start": task.start}
    write_lines(task.folder, "order.json", [json.dumps(order)])
    run(Command([*process.PYTHON, os.path.join(os.path.dirname(__file__), "cpsat_process.py")]), task.folder)
    found = json.loads(read_file(os.path.join(task.folder, "result.json"))[:] or '{"status": "lost"}')
    if found["status"] not in _STATUSES:
        raise Declined(f"CP-SAT ended with the status {found['status']}")
    if found["status"] == "OPTIMAL":  # It rounds costs that are far apart, and its bound then says so.
        objective = model.sense * math.sumprod([*model.costs, model.offset], found["values"])
        allowed = task.absolute_gap + (task.relative_gap + SAME_OBJECTIVE) * max(abs(objective), 1)
        if abs(objective - found["bound"]) > allowed:
            raise Declined("CP-SAT cannot hold these costs exactly")
    log = read_file(os.path.join(task.folder, STDOUT))[-4096:]
    iterations, nodes = (re.search(rb"\n%s: (\d+)" % name, log) for name in (b"lp_iterations", b"branches"))
    return Result(
        status=_STATUSES[found["status"]],
        values=found.get("values") and found["values"][:-1],
        bound=found.get("bound") and model.sense * found["bound"],
        effort=(int(iterations[1]), int(nodes[1])) if iterations and nodes else None,
    )


def _cuts_off_nothing(task: Task, model: Linear, bounds: list[tuple[float, float]], point: list[float]) -> bool:
    """Whether the LP relaxation keeps every solution that is as good as this one within the bounds that were cut."""
    signs = [(high > LARGEST_VALUE) - (low < -LARGEST_VALUE) for low, high in bounds]
    origins = [low if sign > 0 else high for sign, (low, high) in zip(signs, model.column_bounds, strict=True)]
    highs, count = quiet_highs(), len(signs)
    highs.passModel(task.highs.getLp())
    highs.setOptionValue("solve_relaxation", True)
    costs = [model.sense * cost for cost in model.costs]
    highs.addRow(-math.inf, math.sumprod(costs, point) + 1e-6, count, range(count), costs)
    highs.changeColsCost(count, range(count), [-model.sense * sign for sign in signs])
    highs.run()
    travel = math.sumprod(signs, highs.getSolution().col_value) - math.sumprod(signs, origins)
    farthest = travel + max(sign * origin for sign, origin in zip(signs, origins, strict=True))
    return bool(highs.getModelStatus().name == "kOptimal" and farthest < LARGEST_VALUE)
