"""The offline training phase (section 5): every configuration of the grid on one instance, as one record."""

from __future__ import annotations

import statistics
import subprocess
import tempfile
import time

from ...choose.chooser import features_for
from ...core.process import children_cpu_seconds
from ...core.settings import Settings
from ...core.shapes import Configuration, Record
from ...core.space import tunable
from ...core.strategies import with_defaults
from ...dialects.request import ANSWERS, Request
from ...instances.compressed import fingerprint
from ...instances.registry import look_at
from ...solve import workload_of
from ...survey import run_alone
from ..rehearsal import lane_record
from .planner import candidates


def measure(request: Request, settings: Settings, runs: int, cap_seconds: float) -> Record:
    """Times are CPU seconds. A run without an answer counts as the cap."""
    strategy, path = with_defaults(settings.strategy), request.instance or ""
    instance = look_at(request.instance_format, path)
    request.read_header(instance.comments)
    features = features_for(strategy, instance.features, lambda size: instance.load().feature_set(size))

    def seconds(configuration: Configuration) -> float:
        with tempfile.TemporaryDirectory() as scratch:
            started = children_cpu_seconds()
            try:
                is_answered = run_alone(request, configuration, scratch, cap_seconds).status in ANSWERS
            except subprocess.TimeoutExpired:
                is_answered = False
            return children_cpu_seconds() - started if is_answered else cap_seconds

    grid = candidates(tunable(request.solver["space"], request.pinned, strategy), strategy["grid"])
    medians = [statistics.median(seconds(one) for _ in range(runs)) for one in grid]
    return {
        "workload": workload_of(request, settings),
        "solver_id": request.solver["id"],
        "unix_time": round(time.time()),
        "wall_seconds": sum(medians),
        "status": "trained",
        "training": True,
        "fingerprint": fingerprint(path),
        "features": features,
        "lanes": [lane_record(one, 0, median, median < cap_seconds) for one, median in zip(grid, medians, strict=True)],
    }
