"""Find the real solver, and the profile that fits it."""

from __future__ import annotations

import json
import os
import sys
import time

from .state import files

TYPE_CHECKING = False
if TYPE_CHECKING:
    from .core.settings import Settings
    from .core.shapes import Experience, Solver
    from .state.home import Home

VISITED = "SOLVER_AUTO_VISITED"
"""The scripts that shims have taken for the real solver. If one of them calls a shim again, that shim looks further."""

STAND_INS = {"cplex": "solver_auto.dialects.cplex_runner"}


def find_binary(name: str, settings: Settings, environment: dict[str, str]) -> list[str] | None:
    """The command that runs the real solver. Notes it in `environment` if it could lead back to a shim."""
    given = settings.solver_path(name) or name
    # Cron's PATH lacks the last two, and the solver is often installed beside the shim.
    folders = [*environment.get("PATH", os.defpath).split(os.pathsep), os.path.dirname(sys.argv[0]), "/usr/local/bin"]
    visited = environment.get(VISITED, "").split(os.pathsep)
    for path in [given] if os.sep in given else (os.path.join(folder or ".", given) for folder in folders):
        path = os.path.join(os.getcwd(), path) if not os.path.isabs(path) else path
        if not os.access(path, os.X_OK) or not os.path.isfile(path) or path in visited:
            continue
        script = _script(path)
        if b"solver_auto.shim" in script:
            continue
        if script:
            environment[VISITED] = os.pathsep.join([*filter(None, visited), path])
        return [path]
    if name in STAND_INS and given == name and _library(name):
        return [sys.executable, "-P", "-m", STAND_INS[name]]
    return None


def _library(name: str) -> str | None:
    """The folder of the Python package that a stand-in runs on."""
    return next(filter(os.path.isdir, (os.path.join(folder, name, "_internal") for folder in sys.path)), None)


def _script(path: str) -> bytes:
    """The start of the file, if it is a script."""
    try:
        with open(path, "rb", buffering=0) as file:
            start = file.read(1024)
    except OSError:
        return b""
    return start if start.startswith(b"#!") else b""


def _data_path(*parts: str) -> str:
    return os.path.join(__import__("solver_auto.solvers", fromlist=["*"]).__path__[0], *parts)


def profile_path(name: str) -> str:
    return _data_path(f"{name}.toml")


def read_experience(name: str) -> Experience:
    experience: Experience = {"terms": [], "doubt": [], "families": [], "presets": []}
    if name:
        with open(_data_path("experience", f"{name}.json"), "rb") as file:
            experience = json.load(file)
    return experience


def load_solver(name: str, binary: list[str], home: Home, environment: dict[str, str]) -> Solver:
    """The fitted profile. The binary is surveyed again when it or the profile changes."""
    profile = profile_path(name)
    parts = (binary[0], profile, _library(name) if binary[1:] else None)
    stamps = [(found.st_size, found.st_mtime_ns) for found in map(os.stat, filter(None, parts))]
    solver_id = f"{name}-{files.digest([binary, stamps])}"
    solver: Solver | None = files.read_or_none(home.cache_path(solver_id))
    if solver is None or solver.get("retry_after", float("inf")) < time.time():
        from .survey import survey

        solver = survey(solver_id, profile, binary, environment)
        home.store(home.cache_path(solver_id), solver)
    return solver
