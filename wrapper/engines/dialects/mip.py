"""What the MIP dialects share: the user's settings by name, and reading a lane's files."""

import itertools
import os
import re

from ...core.exits import StepAside
from ...core.shapes import Configuration, Solver
from ...core.space import START, for_lp, is_warm, spell_out
from ...instances.instance import Instance
from ...system.intake import Intake
from ..answer import STOPPED, Answer
from ..engine import STDOUT, Engine, Output, Slot, read_file

PRIVATE_SOLUTION = "checked.sol"  # Written for the check alone, when the caller asked for no solution.
PRIVATE_START = "start.bas"
MOST_SETTINGS_BYTES = 1 << 20
PROGRESS_BYTES = 1 << 14
NUMBER = rb"([-+]?(?:\d+\.?\d*(?:[eE][-+]?\d+)?|inf))"


class MipEngine(Engine):
    """A name is a path such as `limits/time`. `[grammar.roles]` says what each means; `*` is a wildcard."""

    instance_format = "mip"
    sample_name = "sample.lp"
    lp_sample = (
        "Maximize\n obj: 5 x + 4 y + 3 z\nSubject To\n a: 2 x + 3 y + z <= 5\n b: 4 x + y + 2 z <= 6.5\n"
        "Bounds\n x <= 3\n y <= 3\n z <= 3\nEnd\n"
    )
    sample = lp_sample.replace("End", "Generals\n x y z\nEnd")
    conclusion: bytes
    """Matches the first line of a log that tells of a result or an error."""
    progress_line: bytes
    """Matches a line of a log that has the groups `incumbent` and `bound`."""
    effort_lines: tuple[bytes, bytes]
    """Match the counts of iterations, which add up, and that of nodes."""
    holds_back_log = False
    """Whether it flushes so seldom that a running lane's incumbents would not show."""

    def __init__(self, solver: Solver, binary: list[str], intake: Intake) -> None:
        super().__init__(solver, binary, intake)
        self.solution_name = PRIVATE_SOLUTION
        self.uses_all_cores = self._grammar.get("uses_all_cores", False)
        self.searches_in_parallel = self._grammar.get("searches_in_parallel", False)
        self.relative_gap = self._grammar["default_gap"]
        self._has_gap = False
        self.keep_line_buffering(always=self.holds_back_log)

    def adapt_to(self, instance: Instance) -> None:
        if "lp" in self.solver and instance.looks_continuous():
            self.solver, instance.is_lp = for_lp(self.solver), True

    def is_lp(self) -> bool:
        return "problem" in self.solver

    def start_path(self, configuration: Configuration, slot: Slot) -> str:
        """Where the lane is to find its basis; empty if it starts cold."""
        return os.path.join(slot.folder, PRIVATE_START) if slot.basis and is_warm(configuration) else ""

    def resolve(self, words: list[str], abbreviated: bool) -> tuple[str, str | None]:
        """The full name and the role of a setting; None for one that the profile does not know."""
        roles = self._grammar["roles"]
        name = "/".join(words)
        tuned = self.solver["space"]["parameters"]
        if name in roles or name in tuned:
            return name, roles.get(name, "setting")
        if abbreviated:
            start = name.partition("/")[0]
            near = (known for known in {*roles, *tuned} if known.startswith(start) and "*" not in known)
            found = [known for known in near if _abbreviates(words, known)]
            if len(found) > 1:
                raise StepAside("ambiguous abbreviation")
            if found:
                return self.resolve(found[0].split("/"), False)
        for pattern, role in roles.items():
            head, star, tail = pattern.partition("*")
            if (
                star
                and name.endswith(tail)
                and (name.startswith(head) or (abbreviated and _abbreviates(words, pattern)))
            ):
                return name, role
        return name, None

    def note(self, name: str, role: str | None, value: str) -> None:
        """Take in one of the user's settings."""
        try:
            if role == "time_limit":
                self.limit_seconds = float(value) if 0 < float(value) < 1e9 else None
            elif role == "threads":
                if not 0 <= int(value) < 100:  # From 100, cbc takes the number for a mode.
                    raise ValueError
                self.most_threads = int(value) or None
            elif role == "gap":
                self.relative_gap, self._has_gap = float(value), True
            elif role == "absolute_gap":
                self.absolute_gap = float(value)
            elif role == "cutoff":
                self.cutoff = float(value)
        except ValueError:
            raise StepAside("unusual value") from None
        is_cured = value.lower() in ("off", self._grammar.get("cure", {}).get(name))
        if role == "unsupported" or (role == "only_off" and not is_cured):
            raise StepAside("unsupported option")
        self.limits_work |= role == "work_limit"
        if role in (None, "setting", "only_off", "threads", "gap", "absolute_gap"):
            self.pinned[name] = value

    def note_line(self, line: str) -> tuple[str, str]:
        """Take in a `name = value` line of a settings file, and return both; for a blank line, empty strings."""
        name, equals, value = (part.strip() for part in line.partition("="))
        if not name or name.startswith("#"):
            return "", ""
        if not equals or not name.isascii():
            raise StepAside("unreadable settings file")
        name, value = self.unquote(name, value)
        self.note(*self.resolve(name.split("/"), abbreviated=False), value)
        return name, value

    def unquote(self, name: str, value: str) -> tuple[str, str]:
        """The two sides of such a line, as this solver takes them."""
        raise NotImplementedError

    def spelled_out(self, configuration: Configuration) -> Configuration:
        """What a lane is given for a configuration. A tuned one also gets the cure for the solver's known faults."""
        values = spell_out(self.solver["space"], configuration)
        if self.is_lp():
            has_start = values.pop(START, None)
            return values | self._grammar.get("with_start", {}) if has_start else values
        cure = {name: value for name, value in self._grammar.get("cure", {}).items() if name not in self.pinned}
        return cure | values if configuration else values

    def overrides(self, slot: Slot) -> Configuration:
        """The lane's share of the user's limits, which must be set after the user's own settings."""
        names = {role: name for name, role in self._grammar["roles"].items()}
        values: Configuration = {}
        if slot.seconds_left is not None:
            values[names["time_limit"]] = round(max(slot.seconds_left, 0.1), 2)
        if slot.threads is not None and "threads" in names:
            values[names["threads"]] = slot.threads
        gaps = zip(("gap", "absolute_gap"), slot.gaps, strict=False)
        return values | {names[role]: gap for role, gap in gaps if role in names}

    def given_gaps(self) -> tuple[float, float]:
        return self.relative_gap * self._has_gap, self.absolute_gap

    def effort(self, folder: str) -> tuple[int, int] | None:
        """The iterations and the nodes of a lane that has ended, if its log has them."""
        iterations, nodes = (re.findall(pattern, self.log(folder)) for pattern in self.effort_lines)
        return (sum(map(int, iterations)), int(nodes[-1])) if iterations and nodes else None

    def settings_file(self, lines: list[str]) -> str:
        return "".join(f"{line}\n" for line in [f"# For {self.solver['name']} {self.solver['version']}", *lines])

    def set_instance(self, path: str) -> None:
        if self.instance or not self.inputs.take_instance(path):
            raise StepAside("not one model file")
        self.instance = path

    def add_input(self, path: str) -> None:
        """A file that lanes read beside the model, such as a start."""
        if not self.inputs.take(path):
            raise StepAside("missing input file")

    def read_settings(self, path: str) -> list[str]:
        """The lines of a settings file or a script."""
        if not self.inputs.take(path) or self.inputs.size(path) > MOST_SETTINGS_BYTES:
            raise StepAside("unreadable settings file")
        return os.fsdecode(self.inputs.read(path)).split("\n")

    def add_file(self, path: str, is_log: bool = False, is_text: bool = True) -> str:
        """Returns the file's name in a lane's folder. It keeps the suffix, by which solvers pick the format."""
        stem, suffix = os.path.splitext(path)
        if suffix in (".gz", ".bz2") or stem.startswith(("~", "$")) or path in ("-", "stdout", "stderr"):
            raise StepAside("unusual output")
        name = f"output{len(self.outputs)}{suffix if suffix[1:].isalnum() else ''}"
        self.add_output(name, Output(path, is_text, is_log))
        return name

    def is_progress(self, line: bytes) -> bool:
        return not re.search(self.conclusion, line)

    def log(self, folder: str, name: str = STDOUT) -> bytes:
        """The end of a log, where the result is."""
        return read_file(os.path.join(folder, name))[-(1 << 20) :]

    def progress(self, folder: str) -> Answer:
        lines = [*re.finditer(self.progress_line, self.log(folder, self.log_name)[-PROGRESS_BYTES:])]
        objective, bound = (number_after(b"", lines[-1][name]) if lines else None for name in ("incumbent", "bound"))
        return Answer(status=STOPPED, objective=objective, bound=bound)


def _abbreviates(words: list[str], name: str) -> bool:
    parts = name.split("/")
    if parts[-1] == "*":
        parts.pop()
        words = words[: len(parts)]
    return all(part.startswith(word or "\0") for word, part in itertools.zip_longest(words, parts, fillvalue=""))


def write_lines(folder: str, name: str, lines: list[str]) -> str:
    path = os.path.join(folder, name)
    with open(path, "wb") as file:
        file.write(os.fsencode("".join(line + "\n" for line in lines)))
    return path


def number_after(label: bytes, text: bytes) -> float | None:
    """The first finite number that follows a match of `label`."""
    found = re.search(label + rb"\s*" + NUMBER, text)
    return float(found[1]) if found and abs(float(found[1])) < 1e20 else None
