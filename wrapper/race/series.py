"""Run entrants one after another on one instance, each as a race of its own, where no caller waits for the answer."""

import contextlib
import math
import os
import re
import time
from collections.abc import Iterator

from ..core.exits import Mistake, StepAside
from ..core.shapes import Configuration
from ..engines.answer import FAILED
from ..engines.engine import STDERR, STDOUT, read_file
from ..engines.request import Request
from ..system import disk
from ..system.inputs import InputChanged
from ..system.scratch import Scratch
from ..system.signals import Signals
from .inspector import Inspector
from .lane import Lane
from .lineup import Entrant, Lineup
from .runner import Runner


class Series:
    """With a `deadline` on the monotonic clock it is background work, and stands still while any call runs."""

    def __init__(
        self, request: Request, inspector: Inspector, scratch: Scratch, signals: Signals, deadline: float = math.inf
    ) -> None:
        self.request, self.inspector = request, inspector
        self._scratch, self._signals, self._deadline = scratch, signals, deadline

    def run(self, entrant: Entrant | Configuration, cap_seconds: float) -> Lane:
        """A lane that is cut off has lost. A plain configuration is one of the frontend's."""
        frontend = self.request.frontend
        if not isinstance(entrant, Entrant):
            name = frontend.solver["name"]
            entrant = Entrant(engine=name, configuration=entrant, role="tuned" if entrant else "own", why="")
        threads = 1 if frontend.uses_all_cores and not frontend.most_threads else None
        lineup = Lineup(entrants=[entrant.replace(threads=threads, why="trial")], cap_seconds=cap_seconds)

        def give_way() -> None:
            if self._deadline < math.inf:
                runner.pause_while(lambda: not self.is_overdue() and self._scratch.has_live_calls())
            if self.is_overdue():
                runner.stop(*runner.running())

        with Runner(self.request, lineup, self.inspector, self._scratch, self._signals) as runner:
            runner.run(give_way)
        self._signals.raise_if_interrupted()
        (lane,) = runner.lanes
        if self._has_complained(lane):
            lane.answer = lane.answer.replace(status=FAILED, verdict="failed")
        disk.remove(lane.answer.folder)
        return lane

    def is_overdue(self) -> bool:
        return time.monotonic() >= self._deadline

    def _has_complained(self, lane: Lane) -> bool:
        """Some solvers only mention a bad setting, and go on."""
        complaint = self.request.engines[lane.entrant.engine].solver["grammar"].get("complaint", "")
        logs = (read_file(os.path.join(lane.answer.folder, name)) for name in (STDOUT, STDERR))
        return bool(complaint) and any(re.search(complaint.encode(), log) for log in logs)


@contextlib.contextmanager
def open_series(request: Request) -> Iterator[Series]:
    """For a command. What would send a call to the real solver ends it."""
    try:
        with Signals() as signals, Scratch(is_call=False) as scratch, Inspector(request, signals) as inspector:
            yield Series(request, inspector, scratch, signals)
    except (StepAside, InputChanged) as reason:
        raise Mistake(f"{request.frontend.instance}: {str(reason) or 'it has changed'}; run this again") from None
