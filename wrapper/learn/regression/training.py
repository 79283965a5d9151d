"""The offline training phase (section 5): every configuration of the grid on one instance, as one record."""

import statistics
import subprocess
import tempfile

from ...case import Case
from ...choose.chooser import features_for
from ...core.process import children_cpu_seconds
from ...core.shapes import Configuration, Record
from ...dialects.request import ANSWERS
from ...survey import run_alone
from ..rehearsal import lane_record
from .planner import candidates


def measure(case: Case, runs: int, cap_seconds: float) -> Record:
    """Times are CPU seconds. A run without an answer counts as the cap."""
    request, instance = case.request, case.instance
    record = case.new_record(features_for(case.strategy, instance.features, lambda s: instance.load().feature_set(s)))

    def seconds(configuration: Configuration) -> float:
        with tempfile.TemporaryDirectory() as scratch:
            started = children_cpu_seconds()
            try:
                is_answered = run_alone(request, configuration, scratch, cap_seconds).status in ANSWERS
            except subprocess.TimeoutExpired:
                is_answered = False
            return children_cpu_seconds() - started if is_answered else cap_seconds

    for configuration in candidates(case.space, case.strategy["grid"]):
        median = statistics.median(seconds(configuration) for _ in range(runs))
        record["lanes"].append(lane_record(configuration, 0, median, median < cap_seconds))
        record["wall_seconds"] += median
    record["status"], record["training"] = "trained", True
    return record
