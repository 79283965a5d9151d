"""SAT solvers in the style of the SAT competition: options, an instance, `s` and `v` lines.

What differs between them is in the `[grammar]` table of each profile; solver-auto-profile(5) describes it.
"""

import mmap
import os
import re
import stat
import zlib

from ...core.exits import StepAside
from ...core.shapes import Configuration, Parameter, Solver
from ...core.typing import ClassVar
from ...instances.instance import Instance
from ...system.intake import Intake
from ..answer import FAILED, SOLVED, UNSATISFIABLE, Answer
from ..engine import FILES_LOST, SPOOL_ALIAS, STDOUT, Command, Engine, Output, Slot, is_shell_safe, read_file

_COMPRESSED = (".gz", ".bz2", ".xz", ".lzma", ".zst", ".7z", ".zip")
_PROBES = ("h", "help", "hhelp", "version")
_COLOUR = rb"\x1b\[[0-9;]*m"


class Argument:
    """An option with its value, or a file name. `text` is the value; `prefix` is all that comes before it."""

    def __init__(self, role: str, prefix: list[str], text: str) -> None:
        self.role = role
        self.prefix = prefix
        self.text = text

    def words(self, text: str) -> list[str]:
        return [*self.prefix[:-1], self.prefix[-1] + text]


class DimacsEngine(Engine):
    instance_format = "cnf"
    sample_name = "sample.cnf"
    sample = "p cnf 4 5\n1 2 3 0\n-1 -2 0\n-2 -3 4 0\n-1 3 -4 0\n2 -3 -4 0\n"
    verdicts: ClassVar[dict[str, bytes]] = {SOLVED: b"s SATISFIABLE\n", UNSATISFIABLE: b"s UNSATISFIABLE\n"}

    @classmethod
    def screen(cls, solver: Solver, binary: list[str], intake: Intake) -> None:
        """Without the binary's listing we cannot parse its options. But a solve names a file, or has stdin to read."""
        if named := next(filter(os.path.exists, intake.arguments), None):
            intake.inputs.take_instance(named)
        elif stat.S_ISCHR(os.fstat(0).st_mode) or any(word.lstrip("-") in _PROBES for word in intake.arguments):
            raise StepAside("not a solve")

    def __init__(self, solver: Solver, binary: list[str], intake: Intake) -> None:
        super().__init__(solver, binary, intake)
        self._arguments: list[Argument] = []
        self._files = list(self._grammar["files"])
        self._proof_on_stdout = False
        self._spelling = self._grammar.get("spelling", "--{name}={value}")
        self._dashes = self._spelling.partition("{")[0]
        self._options = solver["options"] or {  # Without a listing, the parameters are all that we know.
            name: {"valued": " " in self._spelling and not _is_switch(parameter)}
            for name, parameter in solver["space"]["parameters"].items()
        }
        self._tuned_folders: set[str] = set()

        self._read_environment()
        words = intake.arguments[::-1]
        while words:
            word = words.pop()
            self._arguments.append(self._option(word, words) if word.startswith("-") and word[1:] else self._file(word))
        if sum(argument.role in ("model", "no_model") for argument in self._arguments) > 1:
            raise StepAside("unsupported arguments")
        self._roles = {argument.role for argument in self._arguments}
        for argument in self._arguments:
            if argument.role == "result" or (argument.role == "proof" and argument.text not in ("-", os.devnull)):
                output = Output(argument.text, is_text=argument.role == "result")
                self.add_output(argument.role + _compression(argument.text), output)
        if "model_flag" in self._grammar and "model" not in self._roles:
            self._roles.add("no_model")
        if self._proof_on_stdout and ("no_model" in self._roles or os.isatty(1)):
            raise StepAside("proof on a terminal or without a model")
        self.shows_progress = not self._proof_on_stdout

    def _read_environment(self) -> None:
        if prefix := self._grammar.get("environment_prefix"):
            for variable, value in self.environment.items():
                if variable.startswith(prefix):
                    self._pin(name := variable.removeprefix(prefix).lower(), value)
                    self.variables |= {variable: value} if name in self._options else {}

    def adapt_to(self, instance: Instance) -> None:
        if self._grammar.get("header_options") and b"--" in (comments := instance.comments):
            for negated, name, value in re.findall(r"--(no-)?([a-z0-9]+)(?:=(\w+))?", comments.decode("latin-1")):
                self._pin(name, "0" if negated else value or "1")

    def _pin(self, name: str, value: str) -> None:
        if name not in self._options:
            return
        role = self._grammar["roles"].get(self._dashes + name, "setting")
        if role == "unsupported":
            raise StepAside("unsupported option")
        self.limits_work |= role == "work_limit"
        if role == "setting":
            self.pinned[name] = value

    def _file(self, word: str) -> Argument:
        if not self._files or (word.isdigit() and self._grammar.get("number_is_option")):
            raise StepAside("unsupported arguments")
        role = self._files.pop(0)
        if word == "-":
            if role not in self._grammar.get("dash", ()):
                raise StepAside("unsupported arguments")
            self._proof_on_stdout |= role == "proof"
        elif _compression(word) and not is_shell_safe(word):
            raise StepAside("compressed file with an awkward name")
        elif role == "instance":
            self.instance = word
            self.inputs.take_instance(word)
        elif (
            role == "proof"
            and word.removesuffix(_compression(word)).endswith((".cnf", ".dimacs"))
            and os.path.exists(word)
        ):
            raise StepAside("proof would overwrite an instance")
        return Argument(role, [""], word)

    def _option(self, word: str, rest: list[str]) -> Argument:
        """`roles` spells an option as it is typed: `-t ` before a separate value, `-O` before an attached one."""
        roles = self._grammar["roles"]
        is_long = word.startswith(self._dashes) and len(word.partition("=")[0]) > 2
        letter = self.solver["space"]["parameters"].get(word[1:])  # A parameter with a name of one letter.
        if is_long:
            flag, equals, text = word.partition("=")
            prefix, flag = [flag + equals], self._long_flag(flag)
            if not equals and rest and self._options.get(flag.lstrip("-"), {}).get("valued"):
                prefix, text = [word, ""], rest.pop()
        elif (word + " " in roles or (letter and not _is_switch(letter))) and rest:
            prefix, flag, text = [word, ""], word + " ", rest.pop()
        else:
            prefix, flag, text = [word[:2]], word[:2], word[2:]
            if text and flag + " " in roles and self._grammar.get("attached_values"):
                flag += " "

        role = roles.get(f"{flag}={text}") or roles.get(flag)
        name = flag.strip("- ")
        if role is None and is_long and name.startswith("no-") and name[3:] in self._options:
            self._pin(name[3:], "0")
        elif role is None and (is_long or letter) and name in self._options:
            role = "setting"
        elif role in (None, "unsupported"):
            raise StepAside("unsupported option")

        if role == "setting":
            self.pinned[name] = text or "1"
        elif isinstance(role, list):  # An option that stands for several settings.
            self.pinned |= {name: text or "1"} | dict.fromkeys(role, name)
        elif role == "time_limit":
            if not text.isdecimal() or not int(text) or self.limit_seconds:
                raise StepAside("unusual time limit")
            self.limit_seconds = int(text)
        self.limits_work |= role == "work_limit"
        return Argument(role if isinstance(role, str) else "setting", prefix, text)

    def _long_flag(self, flag: str) -> str:
        if self._grammar.get("abbreviations") and flag[2:] not in self._options:
            matches = [name for name in self._options if name.startswith(flag[2:])]
            if len(matches) == 1:
                return "--" + matches[0]
        return flag

    def flags(self, configuration: Configuration) -> list[str]:
        words = []
        for name, value in configuration.items():
            dashes, spelling = ("-", "-{name} {value}") if len(name) == 1 else (self._dashes, self._spelling)
            if isinstance(value, bool):
                words.append(dashes + "no-" * (not value) + name)
            else:
                words += [part.format(name=name, value=value) for part in spelling.split()]
        return words

    def command(self, configuration: Configuration, slot: Slot) -> Command:
        if configuration:
            self._tuned_folders.add(slot.folder)
        # Ours come first: where a solver lets the last word win, the user has it.
        argv = self.binary + self.flags(configuration)
        if "colour_flag" in self._grammar and "colour" not in self._roles and os.isatty(1) and os.isatty(2):
            argv.append(self._grammar["colour_flag"])
        if "model_flag" in self._grammar:
            argv.append(self._grammar["model_flag"])
        private = {output.path: name for name, output in self.outputs.items()}
        for argument in self._arguments:
            text = argument.text
            if argument.role == "no_model":
                continue  # The check needs the model; `present` hides it again.
            if argument.role == "instance" and self.instance:
                text = SPOOL_ALIAS if self.spool else self.instance_path()
            elif argument.role in ("proof", "result") and text in private:
                text = os.path.join(slot.folder, private[text])
            elif argument.role == "time_limit" and slot.seconds_left is not None:
                text = str(max(1, round(slot.seconds_left)))
            if text != argument.text and _compression(text) and not is_shell_safe(text):
                raise StepAside("compressed file with an awkward name")
            argv += argument.words(text)
        # Left to the clock, all lanes would take the same walk.
        if (configuration or slot.is_repeatable) and self._files == ["seed"]:
            argv.append(str(1 + zlib.crc32(repr(configuration).encode()) // 4))
        return Command(argv, stdin=self.spool)

    def _answer_text(self, folder: str) -> bytes | mmap.mmap:
        name = next((name for name in self.outputs if name.startswith("result")), STDOUT)
        return read_file(os.path.join(folder, name))

    def answer(self, folder: str, exit_code: int) -> Answer:
        status = self._grammar["exit_codes"].get(str(exit_code), FAILED)
        if status in self.verdicts and not all(os.path.exists(os.path.join(folder, name)) for name in self.outputs):
            raise StepAside(FILES_LOST)
        if status in self.verdicts and self._answer_text(folder).rfind(self.verdicts[status]) < 0:
            status = FAILED
        # clasp's 30 adds that the model is the only one. Whether it sees that is chance, which our tuning must not add.
        is_chance = status == SOLVED and exit_code == 30 and folder in self._tuned_folders
        return Answer(status=status, exit_code=10 if is_chance else exit_code)

    def solution(self, folder: str) -> bytes:
        answer = self._answer_text(folder)
        start = max(0, answer.rfind(self.verdicts[SOLVED])) if self._proof_on_stdout else 0
        if answer[:2] != b"v ":
            start = answer.find(b"\nv ", start)  # Much quicker than the pattern, over a long log.
        lines = re.compile(rb"^v (.*)", re.MULTILINE).findall(answer, start)
        return b" ".join(lines + [b"0"] * self._grammar.get("model_is_unterminated", False))

    def clear_outputs(self, folder: str) -> None:
        for name, output in self.outputs.items():
            if os.path.exists(os.path.join(folder, name)) and os.path.isfile(output.path):
                os.truncate(output.path, 0)

    def is_progress(self, line: bytes) -> bool:
        return bool(re.match(rb"c(?!.*(UNKNOWN|\[ result \]|Answer:|error))\s", re.sub(_COLOUR, b"", line)))

    def present(self, lines: bytes, folder: str) -> bytes:
        if "no_model" in self._roles:
            lines = re.sub(rb"(?m)^(v |c Answer: ).*\n?", b"", lines)
        return super().present(lines, folder)


def _is_switch(parameter: Parameter) -> bool:
    return isinstance(parameter.get("values", [0])[0], bool)


def _compression(path: str) -> str:
    return os.path.splitext(path)[1] if path.endswith(_COMPRESSED) else ""
