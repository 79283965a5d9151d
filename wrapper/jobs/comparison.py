"""Run the bare solver and the shim on the same calls, in folders and on state of their own."""

import contextlib
import math
import os
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from ..call.frontend import open_frontend
from ..core.exits import StepAside
from ..core.settings import PREFIX, Settings
from ..engines.answer import ANSWERS, FAILED, STOPPED, Answer
from ..engines.engine import LINE_BUFFERED, Command, Engine, Slot
from ..engines.request import open_request
from ..race.judge import agree, direction
from ..state import history
from ..state.copies import copy_learning
from ..state.home import Home
from ..system.intake import Intake
from ..system.parcel import Parcel
from ..system.scratch import Scratch
from .job import Job
from .stopwatch import LearnerWatch, Timing, shim_path, timed

SAME, DIFFERENT, BETTER, WORSE, UNKNOWN = "same", "different", "better", "worse", "not compared"


class Comparison:
    """The shim learns as it goes, but nothing of that reaches the user's state."""

    def __init__(self, solver: str, binary: list[str], settings: Settings, folder: Path, is_fresh: bool) -> None:
        self._solver, self._binary, self._settings, self._folder = solver, binary, settings, folder
        self._users_home, self._home = Home(settings.home, settings.may_write), Home(str(folder / "state"))
        if not is_fresh:
            copy_learning(self._users_home, self._home, with_winners=False)
        ours = {"home": self._home.path, "mode": "learn", "keep": "0", "reuse": "0", "race_log": os.devnull}
        ours["workload"] = settings.workload
        self._environment = dict(os.environ) | {PREFIX + name.upper(): value for name, value in ours.items()}
        self._shim, self.learner = shim_path(solver, folder), LearnerWatch(self._home.path)
        self._pairs = 0

    def run(self, job: Job, deadline: float = math.inf) -> dict[str, Any] | None:
        """Each side goes first in every other pair. None at the deadline. Raises `StepAside` if it would not race."""
        with tempfile.TemporaryDirectory(dir=self._folder) as folder:
            stdin, work, lane = (
                os.path.abspath(os.path.join(job.folder, job.stdin)),
                Path(folder),
                Path(folder, ".bare"),
            )
            with contextlib.chdir(job.folder):
                outputs = [output.path for output in self._frontend(job.arguments, job.script()).outputs.values()]
                parcel = Parcel(job.arguments, job.script(), os.getcwd(), outputs)
            for name, source in parcel.sources.items():
                (work / name).parent.mkdir(parents=True, exist_ok=True)
                (work / name).symlink_to(source)
            lane.mkdir()
            with contextlib.chdir(work):
                frontend = self._frontend(parcel.arguments, parcel.script)
                frontend.spool = None if frontend.instance else stdin
                sides = {
                    "bare": lambda: self._bare(frontend, str(lane), deadline),
                    "ours": lambda: self._ours(Command([self._shim, *parcel.arguments], stdin), folder, deadline),
                }
                self._pairs += 1
                runs = {side: sides[side]() for side in sorted(sides, reverse=self._pairs % 2 == 0)}
        if not (bare := runs["bare"]) or not (ours := runs["ours"]):
            return None
        return {"bare": _described(*bare), "ours": _described(*ours), "answers": _compared(frontend, bare[1], ours[1])}

    def _frontend(self, arguments: list[str], script: str) -> Engine:
        intake = Intake(arguments, dict(os.environ), script)
        return open_frontend(self._solver, self._binary, intake, self._settings, self._users_home)

    def _bare(self, frontend: Engine, folder: str, deadline: float) -> tuple[Timing, Answer] | None:
        """Like the shim, it writes a solution even if none is asked for. Its answer is read from that."""
        engine = next(iter(open_request(frontend).engines.values()))
        command = engine.command({}, Slot(folder))
        command.argv = command.argv[len(LINE_BUFFERED) :] if command.argv[0] == LINE_BUFFERED[0] else command.argv
        timing = timed(command, folder, os.environ, deadline)
        return timing and (timing, engine.answer(folder, timing.exit_code))

    def _ours(self, command: Command, folder: str, deadline: float) -> tuple[Timing, Answer] | None:
        if not (timing := timed(command, folder, self._environment, deadline)):
            return None
        self.learner.look()
        call: Any = next(history.latest_first(self._home), {})
        lane: Any = next((lane for lane in call.get("lanes", ()) if lane["published"]), {})
        return timing, Answer(status=call.get("status", ""), objective=lane.get("objective"), bound=lane.get("bound"))


@contextlib.contextmanager
def open_comparison(solver: str, binary: list[str], settings: Settings, is_fresh: bool) -> Iterator[Comparison]:
    with Scratch(is_call=False) as scratch:
        comparison = Comparison(solver, binary, settings, Path(scratch.path), is_fresh)
        try:
            yield comparison
        finally:
            comparison.learner.end()


def _described(timing: Timing, answer: Answer) -> dict[str, Any]:
    times = {"seconds": round(timing.seconds, 4), "cpu_seconds": round(timing.cpu_seconds, 4)}
    return times | {"status": answer.status or "left to the real solver", "objective": answer.objective}


def _compared(frontend: Engine, bare: Answer, ours: Answer) -> str:
    """Two finished answers must agree. Where a limit has stopped a side, the better solution counts."""
    if bare.status == FAILED and ours.status in ("", FAILED):
        raise StepAside("solver error")
    if not ours.status:
        return UNKNOWN
    if STOPPED not in (bare.status, ours.status):
        return SAME if agree(frontend, bare, ours) else DIFFERENT
    if bare.objective is not None and ours.objective is not None:
        gain = direction([bare, ours]) * (bare.objective - ours.objective)
        if not math.isclose(bare.objective, ours.objective, rel_tol=1e-6) and gain:
            return BETTER if gain > 0 else WORSE
    ranks = [(one.status in ANSWERS, one.objective is not None) for one in (bare, ours)]
    return SAME if ranks[0] == ranks[1] else BETTER if ranks[1] > ranks[0] else WORSE
