"""Carry out a command line of cbc with another engine.

A lane of `mip-auto` calls `answer` in its own process. As a command, this is what stands in for cbc where that is not
installed, and what repeats a lane: `python -m` this `[--engine NAME CONFIGURATION] ARGUMENTS`.
"""

import json
import math
import os
import signal
import sys
from collections.abc import Callable

from ...core.exits import StepAside
from ...core.settings import Settings
from ...core.shapes import Configuration, Solver
from ...core.typing import Any
from ...instances.instance import Unreadable
from ...instances.mip.cbc_reading import read_as_cbc
from ...instances.mip.highs_reader import highs_core, is_lp_format, quiet_highs
from ...system.intake import Intake
from ..answer import DECLINED_CODE
from . import cbc_files, highs
from .call import CbcCall, portable
from .cbc_log import Report, model_lines
from .task import STOPPED, Declined, Result, Task

BANNER = "mip-auto, with the command line and the files of CBC version 2.10.12"  # Pyomo goes by this number.
_PROBES = {"stop", "quit", "exit", "end", "version", "v", "help", "h", "?"}


def answer(call: CbcCall, solver: Solver, binary: list[str], configuration: Configuration, folder: str) -> int:
    """Returns the exit code."""
    signals: list[int] = []
    signal.signal(signal.SIGINT, lambda number, _: signals.append(number))
    settings = "".join(f" {name}={value}" for name, value in configuration.items())
    _say(BANNER, f"Engine: {solver['name']} {solver['version']}{settings}")
    try:
        model = read_as_cbc(call.instance or "")
        if call.is_verbose():
            _say(*model_lines(model, is_lp_format(call.instance or ""), "statistics" in call.given))
        task = Task(
            highs=_adjusted(model, call),
            solver=solver,
            binary=binary,
            configuration=configuration,
            folder=folder,
            deadline=call.began + (call.limit_seconds or math.inf),
            relative_gap=call.given_gaps()[0],
            absolute_gap=call.given_gaps()[1],
            threads=call.most_threads or 1,
            start=cbc_files.read_start(call.text_of("mipstart"), model.getLp()) if "mipstart" in call.given else None,
            is_interrupted=lambda: bool(signals),
        )
        _conclude(call, task, _backend(solver["name"], binary)(task))
    except Unreadable as reason:
        return _refuse(f"cannot be sure to read {call.instance} as cbc would, since {reason}")
    except Declined as reason:
        print(f"mip-auto: {reason}", file=sys.stderr, flush=True)
        return DECLINED_CODE
    return 0


def _backend(name: str, binary: list[str]) -> Callable[[Task], Result]:
    """A lane imports only the one that it needs."""
    module = "command" if binary else {"scip": "scip_library"}.get(name, name)
    solve: Callable[[Task], Result] = __import__(f"{__package__}.{module}", fromlist=["*"]).solve
    return solve


def _adjusted(model: Any, call: CbcCall) -> Any:
    """With what the command line says of the model, and of how to solve its LPs."""
    if call.sense:
        model.changeObjectiveSense(highs_core().ObjSense(call.sense))
    if "initialsolve" in call.given:
        model.passModel(_relaxation(model))
    if "basisin" in call.given and not any(map(int, model.getLp().integrality_)):
        model.setBasis(cbc_files.read_basis(call.text_of("basisin"), model.getLp()))
    return _with_tolerances(model, call)


def _with_tolerances(model: Any, call: CbcCall) -> Any:
    """Whichever engine has searched, the values come from an LP of HiGHS's. So these hold for all."""
    for side in ("primal", "dual"):
        if f"{side}tolerance" in call.given:
            model.setOptionValue(f"{side}_feasibility_tolerance", max(float(call.given[f"{side}tolerance"]), 1e-10))
    return model


def _relaxation(model: Any) -> Any:
    lp = model.getLp()
    lp.integrality_ = []
    return lp


def _with_integers_fixed(task: Task, call: CbcCall, values: list[float]) -> Any:
    """The solved LP that remains. It gives whole integers, and duals as cbc has them for a MIP."""
    lp, fixed = _relaxation(task.highs), _with_tolerances(quiet_highs(), call)
    lower, upper = lp.col_lower_, lp.col_upper_
    for column, kind in enumerate(task.highs.getLp().integrality_):
        if int(kind):
            lower[column] = upper[column] = round(values[column])
    lp.col_lower_, lp.col_upper_ = lower, upper
    fixed.passModel(lp)
    fixed.run()
    return fixed if fixed.getModelStatus().name == "kOptimal" else None


def _conclude(call: CbcCall, task: Task, result: Result) -> None:
    lp = task.highs.getLp()
    is_mip, sense = any(map(int, lp.integrality_)), int(lp.sense_)
    # An engine that takes no start may have stopped before it found anything as good.
    points = filter(None, [result.values, task.start if result.status == STOPPED else None]) if is_mip else ()
    solved = filter(None, (_with_integers_fixed(task, call, point) for point in points))
    best = min(solved, key=lambda one: sense * one.getObjectiveValue(), default=None)
    if best or (result.values and not is_mip and result.status != STOPPED):
        solution, objective = (best or task.highs).getSolution(), (best or task.highs).getObjectiveValue()
    else:
        solution, objective = _as_it_is(task.highs, result.values if is_mip else None)
    report = Report(
        result=result,
        objective=objective,
        sense=sense,
        is_mip=is_mip,
        has_gap=any(call.given_gaps()),
        is_interrupted=task.is_interrupted(),
        began=call.began,
    )
    _say(*report.lines() if call.is_verbose() else ())
    for name, path, lists_all in call.files():
        if name == "solution":
            content = cbc_files.solution_text(report.headline(), lp, solution, lists_all).encode()
        elif name == "basisout":
            content = cbc_files.basis_text(lp, (best or task.highs).getBasis()).encode()
        else:
            content = cbc_files.solution_bytes(objective or 0.0, solution)
        is_stdout = path in ("stdout", "-", "/dev/stdout")
        with open(1 if is_stdout else path, "wb", closefd=not is_stdout) as file:
            file.write(content)


def _as_it_is(model: Any, values: list[float] | None) -> tuple[Any, float | None]:
    """A solution without duals, and its objective. With no values, it is all zeros."""
    point = values or [0.0] * model.getNumCol()
    model.setSolution(highs.solution_at(point))
    solution = model.getSolution()
    solution.col_dual, solution.row_dual = [0.0] * len(point), [0.0] * model.getNumRow()
    costs = (model.getCol(column)[1] for column in range(len(point)))
    return solution, math.sumprod(costs, point) + model.getLp().offset_ if values else None


def _say(*lines: str) -> None:
    sys.stdout.buffer.write(os.fsencode("".join(f"{line}\n" for line in lines)))
    sys.stdout.buffer.flush()


def _refuse(reason: str) -> int:
    print(f"mip-auto: {reason}; install cbc, which then takes such calls", file=sys.stderr, flush=True)
    return 1


def main(words: list[str]) -> int:
    import tempfile

    from .members import described, located

    name, configuration = "highs", {}
    if words[:1] == ["--engine"]:
        name, configuration, words = words[1], json.loads(words[2]), words[3:]
    if all(word.lstrip("-").lower() in _PROBES for word in words):
        _say(BANNER, "usage: mip-auto MODEL [-sec N] [-ratio GAP] -solve [-solu FILE]", "See mip-auto(1).")
        return 0
    try:
        call = CbcCall(portable(described("cbc")), [], Intake(words, dict(os.environ), ""))
    except StepAside as reason:
        return _refuse(f"cannot take this call ({reason})")
    solver, binary = described(name), located(name, Settings({}, os.environ), dict(os.environ)) or []
    if "lp" in solver and configuration.keys() - solver["space"]["parameters"].keys():
        solver["space"] = solver["lp"]["space"]
    with tempfile.TemporaryDirectory() as folder:
        try:
            return answer(call, solver, binary, configuration, folder)
        except OSError as error:
            print(f"mip-auto: {error}", file=sys.stderr)
            return 1


if __name__ == "__main__":
    signal.signal(signal.SIGPIPE, signal.SIG_DFL)
    sys.exit(main(sys.argv[1:]))
