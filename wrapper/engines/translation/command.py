"""Solve with a solver's own command, through its dialect."""

import math
import os
import time

from ...instances.mip.highs_reader import fill
from ...instances.mip.linear import Linear, read_point
from ...instances.mip.mps_writer import write_mps
from ...system import process
from ...system.intake import Intake
from .. import answer
from ..dialects.mip import MipEngine
from ..engine import STDOUT, Command, Slot, dialect
from .task import INFEASIBLE, OPTIMAL, STOPPED, Declined, Result, Task

_STATUSES = {answer.SOLVED: OPTIMAL, answer.NO_OPTIMUM: INFEASIBLE, answer.STOPPED: STOPPED}


def solve(task: Task) -> Result:
    model, folder, kind = fill(Linear(), task.highs), task.folder, dialect(task.solver["dialect"])
    write_mps(model, path := os.path.join(folder, "model.mps"))
    engine = kind(task.solver, task.binary, Intake(kind.arguments_for(path), dict(os.environ), ""))
    assert isinstance(engine, MipEngine)
    seconds_left = task.deadline - time.monotonic() if task.deadline < math.inf else None
    slot = Slot(folder, seconds_left, task.threads, gaps=(task.relative_gap, task.absolute_gap))
    found = engine.answer(folder, run(engine.command(task.configuration, slot), folder))
    if found.status not in _STATUSES:
        raise Declined(f"{task.solver['name']} ended with the status '{found.status}'")
    values = None
    if found.objective is not None:
        model.names = [f"c{column}" for column in range(len(model.costs) + 1)]
        values = read_point(model.names, engine.solution(folder))[:-1]
    bound = engine.progress(folder).bound if found.bound is None and task.relative_gap else found.bound
    return Result(
        status=_STATUSES[found.status],
        values=values,
        bound=bound and model.sense * bound,
        effort=engine.effort(folder),
    )


def run(command: Command, folder: str) -> int:
    """In this process's group, so that it gets the same signals. Its log goes to the folder."""

    def become() -> None:
        process.redirect(0, command.stdin, os.O_RDONLY)
        process.redirect(1, os.path.join(folder, STDOUT), os.O_WRONLY | os.O_CREAT)
        os.dup2(1, 2)
        os.chdir(command.cwd or folder)
        os.execv(command.argv[0], command.argv)

    return os.waitstatus_to_exitcode(os.waitpid(process.fork(become), 0)[1])
