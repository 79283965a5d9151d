"""The CPLEX Interactive Optimizer: commands on stdin, after `-c`, or in the file after `-f`."""

import os
import re
from collections.abc import Sequence

from ...core.exits import StepAside
from ...core.shapes import Configuration, Solver
from ...instances.instance import with_duals
from ...system.intake import Intake
from ..answer import FAILED, NO_OPTIMUM, REFUSED, SOLVED, STOPPED, Answer
from ..engine import STDERR, STDOUT, Command, Output, Slot, read_file
from .cplex_script import MODELS, SOLVES, Step, steps
from .mip import PRIVATE_SOLUTION, MipEngine, number_after, write_lines
from .script import ends_with_quit, keyword, spell

_LOG = "cplex.log"
_SUMMARY = rb"(?m)^(?:CPLEX> )*(?:MIP|Presolve|Barrier|Network|\w+ simplex) - (.*)"
_LICENCE_ERROR = rb"CPLEX Error +(1016|32\d\d\d)\b"
# What our own `write` says is the first such text after the solve. Any other is about the caller's commands.
_OUR_WRITE = (
    rb"((?:Solution time =|CPLEX Error +(?:1016|32\d\d\d)\b)(?s:.*?))"
    rb"(?:(?:Incumbent s|S)olution written to file '%s'\.|CPLEX Error +1217: .*(?:\nNo file written\.)?)\n"
) % re.escape(PRIVATE_SOLUTION.encode())
_OLD_NAMES = {
    "TILIM": "timelimit",
    "THREADS": "threads",
    "EPGAP": "mip_tolerances_mipgap",
    "EPAGAP": "mip_tolerances_absmipgap",
}


class CplexEngine(MipEngine):
    """Lanes run in their own folders, since CPLEX writes its log where it runs."""

    conclusion = _SUMMARY + rb"|CPLEX Error"
    progress_line = rb"(?m)^\*.* (?P<incumbent>-?\d\S*\.\S+) +(?P<bound>-?\d\S*\.\S+) +(?:\d+ +)?\S+%"
    effort_lines = rb"sec\. +Iterations = (\d+)", rb"Iterations = \d+ +Nodes = (\d+)"

    @classmethod
    def arguments_for(cls, path: str, options: Sequence[str] = ()) -> list[str]:
        return ["-c", spell(["read", path]), *(word for word in options if word != "-c"), "optimize", "quit"]

    @classmethod
    def options_in(cls, path: str) -> list[str]:
        return [spell(["read", path, "prm"])]

    def __init__(self, solver: Solver, binary: list[str], intake: Intake) -> None:
        super().__init__(solver, binary, intake)
        if os.path.exists("cplex.par"):
            raise StepAside("implicit parameter file")
        self._mode, *rest = intake.arguments or [""]
        if self._mode == "-c":
            lines = rest
        elif self._mode == "-f" and len(rest) == 1:
            lines = self.read_settings(rest[0])
        elif not intake.arguments:
            lines = intake.read_script(ends_with_quit)
        else:
            raise StepAside("unsupported option")

        self._would_ask = len(binary) == 1 and intake.is_live  # Our runner overwrites files unasked.
        self._steps: list[Step] = []
        self._private: dict[Step, str] = {}
        self._working_folder = os.getcwd()
        self._first_solve: Step | None = None
        self.add_output(_LOG, Output(_LOG, is_text=True, is_log=True))
        script = list(steps(lines))
        while script:
            self._steps.append(step := script.pop(0))
            self._take(step, script)
        if self._first_solve is None:
            raise StepAside("not a solve")

    def _take(self, step: Step, rest: list[Step]) -> None:
        if step.verb in SOLVES and self.instance and not step.words[1:]:
            # The one second solve that we know is PuLP's, of the LP with its integers fixed, for the duals.
            if self._first_solve and self._steps[-2].verb != "change":
                raise StepAside("not one solve")
            self._first_solve = self._first_solve or step
        elif step.verb == "change" and self._first_solve:
            if not (keyword(step.words[1], "Problem") and keyword(step.words[2], "Fixed")):
                raise StepAside("not one solve")
        elif step.verb == "write" and step.kind() != "prm" and len(step.words) < 4:
            if os.path.exists(step.words[1]):  # CPLEX asks first; a lane's own file is new.
                if rest and rest[0].verb == "yes":
                    del rest[0]
                elif self._would_ask:
                    raise StepAside("output would need confirming")
            self._private[step] = self.add_file(step.words[1], is_text=step.kind() != "sav")
            if step.kind() == "sol" and self._first_solve:
                self.solution_name = self._private[step]
        elif step.sets_log():
            if step.words[2] not in ("*", _LOG):
                self._private[step] = self.add_file(step.words[2], is_log=True)
        elif step.verb == "set" and len(step.words) > 2 and not self._first_solve:
            self.note(*self.resolve([word.lower() for word in step.words[1:-1]], abbreviated=True), step.words[-1])
        elif step.verb == "read" and not self._first_solve:
            self._read(step)
        elif step.verb not in ("display", "quit"):
            raise StepAside("unsupported command")

    def _read(self, step: Step) -> None:
        path = step.words[1]
        if step.kind() in MODELS:
            self.set_instance(path)
        elif step.kind() == "prm":
            if self.pinned or self.limit_seconds or self.limits_work:
                raise StepAside("a parameter file resets earlier settings")
            for name, *value in filter(None, map(str.split, self.read_settings(path)[1:])):
                if not name.startswith("#"):
                    modern = _OLD_NAMES.get(name.removeprefix("CPX_PARAM_"), name.removeprefix("CPXPARAM_"))
                    self.note(*self.resolve(modern.lower().split("_"), abbreviated=False), " ".join(value))
        else:
            self.add_input(path)

    def note(self, name: str, role: str | None, value: str) -> None:
        """Such files belong in the caller's working folder, where a lane that is killed would leave them behind."""
        if role == "node_files" and value not in ("0", "1"):
            raise StepAside("node files on disk")
        super().note(name, "setting" if role == "node_files" else role, value)

    def export(self, configuration: Configuration) -> str:
        spellings = {word.lower(): word for word in self._grammar["capitals"]}
        lines = [f"CPLEX Parameter File Version {self.solver['version']}"]
        for name, value in self.spelled_out(configuration).items():
            words = (spellings.get(word, word.title()) for word in name.split("/"))
            lines.append(f"CPXPARAM_{'_'.join(words)} {value}")
        return "\n".join([*lines, ""])

    def command(self, configuration: Configuration, slot: Slot) -> Command:
        lines = []
        for step in self._steps:
            words = list(step.words)
            if step.verb == "read":
                words[1] = self._from_lane(words[1])
            elif step in self._private:
                words[1 + step.sets_log()] = os.path.join(slot.folder, self._private[step])
            if step is self._first_solve:  # Here, since reading a parameter file resets what it does not name.
                values = self.spelled_out(configuration) | self.overrides(slot)
                lines += [f"set {name.replace('/', ' ')} {value}" for name, value in values.items()]
            lines.append(spell(words))
            if step is self._first_solve and self.solution_name == PRIVATE_SOLUTION and slot.wants_solution:
                lines.append(f"write {PRIVATE_SOLUTION}")
        if self._mode == "-c":
            return Command([*self.binary, "-c", *lines], cwd=slot.folder)
        script = write_lines(slot.folder, "script", lines)
        if self._mode == "-f":
            return Command([*self.binary, "-f", script], cwd=slot.folder)
        return Command(self.binary, stdin=script, cwd=slot.folder)

    def _from_lane(self, path: str) -> str:
        return os.path.join(self._working_folder, self.inputs.source(path))

    def answer(self, folder: str, exit_code: int) -> Answer:
        """The first summary counts: after a time-out, the fixed LP's still says "Optimal"."""
        log = read_file(os.path.join(folder, STDOUT))
        if not (found := re.search(_SUMMARY, log)):
            is_refused = re.search(_LICENCE_ERROR, self.log(folder) + self.log(folder, STDERR))
            return Answer(status=REFUSED if is_refused else FAILED)
        summary = found[1].partition(b":")[0].lower()
        if exit_code or b"error" in summary:
            return Answer(status=FAILED)
        if summary.startswith((b"infeasible", b"unbounded", b"integer infeasible", b"integer unbounded")):
            return Answer(status=NO_OPTIMUM)
        is_optimal = summary.startswith((b"optimal", b"integer optimal")) and b"unscaled" not in summary
        bound = number_after(b"Current MIP best bound =", log[found.end() : found.end() + 200])
        objective = number_after(b"Objective =", found[1]) if is_optimal or b"integer feasible" in summary else None
        if objective is not None:  # PuLP's solution is that of the fixed LP, which may be better.
            written = number_after(b'objectiveValue="', read_file(os.path.join(folder, self.solution_name))[:4096])
            objective = objective if written is None else written
        return Answer(status=SOLVED if is_optimal else STOPPED, objective=objective, bound=bound)

    def solution(self, folder: str) -> bytes:
        text = read_file(os.path.join(folder, self.solution_name))
        pairs = re.findall(rb'<variable name="([^"]*)"[^>]*? value="([^"]*)"', text)
        if not pairs:
            raise ValueError("no solution")
        primal = _unescape(b"\n".join(map(b" ".join, pairs)))
        return with_duals(primal, re.findall(rb'<constraint [^>]*? dual="([^"]*)"', text)) if self.is_lp() else primal

    def present(self, lines: bytes, folder: str) -> bytes:
        if self.solution_name == PRIVATE_SOLUTION:
            lines = re.sub(_OUR_WRITE, rb"\1", lines, count=1)
        return super().present(lines, folder)

    def aliases(self, folder: str) -> dict[str, str]:
        return super().aliases(folder) | {self._from_lane(path): path for path in self.inputs.stamps}


def _unescape(text: bytes) -> bytes:
    for entity, character in ((b"lt", b"<"), (b"gt", b">"), (b"quot", b'"'), (b"apos", b"'"), (b"amp", b"&")):
        text = text.replace(b"&" + entity + b";", character)
    return text
