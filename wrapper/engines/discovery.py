"""Find the real solver, and its profile."""

import json
import os
import sys

from ..core.paths import absolute, config_path
from ..core.settings import Settings, solver_variable
from ..core.shapes import Experience
from ..system import disk, process

VISITED = "SOLVER_AUTO_VISITED"
"""The scripts that shims have taken for the real solver. If one of them calls a shim again, that shim looks further."""

STAND_INS = {"cplex": "solver_auto.engines.dialects.cplex_runner"}
INSTALL_WITH_CPLEX = "pipx install --python python3.14 '.[cplex]'"
PORTFOLIO = "sat"
REFERENCES = ("cadical", "kissat", "lingeling", "cryptominisat5", "clasp")  # The first one here is the portfolio's own.


def find_binary(name: str, settings: Settings, environment: dict[str, str]) -> list[str] | None:
    """The command that runs the real solver. Notes it in `environment` if it could lead back to a shim."""
    if name == PORTFOLIO:
        return next(filter(None, (find_binary(one, settings, environment) for one in REFERENCES)), None)
    given = settings.solver_path(name) or name
    # Cron's PATH lacks the last two, and the solver is often installed beside the shim.
    folders = [*environment.get("PATH", os.defpath).split(os.pathsep), os.path.dirname(sys.argv[0]), "/usr/local/bin"]
    visited = environment.get(VISITED, "").split(os.pathsep)
    for path in [given] if os.sep in given else (os.path.join(folder or ".", given) for folder in folders):
        path = path if os.path.isabs(path) else os.path.join(absolute("."), path)
        if not os.access(path, os.X_OK) or not os.path.isfile(path) or path in visited:
            continue
        if (start := first_bytes(path)).startswith(b"#!"):
            if b"solver_auto.shim" in start:
                continue
            environment[VISITED] = os.pathsep.join([*filter(None, visited), path])
        return [path]
    if name in STAND_INS and given == name and library_folder(name):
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


def library_folder(name: str) -> str | None:
    """The folder of the Python package that a stand-in runs on."""
    return next(filter(os.path.isdir, (os.path.join(folder, name, "_internal") for folder in sys.path)), None)


def first_bytes(path: str, count: int = 1024) -> bytes:
    """Those of a program have its build id."""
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
    return [name[:-5] for name in disk.names(folder) if name.endswith(".toml") and name.count(".") == 1]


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
