"""One request in, one publication out."""

import contextlib
import os
import time

from .case import open_case
from .choose.chooser import features_for
from .core.exits import StepAside
from .core.intake import is_stream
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

    if is_stream(request.instance):
        request.spool = os.path.join(scratch.path, "instance")
        intake.spool(request.instance, request.spool, signals.await_readable, check)
        if request.solver["grammar"].get("limit_is_cpu_time"):
            request.began = time.monotonic()


def solve(request: Request, intake: Intake, settings: Settings, home: Home) -> tuple[Publication, float]:
    """Also returns how many waiting records would be too many to leave to a learner that may not outlive us."""
    with Signals() as signals, Scratch() as scratch:
        spool(request, intake, signals, scratch)
        case = open_case(request, settings, home)
        lanes = 1 if case.is_frozen else settings.lanes or case.strategy["lanes"] or None
        width = Width(lanes, scratch, case.instance.lane_bytes, request)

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
            deep = inspector.features()

        is_renamed = request.spool and request.instance  # The real solver could not be given the same name again.
        is_early = race.seconds() < min(RERUN_SECONDS, race.seconds_left() / 10)
        if winner.outcome == "failed" and is_early and not is_renamed:
            raise StepAside("solver error")
        request.clear_outputs(winner.folder)
        publication = Publication(request, winner, progress)
        record = recording.as_it_stands(winner)
        if director.is_solo:
            record["solo"] = True
        if deep:
            record["deep_features"], record["deep_seconds"] = deep
        with contextlib.suppress(OSError):
            _as_asked(case, intake, record)
        case.submit(record, race.telling_lanes())
    return publication, overdue_records(case.plan["calls"] if case.plan else 0, record["wall_seconds"])


def _as_asked(case: Case, intake: Intake, record: Record) -> None:
    """Keep the instance, and log the race, for those who have opted in."""
    settings, request = case.settings, case.request
    if settings.keep and case.home.writable and not (request.spool and request.instance):
        from .core.parcel import Parcel
        from .state import kept

        outputs = [output.path for output in request.outputs.values()]
        folder = kept.folder_of(case.home, request.solver["name"], settings.workload)
        parcel = Parcel(intake.arguments, intake.script, os.getcwd(), outputs)
        kept.keep(folder, case.fingerprint, parcel, request.spool, settings.keep)
    if settings.race_log:
        from .state import race_log

        race_log.append(settings.race_log, record, request.instance or "-")
