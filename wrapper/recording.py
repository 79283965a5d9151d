"""The record of one call, and the marker that stands in for it if the call is killed."""

import os
import time

from .core import system
from .dialects.request import ANSWERS, KILLED
from .state import files
from .state.waking import wake_learner

TYPE_CHECKING = False
if TYPE_CHECKING:
    from .case import Case
    from .choose.chooser import Chooser
    from .core.intake import Intake
    from .core.shapes import Record
    from .race.lane import Lane
    from .race.race import Race
    from .race.width import Width

FIRST_MARK_SECONDS = 0.25
MARK_GROWTH = 1.5
MOST_SCRIPT_BYTES = 8192


class Recording:
    def __init__(self, case: Case, intake: Intake, race: Race, lineup: Chooser, width: Width) -> None:
        self._case, self._intake, self._race, self._lineup, self._width = case, intake, race, lineup, width
        self.record = case.new_record(lineup.occasion.features)
        self.record["startup_seconds"] = round(time.process_time(), 4)
        self._marker = case.home.marker_path(self.record)
        self._mark_seconds, self._is_marked = FIRST_MARK_SECONDS, False

    def __enter__(self) -> Recording:
        return self

    def __exit__(self, *exception: object) -> None:
        """The marker goes before the record comes, so that no call is counted twice."""
        if self._is_marked:
            try:
                os.unlink(self._marker)
            except OSError:  # A learner on another host has taken us for dead.
                self.record["uncounted"] = True

    def mark(self) -> None:
        home, seconds = self._case.home, self._race.seconds()
        if seconds > self._mark_seconds and home.writable and (not self._is_marked or os.path.exists(self._marker)):
            # Where the last learner ended with its call, the next has time to work while this one solves.
            if not self._is_marked and files.changed_at(home.lock):
                wake_learner(home)
            self._mark_seconds = MARK_GROWTH * seconds
            marker = {**self.as_it_stands(None), "process": [system.process_space(), os.getpid()]}
            self._is_marked |= home.store(self._marker, marker)

    def as_it_stands(self, winner: Lane | None) -> Record:
        race, record, request, script = self._race, self.record, self._case.request, self._intake.script
        record["wall_seconds"], status = round(race.seconds(), 4), winner.result.status if winner else KILLED
        record["lanes"] = [lane.record(is_published=lane is winner) for lane in race.telling_lanes()]
        record["status"] = KILLED if race.signals.fatal and status not in ANSWERS else status
        record["call"] = {
            "instance": request.instance or "-",
            "folder": system.absolute("."),
            "arguments": self._intake.arguments,
            "script": script if len(script) < MOST_SCRIPT_BYTES else "",
            "inputs": request.inputs.stamps,
            "variables": request.variables,
            "threads": self._width.threads,
            "width": self._width.describe(),
        }
        if self._lineup.is_familiar():
            forecasts = [self._lineup.forecast(lane["configuration"]) for lane in record["lanes"]]
            for lane, forecast in zip(record["lanes"], forecasts, strict=True):
                if forecast:
                    lane["predicted_seconds"] = round(forecast[1], 4)
            if forecasts and (first := forecasts[0]):
                record["predicted"] = round(first[0], 4), round(first[1], 4), round(first[2], 4)
            if own := self._lineup.forecast({}):
                record["own_seconds"] = round(own[1], 4)
        return record
