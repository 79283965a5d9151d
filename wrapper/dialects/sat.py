"""`sat-auto [INSTANCE [PROOF]]`: each lane is some SAT solver, and its answer is put into the competition's format."""

import os
import re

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
_LINE = rb"\S.{0,68}\S*"  # Much quicker than splitting a large model into its literals.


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
            if result.status == SOLVED and (model := member.solution(folder).strip()):
                lines += (b"v %s\n" % line for line in re.findall(_LINE, self._completed(model)))
            with open(os.path.join(folder, STDOUT), "wb") as stdout, open(os.path.join(folder, STDERR), "wb"):
                stdout.writelines(lines)
            result.exit_code = _EXIT_CODES[result.status]
        return result

    def _completed(self, model: bytes) -> bytes:
        """Some solvers leave out the last variables if no clause has them, but callers may ask for each."""
        *_, word, _ = [b"", *model.rsplit(maxsplit=2)]
        last = abs(int(word)) if word.lstrip(b"-").isdigit() else 0
        if last >= self.declared_variables:
            return model
        literals = model.split()[:-1]
        missing = range(max(last, len(literals)) + 1, self.declared_variables + 1)
        return b" ".join([*literals, *(b"-%d" % one for one in missing), b"0"])

    def solution(self, folder: str) -> bytes:
        """Without a model, an empty one: its check still shows whether the instance can be read."""
        return super().solution(folder) or b"0"
