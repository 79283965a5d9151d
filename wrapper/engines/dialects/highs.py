"""HiGHS: a few flags, and one options file for the rest. A flag beats the file."""

import os
import re

from ...core.exits import StepAside
from ...core.shapes import Configuration, Solver
from ...instances.instance import with_duals
from ...system.intake import Intake
from ..answer import FAILED, NO_OPTIMUM, SOLVED, STOPPED, Answer
from ..engine import STDOUT, Command, Slot, read_file
from .mip import PRIVATE_SOLUTION, PRIVATE_START, MipEngine, number_after, write_lines

_STATUSES = {
    b"Optimal": SOLVED,
    b"Infeasible": NO_OPTIMUM,
    b"Unbounded": NO_OPTIMUM,
    b"Primal infeasible or unbounded": NO_OPTIMUM,
}
_FILES = ("solution_file", "log_file", "write_model_file", "write_basis_file")
_INPUTS = ("read_solution_file", "read_basis_file")
_OPTIONS = "options"
_PADDING = "\t\v\f\"' "


class HighsEngine(MipEngine):
    conclusion = rb"^Solving report|^Model (name|status)|^Presolve.*(nfeasible|nbounded)|ERROR"
    progress_line = rb"\d% +(?P<bound>\S+) +(?P<incumbent>\S+) +(?:\S+%|Large|inf) +\d"

    @classmethod
    def options_in(cls, path: str) -> list[str]:
        return ["--options_file", path]

    def __init__(self, solver: Solver, binary: list[str], intake: Intake) -> None:
        super().__init__(solver, binary, intake)
        self._flags = self._read_flags(intake.arguments[::-1])
        self._options_path = self._flags.pop("options_file", None)
        self._lines = self.read_settings(self._options_path) if self._options_path is not None else []
        self._names = []
        given = {}
        for line in self._lines:
            name, given[name] = self.note_line(line)
            self._names.append(name)
        for name, value in self._flags.items():
            self.note(*self.resolve([name], abbreviated=False), value)
        given |= self._flags
        if (
            not self.instance
            or given.get("write_solution_style", "0") != "0"
            or given.get("solver", "choose") != "choose"
            or ("write_solution_to_file" in given and not given.get("solution_file"))
        ):
            raise StepAside("unsupported option")

        self.searches_in_parallel = given.get("parallel") == "on"
        self._starts = {name: given[name] for name in _INPUTS if given.get(name)}
        self.takes_start = not self._starts
        for path in self._starts.values():
            self.add_input(path)
        if given.get("output_flag", "").lower() in ("false", "f", "off", "0"):
            given.setdefault("log_file", "")
        self._unasked = [name for name in ("log_file", "solution_file") if name not in given]
        given.setdefault("log_file", self._grammar.get("log_file", "Highs.log"))
        self._files = {
            name: self.add_file(given[name], is_log=name == "log_file") for name in _FILES if given.get(name)
        }
        self.solution_name = self._files.setdefault("solution_file", PRIVATE_SOLUTION)
        self.log_name = self._files.get("log_file", STDOUT)

    def _read_flags(self, words: list[str]) -> dict[str, str]:
        flags = {}
        while words:
            word = words.pop()
            name, attached, value = word.removeprefix("--").partition("=")
            if not word.startswith("-"):
                name, value = "model_file", word
            elif name not in self._grammar["flags"] or not (attached or words):
                raise StepAside("unsupported option")
            elif not attached:
                value = words.pop()
            if name in flags or not value:
                raise StepAside("unsupported arguments")
            flags[name] = value
        if "model_file" in flags:
            self.set_instance(flags.pop("model_file"))
        return flags

    def unquote(self, name: str, value: str) -> tuple[str, str]:
        return name.strip(_PADDING), value.strip(_PADDING)

    def export(self, configuration: Configuration) -> str:
        return self.settings_file(
            [f"{name}={str(value).lower()}" for name, value in self.spelled_out(configuration).items()]
        )

    def command(self, configuration: Configuration, slot: Slot) -> Command:
        ours = self.overrides(slot) | {key: os.path.join(slot.folder, name) for key, name in self._files.items()}
        ours |= {name: self.inputs.source(path) for name, path in self._starts.items() if path in self.inputs.stand_ins}
        if start := self.start_path(configuration, slot):
            ours["read_basis_file"] = start
        lines = [line for line, name in zip(self._lines, self._names, strict=True) if name not in ours]
        values = {name: str(value).lower() for name, value in self.spelled_out(configuration).items()} | ours
        options = write_lines(slot.folder, _OPTIONS, lines + [f"{name}={value}" for name, value in values.items()])
        flags = [f"--{name}={value}" for name, value in self._flags.items() if name not in ours]
        argv = [*self.binary, f"--model_file={self.instance_path()}", f"--options_file={options}", *flags]
        return Command(argv, prepare=lambda: start and self._write_start(slot))

    def _write_start(self, slot: Slot) -> str:
        from ...instances.mip.basis import basis_for

        return write_lines(slot.folder, PRIVATE_START, [basis_for(self.instance_path(), slot.basis)])

    def answer(self, folder: str, exit_code: int) -> Answer:
        head = read_file(os.path.join(folder, self.solution_name))[:300]
        if exit_code not in (0, 1) or not head.startswith(b"Model status\n"):
            return Answer(status=FAILED)
        text = head.split(b"\n")[1]
        status, objective = _STATUSES.get(text, STOPPED), number_after(rb"\nFeasible\nObjective", head)
        bound = number_after(b"Dual bound", self.log(folder, self.log_name)) if status == STOPPED else None
        # The exit code is that of the last file written. Without ours it would have been the run's.
        if self.solution_name == PRIVATE_SOLUTION and "write_basis_file" not in self._files:
            exit_code = int(b"limit" in text or text == b"Unknown")
        return Answer(status=status, objective=objective, bound=bound, exit_code=exit_code)

    def solution(self, folder: str) -> bytes:
        text = read_file(os.path.join(folder, self.solution_name))[:]
        primal, _, rest = text[text.index(b"# Columns") :].partition(b"\n")[2].partition(b"# Rows")
        if not self.is_lp():
            return primal
        return with_duals(primal, rest.partition(b"# Rows")[2].partition(b"# Basis")[0].split()[2::2])

    def basis(self, folder: str) -> str:
        from ...instances.mip.basis import HEADER

        text = read_file(os.path.join(folder, self.solution_name))
        return os.fsdecode(text[start:]) if (start := text.rfind(HEADER.encode())) >= 0 else ""

    def hidden_lines(self, folder: str) -> list[str]:
        hidden = [f'Set option {name} to "{os.path.join(folder, self._files[name])}"' for name in self._unasked]
        hidden.append(f'Set option read_basis_file to "{os.path.join(folder, PRIVATE_START)}"')
        return [*hidden, f"Writing the solution to {os.path.join(folder, PRIVATE_SOLUTION)}"]

    def present(self, lines: bytes, folder: str) -> bytes:
        if self.solution_name == PRIVATE_SOLUTION:
            lines = re.sub(rb"WARNING: \w+ +names .*\n(?=Writing the solution|WARNING: Row +names)", b"", lines)
        return super().present(lines, folder)

    def aliases(self, folder: str) -> dict[str, str]:
        return super().aliases(folder) | {os.path.join(folder, _OPTIONS): self._options_path or _OPTIONS}
