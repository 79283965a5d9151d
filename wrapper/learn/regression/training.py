"""The offline training phase (section 5): every configuration of the grid on one instance, as one record."""

import statistics
import subprocess
import tempfile

from ...case import Case
from ...choose.chooser import features_for
from ...core.process import children_cpu_seconds
from ...core.shapes import Configuration, Record
from ...dialects.request import ANSWERS, STOPPED, Result
from ...referee import agree
from ...survey import run_alone
from ..rehearsal import lane_record
from .planner import candidates


def measure(case: Case, runs: int, cap_seconds: float) -> Record:
    """Times are CPU seconds. A run without an answer counts as the cap, and so does one whose answer is wrong.

    That is an answer which fails the check, or differs from that of the user's own settings.
    """
    request, content = case.request, case.instance.load()
    record = case.new_record(features_for(case.strategy, case.instance.features, content.feature_set))

    def run(configuration: Configuration) -> tuple[Result, float]:
        with tempfile.TemporaryDirectory() as scratch:
            started = children_cpu_seconds()
            try:
                result = run_alone(request, configuration, scratch, cap_seconds, content.check)
            except subprocess.TimeoutExpired:
                result = Result(STOPPED)
            return result, children_cpu_seconds() - started

    reference, _ = run({})
    for configuration in candidates(case.space, case.strategy["grid"]):
        results, seconds = zip(*(run(configuration) for _ in range(runs)), strict=True)
        is_wrong = reference.status in ANSWERS and any(
            result.status != STOPPED and not agree(request, result, reference) for result in results
        )
        median = statistics.median(
            taken if result.status in ANSWERS and not is_wrong else cap_seconds
            for result, taken in zip(results, seconds, strict=True)
        )
        record["lanes"].append(lane_record(configuration, 0, median, median < cap_seconds) | {"blamed": is_wrong})
        record["wall_seconds"] += median
    record["status"], record["training"] = "trained", True
    return record
