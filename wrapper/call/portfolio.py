"""The solvers of `sat-auto` and `mip-auto`, and the space in which their method chooses among them."""

import os
from collections.abc import Callable

from ..core.exits import Mistake, StepAside
from ..core.settings import Settings
from ..core.shapes import LpProfile, Solver
from ..core.space import PICK, PICKS, SOLVER, allows
from ..core.typing import Any
from ..engines.discovery import (
    MIP_RUNNER,
    REFERENCES,
    VISITED,
    find_binary,
    first_bytes,
    library_version,
    profile_names,
    read_experience,
    user_profile_path,
)
from ..engines.engine import Engine, can_refute, dialect
from ..state import files
from ..state.home import Home
from ..system.intake import Intake
from .solvers import known_solver, load_solver

SAT_MEMBERS = (*REFERENCES, "minisat", "probSAT", "ubcsat")  # Those made for long solves come first.


def open_sat(reference: list[str], intake: Intake, settings: Settings, home: Home) -> Engine:
    from ..engines.dialects.sat import SatEngine
    from ..engines.dialects.sat_options import GRAMMAR, parse

    members: dict[str, tuple[Solver, list[str]]] = {}
    paths = parse(intake.arguments)[1][:1]
    for name in dict.fromkeys([*SAT_MEMBERS, *profile_names(user_profile_path())]):
        binary = _find_again(find_binary, name, settings, intake)
        member = binary and _surveyed(name, binary, intake, home, paths)
        is_sat = member and dialect(member["dialect"]).instance_format == "cnf"
        if binary and member and is_sat and (not members or "failed_at" not in member):
            members[name] = member, binary
    incomplete = [name for name, (member, _) in members.items() if not can_refute(member)]
    solver = _portfolio("sat", [member for member, _ in members.values()], next(iter(members), ""), GRAMMAR, incomplete)
    return SatEngine(_stored(solver, home), reference, intake, [*members.values()])


def open_mip(reference: list[str], intake: Intake, settings: Settings, home: Home) -> Engine:
    from ..engines.translation.call import portable
    from ..engines.translation.frontend import LP_ENGINES, MipFrontend
    from ..engines.translation.members import located

    paths = [word for word in intake.arguments if word.removesuffix(".gz").endswith((".lp", ".mps"))][:1]
    if not any(map(os.path.isfile, intake.arguments)):
        raise StepAside("not a solve")
    own, members = "highs" if reference == MIP_RUNNER else "cbc", {}
    for name in dict.fromkeys([*settings.mip_engines, own]):
        if (binary := _find_again(located, name, settings, intake)) is not None:
            member = _surveyed(name, binary, intake, home, paths) if binary else _described(name, home)
            if member and (name == own or "failed_at" not in member):
                members[name] = member, binary
    if own not in members:
        raise StepAside("mistake in the profile")
    cbc = members["cbc"][0] if own == "cbc" else _described("cbc", home)
    solver = _portfolio("mip", [member for member, _ in members.values()], own, portable(cbc)["grammar"], [])
    lp: LpProfile = {"space": _space([name for name in members if name in LP_ENGINES], own, []), "presets": []}
    return MipFrontend(_stored(solver | {"lp": lp}, home), cbc, intake, [members.pop(own), *members.values()])


def _find_again(
    find: Callable[..., list[str] | None], name: str, settings: Settings, intake: Intake
) -> list[str] | None:
    """The search that found the reference has noted it as visited, and would now pass over it."""
    binary = find(name, settings, search := intake.environment | {VISITED: ""})
    if visited := os.pathsep.join(one[VISITED] for one in (intake.environment, search) if one.get(VISITED)):
        intake.environment[VISITED] = visited
    return binary


def _surveyed(name: str, binary: list[str], intake: Intake, home: Home, instances: list[str]) -> Solver | None:
    try:
        if not (member := known_solver(name, binary, home)):
            if intake.is_live and any(map(intake.inputs.take_instance, instances)):
                intake.inputs.copy()  # Surveys take seconds.
            member = load_solver(name, binary, home, intake.environment)
    except Mistake:
        return None
    return member


def _described(name: str, home: Home) -> Solver:
    """The profile of an engine that has no binary to survey."""
    from ..engines.translation.members import LIBRARIES, described, profile_of

    parts = library_version(LIBRARIES.get(name, name)), first_bytes(profile_of(name), 1 << 20).hex()
    path = home.cache_path(solver_id := f"{name}-{files.digest(parts)}")
    solver: Solver = home.read_or_none(path) or _stored(described(name, solver_id), home)
    return solver


def _stored(solver: Solver, home: Home) -> Solver:
    """For the learner."""
    if not os.path.exists(home.cache_path(solver["id"])):
        home.store(home.cache_path(solver["id"]), solver)
    return solver


def _space(names: list[str], own: str, incomplete: list[str]) -> Any:
    """With no `solver`, a lane is `own` as it comes: that is what the caller gets if we step aside."""
    solvers = {"values": names, "own": own, "incomplete": incomplete}
    parameters = {SOLVER: solvers, PICK: {"values": PICKS, "default": 1}}
    return {"parameters": parameters, "forbidden": [{SOLVER: None, PICK: pick} for pick in PICKS[1:]]}


def _portfolio(name: str, members: list[Solver], own: str, grammar: dict[str, Any], incomplete: list[str]) -> Solver:
    space = _space([member["name"] for member in members], own, incomplete)
    return {
        "id": f"{name}-{files.digest([member['id'] for member in members])}",
        "name": name,
        "version": " ".join(member["name"] for member in members),
        "dialect": name,
        "grammar": grammar,
        "options": {},
        "space": space,
        "presets": [one for one in read_experience(name)["presets"] if allows(space, one["values"])],
        "experience": name,
        "idle_seconds": 0.0,
        "refused": [],
        "stamps": [],
    }
