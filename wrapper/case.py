"""One request, with all that is known about it before a lane starts."""

import os
import time
import zlib

from .binaries import PORTFOLIO, known_solver, load_solver, profile_path
from .choose.chooser import Occasion
from .choose.registry import chooser
from .core import system
from .core.exits import StepAside
from .core.privacy import masked
from .core.space import tunable
from .core.strategies import with_defaults
from .dialects.registry import dialect
from .instances.compressed import fingerprint
from .instances.registry import look_at
from .state.home import new_id

TYPE_CHECKING = False
if TYPE_CHECKING:
    from .choose.chooser import Chooser
    from .core.intake import Intake
    from .core.settings import Settings
    from .core.shapes import Features, Record, Solver, Workload
    from .dialects.request import Request
    from .instances.instance import Instance
    from .race.lane import Lane
    from .state.home import Home


def open_request(name: str, binary: list[str], intake: Intake, settings: Settings, home: Home) -> Request:
    if name == PORTFOLIO:
        from .portfolio import open_portfolio

        return open_portfolio(binary, intake, settings, home)
    solver = solver_for(name, binary, intake, home)
    return dialect(solver["dialect"])(solver, binary, intake)


def solver_for(name: str, binary: list[str], intake: Intake, home: Home) -> Solver:
    """A survey takes up to a second. So a call that is no solve gets none, and a solve's files are copied first."""
    if solver := known_solver(name, binary, home):
        return solver
    from .core.profile import read_profile
    from .fitting import fitted, no_findings

    unsurveyed = fitted(read_profile(profile_path(name)), no_findings("", name))
    dialect(unsurveyed["dialect"]).screen(unsurveyed, binary, intake)
    if intake.is_live:
        intake.inputs.copy()
    return load_solver(name, binary, home, intake.environment)


def open_case(request: Request, settings: Settings, home: Home) -> Case:
    """An instance from a stream must have been spooled by now."""
    path = request.instance_path()
    kind = Case
    if request.mixes_solvers:
        from .portfolio import PortfolioCase

        kind = PortfolioCase
    instance = look_at(request.instance_format, path)
    instance.is_strict = request.mixes_solvers
    return kind(request, settings, home, instance, fingerprint(path))


class Case:
    def __init__(self, request: Request, settings: Settings, home: Home, instance: Instance, checksum: str) -> None:
        self.request, self.settings, self.home = request, settings, home
        self.instance, self.fingerprint = instance, checksum
        request.read_header(instance.comments)
        self.is_frozen = request.is_repeatable = settings.mode == "frozen"
        solver = request.solver
        self.workload: Workload = {
            "solver": solver["name"],
            "version": solver["version"],
            "name": settings.workload,
            "pinned": masked(request.pinned),
            "strategy": settings.strategy,
        }
        self.strategy = with_defaults(settings.strategy)
        self.steering = home.steering(solver["name"], settings.workload)
        self.space = tunable(solver["space"], request.pinned, self.strategy, self.steering["banned"])
        self.plan = home.plan(self.workload)

    def luck(self) -> int | None:
        if self.is_frozen:
            return None
        seed = self.strategy["seed"]
        return zlib.crc32(f"{seed}/{self.fingerprint}".encode()) & 0xFF if seed else os.urandom(1)[0]

    def lineup(self, features: Features, luck: int | None) -> Chooser:
        if not self.space["parameters"]:
            raise StepAside("nothing to tune")
        known = self.strategy, self.space, self.request.solver["presets"], features, self.fingerprint
        return chooser(self.plan, Occasion(*known, luck, self.steering, system.host(), self.instance.check_seconds))

    def new_record(self, features: Features) -> Record:
        return {
            "id": new_id(),
            "workload": self.workload,
            "solver_id": self.request.solver["id"],
            "host": system.host(),
            "unix_time": round(time.time()),
            "wall_seconds": 0.0,
            "status": "",
            "fingerprint": self.fingerprint,
            "features": features,
            "lanes": [],
        }

    def submit(self, record: Record, lanes: list[Lane]) -> None:
        """Store the record of these lanes."""
        self.home.add_record(record)
