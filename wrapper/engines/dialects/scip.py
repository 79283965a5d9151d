"""SCIP: `-f MODEL`, commands from `-c`, `-b` or stdin, and `STUB -AMPL`."""

import os
import re
from collections.abc import Sequence

from ...core.exits import StepAside
from ...core.shapes import Configuration, Solver
from ...system.intake import Intake
from ..answer import FAILED, NO_OPTIMUM, SOLVED, STOPPED, Answer
from ..engine import STDOUT, Command, Output, Slot, read_file
from .mip import PRIVATE_SOLUTION, MipEngine, number_after, write_lines
from .script import Words, ends_with_quit, is_number, keyword, spell

_STATUSES = {
    b"optimal solution found": SOLVED,
    b"gap limit reached": SOLVED,
    b"infeasible": NO_OPTIMUM,
    b"unbounded": NO_OPTIMUM,
    b"infeasible or unbounded": NO_OPTIMUM,
}
_SETTINGS = "scip.set"
_PRIVATE_LOG = "checked.log"
_STUB = "stub"


class Step:
    """One command of a script. `output` is the private name for the file that its last word names."""

    def __init__(self, verb: str, words: list[str], output: str | None = None) -> None:
        self.verb = verb
        self.words = words
        self.output = output
        self.is_typed = False  # It came on stdin, where SCIP prompts.


class ScipEngine(MipEngine):
    conclusion = rb"^SCIP Status|^presolving detected|ERROR|^error"
    progress_line = rb"\| *(?P<bound>-?\d\.\d+e\S+) \| *(?P<incumbent>-?\d\.\d+e[-+]\d+) \|"
    effort_lines = rb"(?m)^  (?:primal|dual|barrier) LP +: +\S+ +\d+ +(\d+)", rb"Solving Nodes +: (\d+)"

    @classmethod
    def arguments_for(cls, path: str, options: Sequence[str] = ()) -> list[str]:
        if "-c" in options:
            return [*options, "-c", spell(["read", path]), "-c", "optimize", "-c", "quit"]
        return [*options, "-f", path]

    @classmethod
    def options_in(cls, path: str) -> list[str]:
        return ["-s", path]

    def __init__(self, solver: Solver, binary: list[str], intake: Intake) -> None:
        super().__init__(solver, binary, intake)
        self._steps: list[Step] = []
        self._flags: list[str] = []
        self._stub = ""
        self._settings_path = _SETTINGS
        script: list[str] = []
        if intake.arguments[1:] == ["-AMPL"]:
            self._read_ampl(intake.arguments[0])
        else:
            script = self._read_flags(intake.arguments[::-1])
        has_settings = self._settings_path != _SETTINGS or os.path.exists(_SETTINGS)
        self._settings = self.read_settings(self._settings_path) if has_settings else []
        for line in self._settings:
            self.note_line(line)
        if not self.instance:
            self._read_script(script, intake)
        elif script:
            raise StepAside("unsupported arguments")

    def _read_ampl(self, stub: str) -> None:
        self._stub = stub.removesuffix(".nl")
        self.set_instance(self._stub + ".nl")
        self._stub_suffixes = [suffix for suffix in (".nl", ".col", ".row") if self.inputs.take(self._stub + suffix)]
        self.solution_name = _STUB + ".sol"
        self.add_output(self.solution_name, Output(self._stub + ".sol", is_text=False))
        for name, value in re.findall(r"([^\s=]+)[= ]+(\S+)", self.environment.get("scip_options", "")):
            self.note_line(f"{name}={value}")

    def _read_flags(self, words: list[str]) -> list[str]:
        script = []
        while words:
            if (flag := words.pop()) == "-q":
                self._flags.append(flag)
                continue
            if flag not in ("-f", "-c", "-b", "-s", "-l", "-r") or not words:
                raise StepAside("unsupported option")
            value = words.pop()
            if flag in ("-c", "-b"):
                script += [value] if flag == "-c" else self.read_settings(value)
            elif flag == "-s":
                self._settings_path = value
            elif flag == "-l":
                if self.log_name != STDOUT:
                    raise StepAside("output named twice")
                self.log_name = self.add_file(value, is_log=True)
            else:
                self._flags += [flag, value]
                if flag == "-f":
                    self.set_instance(value)
        if "-q" in self._flags and self.log_name == STDOUT:
            self.log_name = _PRIVATE_LOG
        return script

    def _read_script(self, given: list[str], intake: Intake) -> None:
        self._read_steps(Words(given))
        if not self._steps or self._steps[-1].verb != "quit":
            known = len(self._steps)
            self._read_steps(Words(intake.read_script(ends_with_quit)))
            for step in self._steps[known:]:
                step.is_typed = True
        if not self._has_solved():
            raise StepAside("not a solve")

    def _has_solved(self) -> bool:
        return any(step.verb == "optimize" for step in self._steps)

    def _read_steps(self, words: Words) -> None:
        while (word := words.next_or_none()) is not None:
            verb = keyword(word, "Read Optimize Set Write DISplay CHEcksol Quit")
            if verb is None or word != word.lower():
                raise StepAside("unsupported command")
            if verb in ("read", "set", "optimize") and self._has_solved():
                raise StepAside("not one solve")
            step = Step(verb, [word])
            if verb == "read":
                step.words.append(path := words.next())
                if not (self.instance and path.endswith((".sol", ".mst")) and self.inputs.take(path)):
                    self.set_instance(path)
            elif verb == "set":
                step.words += self._read_setting(words)
            elif verb == "display":
                step.words.append(words.next())
                if not keyword(step.words[1], "SOLUtion STatistics DUALSolution PROBlem PArameters"):
                    raise StepAside("unsupported command")
            elif verb == "write":
                step.words += [words.next(), words.next()]
                if not (what := keyword(step.words[1], "SOlution STatistics MIPStart PRoblem")):
                    raise StepAside("unsupported command")
                step.output = self.add_file(step.words[2])
                if what == "solution" and self._has_solved():
                    self.solution_name = step.output
            self._steps.append(step)
            if verb == "quit":
                return

    def _read_setting(self, words: Words) -> list[str]:
        path = [words.next()]
        if keyword(path[0], "LOad"):
            path.append(words.next())
            for line in self.read_settings(path[1]):
                self.note_line(line)
            return path
        while not (is_number(value := words.next()) or value.lower() in ("true", "false") or len(value) == 1):
            path.append(value)
        if len(path) > 4 or any(keyword(word, "EMphasis SAve DIFFsave DEFault") for word in path):
            raise StepAside("unsupported command")
        self.note(*self.resolve([word for word in path if word != "advanced"], abbreviated=True), value)
        return [*path, value]

    def unquote(self, name: str, value: str) -> tuple[str, str]:
        """A string keeps its quotes, which mark it as free text."""
        return name, '"'.join([*value.split('"')[:2], ""]) if value.startswith('"') else value.partition("#")[0].strip()

    def export(self, configuration: Configuration) -> str:
        return self.settings_file(_lines(self.spelled_out(configuration)))

    def command(self, configuration: Configuration, slot: Slot) -> Command:
        folder, overrides = slot.folder, self.overrides(slot)
        settings = _lines(self.spelled_out(configuration)) + self._settings + _lines(overrides)
        path = write_lines(folder, _SETTINGS, settings) if settings or self._settings_path != _SETTINGS else None
        if self._stub:  # Only `scip.set` in the working folder reaches SCIP here.
            for suffix in self._stub_suffixes:
                source = self.inputs.source(self._stub + suffix)
                os.symlink(os.path.realpath(source), os.path.join(folder, _STUB + suffix))
            return Command([*self.binary, os.path.join(folder, _STUB), "-AMPL"], cwd=folder)

        argv = [*self.binary, *map(self.inputs.source, self._flags), *(["-s", path] if path else [])]
        if self.log_name != STDOUT:
            argv += ["-l", os.path.join(folder, self.log_name)]
        typed = []
        for step in self._steps:
            *words, last = step.words
            commands = [[*words, os.path.join(folder, step.output) if step.output else self.inputs.source(last)]]
            if step.verb == "optimize":
                commands[:0] = [["set", *name.split("/"), str(value)] for name, value in overrides.items()]
                if self.solution_name == PRIVATE_SOLUTION and slot.wants_solution:
                    commands.append(["write", "solution", os.path.join(folder, PRIVATE_SOLUTION)])
            if step.is_typed:
                typed.append(" ".join(map(spell, commands)))
            else:
                argv += [word for command in commands for word in ("-c", spell(command))]
        return Command(argv, stdin=write_lines(folder, "stdin", typed) if typed else None)

    def answer(self, folder: str, exit_code: int) -> Answer:
        log = read_file(os.path.join(folder, self.log_name))
        head = read_file(os.path.join(folder, self.solution_name))[:200]
        found = re.search(rb"SCIP Status +: .*\[(.*)\]", log)
        text = found[1] if found else head.removeprefix(b"solution status: ").partition(b"\n")[0]
        if exit_code or not text or text == b"unknown":
            return Answer(status=FAILED)
        summary = log[found.end() : found.end() + (1 << 20)] if found else head
        objective = number_after(rb"(?:Primal Bound +|objective value):", summary)
        return Answer(
            status=_STATUSES.get(text, STOPPED), objective=objective, bound=number_after(rb"Dual Bound +:", summary)
        )

    def solution(self, folder: str) -> bytes:
        text = read_file(os.path.join(folder, self.solution_name if self._steps or self._stub else self.log_name))[:]
        if self._stub:  # The options, four counts, the duals, then one value for each variable.
            numbers = text.partition(b"\nOptions\n")[2].partition(b"objno")[0].split()
            count = int(numbers[int(numbers[0]) + 4])
            return b"\n".join(b"%d %s" % pair for pair in enumerate(numbers[len(numbers) - count :]))
        lines = text[text.index(b"\nobjective value:") + 1 :].partition(b"\n\n")[0].splitlines()[1:]
        return b"\n".join(line.rpartition(b"(obj:")[0] for line in lines)

    def hidden_lines(self, folder: str) -> list[str]:
        return [f"written solution information to file <{os.path.join(folder, PRIVATE_SOLUTION)}>"]

    def aliases(self, folder: str) -> dict[str, str]:
        private = {os.path.join(folder, _SETTINGS): self._settings_path, os.path.join(folder, _STUB): self._stub}
        return super().aliases(folder) | private


def _lines(values: Configuration) -> list[str]:
    return [f"{name} = {value}" for name, value in values.items()]
