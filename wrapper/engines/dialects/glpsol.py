"""GLPK's glpsol on LP and MPS files. Each choice of a search method is a flag of its own."""

import os
import re
from collections.abc import Sequence

from ...core.exits import StepAside
from ...core.shapes import Configuration, Solver
from ...instances.instance import with_duals
from ...system import disk
from ...system.intake import Intake
from ..answer import DECLINED, FAILED, NO_OPTIMUM, SOLVED, STOPPED, Answer
from ..engine import STDOUT, Command, Slot, read_file
from .mip import PRIVATE_SOLUTION, PRIVATE_START, MipEngine, write_lines

_FORMATS = ("--lp", "--cpxlp", "--mps", "--freemps")
_SYNONYMS = {"-o": "--output", "-w": "--write"}
_NO_OPTIMUM = rb"(?m)^.*HAS (NO \w+ FEASIBLE|UNBOUNDED( PRIMAL)?) SOLUTION"
_REFUSED_START = rb"initial basis is|Unable to read problem solution"  # It does not repair a basis.
_PRIVATE_REPORT = "optimal.txt"  # Of an LP, for the next start. Only this file has the names beside the basis.
_OFF = "off"  # The value of a parameter whose flag is left out.


class GlpsolEngine(MipEngine):
    conclusion = rb"^(INTEGER|PROBLEM HAS|LP HAS|LP RELAX|TIME LIMIT|RELATIVE MIP|Time used|Writing)|[eE]rror"
    progress_line = rb"(?m)^\+ *\d+: (?:mip =|>>>>>) +(?P<incumbent>-?\d\S+) [<>]= +(?P<bound>-?\d\S+) "
    effort_lines = rb"(?m)^\+ *(\d+): mip.*\n(?=INTEGER|TIME|RELATIVE)", rb"\(\d+; (\d+)\)"

    @classmethod
    def arguments_for(cls, path: str, options: Sequence[str] = ()) -> list[str]:
        is_lp = path.lower().removesuffix(".gz").endswith(".lp") and not set(options) & set(_FORMATS)
        return [*["--lp"] * is_lp, path, *options]

    def __init__(self, solver: Solver, binary: list[str], intake: Intake) -> None:
        super().__init__(solver, binary, intake)
        self._words = words = list(intake.arguments)
        self._private: dict[int, str] = {}  # Positions in `_words` that name an output.
        self._limit_at: int | None = None
        self._taken: set[str] = set()
        self._has_cleared, self._report_name, self.takes_start = False, _PRIVATE_REPORT, True
        roles, parameters = self._grammar["roles"], solver["space"]["parameters"]
        choices = {f"--{value}": name for name, parameter in parameters.items() for value in parameter["values"]}
        positions = iter(range(len(words)))
        for position in positions:
            word, role = words[position], roles.get(words[position])
            if not word.startswith("-"):
                self.set_instance(word)
                self._instance_at = position
            elif word in choices and word != f"--{_OFF}":
                self.pinned[choices[word]] = word[2:]
            elif isinstance(role, list):  # It holds these parameters.
                self.pinned |= dict.fromkeys([word[2:], *role], word[2:])
            elif role != "neutral":
                if role is None or (position := next(positions, 0)) == 0:
                    raise StepAside("unsupported option")
                self._take(word, role, position)
        if not self.instance:
            raise StepAside("not a solve")

    def _take(self, flag: str, role: str, position: int) -> None:
        value = self._words[position]
        if value[:1] in ("", "-") or _SYNONYMS.get(flag, flag) in self._taken:  # It refuses both.
            raise StepAside("unsupported arguments")
        self._taken.add(_SYNONYMS.get(flag, flag))
        if role in ("solution", "output", "log"):
            self._private[position] = self.add_file(value, is_log=role == "log", is_text=role == "log")
            self.solution_name = self._private[position] if role == "solution" else self.solution_name
            self._report_name = self._private[position] if flag in ("-o", "--output") else self._report_name
        elif role == "time_limit" and (not value.isdecimal() or not int(value)):
            raise StepAside("unusual time limit")
        else:
            self._limit_at = position if role == "time_limit" else self._limit_at
            self.note(flag[2:], role, value)

    def flags(self, configuration: Configuration) -> list[str]:
        return [f"--{value}" for value in self.spelled_out(configuration).values()]

    def command(self, configuration: Configuration, slot: Slot) -> Command:
        words = list(self._words)
        words[self._instance_at] = self.instance_path()
        for position, name in self._private.items():
            words[position] = os.path.join(slot.folder, name)
        if slot.seconds_left is not None:
            seconds = str(max(1, round(slot.seconds_left)))
            if self._limit_at:
                words[self._limit_at] = seconds
            else:
                words += ["--tmlim", seconds]
        words += ["--mipgap", str(slot.gaps[0])] if slot.gaps else []
        if self.solution_name == PRIVATE_SOLUTION and slot.wants_solution:
            words += ["-w", os.path.join(slot.folder, PRIVATE_SOLUTION)]
        if self.is_lp() and self._report_name == _PRIVATE_REPORT and slot.wants_solution:
            words += ["-o", os.path.join(slot.folder, _PRIVATE_REPORT)]
        start = self.start_path(configuration, slot)

        def write_start() -> None:
            if start:
                from ...instances.mip.basis import glpk_basis_for

                write_lines(slot.folder, PRIVATE_START, glpk_basis_for(self.instance_path(), slot.basis))

        words += ["--ini", start] if start else []
        return Command(self.binary + self.flags(configuration) + words, prepare=write_start)

    def answer(self, folder: str, exit_code: int) -> Answer:
        """The `s` line of the solution has the status: one letter for a MIP, and two for an LP."""
        line = re.search(
            rb"(?m)^s \w+ \d+ \d+ (\w(?: \w)?) (\S+)$", read_file(os.path.join(folder, self.solution_name))
        )
        log = self.log(folder)
        if re.search(_REFUSED_START, log) and os.path.exists(os.path.join(folder, PRIVATE_START)):
            return Answer(status=DECLINED)
        if exit_code or not line:
            return Answer(status=FAILED)
        if line[1] in (b"o", b"f f") or (line[1] == b"f" and b"\nRELATIVE MIP GAP TOLERANCE REACHED" in log):
            return Answer(status=SOLVED, objective=float(line[2]))
        if line[1] == b"n" or re.search(_NO_OPTIMUM, log):
            return Answer(status=NO_OPTIMUM)
        bounds = re.findall(rb"(?m)^\+.* [<>]= +(-?\d\S+)", log)
        return Answer(
            status=STOPPED,
            objective=float(line[2]) if line[1] == b"f" else None,
            bound=float(bounds[-1]) if bounds else None,
        )

    def solution(self, folder: str) -> bytes:
        """Columns have only their numbers here, from 1."""
        text = read_file(os.path.join(folder, self.solution_name))
        columns = re.findall(rb"(?m)^j (\d+) (?:[a-z] )?(\S+)", text)
        primal = b"\n".join(b"#%d %s" % (int(number) - 1, value) for number, value in columns)
        return with_duals(primal, re.findall(rb"(?m)^i \d+ [a-z] \S+ (\S+)", text)) if self.is_lp() else primal

    def basis(self, folder: str) -> str:
        from ...instances.mip.basis import from_glpk_report

        return from_glpk_report(os.fsdecode(read_file(os.path.join(folder, self._report_name))[:]))

    def clear_outputs(self, folder: str) -> None:
        """Once it has accepted its arguments, it empties its log and deletes its other files."""
        if self._has_cleared or read_file(os.path.join(folder, STDOUT))[:6] != b"GLPSOL":
            return
        self._has_cleared = True
        for output in self.outputs.values():
            if os.path.isfile(output.path) and output.is_log:
                os.truncate(output.path, 0)
            elif os.path.isfile(output.path):
                disk.remove(output.path)

    def present(self, lines: bytes, folder: str) -> bytes:
        paths = (os.path.join(folder, name) for name in (PRIVATE_SOLUTION, PRIVATE_START, _PRIVATE_REPORT))
        private = b"(?:%s)" % b"|".join(re.escape(os.fsencode(path)) for path in paths)
        mentions = rb"\s+(?:-w|-o|--ini)\s+%s|(?:Writing|Reading) .* '%s'\.\.\.\n(?:\d+ lines were \w+\n)?"
        return super().present(re.sub(mentions % (private, private), b"", lines), folder)
