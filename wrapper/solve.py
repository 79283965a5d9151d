"""One request in, one publication out."""

from __future__ import annotations

import contextlib
import os
import time
import zlib

from .choose.chooser import Occasion, features_for
from .choose.registry import chooser
from .core.exits import StepAside
from .core.intake import is_stream
from .core.space import tunable
from .core.strategies import with_defaults
from .director import Director
from .instances.compressed import fingerprint
from .instances.inspector import Inspector
from .instances.registry import look_at
from .race.progress import Progress
from .race.publish import Publication
from .race.race import Race
from .race.scratch import Scratch
from .race.signals import Signals
from .race.width import Width
from .state.home import key_of

TYPE_CHECKING = False
if TYPE_CHECKING:
    from .core.intake import Intake
    from .core.settings import Settings
    from .core.shapes import Record, Workload
    from .dialects.request import Request
    from .state.home import Home

# An error that came this soon is cheap to let the real solver make again, in the caller's own setting.
RERUN_SECONDS = 2


def solve(request: Request, intake: Intake, settings: Settings, home: Home) -> Publication:
    frozen = settings.mode == "frozen"
    with Signals() as signals, Scratch() as scratch:
        if is_stream(request.instance):
            request.spool = os.path.join(scratch.path, "instance")
            intake.spool(request.instance, request.spool, signals.await_readable)
        path = request.spool or request.instance or ""
        instance = look_at(request.instance_format, path)
        request.read_header(instance.comments)

        solver, workload = request.solver, workload_of(request, settings)
        strategy, checksum = with_defaults(settings.strategy), fingerprint(path)
        space = tunable(solver["space"], request.pinned, strategy)
        if not space["parameters"]:
            raise StepAside("nothing to tune")
        lanes = 1 if frozen else settings.lanes or strategy["lanes"] or None
        width = Width(lanes, scratch, instance.lane_bytes, request)
        plan, luck = home.plan(key_of(workload)), None if frozen else _luck(strategy["seed"], checksum)

        with Race(request, scratch, signals) as race, Inspector(instance, request, signals) as inspector:
            features = features_for(strategy, instance.features, inspector.feature_set)
            lineup = chooser(plan, Occasion(strategy, space, solver["presets"], features, checksum, luck))
            signals.raise_if_interrupted()
            progress = Progress(race)
            director = Director(race, lineup, width, inspector, progress, frozen)
            director.begin()
            scratch.sweep()
            winner = director.run()
            deep = inspector.features()

        is_renamed = request.spool and request.instance  # The real solver could not be given the same name again.
        is_early = race.seconds() < min(RERUN_SECONDS, race.seconds_left() / 10)
        if winner.outcome == "failed" and is_early and not is_renamed:
            raise StepAside("solver error")
        publication = Publication(request, winner, progress)
        record: Record = {
            "workload": workload,
            "solver_id": solver["id"],
            "unix_time": round(time.time()),
            "wall_seconds": round(race.seconds(), 4),
            "status": winner.result.status,
            "fingerprint": checksum,
            "features": features,
            # Times that include a pause say nothing about a configuration.
            "lanes": [lane.record() for lane in race.lanes if lane.blamed or not race.was_suspended],
        }
        if director.is_solo:
            record["solo"] = True
        if deep:
            record["deep_features"], record["deep_seconds"] = deep
    home.add_record(record)
    if settings.race_log:
        from .state import race_log

        with contextlib.suppress(OSError):
            race_log.append(settings.race_log, record, request.instance or "-")
    return publication


def workload_of(request: Request, settings: Settings) -> Workload:
    return {
        "solver": request.solver["name"],
        "version": request.solver["version"],
        "name": settings.workload,
        "pinned": request.pinned,
        "strategy": settings.strategy,
    }


def _luck(seed: int, checksum: str) -> int:
    return zlib.crc32(f"{seed}/{checksum}".encode()) & 0xFF if seed else os.urandom(1)[0]
