"""One request in, one publication out."""

import contextlib
import math
import os
import time

from .case import open_case
from .choose.chooser import features_for
from .core.exits import StepAside, reason_for
from .core.inputs import InputChanged
from .director import Director
from .instances.inspector import Inspector
from .instances.instance import MOST_BYTES
from .race.progress import Progress
from .race.publish import Publication
from .race.race import Race
from .race.scratch import Scratch
from .race.signals import Signals
from .race.width import Width
from .recording import Recording
from .state import files
from .state.home import key_of
from .state.waking import overdue_records

TYPE_CHECKING = False
if TYPE_CHECKING:
    from .case import Case
    from .core.intake import Intake
    from .core.settings import Settings
    from .core.shapes import Record
    from .dialects.request import Request
    from .state.home import Home

# An error that came this soon is cheap to let the real solver make again, in the caller's own setting.
RERUN_SECONDS = 2
ROOM_CHECK_BYTES = 4 << 20


def spool(request: Request, intake: Intake, signals: Signals, scratch: Scratch) -> None:
    """Only SAT solvers get their instances from streams."""

    def check(copied_bytes: int, block: bytes) -> None:
        from .instances.cnf import may_start_cnf

        if not copied_bytes and not request.instance and not may_start_cnf(block):
            raise StepAside("not plain CNF")
        if copied_bytes > MOST_BYTES:
            raise StepAside("instance too large")
        if -copied_bytes % ROOM_CHECK_BYTES < len(block):  # The first block, and then now and again.
            scratch.require_room(scratch.path)

    if request.instance not in intake.inputs.stamps:
        request.spool = os.path.join(scratch.path, "instance")
        intake.spool(request.instance, request.spool, signals.await_readable, check)
        if request.solver["grammar"].get("limit_is_cpu_time"):
            request.began = time.monotonic()


def solve(request: Request, intake: Intake, settings: Settings, home: Home) -> tuple[Publication, float]:
    """Also returns how many waiting records would be too many to leave to a learner that may not outlive us."""
    call = _Call(request, intake, settings, home)
    try:
        with Signals() as signals, Scratch() as scratch:
            spool(request, intake, signals, scratch)
            while not call.publication:
                intake.inputs.provide(scratch.path)
                with contextlib.suppress(InputChanged):  # The race starts again, on our copy.
                    call.race(signals, scratch)
    except Exception as error:
        if isinstance(error, LookupError | TypeError | ValueError) and call.plan_path and home.writable:
            files.remove(call.plan_path)  # It may be of another shape within, and is made again from the next record.
        if not call.publication:
            raise
        home.count_aside(request.solver["name"], f"answered, but not recorded; {reason_for(error)}")
    return call.publication, call.overdue


class _Call:
    """Once there is a publication, no error of ours may lose it."""

    def __init__(self, request: Request, intake: Intake, settings: Settings, home: Home) -> None:
        self._request, self._intake, self._settings, self._home = request, intake, settings, home
        self.publication: Publication | None = None
        self.overdue, self.plan_path = math.inf, ""

    def race(self, signals: Signals, scratch: Scratch) -> None:
        request, intake = self._request, self._intake
        case = open_case(request, self._settings, self._home)
        self.plan_path = self._home.plan_path(key_of(case.workload))
        lanes = 1 if case.is_frozen else self._settings.lanes or case.strategy["lanes"] or None
        width = Width(lanes, scratch, case.instance.lane_bytes, request)
        intake.inputs.copy()

        with Race(request, scratch, signals) as race, Inspector(case.instance, request, signals) as inspector:
            features = features_for(case.strategy, case.instance.features, inspector.feature_set)
            lineup = case.lineup(features, case.luck())
            signals.raise_if_interrupted()
            progress = Progress(race)
            director = Director(race, lineup, width, inspector, progress, case.is_frozen)
            director.begin()
            scratch.sweep()
            with Recording(case, intake, race, lineup, width) as recording:
                winner = director.run(recording.mark)
                if winner.outcome == "failed" and self._may_rerun(race):
                    raise StepAside("solver error")
                self.publication = Publication(request, winner, progress)
                request.clear_outputs(winner.folder)
            deep = inspector.features()

        record = recording.as_it_stands(winner)
        if director.is_solo:
            record["solo"] = True
        if deep:
            record["deep_features"], record["deep_seconds"] = deep
        case.submit(record, race.telling_lanes())
        self.overdue = overdue_records(case.plan["calls"] if case.plan else 0, record["wall_seconds"])
        with contextlib.suppress(OSError):
            self._as_asked(case, record)

    def _may_rerun(self, race: Race) -> bool:
        """Not if the real solver could no longer be given the same input under the same name."""
        request = self._request
        is_gone = (request.spool and request.instance) or request.inputs.changed()
        return not is_gone and race.seconds() < min(RERUN_SECONDS, race.seconds_left() / 10)

    def _as_asked(self, case: Case, record: Record) -> None:
        """Log the race, and keep the instance, for those who have opted in."""
        settings, request, intake = self._settings, self._request, self._intake
        if settings.race_log:
            from .state import race_log

            with contextlib.suppress(OSError):
                race_log.append(settings.race_log, record, request.instance or "-")
        is_named = not (request.spool and request.instance) and not request.inputs.stand_ins
        if settings.keep and case.home.writable and is_named:
            from .core.parcel import Parcel
            from .state import kept

            outputs = [output.path for output in request.outputs.values()]
            folder = kept.folder_of(case.home, request.solver["name"], settings.workload)
            parcel = Parcel(intake.arguments, intake.script, os.getcwd(), outputs)
            kept.keep(folder, case.fingerprint, parcel, request.spool, settings.keep)
