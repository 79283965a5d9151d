"""Run the chooser and the learner over an ASlib scenario, told only what real races would show.

A race costs its fastest lane, or the cutoff. Each pass starts from empty state, in another shuffled order.
"""

from __future__ import annotations

import argparse
import json
import statistics
from pathlib import Path

from ..core import process
from ..core.exits import Mistake
from ..core.settings import MOST_LANES, Settings
from ..state import race_log

EXAMPLE = "solver-auto replay ASP-POTASSCO --lanes 2 --strategy reactr --json"


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("folder", type=Path, help="the scenario, with plain or gzipped ARFF files")
    parser.add_argument("--lanes", type=int, choices=range(1, MOST_LANES + 1), metavar="N", default=2, help="default 2")
    parser.add_argument("--strategy", metavar="NAME", help="instead of the one in the settings")
    parser.add_argument("--passes", type=int, choices=range(1, 1001), metavar="N", default=5, help="default 5")
    parser.add_argument("--order", metavar="KEY", default="shuffled", help="name, seconds, predicted, or a feature")
    parser.add_argument("--descending", action="store_true")
    parser.add_argument("--grouped", action="store_true", help="keep the instances of each folder together")
    parser.add_argument("--json", action="store_true", help="print one JSON object")


def run(arguments: argparse.Namespace, settings: Settings) -> int:
    process.use_one_thread()
    import numpy as np

    from ..learn.aslib import Scenario
    from ..learn.ordering import ordered

    settings.lanes = arguments.lanes
    options = settings.strategy_named(arguments.strategy or settings.strategy_name)
    if settings.problems:
        raise Mistake(settings.problems[0])
    try:
        scenario = Scenario(arguments.folder)
        keys = scenario.keys(arguments.order)
    except ValueError as error:
        raise Mistake(error) from None

    means = []
    for seed in range(arguments.passes):
        shuffled = [scenario.instances[at] for at in np.random.default_rng(seed).permutation(len(scenario.instances))]
        order = ordered(shuffled, keys, arguments.descending, arguments.grouped)
        races = scenario.replay(order, options, arguments.lanes, seed)
        means.append(statistics.fmean(race["wall_seconds"] for race in races))
        for race in races if settings.race_log else ():
            race_log.append(settings.race_log, race, race["fingerprint"])
    runs = scenario.seconds.values()
    result = {
        "instances": len(scenario.instances),
        "algorithms": len(scenario.algorithms),
        "lanes": arguments.lanes,
        "mean_seconds": statistics.fmean(means),
        "passes": means,
        "oracle_seconds": statistics.fmean(min(seconds.values()) for seconds in runs),
        "single_best_seconds": statistics.fmean(scenario.single_best().values()),
    }
    text = (
        "{instances} instances, {algorithms} algorithms, {lanes} lanes\n"
        "Mean seconds: {mean_seconds:.1f} (single best {single_best_seconds:.1f}, oracle {oracle_seconds:.1f})"
    )
    print(json.dumps(result, indent=2) if arguments.json else text.format(**result))
    return 0
