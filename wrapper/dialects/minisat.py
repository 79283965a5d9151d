"""MiniSat and its kin: the verdict has no `s`, and the model goes only to a result file."""

import os
import re

from .dimacs import DimacsRequest
from .request import SOLVED, SPOOL_ALIAS, UNSATISFIABLE, Command, read_file

TYPE_CHECKING = False
if TYPE_CHECKING:
    import mmap
    from typing import ClassVar

    from ..core.intake import Intake
    from ..core.shapes import Configuration, Solver
    from .request import Slot

_PRIVATE_RESULT = "checked.result"
_FROM_STDIN = b"Reading from standard input... Use '--help' for help.\n"
_FIRST_TABLE = rb"(?m)^(?==+\[ Problem Statistics)"
_VERDICT = rb"(?m)^(?=SATISFIABLE|UNSATISFIABLE|INDETERMINATE)"


class MinisatRequest(DimacsRequest):
    verdicts: ClassVar[dict[str, bytes]] = {SOLVED: b"SAT\n", UNSATISFIABLE: b"UNSAT\n"}

    def __init__(self, solver: Solver, binary: list[str], intake: Intake) -> None:
        super().__init__(solver, binary, intake)
        self._after_reading = _VERDICT if "-verb=0" in intake.arguments else _FIRST_TABLE
        self.keep_line_buffering()

    def command(self, configuration: Configuration, slot: Slot) -> Command:
        command = super().command(configuration, slot)
        if not self.outputs and self.wants_solution:  # A result file can only follow the name of an instance.
            command.argv += [*[SPOOL_ALIAS] * (self.instance is None), os.path.join(slot.folder, _PRIVATE_RESULT)]
        return command

    def _answer(self, folder: str) -> bytes | mmap.mmap:
        return read_file(os.path.join(folder, next(iter(self.outputs), _PRIVATE_RESULT)))

    def solution(self, folder: str) -> bytes:
        return self._answer(folder)[len(self.verdicts[SOLVED]) :]

    def is_progress(self, line: bytes) -> bool:
        return line.startswith((b"|", b"=", b"WARNING"))

    def present(self, lines: bytes, folder: str) -> bytes:
        if self.instance is None:
            lines = re.sub(self._after_reading, _FROM_STDIN, lines)
        return super().present(lines, folder)
