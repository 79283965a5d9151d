"""The engines that `mip-auto` can race, and where each is found."""

from ...core.settings import Settings
from ...core.shapes import Solver
from ..discovery import data_path, find_binary, library_version, profile_path

LIBRARIES = {"highs": "highspy", "scip": "pyscipopt", "cpsat": "ortools"}
COMMANDS = ("cbc", "scip", "glpsol", "cplex")


def located(name: str, settings: Settings, environment: dict[str, str]) -> list[str] | None:
    """The engine's command; an empty one for a library; None if it is not installed. A command starts sooner."""
    if name in COMMANDS and (binary := find_binary(name, settings, environment)):
        return binary
    return [] if name in LIBRARIES and library_version(LIBRARIES[name]) else None


def profile_of(name: str) -> str:
    return data_path("libraries", "cpsat.toml") if name == "cpsat" else profile_path(name)


def described(name: str, solver_id: str = "") -> Solver:
    """Its profile, with no survey."""
    from ..fitting import fitted, no_findings
    from ..profile import read_profile

    version = library_version(LIBRARIES.get(name, name)) or "unknown"
    return fitted(read_profile(profile_of(name)), no_findings(solver_id, name) | {"version": version})
