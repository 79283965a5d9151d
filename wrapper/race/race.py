"""The lanes of one call: start them, wait for them, end them. When to do so is the director's business."""

import os
import signal
import time

from ..core.exits import StepAside
from ..dialects.request import FILES_LOST, STDOUT, Slot
from ..state import files
from .lane import Lane

TYPE_CHECKING = False
if TYPE_CHECKING:
    from ..core.shapes import Configuration
    from ..dialects.request import Request
    from .scratch import Scratch
    from .signals import Signals

LATE_SECONDS = 0.1  # A lane that starts before this keeps the time limit as the user wrote it.


class Race:
    def __init__(self, request: Request, scratch: Scratch, signals: Signals) -> None:
        self.request = request
        self.scratch = scratch
        self.signals = signals
        self.lanes: list[Lane] = []
        self.running: list[Lane] = []
        self.was_suspended = False
        self._began = time.monotonic()

    def __enter__(self) -> Race:
        self.signals.forward = self._forward
        return self

    def __exit__(self, *exception: object) -> None:
        self.drop(*self.running)

    def seconds(self) -> float:
        return time.monotonic() - self._began

    def seconds_left(self) -> float:
        """Until the user's time limit, which holds for the call as a whole: a first survey of the solver counts."""
        return (self.request.limit_seconds or float("inf")) - (time.monotonic() - self.request.began)

    def start(self, configuration: Configuration, threads: int | None, why: str) -> Lane:
        folder = os.path.join(self.scratch.path, f"lane{os.urandom(3).hex()}")
        lane = Lane(configuration, folder, self.seconds(), why)
        os.mkdir(lane.folder)
        os.close(os.open(os.path.join(lane.folder, STDOUT), os.O_CREAT, 0o600))  # So that we can tell if it is lost.
        is_late = self.request.limit_seconds and time.monotonic() - self.request.began > LATE_SECONDS
        command = self.request.command(
            configuration, Slot(lane.folder, self.seconds_left() if is_late else None, threads)
        )
        lane.launch(command, self.request.environment, self.signals)
        self.lanes.append(lane)
        self.running.append(lane)
        return lane

    def next_ended(self) -> Lane | None:
        for lane in self.running:
            if lane.child.has_ended():
                self._retire(lane)
                if not os.path.exists(os.path.join(lane.folder, STDOUT)):
                    raise StepAside(FILES_LOST)
                lane.result = self.request.result(lane.folder, lane.child.exit_code or 0)
                return lane
        return None

    def drop(self, *lanes: Lane) -> None:
        for lane in lanes:
            self._retire(lane)
            lane.child.send(signal.SIGKILL)
        for lane in lanes:
            lane.child.kill()
            files.remove(lane.folder)

    def telling_lanes(self) -> list[Lane]:
        """The lanes as they stand. Times that include a pause say nothing about a configuration."""
        for lane in self.running:
            lane.wall_seconds = self.seconds() - lane.start_seconds
        return [lane for lane in self.lanes if lane.blamed or not self.was_suspended]

    def _retire(self, lane: Lane) -> None:
        self.running.remove(lane)
        lane.wall_seconds = self.seconds() - lane.start_seconds

    def _forward(self, number: int) -> None:
        self.was_suspended |= number == signal.SIGSTOP
        for lane in self.running:
            lane.child.send(number)
