"""One run of an entrant. All times are seconds on the race's clock, which starts with its first lane."""

from ..core.shapes import LaneRecord
from ..engines.answer import STOPPED, Answer
from .lineup import Entrant


class Lane:
    """It holds no process, so the simulator and the tests make lanes just as the runner does."""

    def __init__(self, entrant: Entrant, start_seconds: float, folder: str = "") -> None:
        self.entrant = entrant
        self.is_own = entrant.role == "own"
        self.is_running = True
        self.start_seconds = self.end_seconds = start_seconds  # While it runs, its end is the present.
        self.waited_seconds = 0.0  # In which others had the cores, or we had paused it.
        self.cpu_seconds = 0.0
        self.answer = Answer(status=STOPPED, folder=folder)
        self.phase_seconds: dict[str, float] = {}
        self.stopped_for = ""  # The schedule's reason, if we have ended it.

    def net_seconds(self) -> float:
        """What it would have taken with a core to itself."""
        return max(self.end_seconds - self.start_seconds - self.waited_seconds, 0.0)

    def record(self, is_published: bool = False) -> LaneRecord:
        wall_seconds = self.end_seconds - self.start_seconds
        record: LaneRecord = {
            "configuration": self.entrant.configuration,
            "start_seconds": round(self.start_seconds, 4),
            "wall_seconds": round(wall_seconds, 4),
            "cpu_seconds": round(self.cpu_seconds, 4),
            "waited_seconds": round(min(self.waited_seconds, wall_seconds), 4),
            "why": self.entrant.why,
            "published": is_published,
            "outcome": self.answer.verdict,
            "objective": self.answer.objective,
            "bound": self.answer.bound,
            "blamed": self.answer.is_blamed,
        }
        if self.phase_seconds:
            record["phase_seconds"] = self.phase_seconds
        return record
