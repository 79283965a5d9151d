"""A solver with the caller's command line: how to run a lane of it, and how to read and show what that wrote."""

import contextlib
import mmap
import os
import re
import stat
from collections.abc import Callable, Sequence

from ..core.exits import StepAside
from ..core.shapes import Configuration, Solver
from ..instances.instance import Instance
from ..system.intake import Intake
from .answer import STOPPED, UNSATISFIABLE, Answer

# Files in each lane's folder.
STDOUT = "stdout"
STDERR = "stderr"
FILES_LOST = "a lane's files were deleted"  # As by a job that cleans TMPDIR.

SPOOL_ALIAS = "/dev/stdin"  # How lanes name our copy of a FIFO. Its real path is long enough for solvers to cut it.

SUMMARY_BYTES = 1 << 17  # The end of a log, in which we look for the times of its phases.

LINE_BUFFERED = ["/usr/bin/stdbuf", "-oL"]
_SHELL_SAFE = frozenset("abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789/._-+,:@=%")


class Slot:
    """A lane's folder and, where they differ from the user's settings, its shares of the time limit and the threads."""

    def __init__(
        self,
        folder: str,
        seconds_left: float | None = None,
        threads: int | None = None,
        is_repeatable: bool = False,
        wants_solution: bool = True,
        basis: str = "",
        gaps: Sequence[float] = (),
    ) -> None:
        self.folder = folder
        self.seconds_left = seconds_left
        self.threads = threads
        self.is_repeatable = is_repeatable  # No seed may be left to the clock.
        self.wants_solution = wants_solution  # For the check, even where the caller has asked for none.
        self.basis = basis  # The one to start from, if the configuration asks for it.
        self.gaps = gaps  # Relative and absolute, for a command line that is not the caller's.


class Command:
    """`prepare` runs in the lane's own process, so that its time is the lane's and holds up no other."""

    def __init__(
        self,
        argv: list[str],
        stdin: str | None = None,
        cwd: str | None = None,
        prepare: Callable[[], object] = lambda: None,
    ) -> None:
        self.prepare = prepare
        self.argv = argv
        self.stdin = stdin or os.devnull
        self.cwd = cwd


class Output:
    """A file that the caller expects. Text goes through `Engine.present`; anything else is copied as it is."""

    def __init__(self, path: str, is_text: bool, is_log: bool = False) -> None:
        self.path = path
        self.is_text = is_text
        self.is_log = is_log  # It is appended to, and the caller may follow it while the race runs.


class Engine:
    """Each dialect has a subclass, whose constructor raises `StepAside` for anything but one solve."""

    instance_format: str
    sample_name: str
    sample: str
    """A tiny instance, on which a binary shows whether it accepts a configuration."""
    lp_sample: str

    def __init__(self, solver: Solver, binary: list[str], intake: Intake) -> None:
        self.solver = solver
        self.binary = binary
        self.environment = intake.environment
        self.began = intake.began
        self.inputs = intake.inputs
        self._grammar = solver["grammar"]
        if any(name in self.environment for name in self._grammar.get("unsupported_variables", ())):
            raise StepAside("unsupported environment variable")
        self.instance: str | None = None  # As the caller spelled it; None for stdin.
        self.spool: str | None = None  # Our copy of an instance that can be read only once.
        self.log_name = STDOUT  # In a lane's folder.
        self.pinned: dict[str, str] = {}  # The user's own search settings.
        self.outputs: dict[str, Output] = {}  # By their names in a lane's folder.
        self.limit_seconds: float | None = None
        self.limits_work = False
        self.most_threads: int | None = None
        self.uses_all_cores = False  # Unless `most_threads` is set.
        self.searches_in_parallel = False  # If it has several threads.
        self.cutoff: float | None = None  # The caller wants only solutions that are better.
        self.relative_gap = self.absolute_gap = 0.0
        self.shows_progress = True
        self.takes_start = False  # A lane may start from a basis of ours, as the caller has given none.
        self.variables: dict[str, str] = {}  # The solver's options that came from the environment.

    @classmethod
    def screen(cls, solver: Solver, binary: list[str], intake: Intake) -> None:
        """Before the binary is surveyed: take the call's input files, or raise `StepAside` if it is no solve."""
        cls(solver, binary, intake)

    @classmethod
    def arguments_for(cls, path: str, options: Sequence[str] = ()) -> list[str]:
        """The plainest command line that solves the instance at `path`, with the user's options."""
        return [*options, path]

    @classmethod
    def options_in(cls, path: str) -> list[str]:
        """The options that stand for a file in the form that `export` gives."""
        import shlex

        with open(path, encoding="utf-8") as file:
            words = shlex.split(file.read(), comments=True)
        return words[1:] if words and not words[0].startswith("-") and "=" not in words[0] else words

    def serving_engines(self) -> dict[str, Engine]:
        """As a frontend: those that can serve this command line, with the one that the caller would get first."""
        return {self.solver["name"]: self}

    def adopt(self, engine: Engine, configuration: Configuration, answer: Answer) -> Answer:
        """As a frontend: put the files of an engine's lane into the form that the caller expects."""
        return answer

    def instance_path(self) -> str:
        """Where the instance can be read by now."""
        return self.spool or self.inputs.source(self.instance or "")

    def flags(self, configuration: Configuration) -> list[str]:
        """A configuration as words of the command line, for a solver that takes it there."""
        raise NotImplementedError

    def export(self, configuration: Configuration) -> str:
        """A configuration in the solver's own form, with the solver's name."""
        import shlex

        return shlex.join([self.solver["name"], *self.flags(configuration)]) + "\n"

    def keep_line_buffering(self, always: bool = False) -> None:
        """For a solver that does not flush its log: a lane's file is to be as prompt as the terminal would be."""
        if (always or os.isatty(1)) and os.access(LINE_BUFFERED[0], os.X_OK):
            self.binary = LINE_BUFFERED + self.binary

    def adapt_to(self, instance: Instance) -> None:
        """Take note of what a first look at the instance shows, such as settings in its comments."""

    def command(self, configuration: Configuration, slot: Slot) -> Command:
        """How to run one lane. May write files into its folder."""
        raise NotImplementedError

    def answer(self, folder: str, exit_code: int) -> Answer:
        raise NotImplementedError

    def progress(self, folder: str) -> Answer:
        """The incumbent and the bound that the log of a running lane shows, if any."""
        return Answer(status=STOPPED)

    def phase_seconds(self, folder: str) -> dict[str, float]:
        """By parameter: the time that a lane's log gives for the work that it could save."""
        if not (phases := self._grammar.get("phases")):
            return {}
        log, seconds = read_file(os.path.join(folder, self.log_name))[-SUMMARY_BYTES:].decode("latin-1"), {}
        for names, pattern in phases.items():
            for name in self.solver["space"]["parameters"].keys() & names.split():
                if found := re.search(pattern.replace("{name}", name), log):
                    with contextlib.suppress(ValueError, TypeError):
                        seconds[name] = round(float(found["seconds"]) - float(found.groupdict().get("before") or 0), 3)
        return seconds

    def solution(self, folder: str) -> bytes:
        """A lane's solution, in the form that the instance's check takes. Raises `ValueError` if there is none."""
        raise NotImplementedError

    def given_gaps(self) -> tuple[float, float]:
        """The relative and the absolute one that the caller has set; 0 for one that is left at its default."""
        return 0.0, 0.0

    def basis(self, folder: str) -> str:
        """The optimal basis of a lane that has solved an LP; empty if it has none."""
        return ""

    def clear_outputs(self, folder: str) -> None:
        """Do to earlier files what this lane would have done by now: a killed call must not leave an old answer."""

    def is_progress(self, line: bytes) -> bool:
        """Whether this line of a running lane's log may be shown. The first that may not ends the showing."""
        raise NotImplementedError

    def aliases(self, folder: str) -> dict[str, str]:
        """The paths that a lane was given, and those that the caller knows them by."""
        paths = {os.path.join(folder, name): output.path for name, output in self.outputs.items()}
        paths |= {stand_in: path for path, stand_in in self.inputs.stand_ins.items()}
        return paths | ({SPOOL_ALIAS: self.instance} if self.spool and self.instance else {})

    def hidden_lines(self, folder: str) -> list[str]:
        """What a lane says about files that only we asked for."""
        return []

    def present(self, lines: bytes, folder: str) -> bytes:
        """Whole lines of a lane's output, as the caller is to see them."""
        for line in self.hidden_lines(folder):
            lines = lines.replace(os.fsencode(line + "\n"), b"")
        for private, public in sorted(self.aliases(folder).items(), reverse=True):  # A path before its prefixes.
            lines = lines.replace(os.fsencode(private), os.fsencode(public))
        return lines

    def add_output(self, name: str, output: Output) -> None:
        """Have each lane write `name` in its own folder, and the winner's become the caller's."""
        path = output.path
        if name in self.outputs or any(path == other.path for other in self.outputs.values()):
            raise StepAside("output named twice")
        is_loose_link = os.path.islink(path) and not os.path.exists(path)
        folder = os.path.dirname(os.path.realpath(path) if is_loose_link else path)
        if not os.path.basename(path) or not os.access(folder or ".", os.W_OK):
            raise StepAside("unwritable output")
        if os.path.exists(path):
            target = os.stat(path)
            if stat.S_ISDIR(target.st_mode) or not os.access(path, os.W_OK):
                raise StepAside("unwritable output")
            # How two writers interleave on one stream is up to the solver's buffers.
            if path != os.devnull and any(os.path.samestat(target, os.fstat(stream)) for stream in (1, 2)):
                raise StepAside("output file is stdout or stderr")
            if self.instance and os.path.exists(self.instance) and os.path.samefile(path, self.instance):
                raise StepAside("output file is the instance")
        self.outputs[name] = output


def dialect(name: str) -> type[Engine]:
    """The engine of `dialects/NAME.py`. A call imports only the one that it needs."""
    engine: type[Engine] = getattr(
        __import__(f"{__package__}.dialects.{name}", fromlist=["*"]), f"{name.title()}Engine"
    )
    return engine


def can_refute(solver: Solver) -> bool:
    """Of a SAT solver. Local search runs for ever if there is no model."""
    return UNSATISFIABLE in solver["grammar"]["exit_codes"].values()


def read_file(path: str) -> bytes | mmap.mmap:
    """A lane's file, however large; empty if it is missing."""
    try:
        with open(path, "rb") as file:
            return mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ)
    except OSError, ValueError:
        return b""


def is_shell_safe(path: str) -> bool:
    """Some solvers hand the name of a compressed file to a shell, unquoted."""
    return _SHELL_SAFE.issuperset(path)
