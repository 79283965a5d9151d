"""One command line in, one publication out."""

import contextlib
import math
import os

from ..core.exits import StepAside, reason_for
from ..core.settings import Settings
from ..core.shapes import Record
from ..engines.answer import Answer
from ..engines.engine import Engine
from ..engines.request import open_request
from ..methods.chooser import features_for
from ..race.capacity import Capacity
from ..race.inspector import Inspector
from ..race.progress import Progress
from ..race.publish import Publication, open_outputs
from ..race.runner import Runner
from ..race.trust import hazards
from ..state.home import Home, key_of
from ..state.waking import overdue_records
from ..system import disk
from ..system.inputs import InputChanged
from ..system.intake import Intake
from ..system.scratch import Scratch
from ..system.signals import Signals
from .configurator import Configurator
from .frontend import spool
from .recording import Recording

# An error that came this soon is cheap to let the real solver make again, in the caller's own setting.
RERUN_SECONDS = 2


def solve(
    frontend: Engine, binary: list[str], intake: Intake, settings: Settings, home: Home
) -> tuple[Publication, float]:
    """Also returns how many waiting records would be too many to leave to a learner that may not outlive us.

    That is 0 for a stored answer, which leaves nothing to learn.
    """
    call = _Call(frontend, intake, settings, home)
    try:
        with Signals() as signals, Scratch() as scratch:
            spool(frontend, intake, signals, scratch)
            reuse = None
            if settings.reuse_bytes:
                from .reuse import Reuse

                if stored := (reuse := Reuse(frontend, binary, intake, settings, home)).replay():
                    return stored, 0
            while not call.publication:
                intake.inputs.provide(scratch.path)
                with contextlib.suppress(InputChanged):  # The race starts again, on our copy.
                    answer = call.race(signals, scratch)
            if reuse:
                with contextlib.suppress(OSError):
                    reuse.keep(answer)
    except Exception as error:
        if isinstance(error, LookupError | TypeError | ValueError) and call.plan_path and home.writable:
            disk.remove(call.plan_path)  # It may be of another shape within, and is made again from the next record.
        if not call.publication:
            raise
        home.count_aside(frontend.solver["name"], f"answered, but not recorded; {reason_for(error)}", settings.tags())
    return call.publication, call.overdue


class _Call:
    """Once there is a publication, no error of ours may lose it."""

    def __init__(self, frontend: Engine, intake: Intake, settings: Settings, home: Home) -> None:
        self._frontend, self._intake, self._settings, self._home = frontend, intake, settings, home
        self.publication: Publication | None = None
        self.overdue, self.plan_path = math.inf, ""

    def race(self, signals: Signals, scratch: Scratch) -> Answer:
        frontend, settings = self._frontend, self._settings
        request = open_request(frontend, is_repeatable=settings.mode == "frozen")
        configurator = Configurator(request, settings, self._home, may_start_warm=True)
        self.plan_path = self._home.plan_path(key_of(configurator.workload))
        lanes = 1 if request.is_repeatable else settings.lanes or configurator.options.lanes or None
        capacity = Capacity(lanes, scratch, request)
        self._intake.inputs.copy()

        with Inspector(request, signals) as inspector:
            chooser = configurator.chooser(
                features_for(configurator.options, request.instance.features, inspector.feature_set),
                random=configurator.random(),
                width=capacity.share(),
                most_lanes=capacity.most_lanes,
                threads=capacity.threads,
                searches_in_parallel=frontend.searches_in_parallel,
                limit_seconds=frontend.limit_seconds,
                limits_work=frontend.limits_work,
            )
            runner = Runner(request, chooser.lineup(), inspector, scratch, signals, capacity, configurator.basis)
            progress = Progress(runner)
            signals.raise_if_interrupted()
            with runner, Recording(configurator, self._intake, runner, chooser, capacity) as recording:

                def on_poll() -> None:
                    scratch.sweep()
                    frontend.clear_outputs(runner.running()[0].answer.folder)
                    progress.relay()
                    recording.mark()

                runner.run(on_poll)
                lane = runner.result()
                if lane.answer.verdict == "failed" and self._may_rerun(runner):
                    raise StepAside("solver error")
                self.publication = Publication(frontend, lane.answer, open_outputs(frontend, lane.answer))
                self.publication.go_on_from(progress, lane)
                frontend.clear_outputs(lane.answer.folder)
            scales = inspector.scales()

        record = recording.as_it_stands(lane, bool(signals.fatal))
        if scales:
            record["hazards"] = hazards(scales)
        with contextlib.suppress(OSError):
            self._log_and_keep(record)
        configurator.submit(record, recording.lanes())
        configurator.keep_basis(lane)
        self.overdue = overdue_records(configurator.plan["calls"] if configurator.plan else 0, record["wall_seconds"])
        return lane.answer

    def _may_rerun(self, runner: Runner) -> bool:
        """Not if the real solver could no longer be given the same input under the same name."""
        frontend = self._frontend
        is_gone = (frontend.spool and frontend.instance) or frontend.inputs.changed()
        return not is_gone and runner.seconds() < min(RERUN_SECONDS, runner.seconds_left() / 10)

    def _log_and_keep(self, record: Record) -> None:
        """Log the race, and keep the instance, for those who have opted in."""
        settings, frontend, intake = self._settings, self._frontend, self._intake
        if settings.race_log:
            from ..state import race_log

            with contextlib.suppress(OSError):
                race_log.append(settings.race_log, record, frontend.instance or "-")
        is_named = not (frontend.spool and frontend.instance) and not frontend.inputs.stand_ins
        if settings.keep and self._home.writable and is_named:
            from ..state import kept
            from ..system.parcel import Parcel

            outputs = [output.path for output in frontend.outputs.values()]
            folder = kept.folder_of(self._home, frontend.solver["name"], settings.workload)
            parcel = Parcel(intake.arguments, intake.script, os.getcwd(), outputs)
            if copy := kept.keep(folder, record["fingerprint"], parcel, frontend.spool, settings.keep):
                record["call"]["kept"] = copy
