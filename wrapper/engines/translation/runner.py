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
from ...instances.compressed import is_lp_format
from ...instances.instance import Unreadable
from ...instances.mip.cbc_reading import read_as_cbc
from ...instances.mip.highs_reader import highs_core, is_mip
from ...system.intake import Intake
from ..answer import DECLINED_CODE
from . import cbc_files
from .call import CbcCall, portable
from .cbc_log import Report, model_lines
from .polishing import Point, best_point, relaxation
from .task import Declined, Result, Task

BANNER = "mip-auto, with the command line and the files of CBC version 2.10.12"  # Pyomo goes by this number.
TIGHT_TOLERANCE = 1e-9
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
        _report(call, task, *_solved(task))
    except Unreadable as reason:
        return _refuse(f"cannot be sure to read {call.instance} as cbc would, since {reason}")
    except Declined as reason:
        print(f"mip-auto: {reason}", file=sys.stderr, flush=True)
        return DECLINED_CODE
    return 0


def _solved(task: Task) -> tuple[Result, Point]:
    solve = _backend(task.solver["name"], task.binary)
    point = best_point(task, result := solve(task))
    if point.is_loose and task.solver["name"] == "highs":  # Where there is no cbc, nothing else would put that right.
        task.highs.clearSolver()
        task.highs.setOptionValue("mip_feasibility_tolerance", TIGHT_TOLERANCE)
        point = best_point(task, result := solve(task))
    return result, point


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
        model.passModel(relaxation(model))
    if "basisin" in call.given and not is_mip(model):
        model.setBasis(cbc_files.read_basis(call.text_of("basisin"), model.getLp()))
    for side in ("primal", "dual"):
        if f"{side}tolerance" in call.given:
            model.setOptionValue(f"{side}_feasibility_tolerance", max(float(call.given[f"{side}tolerance"]), 1e-10))
    return model


def _report(call: CbcCall, task: Task, result: Result, point: Point) -> None:
    lp = task.highs.getLp()
    report = Report(
        result=result,
        objective=point.objective,
        sense=int(lp.sense_),
        is_mip=is_mip(task.highs),
        has_gap=any(call.given_gaps()),
        is_interrupted=task.is_interrupted(),
        began=call.began,
    )
    _say(*report.lines() if call.is_verbose() else ())
    for name, path, lists_all in call.files():
        if name == "solution":
            content = cbc_files.solution_text(report.headline(), lp, point.solution, lists_all).encode()
        elif name == "basisout":
            content = cbc_files.basis_text(lp, point.highs.getBasis()).encode()
        else:
            content = cbc_files.solution_bytes(point.objective or 0.0, point.solution)
        is_stdout = path in ("stdout", "-", "/dev/stdout")
        with open(1 if is_stdout else path, "wb", closefd=not is_stdout) as file:
            file.write(content)


def _say(*lines: str) -> None:
    with open(1, "wb", closefd=False) as stdout:
        stdout.write(os.fsencode("".join(f"{line}\n" for line in lines)))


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
