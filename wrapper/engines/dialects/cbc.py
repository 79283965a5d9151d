"""Cbc 2.10 and the development line: settings and actions, executed from left to right."""

import math
import os
import re
import sys
from collections.abc import Callable, Sequence

from ...core.exits import StepAside
from ...core.shapes import Configuration, Solver
from ...instances.instance import DUALS, Instance
from ...system.intake import Intake
from ..answer import FAILED, NO_OPTIMUM, SOLVED, STOPPED, Answer
from ..engine import STDOUT, Command, Slot, read_file
from .mip import NUMBER, PRIVATE_SOLUTION, PRIVATE_START, MipEngine, number_after, write_lines

_STATUSES = {
    b"Optimal": SOLVED,
    b"Infeasible": NO_OPTIMUM,
    b"Integer infeasible": NO_OPTIMUM,
    b"Unbounded": NO_OPTIMUM,
    b"Stopped": STOPPED,
}
_SENSES = {"max": -1, "maximize": -1, "min": 1, "minimize": 1}
_HEAD_BYTES = 1 << 16  # Of a log: the part that tells how the model was read.
_LP_FILES = {"-basisOut": "optimal.bas", "-saveSolution": "optimal.bin"}  # For the next start, and for the duals.
_MAXIMISES = b"Switching back to maximization"


class CbcEngine(MipEngine):
    holds_back_log = True
    conclusion = (
        rb"^(Result|Problem is|Pre-processing says|(Primal|Dual) infeasible|Cbc00(01|05|06|11|20|27)I)"
        rb"|(Stopped|Infeasible|Unbounded) |Bound: .* Gap:|ERROR|errors on input"
    )

    @classmethod
    def arguments_for(cls, path: str, options: Sequence[str] = ()) -> list[str]:
        has_solve = any(word.lstrip("-").lower() in ("solve", "branch", "branchandcut") for word in options)
        return [path, *options, *["-solve"] * (not has_solve)]

    def __init__(self, solver: Solver, binary: list[str], intake: Intake) -> None:
        super().__init__(solver, binary, intake)
        self._words = words = list(intake.arguments)
        self._private: dict[int, str] = {}  # Positions in `_words` that name an output.
        self._read: dict[int, str] = {}  # Likewise, an input.
        self._solve_at: int | None = None
        self.sense = 0  # Unless it is given.
        self.commands: list[tuple[str, str]] = []  # The settings and actions by their full names, with their values.
        self.takes_start = True
        # A model without `-import` is read only as the first argument, so our settings follow it.
        self._first = int(bool(words) and not words[0].startswith("-") and self.inputs.take(words[0]))
        if self._first:
            self.set_instance(words[0])
            self._read[0] = words[0]
            words += ["-solve"] * (len(words) == 1)
        position = self._first
        while position < len(words):
            position = self._take(position)
        if self._solve_at is None:
            raise StepAside("not a solve")
        self.given: dict[str, str] = dict(self.commands)

    def _take(self, position: int) -> int:
        """Take in the setting or action at this position, and return the position of the next."""
        word, attached, value = self._words[position].lstrip("-").partition("=")
        name, role = self.resolve([word.lower()], abbreviated=len(word) > 2)
        if role is None:
            raise StepAside("unsupported option")
        self.sense = _SENSES.get(name, self.sense) if self._solve_at is None else self.sense
        if role in ("action", "solve"):
            self.commands.append((name, ""))
        if role == "quit":
            return len(self._words)
        if role == "action":
            return position + 1
        if role == "solve":
            if self._solve_at is not None or not self.instance:
                raise StepAside("not one solve")
            self._solve_at = position
            return position + 1

        if not attached:
            position += 1
            if position == len(self._words):
                raise StepAside("unsupported arguments")
            value = self._words[position]
        self.commands.append((name, value))
        if name == "direction":
            self.sense = _SENSES.get(value[:3].lower(), 1)
        if role in ("solution", "output"):
            if attached or self._solve_at is None:
                raise StepAside("unusual output")
            self._private[position] = self.add_file(value, is_text=False)
            if role == "solution":
                self.solution_name = self._private[position]
        elif role == "layout":
            if value not in ("normal", "all"):
                raise StepAside("unusual output")
        elif self._solve_at is not None:
            raise StepAside("not one solve")
        elif role == "model":
            self.set_instance(value)
            self._read[position] = value
        elif role == "input":
            self.add_input(value)
            self._read[position] = value
            self.takes_start = False
            if name == "priorityin":  # A cost strategy would replace the user's priorities.
                self.pinned["coststrategy"] = name
        else:
            self.note(name, role, value)
        return position + 1

    def adapt_to(self, instance: Instance) -> None:
        super().adapt_to(instance)
        instance.sense = instance.sense or (self.sense if self.is_lp() else 0)

    def flags(self, configuration: Configuration) -> list[str]:
        return _flags(self.spelled_out(configuration))

    def command(self, configuration: Configuration, slot: Slot) -> Command:
        words, write_start = self.lane_arguments(configuration, slot)
        return Command(self.binary + words, prepare=write_start)

    def lane_arguments(self, configuration: Configuration, slot: Slot) -> tuple[list[str], Callable[[], object]]:
        """And what writes the basis that they may name."""
        words = list(self._words)
        for position, name in self._private.items():
            words[position] = os.path.join(slot.folder, name)
        for position, path in self._read.items():
            words[position] = words[position].removesuffix(path) + self.inputs.source(path)
        solve = self._solve_at or 0
        if self.solution_name == PRIVATE_SOLUTION and slot.wants_solution:
            words[solve + 1 : solve + 1] = ["-solution", os.path.join(slot.folder, PRIVATE_SOLUTION)]
        if self.is_lp() and slot.wants_solution:
            words[solve + 1 : solve + 1] = [
                word for flag, name in _LP_FILES.items() for word in (flag, os.path.join(slot.folder, name))
            ]
        if start := self.start_path(configuration, slot):  # It matches the names itself.
            words[solve:solve] = ["-basisIn", start]
        overrides = self.overrides(slot)
        if overrides.get("threads") == 1:  # With 1, cbc would hand its nodes to a second thread.
            overrides["threads"] = 0
        words[solve:solve] = _flags(overrides)
        words[self._first : self._first] = self.flags(configuration)
        return words, lambda: start and write_lines(slot.folder, PRIVATE_START, [slot.basis])

    def answer(self, folder: str, exit_code: int) -> Answer:
        headline = read_file(os.path.join(folder, self.solution_name))[:200].partition(b"\n")[0]
        status = next((status for start, status in _STATUSES.items() if headline.startswith(start)), FAILED)
        if exit_code:
            return Answer(status=FAILED)
        if status == NO_OPTIMUM or b"no integer solution" in headline:
            return Answer(status=status)
        bound = number_after(rb"(?:Lower|Upper) bound:", self.log(folder)) if status == STOPPED else None
        return Answer(status=status, objective=number_after(b"objective value", headline), bound=bound)

    def progress(self, folder: str) -> Answer:
        """Cbc 2.10 logs a maximisation's incumbents negated, and the development line does not."""
        sense = -1 if _MAXIMISES in read_file(os.path.join(folder, STDOUT))[:_HEAD_BYTES] else 1
        log = self.log(folder)
        values = [sense * float(text) for text in re.findall(rb"(?m)^Cbc00\d\dI Integer solution of " + NUMBER, log)]
        values += map(float, re.findall(rb"Root node heuristics \S+ best " + NUMBER + b" in ", log))
        if not values or self.sense:
            return Answer(status=STOPPED)
        return Answer(status=STOPPED, objective=values[-1], bound=-sense * math.inf)

    def solution(self, folder: str) -> bytes:
        """Lines hold an index, a name, a value and a dual. Rows, if listed, come first and count from 0 too.

        If one name is too long or has odd characters, cbc calls every column x and its index.
        """
        columns: list[tuple[bytes, bytes, bytes]] = []
        for line in read_file(os.path.join(folder, self.solution_name))[:].splitlines()[1:]:
            index, *name, value, _ = line.removeprefix(b"**").split()
            if index == b"0":
                columns.clear()
            columns.append((index, b" ".join(name), value))
        is_renamed = all(name == b"x" + index for index, name, _ in columns)
        primal = b"\n".join(b"%s %s" % (b"#" + index if is_renamed else name, value) for index, name, value in columns)
        return primal + DUALS + self._duals(folder) if self.is_lp() else primal

    def _duals(self, folder: str) -> bytes:
        """The file has two counts and the objective, then doubles: the rows' activities, their duals, and so on."""
        saved = read_file(os.path.join(folder, _LP_FILES["-saveSolution"]))
        size = 8 * int.from_bytes(saved[:4], sys.byteorder)
        return saved[16 + size : 16 + 2 * size]

    def basis(self, folder: str) -> str:
        return os.fsdecode(read_file(os.path.join(folder, _LP_FILES["-basisOut"]))[:])

    def present(self, lines: bytes, folder: str) -> bytes:
        for flag, name in {"-solution": PRIVATE_SOLUTION, "-basisIn": PRIVATE_START, **_LP_FILES}.items():
            lines = lines.replace(os.fsencode(f" {flag} {os.path.join(folder, name)}"), b"")
        return super().present(lines, folder)


def _flags(values: Configuration) -> list[str]:
    return [word for name, value in values.items() for word in (f"-{name}", str(value))]
