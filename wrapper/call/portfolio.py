"""The solvers of `sat-auto`, and the space in which its method chooses among them."""

import os

from ..core.exits import Mistake, StepAside
from ..core.settings import Settings
from ..core.shapes import Solver
from ..core.space import PICK, PICKS, SOLVER, allows
from ..core.typing import Any
from ..engines.dialects.sat import GRAMMAR, SatEngine
from ..engines.discovery import (
    PORTFOLIO,
    REFERENCES,
    VISITED,
    find_binary,
    profile_names,
    read_experience,
    user_profile_path,
)
from ..engines.engine import can_refute, dialect
from ..state import files
from ..state.home import Home
from ..system.intake import Intake
from .solvers import known_solver, load_solver

MEMBERS = (*REFERENCES, "minisat", "probSAT", "ubcsat")  # Those made for long solves come first.


def open_portfolio(reference: list[str], intake: Intake, settings: Settings, home: Home) -> SatEngine:
    if any(word.startswith("-") and word[1:] for word in intake.arguments):
        raise StepAside("unsupported option")
    members: dict[str, tuple[Solver, list[str]]] = {}
    for name in dict.fromkeys([*MEMBERS, *profile_names(user_profile_path())]):
        # The search that found the reference has noted it as visited, and would now pass over it.
        search = intake.environment | {VISITED: ""}
        if binary := find_binary(name, settings, search):
            visited = (environment[VISITED] for environment in (intake.environment, search) if environment.get(VISITED))
            intake.environment[VISITED] = os.pathsep.join(visited)
            try:
                if not (member := known_solver(name, binary, home)):
                    if intake.is_live and intake.arguments and intake.inputs.take_instance(intake.arguments[0]):
                        intake.inputs.copy()  # Surveys take seconds.
                    member = load_solver(name, binary, home, intake.environment)
            except Mistake:
                continue
            if dialect(member["dialect"]).instance_format == "cnf" and (not members or "failed_at" not in member):
                members[name] = member, binary
    solver = _portfolio({name: member for name, (member, _) in members.items()})
    if not os.path.exists(home.cache_path(solver["id"])):  # For the learner.
        home.store(home.cache_path(solver["id"]), solver)
    return SatEngine(solver, reference, intake, [*members.values()])


def _portfolio(members: dict[str, Solver]) -> Solver:
    """With no `solver`, a lane is the first member as it comes: that is what the caller gets if we step aside."""
    incomplete = [name for name, member in members.items() if not can_refute(member)]
    parameters = {SOLVER: {"values": [*members], "incomplete": incomplete}, PICK: {"values": PICKS, "default": 1}}
    space: Any = {"parameters": parameters, "forbidden": [{SOLVER: None, PICK: pick} for pick in PICKS[1:]]}
    presets = read_experience(PORTFOLIO)["presets"]
    return {
        "id": f"{PORTFOLIO}-{files.digest([member['id'] for member in members.values()])}",
        "name": PORTFOLIO,
        "version": " ".join(members),
        "dialect": PORTFOLIO,
        "grammar": GRAMMAR,
        "options": {},
        "space": space,
        "presets": [one for one in presets if allows(space, one["values"])],
        "experience": PORTFOLIO,
        "idle_seconds": 0.0,
        "refused": [],
        "stamps": [],
    }
