"""Find the real solver, and its profile."""

import json
import os
import sys
from collections.abc import Iterator

from ..core.paths import absolute, config_path
from ..core.settings import Settings, solver_variable
from ..core.shapes import Experience
from ..system import disk, machine, process

VISITED = "SOLVER_AUTO_VISITED"
"""The scripts that shims have taken for the real solver. If one of them calls a shim again, that shim looks further."""

STAND_INS = {"cplex": "solver_auto.engines.dialects.cplex_runner"}
INSTALL_WITH_CPLEX = "pipx install --python python3.14 '.[cplex]'"
PORTFOLIOS = {"sat": "sat", "mip": "cbc"}  # With the dialects of their command lines.
REFERENCES = ("cadical", "kissat", "lingeling", "cryptominisat5", "clasp")  # The first one here is sat-auto's own.
MIP_RUNNER = [*process.PYTHON, "-m", "solver_auto.engines.translation.runner"]  # mip-auto's own where there is no cbc.


def find_binary(name: str, settings: Settings, environment: dict[str, str]) -> list[str] | None:
    """The command that runs the real solver. Notes it in `environment` if it could lead back to a shim."""
    if name == "sat":
        return next(filter(None, (find_binary(one, settings, environment) for one in REFERENCES)), None)
    if name == "mip":
        return ("cbc" in settings.mip_engines and find_binary("cbc", settings, environment)) or MIP_RUNNER
    given = settings.solver_path(name) or name
    visited = environment.get(VISITED, "").split(os.pathsep)
    for path in (
        [given] if os.sep in given else (os.path.join(folder or ".", given) for folder in _folders(environment))
    ):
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


def _folders(environment: dict[str, str]) -> Iterator[str]:
    """Cron's PATH is short. A solver is often beside the shim, or beside the Python that calls it, as PuLP's cbc is."""
    yield from environment.get("PATH", os.defpath).split(os.pathsep)
    yield from (os.path.dirname(sys.argv[0]), "/usr/local/bin")
    if os.path.basename(caller := machine.caller_program()).startswith("python") and os.sep in caller:
        yield os.path.dirname(caller)


def not_found(name: str, settings: Settings) -> str:
    if name == "sat":
        return f"no SAT solver on PATH; install one of {', '.join(REFERENCES)}"
    where = f"at {path}" if (path := settings.solver_path(name)) else "on PATH"
    extra = f", or install solver-auto's '{name}' extra" if name in STAND_INS else ""
    if extra and sys.version_info >= (3, 15):
        extra += f" with Python 3.14, the last that IBM's library is built for: {INSTALL_WITH_CPLEX}"
    return f"no {name} {where}; set {solver_variable(name)} to the real solver's path{extra}"


def library_folder(name: str) -> str | None:
    """The folder of the Python package that a stand-in runs on."""
    return next(filter(os.path.isdir, (os.path.join(folder, name, "_internal") for folder in sys.path)), None)


def library_version(package: str) -> str | None:
    """`importlib.metadata` would take longer to import than Python takes to start."""
    names = (name for folder in sys.path if folder.endswith("-packages") for name in disk.names(folder))
    found = (name.lower().removesuffix(".dist-info") for name in names if name.endswith(".dist-info"))
    return next((name.partition("-")[2] for name in found if name.startswith(f"{package}-")), None)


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
    return sorted({*profile_names(data_path()), *profile_names(user_profile_path()), *PORTFOLIOS}, key=str.lower)


def unknown_solvers(settings: Settings) -> list[str]:
    """A problem for each name under [solvers] that no shim will look up. It stops no call from being raced."""
    known = [name.lower() for name in solver_names() if name not in PORTFOLIOS]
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
