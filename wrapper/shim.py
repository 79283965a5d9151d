"""The `*-auto` commands, and their one fallback: becoming the real solver."""

from __future__ import annotations

import os
import sys

from .binaries import STAND_INS, VISITED, find_binary, load_solver
from .core import process
from .core.exits import Interrupted, StepAside
from .core.intake import Intake
from .core.settings import PREFIX
from .dialects.registry import dialect
from .solve import solve
from .state.config import load_settings
from .state.home import Home

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import NoReturn

NOT_FOUND = 127
NOT_RUNNABLE = 126


def run(name: str) -> NoReturn:
    process.restore_signals()
    intake = Intake(sys.argv[1:], process.caller_environment())
    settings = load_settings(intake.environment)
    if VISITED in intake.environment:  # Another shim is already racing or stepping aside for this solve.
        settings.mode = "off"
    home = Home(settings.home, writable=settings.mode == "learn")
    binary = find_binary(name, settings, intake.environment)
    if binary is None:
        where = f"at {path}" if (path := settings.solver_path(name)) else "on PATH"
        advice = f"set {PREFIX}{name.upper()} to the real solver's path"
        extra = f", or install solver-auto's '{name}' extra" if name in STAND_INS else ""
        _refuse(f"{name}-auto: no {name} {where}; {advice}{extra}", NOT_FOUND)

    try:
        if settings.mode == "off" or settings.problems:
            raise StepAside("mistake in the settings")
        if None in (sys.stdin, sys.stdout, sys.stderr):
            raise StepAside("closed standard stream")
        solver = load_solver(name, binary, home, intake.environment)
        request = dialect(solver["dialect"])(solver, binary, intake)
        publication = solve(request, intake, settings, home)
    except Interrupted as interrupted:
        process.end_like(-interrupted.number)
    except Exception as error:
        home.count_aside(name, _reason(error))
    else:
        process.end_like(publication.deliver())

    try:
        os.execve(binary[0], binary + intake.replay(), intake.environment)
    except OSError as error:
        _refuse(f"{name}-auto: cannot run {binary[0]}: {error.strerror}", NOT_RUNNABLE)


def _reason(error: Exception) -> str:
    """A name to count. An error's own message could hold the user's paths or data."""
    if isinstance(error, StepAside):
        return str(error)
    if isinstance(error, OSError):
        return f"system error: {os.strerror(error.errno or 0)}"
    trace = error.__traceback__
    while trace and trace.tb_next:
        trace = trace.tb_next
    return f"internal error: {type(error).__name__} in {trace.tb_frame.f_code.co_qualname if trace else 'shim'}"


def _refuse(message: str, exit_code: int) -> NoReturn:
    print(message, file=sys.stderr)
    sys.exit(exit_code)


def _command(name: str) -> Callable[[], NoReturn]:
    """Each command knows its solver, so it still works under another name."""
    return lambda: run(name)


cadical = _command("cadical")
cbc = _command("cbc")
clasp = _command("clasp")
cplex = _command("cplex")
highs = _command("highs")
kissat = _command("kissat")
lingeling = _command("lingeling")
probsat = _command("probSAT")
scip = _command("scip")
ubcsat = _command("ubcsat")
