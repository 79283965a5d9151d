"""Hutter and Hamadi's offline training (section 5): every configuration of the grid on one instance, as one record."""

import statistics

from ..call.configurator import Configurator, lane_entry
from ..core.shapes import Record
from ..engines.answer import ANSWERS
from ..methods.chooser import features_for
from ..methods.regression.learner import candidates
from ..methods.regression.options import RegressionOptions
from ..race.judge import audited
from ..race.series import open_series


def measure(configurator: Configurator, runs: int, cap_seconds: float) -> Record:
    """Each configuration has the median of its runs. One without an answer counts as the cap, as does a wrong one.

    That is an answer which fails the check, or differs from that of the user's own settings.
    """
    request, options = configurator.request, RegressionOptions(configurator.workload["strategy"])
    features = features_for(options, request.instance.features, request.instance.load().feature_set)
    record, chooser = configurator.new_record(features), configurator.chooser(features)
    with open_series(request) as series:
        reference = series.run(chooser.entrant({}), cap_seconds).answer
        for configuration in candidates(configurator.space, options.grid):
            lanes = [series.run(chooser.entrant(configuration), cap_seconds) for _ in range(runs)]
            answers = [lane.answer for lane in lanes]
            is_wrong = reference.status in ANSWERS and any(
                audited(request.frontend, answer, reference).is_blamed for answer in answers
            )
            has_answered = [one.status in ANSWERS and one.verdict != "lied" and not is_wrong for one in answers]
            seconds = statistics.median(
                lane.net_seconds() if is_timed else cap_seconds
                for lane, is_timed in zip(lanes, has_answered, strict=True)
            )
            entry = lane_entry(lanes[0])
            entry["wall_seconds"], entry["waited_seconds"] = round(seconds, 4), 0.0
            entry["outcome"], entry["blamed"] = "won" if seconds < cap_seconds else "lost", is_wrong
            record["lanes"].append(entry)
            record["wall_seconds"] += seconds
    record["status"], record["training"] = "trained", True
    return record
