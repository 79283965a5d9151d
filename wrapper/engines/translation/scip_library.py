"""Solve with PySCIPOpt, where there is no `scip` command."""

import os
import time

from ...core.space import spell_out
from ...instances.mip.highs_reader import fill
from ...instances.mip.linear import Linear
from ...instances.mip.mps_writer import write_mps
from ...system import process
from ..dialects.mip import write_lines
from .task import INFEASIBLE, OPTIMAL, STOPPED, Declined, Result, Task

_STATUSES = {"optimal": OPTIMAL, "gaplimit": OPTIMAL, "timelimit": STOPPED, "userinterrupt": STOPPED}
_STATUSES |= dict.fromkeys(["infeasible", "unbounded", "inforunbd"], INFEASIBLE)


def solve(task: Task) -> Result:
    process.use_one_thread()
    from pyscipopt import Model

    model, scip = fill(Linear(), task.highs), Model()
    write_mps(model, path := os.path.join(task.folder, "model.mps"))
    settings = spell_out(task.solver["space"], task.configuration)
    settings |= {"limits/gap": task.relative_gap, "limits/absgap": task.absolute_gap}
    settings["limits/time"] = min(max(task.deadline - time.monotonic(), 0.01), scip.infinity())
    scip.hideOutput()
    scip.readParams(write_lines(task.folder, "scip.set", [f"{name} = {value}" for name, value in settings.items()]))
    scip.readProblem(path)
    scip.optimize()
    if scip.getStatus() not in _STATUSES:
        raise Declined(f"SCIP ended with the status {scip.getStatus()}")
    values = {one.name: scip.getVal(one) for one in scip.getVars()} if scip.getNSols() else None
    return Result(
        status=_STATUSES[scip.getStatus()],
        values=[values[f"c{column}"] for column in range(len(model.costs))] if values else None,
        bound=None if scip.isInfinity(abs(scip.getDualbound())) else model.sense * scip.getDualbound(),
        effort=(scip.getNLPIterations(), scip.getNTotalNodes()),
    )
