"""MiniSat and its kin: the verdict has no `s`, and the model goes only to a result file."""

import mmap
import os
import re

from ...core.shapes import Configuration, Solver
from ...core.typing import ClassVar
from ...system.intake import Intake
from ..answer import SOLVED, UNSATISFIABLE
from ..engine import SPOOL_ALIAS, Command, Slot, read_file
from .dimacs import DimacsEngine

_PRIVATE_RESULT = "checked.result"
_FROM_STDIN = b"Reading from standard input... Use '--help' for help.\n"
_FIRST_TABLE = rb"(?m)^(?==+\[ Problem Statistics)"
_VERDICT = rb"(?m)^(?=SATISFIABLE|UNSATISFIABLE|INDETERMINATE)"


class MinisatEngine(DimacsEngine):
    verdicts: ClassVar[dict[str, bytes]] = {SOLVED: b"SAT\n", UNSATISFIABLE: b"UNSAT\n"}

    def __init__(self, solver: Solver, binary: list[str], intake: Intake) -> None:
        super().__init__(solver, binary, intake)
        self._after_reading = _VERDICT if "-verb=0" in intake.arguments else _FIRST_TABLE
        self.keep_line_buffering()

    def command(self, configuration: Configuration, slot: Slot) -> Command:
        command = super().command(configuration, slot)
        if not self.outputs and slot.wants_solution:  # A result file can only follow the name of an instance.
            command.argv += [*[SPOOL_ALIAS] * (self.instance is None), os.path.join(slot.folder, _PRIVATE_RESULT)]
        return command

    def _answer_text(self, folder: str) -> bytes | mmap.mmap:
        return read_file(os.path.join(folder, next(iter(self.outputs), _PRIVATE_RESULT)))

    def solution(self, folder: str) -> bytes:
        return self._answer_text(folder)[len(self.verdicts[SOLVED]) :]

    def is_progress(self, line: bytes) -> bool:
        return line.startswith((b"|", b"=", b"WARNING"))

    def present(self, lines: bytes, folder: str) -> bytes:
        if self.instance is None:
            lines = re.sub(self._after_reading, _FROM_STDIN, lines)
        return super().present(lines, folder)
