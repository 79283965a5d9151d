"""The record of one call, and the marker that stands in for it if the call is killed."""

import os
import time

from ..core.paths import absolute
from ..core.shapes import Record
from ..engines.answer import ANSWERS, KILLED
from ..methods.chooser import Chooser
from ..race.capacity import Capacity
from ..race.lane import Lane
from ..race.runner import Runner
from ..state import files
from ..state.waking import wake_learner
from ..system import machine
from ..system.intake import Intake
from .configurator import Configurator, lane_entry

FIRST_MARK_SECONDS = 0.25  # A shorter call is spared the write.
MARK_GROWTH = 1.5  # A learner takes a call for dead if its marker is not renewed before its age doubles.
MOST_SCRIPT_BYTES = 8192  # A longer script is not stored, so that records stay small.


class Recording:
    def __init__(
        self, configurator: Configurator, intake: Intake, runner: Runner, chooser: Chooser, capacity: Capacity
    ) -> None:
        self._home, self._intake, self._label = configurator.home, intake, configurator.settings.label
        self._runner, self._chooser, self._capacity = runner, chooser, capacity
        self.record = configurator.new_record(chooser.context.features)
        self.record["startup_seconds"] = round(time.process_time(), 4)
        if runner.lineup.is_solo:
            self.record["solo"] = True
        if chooser.alone_seconds:
            self.record["began_alone"] = True
        if limit_seconds := chooser.context.limit_seconds:
            self.record["limit_seconds"] = limit_seconds
        self._mark_seconds, self._marker = FIRST_MARK_SECONDS, ""

    def __enter__(self) -> Recording:
        return self

    def __exit__(self, *exception: object) -> None:
        """The marker goes before the record comes, so that no call is counted twice."""
        if self._marker:
            try:
                os.unlink(self._marker)
            except OSError:  # A learner on another host has taken us for dead.
                self.record["uncounted"] = True

    def mark(self) -> None:
        home, seconds = self._home, self._runner.seconds()
        if seconds > self._mark_seconds and home.writable and (not self._marker or os.path.exists(self._marker)):
            # Where the last learner ended with its call, the next has time to work while this one solves.
            if not self._marker and files.changed_at(home.lock):
                wake_learner(home)
            self._mark_seconds, path = MARK_GROWTH * seconds, home.marker_path(self.record)
            if home.store(path, {**self.as_it_stands(None), "process": [machine.process_space(), os.getpid()]}):
                self._marker = path

    def lanes(self) -> list[Lane]:
        """Times that include a suspension say nothing about a configuration."""
        return [lane for lane in self._runner.lanes if lane.answer.is_blamed or not self._runner.was_suspended]

    def as_it_stands(self, published: Lane | None, is_interrupted: bool = False) -> Record:
        runner, record, chooser, script = self._runner, self.record, self._chooser, self._intake.script
        frontend, status = runner.request.frontend, published.answer.status if published else KILLED
        record["wall_seconds"] = round(runner.seconds(), 4)
        record["lanes"] = [lane_entry(lane, lane is published) for lane in self.lanes()]
        record["status"] = KILLED if is_interrupted and status not in ANSWERS else status
        is_untunable = runner.rules_out_tuning()
        record["call"] = {
            "instance": frontend.instance or "-",
            "folder": absolute("."),
            "arguments": self._intake.arguments,
            "script": script if len(script) < MOST_SCRIPT_BYTES else "",
            "inputs": frontend.inputs.stamps,
            "variables": frontend.variables,
            "threads": runner.lanes[-1].entrant.threads,
            "width": self._capacity.describe(runner.lineup, runner.lanes, is_untunable),
        }
        if is_untunable:
            record["untunable"] = True
        if self._label:
            record["call"]["label"] = self._label
        if any(frontend.given_gaps()):
            record["call"]["gaps"] = [frontend.relative_gap, frontend.absolute_gap]
        if chooser.is_familiar():
            forecasts = [chooser.forecast(lane["configuration"]) for lane in record["lanes"]]
            for lane, forecast in zip(record["lanes"], forecasts, strict=True):
                if forecast:
                    lane["predicted_seconds"] = round(forecast[1], 4)
            if forecasts and (first := forecasts[0]):
                record["predicted"] = round(first[0], 4), round(first[1], 4), round(first[2], 4)
        return record
