"""Whose answer a call returns, and which configurations are to blame."""

from __future__ import annotations

import signal

from .core.exits import Interrupted
from .core.process import CANNOT_START
from .dialects.request import ANSWERS, FAILED, SOLVED, STOPPED

TYPE_CHECKING = False
if TYPE_CHECKING:
    from .instances.inspector import Inspector
    from .race.lane import Lane
    from .race.race import Race

# These ends are the machine's doing, not the configuration's.
_BLAMELESS = (CANNOT_START, -signal.SIGKILL, -signal.SIGTERM, -signal.SIGXFSZ, -signal.SIGXCPU)


class Referee:
    def __init__(self, race: Race, inspector: Inspector) -> None:
        self._race = race
        self._inspector = inspector

    def accepts(self, lane: Lane) -> bool:
        """Judge a lane that has ended. The user's own settings need no check: they are what the caller asked for."""
        race, status = self._race, lane.result.status
        if status not in ANSWERS:
            lane.outcome = "stopped" if status == STOPPED or race.signals.fatal else "failed"
        elif lane.is_own:
            lane.outcome = "won"
        elif status == SOLVED:
            holds = self._inspector.check(lane.folder)
            lane.outcome = "doubted" if holds is None else "won" if holds else "lied"
        else:
            # Unsatisfiability cannot be checked, so it is believed only while no lane has claimed the opposite.
            lane.outcome = "doubted" if any(other.result.status == SOLVED for other in race.lanes) else "won"
        if lane.outcome == "won":
            self._blame(lane)
        return lane.outcome == "won"

    def _blame(self, winner: Lane) -> None:
        request = self._race.request
        had_cause_to_stop = request.limit_seconds or request.limits_work or self._race.signals.fatal
        for lane in self._race.lanes:
            if lane.is_own or lane.child.exit_code in _BLAMELESS:
                continue
            if lane.outcome == "lied":
                # If the solver's own model fails our check too, it is we who misread the file.
                lane.blamed = winner.result.status != SOLVED or bool(self._inspector.check(winner.folder))
            elif lane.outcome == "doubted":
                lane.blamed = lane.result.status != winner.result.status
            else:
                lane.blamed = lane.outcome == "failed" or (lane.outcome == "stopped" and not had_cause_to_stop)

    def best_without_answer(self) -> Lane:
        """A lane that gave up before one that failed, and among equals the one most like the bare solver."""
        honest = [lane for lane in self._race.lanes if lane.outcome == "stopped"]
        if own := [lane for lane in self._race.lanes if lane.is_own and lane.outcome == "failed"]:
            honest = [lane for lane in honest if self._race.seconds_left() < 1] or own
        if not honest:
            raise Interrupted(self._race.signals.fatal or signal.SIGKILL)
        return min(honest, key=lambda lane: (lane.result.status == FAILED, not lane.is_own, lane.start_seconds))
