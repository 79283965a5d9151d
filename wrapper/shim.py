"""The `*-auto` commands, and their one fallback: becoming the real solver."""

import math
import os
import sys

from .call.config import load_settings
from .call.frontend import open_frontend
from .call.solve import solve
from .core.exits import Interrupted, StepAside, reason_for
from .core.settings import Settings
from .core.typing import NoReturn
from .engines.discovery import VISITED, find_binary, not_found
from .state.home import NOT_FOUND, Home
from .state.waking import MOST_ASIDES, wake_learner
from .system import machine, process
from .system.intake import Intake

GENERIC = "solver-auto-shim"
NOT_FOUND_CODE, NOT_RUNNABLE_CODE = 127, 126  # As a shell gives them.


def run(name: str) -> NoReturn:
    process.restore_signals()
    intake = Intake(sys.argv[1:], machine.caller_environment())
    settings = load_settings(intake.environment)
    if VISITED in intake.environment:  # Another shim is already racing or stepping aside for this solve.
        settings.mode, settings.may_write = "off", False
    if settings.problems:  # They are counted where `status` looks, whichever snapshot the call names.
        answer(name, intake, settings, Home(settings.live_home, settings.may_write))
    answer(name, intake, settings, Home(settings.home, writable=settings.mode == "learn"))


def answer(name: str, intake: Intake, settings: Settings, home: Home) -> NoReturn:
    if (binary := find_binary(name, settings, intake.environment)) is None:
        # A modelling library may swallow our message. `status` and `doctor` then show it.
        home.count_aside(name, NOT_FOUND, settings.tags() | {"path": intake.environment.get("PATH", "")})
        _refuse(f"{name}-auto: {not_found(name, settings)}", NOT_FOUND_CODE)
    try:
        if settings.mode == "off" or settings.problems:
            raise StepAside("missing snapshot" if settings.lacks_snapshot else "mistake in the settings")
        if None in (sys.stdin, sys.stdout, sys.stderr):
            raise StepAside("closed standard stream")
        frontend = open_frontend(name, binary, intake, settings, home)
        publication, overdue = solve(frontend, binary, intake, settings, home)
    except Interrupted as interrupted:
        process.end_like(-interrupted.number)
    except Exception as error:
        home.count_aside(name, reason_for(error), settings.tags())
        wake_learner(home, MOST_ASIDES)
    else:
        exit_code = publication.deliver()
        wake_learner(home, 1 if overdue else MOST_ASIDES, overdue or math.inf)
        process.end_like(exit_code)

    if changed := intake.inputs.changed():
        _refuse(f"{name}-auto: {changed[0]} has changed, so the real solver cannot take over; solve it again", 1)
    try:
        arguments = intake.replay()
        if name == "sat":
            from .engines.dialects.sat_options import respelled

            arguments = respelled(arguments, os.path.basename(binary[0]))
        os.execve(binary[0], binary + arguments, intake.environment)
    except OSError as error:
        _refuse(f"{name}-auto: cannot run {binary[0]}: {error.strerror}", NOT_RUNNABLE_CODE)


def _refuse(message: str, exit_code: int) -> NoReturn:
    print(message, file=sys.stderr)
    sys.exit(exit_code)


def main() -> NoReturn:
    """A shim is named after its solver, and links to it may have any name. `solver-auto-shim` goes by its link's."""
    names = (os.path.basename(path) for path in (_link_target(sys.argv[0]), sys.argv[0]))
    name = next((name for name in names if name != GENERIC), "").removesuffix("-auto")
    if not name:
        _refuse(f"{GENERIC}: call me through a link that `solver-auto link` has made", 2)
    if name == "sat" and sys.argv[1:] in (["-h"], ["--help"]):
        print("usage: sat-auto [OPTIONS] [INSTANCE [PROOF]]\nRaces the installed SAT solvers. See sat-auto(1).")
        sys.exit(0)
    run(name)


def _link_target(path: str) -> str:
    """Unlike `realpath`, this works from a deleted working folder."""
    return _link_target(os.path.join(os.path.dirname(path), os.readlink(path))) if os.path.islink(path) else path
