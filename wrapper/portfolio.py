"""`sat-auto` chooses in two steps: its own model picks the solvers, and each solver's model picks its parameters.

So it gains from what the single shims have learned, and two lanes of one solver teach that solver's model in turn.
"""

import itertools
import os

from .binaries import (
    PORTFOLIO,
    REFERENCES,
    VISITED,
    find_binary,
    known_solver,
    load_solver,
    profile_names,
    read_experience,
    user_profile_path,
)
from .case import Case
from .core.exits import Mistake, StepAside
from .core.intake import Intake
from .core.space import PICK, PICKS, SOLVER, allows
from .dialects.registry import dialect
from .dialects.request import can_refute
from .dialects.sat import GRAMMAR, SatRequest
from .instances.compressed import is_compressed
from .state import files

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from .choose.chooser import Chooser
    from .core.settings import Settings
    from .core.shapes import Configuration, Features, Record, Solver
    from .dialects.request import Request
    from .race.lane import Lane
    from .state.home import Home

MEMBERS = (*REFERENCES, "minisat", "probSAT", "ubcsat")  # Those made for long solves come first.


def open_portfolio(reference: list[str], intake: Intake, settings: Settings, home: Home) -> SatRequest:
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
    request = SatRequest(solver, reference, intake)
    request.members = members
    return request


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


class PortfolioCase(Case):
    request: SatRequest

    def lineup(self, features: Features, luck: int | None) -> Chooser:
        request, self._features, self._luck = self.request, features, luck
        self._cases: dict[str, Case] = {}
        self._requests = {name: one for name in request.members if (one := self._member_request(name))}
        if next(iter(request.members)) not in self._requests:
            raise StepAside("unsupported arguments")
        if request.outputs and any(one.variables for one in self._requests.values()):  # They may set a proof's format.
            raise StepAside("unsupported environment variable")
        unable: list[Configuration] = [{SOLVER: name} for name in request.members if name not in self._requests]
        self.space = {"parameters": self.space["parameters"], "forbidden": self.space["forbidden"] + unable}
        request.resolve, request.declared_variables = self._resolve, int(self.instance.features["variables"])
        return super().lineup(features, luck)

    def _member_request(self, name: str) -> Request | None:
        """None if this solver cannot read the instance, or write the proof."""
        (solver, binary), path = self.request.members[name], self.request.instance_path()
        kind, grammar = dialect(solver["dialect"]), solver["grammar"]
        proofs = [output.path for output in self.request.outputs.values()]
        is_readable = not is_compressed(path) or path.endswith(tuple(grammar.get("compressed", ())))
        if not is_readable or (proofs and "proof" not in grammar["files"]):
            return None
        arguments = kind.arguments_for(path, [grammar["model_flag"]] if "model_flag" in grammar else [])
        try:
            return kind(solver, binary, Intake(arguments + proofs, self.request.environment, ""))
        except StepAside:
            return None

    def _resolve(self, configuration: Configuration) -> tuple[Request, Configuration]:
        name = str(configuration.get(SOLVER) or next(iter(self._requests)))
        if not configuration:
            return self._requests[name], {}
        if name not in self._cases:
            self._cases[name] = Case(self._requests[name], self.settings, self.home, self.instance, self.fingerprint)
        if not self._cases[name].space["parameters"]:
            return self._requests[name], {}
        lineup = self._cases[name].lineup(self._features, self._luck)
        lineup.late_seconds = 0  # Our own lineup has weighed that.
        picks = itertools.islice(lineup.configurations(len(PICKS)), int(configuration.get(PICK, 1)))
        return self._requests[name], [*picks][-1]

    def submit(self, record: Record, lanes: list[Lane]) -> None:
        """A lie is held against the parameters that told it, not against the solver as a whole."""
        by_member: dict[str, Any] = {}
        for lane, entry in zip(lanes, record["lanes"], strict=True):
            member, values = self.request.runs[lane.folder]
            has_lied = entry["blamed"] and entry["outcome"] == "lied" and bool(values)
            by_member.setdefault(member.solver["name"], []).append(
                entry | {"configuration": values, "blamed": has_lied}
            )
            entry["runs"], entry["blamed"] = (member.solver["name"], values), False
            entry["outcome"] = "doubted" if entry["outcome"] == "failed" and not lane.is_own else entry["outcome"]
        super().submit(record, lanes)
        for name, case in self._cases.items():
            entries = by_member.get(name, [])
            if len({str(entry["configuration"]) for entry in entries}) > 1 or any(one["blamed"] for one in entries):
                shared = case.new_record(record["features"])
                shared["wall_seconds"], shared["status"] = record["wall_seconds"], record["status"]
                shared["lanes"], shared["uncounted"] = entries, True
                case.submit(shared, [])
