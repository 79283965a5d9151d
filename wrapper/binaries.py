"""Find the real solver, and the profile that fits it."""

import json
import os
import sys
import time
import zlib

from .core import process, system
from .core.settings import config_path, solver_variable
from .race.scratch import Scratch
from .state import files
from .state.home import Home

TYPE_CHECKING = False
if TYPE_CHECKING:
    from .core.settings import Settings
    from .core.shapes import Experience, Solver

VISITED = "SOLVER_AUTO_VISITED"
"""The scripts that shims have taken for the real solver. If one of them calls a shim again, that shim looks further."""

STAND_INS = {"cplex": "solver_auto.dialects.cplex_runner"}
INSTALL_WITH_CPLEX = "pipx install --python python3.14 '.[cplex]'"
PORTFOLIO = "sat"
REFERENCES = ("cadical", "kissat", "lingeling", "cryptominisat5", "clasp")  # The first one here is the portfolio's own.
RETRY_SECONDS = 600
MOST_STAMPS = 1000


def find_binary(name: str, settings: Settings, environment: dict[str, str]) -> list[str] | None:
    """The command that runs the real solver. Notes it in `environment` if it could lead back to a shim."""
    if name == PORTFOLIO:
        return next(filter(None, (find_binary(one, settings, environment) for one in REFERENCES)), None)
    given = settings.solver_path(name) or name
    # Cron's PATH lacks the last two, and the solver is often installed beside the shim.
    folders = [*environment.get("PATH", os.defpath).split(os.pathsep), os.path.dirname(sys.argv[0]), "/usr/local/bin"]
    visited = environment.get(VISITED, "").split(os.pathsep)
    for path in [given] if os.sep in given else (os.path.join(folder or ".", given) for folder in folders):
        path = path if os.path.isabs(path) else os.path.join(system.absolute("."), path)
        if not os.access(path, os.X_OK) or not os.path.isfile(path) or path in visited:
            continue
        if (start := _start(path)).startswith(b"#!"):
            if b"solver_auto.shim" in start:
                continue
            environment[VISITED] = os.pathsep.join([*filter(None, visited), path])
        return [path]
    if name in STAND_INS and given == name and _library(name):
        return [*process.PYTHON, "-m", STAND_INS[name]]
    return None


def not_found(name: str, settings: Settings) -> str:
    if name == PORTFOLIO:
        return f"no SAT solver on PATH; install one of {', '.join(REFERENCES)}"
    where = f"at {path}" if (path := settings.solver_path(name)) else "on PATH"
    extra = f", or install solver-auto's '{name}' extra" if name in STAND_INS else ""
    if extra and sys.version_info >= (3, 15):
        extra += f" with Python 3.14, the last that IBM's library is built for: {INSTALL_WITH_CPLEX}"
    return f"no {name} {where}; set {solver_variable(name)} to the real solver's path{extra}"


def _library(name: str) -> str | None:
    """The folder of the Python package that a stand-in runs on."""
    return next(filter(os.path.isdir, (os.path.join(folder, name, "_internal") for folder in sys.path)), None)


def _start(path: str, count: int = 1024) -> bytes:
    """That of a program has its build id."""
    try:
        with open(path, "rb", buffering=0) as file:
            return file.read(count)
    except OSError:
        return b""


def data_path(*parts: str) -> str:
    return os.path.join(__import__("solver_auto.solvers", fromlist=["*"]).__path__[0], *parts)


def user_profile_path(name: str = "") -> str:
    """Without a name, their folder."""
    return os.path.join(os.path.dirname(config_path()), "solvers", name and f"{name}.toml")


def profile_path(name: str) -> str:
    """The user's own comes before ours."""
    return path if os.path.exists(path := user_profile_path(name)) else data_path(f"{name}.toml")


def profile_names(folder: str) -> list[str]:
    return [name[:-5] for name in files.names(folder) if name.endswith(".toml") and name.count(".") == 1]


def solver_names() -> list[str]:
    return sorted({*profile_names(data_path()), *profile_names(user_profile_path()), PORTFOLIO}, key=str.lower)


def unknown_solvers(settings: Settings) -> list[str]:
    """A problem for each name under [solvers] that no shim will look up. It stops no call from being raced."""
    known = [name.lower() for name in solver_names() if name != PORTFOLIO]
    return [
        f"{config_path()}: '{name}' under [solvers] is ignored, as it is none of {', '.join(known)}"
        for name in settings.solver_paths
        if name not in known
    ]


def read_experience(name: str) -> Experience:
    experience: Experience = {"terms": [], "doubt": [], "families": [], "presets": []}
    if name:
        with open(data_path("experience", f"{os.path.basename(name)}.json"), "rb") as file:
            experience = json.load(file)
    return experience


def _identify(name: str, binary: list[str]) -> tuple[str, str]:
    """The id and the stamp of a binary with its profile.

    The id rests on their content, so it holds in a copy of the state folder, as in an image. A stamp rests on their
    times, which nobody can know who made the folder elsewhere. Each host that shares the folder adds its own.
    """
    profile = profile_path(name)
    parts = (binary[0], profile, _library(name) if binary[1:] else None)
    found = [os.stat(path) for path in parts if path]
    solver_id = f"{name}-{zlib.crc32(_start(binary[0]) + _start(profile, 1 << 20), found[0].st_size):08x}"
    return solver_id, files.digest([binary, [one.st_mtime_ns for one in found]])


def _cached(home: Home, solver_id: str) -> Solver | None:
    solver: Solver | None = home.read_or_none(home.cache_path(solver_id))
    is_due = solver and "failed_at" in solver and abs(time.time() - solver["failed_at"]) > RETRY_SECONDS
    return None if is_due else solver


def known_solver(name: str, binary: list[str], home: Home) -> Solver | None:
    """The fitted profile, unless the binary or the profile is new to this state folder."""
    solver_id, stamp = _identify(name, binary)
    if not (known := _cached(home, solver_id)) or stamp in known["stamps"]:
        return known
    if home.writable and os.access(home.cache, os.W_OK):
        return None
    from .core.profile import read_profile
    from .fitting import fitted

    # What another machine found out may narrow our profile, but it is not believed any further.
    return fitted(read_profile(profile_path(name)), known)


def load_solver(name: str, binary: list[str], home: Home, environment: dict[str, str]) -> Solver:
    """The fitted profile, after a survey of the binary if it needs one."""
    if known := known_solver(name, binary, home):
        return known
    solver_id, stamp = _identify(name, binary)
    with home.in_turn("survey"), Scratch(is_call=False) as scratch:  # In a crowd, the first call does it for all.
        if (known := _cached(home, solver_id)) and stamp in known["stamps"]:
            return known
        spare = Home(scratch.lasting)  # A survey is too slow to repeat in each call that cannot write its state.
        if not (solver := _cached(spare, solver_id)) or stamp not in solver["stamps"]:
            from .survey import survey

            solver = survey(solver_id, profile_path(name), binary, environment)
        others = known["stamps"] if known and known["version"] == solver["version"] else []
        solver["stamps"] = [*others, stamp][-MOST_STAMPS:]
        if not home.store(home.cache_path(solver_id), solver):
            spare.store(spare.cache_path(solver_id), solver)
    return solver
