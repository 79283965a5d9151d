"""Run the chooser and the learner over an ASlib scenario, told only what real races would show.

A race costs its fastest lane, or the cutoff. Each pass starts from empty state, in another shuffled order.
"""

from __future__ import annotations

import argparse
import json
import statistics
import sys
from pathlib import Path

from ..core import process
from ..core.settings import MOST_LANES, Settings

EXAMPLE = "solver-auto replay ASP-POTASSCO --lanes 2 --strategy reactr --json"


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("folder", type=Path, help="the scenario, with plain or gzipped ARFF files")
    parser.add_argument("--lanes", type=int, choices=range(1, MOST_LANES + 1), metavar="N", default=2, help="default 2")
    parser.add_argument("--strategy", metavar="NAME", help="instead of the one in the settings")
    parser.add_argument("--passes", type=int, choices=range(1, 1001), metavar="N", default=5, help="default 5")
    parser.add_argument("--json", action="store_true", help="print one JSON object")


def run(arguments: argparse.Namespace, settings: Settings) -> int:
    process.use_one_thread()
    import numpy as np

    from ..learn.aslib import Scenario

    settings.lanes = arguments.lanes
    options = settings.strategy_named(arguments.strategy or settings.strategy_name)
    try:
        if settings.problems:
            raise ValueError(settings.problems[0])
        scenario = Scenario(arguments.folder)
    except ValueError as error:
        print(f"solver-auto: {error}", file=sys.stderr)
        return 2

    means = []
    for seed in range(arguments.passes):
        order = [scenario.instances[index] for index in np.random.default_rng(seed).permutation(len(scenario.instances))]
        means.append(statistics.fmean(race["wall_seconds"] for race in scenario.replay(order, options, arguments.lanes, seed)))
    runs = scenario.seconds.values()
    result = {
        "instances": len(scenario.instances),
        "algorithms": len(scenario.algorithms),
        "lanes": arguments.lanes,
        "mean_seconds": statistics.fmean(means),
        "passes": means,
        "oracle_seconds": statistics.fmean(min(seconds.values()) for seconds in runs),
        "single_best_seconds": min(
            statistics.fmean(seconds.get(algorithm, scenario.cutoff) for seconds in runs) for algorithm in scenario.algorithms
        ),
    }
    text = (
        "{instances} instances, {algorithms} algorithms, {lanes} lanes\n"
        "Mean seconds: {mean_seconds:.1f} (single best algorithm {single_best_seconds:.1f}, oracle {oracle_seconds:.1f})"
    )
    print(json.dumps(result, indent=2) if arguments.json else text.format(**result))
    return 0
