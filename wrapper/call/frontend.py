"""From a shim's name and command line to the engine that parses it, and to the instance that it names."""

import math
import os
import time

from ..core.exits import StepAside
from ..core.settings import Settings
from ..core.shapes import Solver
from ..engines.discovery import PORTFOLIOS, profile_path
from ..engines.engine import Engine, dialect
from ..instances.instance import MOST_BYTES
from ..methods.chooser import LOOSE_SHARE
from ..state.home import Home
from ..system.intake import Intake
from ..system.scratch import Scratch
from ..system.signals import Signals
from .solvers import known_solver, load_solver

ROOM_CHECK_BYTES = 4 << 20  # A stream may be endless, so the disk is asked this often.


def open_frontend(name: str, binary: list[str], intake: Intake, settings: Settings, home: Home) -> Engine:
    if name in PORTFOLIOS:
        from .portfolio import open_mip, open_sat

        frontend = (open_sat if name == "sat" else open_mip)(binary, intake, settings, home)
    else:
        solver = known_solver(name, binary, home) or _surveyed(name, binary, intake, home)
        frontend = dialect(solver["dialect"])(solver, binary, intake)
    # A survey counts against the time limit, since callers kill a solver that overruns. But it may not use it all up.
    frontend.began = max(frontend.began, time.monotonic() - LOOSE_SHARE * (frontend.limit_seconds or math.inf))
    return frontend


def _surveyed(name: str, binary: list[str], intake: Intake, home: Home) -> Solver:
    """A survey takes up to a second. So a call that is no solve gets none, and a solve's files are copied first."""
    from ..engines.fitting import fitted, no_findings
    from ..engines.profile import read_profile

    unsurveyed = fitted(read_profile(profile_path(name)), no_findings("", name))
    dialect(unsurveyed["dialect"]).screen(unsurveyed, binary, intake)
    if intake.is_live:
        intake.inputs.copy()
    return load_solver(name, binary, home, intake.environment)


def spool(frontend: Engine, intake: Intake, signals: Signals, scratch: Scratch) -> None:
    """Only SAT solvers get their instances from streams."""

    def check(copied_bytes: int, block: bytes) -> None:
        from ..instances.cnf.dimacs import may_start_cnf

        if not copied_bytes and not frontend.instance and not may_start_cnf(block):
            raise StepAside("not plain CNF")
        if copied_bytes > MOST_BYTES:
            raise StepAside("instance too large")
        if -copied_bytes % ROOM_CHECK_BYTES < len(block):  # The first block, and then now and again.
            scratch.require_room(scratch.path)

    if frontend.instance not in intake.inputs.stamps:
        frontend.spool = os.path.join(scratch.path, "instance")
        intake.spool(frontend.instance, frontend.spool, signals.await_readable, check)
        if frontend.solver["grammar"].get("limit_is_cpu_time"):
            frontend.began = time.monotonic()
