"""One solver process, with its own folder and its own copy of each output."""

import os

from ..core import process
from ..dialects.request import STDERR, STDOUT, STOPPED, Command, Result
from .child import Child

TYPE_CHECKING = False
if TYPE_CHECKING:
    from ..core.shapes import Configuration, LaneRecord, Outcome
    from .signals import Signals


class Lane:
    def __init__(self, configuration: Configuration, folder: str, start_seconds: float, why: str) -> None:
        self.configuration = configuration
        self.why = why
        self.is_own = not configuration  # It runs the user's own settings, so it is the bare solver.
        self.folder = folder
        self.start_seconds = start_seconds
        self.wall_seconds = 0.0
        self.result = Result(STOPPED)
        self.outcome: Outcome = "lost"
        self.blamed = False

    def launch(self, command: Command, environment: dict[str, str], signals: Signals) -> None:
        def become_solver() -> None:
            merged = os.path.sameopenfile(1, 2)  # Then the order of lines across the two matters.
            process.redirect(0, command.stdin, os.O_RDONLY)
            for stream, name in ((1, STDOUT), (2, STDOUT if merged else STDERR)):
                process.redirect(stream, os.path.join(self.folder, name), os.O_WRONLY | os.O_CREAT | os.O_APPEND)
            if command.cwd:
                os.chdir(command.cwd)
            if not self.is_own:
                process.forbid_core_dumps()
            os.execve(command.argv[0], command.argv, environment)

        self.child = Child(signals, become_solver)

    def exit_code(self) -> int:
        return (self.child.exit_code or 0) if self.result.exit_code is None else self.result.exit_code

    def record(self, is_published: bool = False) -> LaneRecord:
        return {
            "configuration": self.configuration,
            "start_seconds": round(self.start_seconds, 4),
            "wall_seconds": round(self.wall_seconds, 4),
            "cpu_seconds": round(self.child.cpu_seconds, 4),
            "waited_seconds": round(min(self.child.waited_seconds(), self.wall_seconds), 4),
            "why": self.why,
            "published": is_published,
            "outcome": self.outcome,
            "objective": self.result.objective,
            "bound": self.result.bound,
            "blamed": self.blamed,
        }
