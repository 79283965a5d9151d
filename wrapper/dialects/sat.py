"""`sat-auto [INSTANCE [PROOF]]`: each lane is some SAT solver, and its answer is put into the competition's format."""

from __future__ import annotations

import os

from .dimacs import DimacsRequest
from .request import SOLVED, STDERR, STDOUT, STOPPED, UNSATISFIABLE, Command, Result

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

    from ..core.intake import Intake
    from ..core.shapes import Configuration, Solver
    from .request import Request, Slot

GRAMMAR = {"files": ["instance", "proof"], "dash": ["instance"], "roles": {}}
_EXIT_CODES = {SOLVED: 10, UNSATISFIABLE: 20, STOPPED: 0}
LINE_LITERALS = 12


class SatRequest(DimacsRequest):
    """A configuration names a solver, and which of that solver's own choices for this instance it runs."""

    resolve: Callable[[Configuration], tuple[Request, Configuration]]
    """Set before the first lane starts."""

    def __init__(self, solver: Solver, binary: list[str], intake: Intake) -> None:
        super().__init__(solver, binary, intake)
        self.mixes_solvers, self.shows_progress = True, False
        self.members: dict[str, tuple[Solver, list[str]]] = {}
        self.declared_variables = 0
        self.runs: dict[str, tuple[Request, Configuration]] = {}  # By lane folder.

    def export(self, configuration: Configuration) -> str:
        member, values = self.resolve(configuration)
        return member.export(values)

    def command(self, configuration: Configuration, slot: Slot) -> Command:
        member, values = self.runs[slot.folder] = self.resolve(configuration)
        member.is_repeatable, member.wants_solution = self.is_repeatable, self.wants_solution
        return member.command(values, slot)

    def result(self, folder: str, exit_code: int) -> Result:
        member, values = self.runs[folder]
        result = member.result(folder, exit_code)
        if result.status in _EXIT_CODES:
            lines = [os.fsencode(f"c {' '.join([member.solver['name'], *member.flags(values)])}\n")]
            lines.append(self.verdicts.get(result.status, b"s UNKNOWN\n"))
            if result.status == SOLVED and (model := member.solution(folder).split()):
                del model[-1]
                # Some leave out the last variables if no clause has them, but callers may ask for each.
                last = abs(int(model[-1])) if model and model[-1].lstrip(b"-").isdigit() else 0
                model += [
                    *(b"-%d" % one for one in range(max(last, len(model)) + 1, self.declared_variables + 1)),
                    b"0",
                ]
                starts = range(0, len(model), LINE_LITERALS)
                lines += (b"v %s\n" % b" ".join(model[at : at + LINE_LITERALS]) for at in starts)
            with open(os.path.join(folder, STDOUT), "wb") as stdout, open(os.path.join(folder, STDERR), "wb"):
                stdout.writelines(lines)
            result.exit_code = _EXIT_CODES[result.status]
        return result

    def solution(self, folder: str) -> bytes:
        """Without a model, an empty one: its check still shows whether the instance can be read."""
        return super().solution(folder) or b"0"
