"""`solver-auto replay`."""

import statistics
from pathlib import Path
from typing import Any

import click

from ..core.exits import Mistake
from ..core.settings import MOST_LANES
from ..methods.strategies import resolve
from ..state import race_log
from .options import json_option, settings_now, subcommand
from .printing import show


@subcommand("solver-auto replay ASP-POTASSCO --lanes 2 --strategy reactr --json")
@click.argument("folder", type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.option("--lanes", type=click.IntRange(1, MOST_LANES), default=2, help="Default: 2.")
@click.option("--strategy", metavar="NAME", help="Instead of the one in the settings.")
@click.option("--passes", type=click.IntRange(1, 1000), default=5, help="Default: 5.")
@click.option("--order", metavar="KEY", default="shuffled", help="name, seconds, predicted, or a feature.")
@click.option("--descending", is_flag=True, help="Reverse the order.")
@click.option("--grouped", is_flag=True, help="Keep the instances of each folder together.")
@json_option
def command(folder: Path, lanes: int, strategy: str | None, passes: int, as_json: bool, **how: Any) -> None:
    """Run the chooser and the learner over an ASlib scenario.

    They are told only what real races would show. A race costs its fastest lane, or the cutoff. Each pass starts from
    empty state, in another shuffled order. The ARFF files may be gzipped.
    """
    import numpy as np

    from ..learner.aslib import Scenario
    from ..learner.ordering import ordered

    settings = settings_now()
    settings.lanes = lanes
    settings.choose_strategy(strategy or settings.strategy_name, resolve)
    if settings.problems:
        raise Mistake(settings.problems[0])
    try:
        scenario = Scenario(folder)
        keys = scenario.keys(how["order"])
    except ValueError as error:
        raise Mistake(error) from None

    means = []
    for seed in range(passes):
        shuffled = [scenario.instances[at] for at in np.random.default_rng(seed).permutation(len(scenario.instances))]
        order = ordered(shuffled, keys, how["descending"], how["grouped"])
        races = scenario.replay(order, settings.strategy, lanes, seed)
        means.append(statistics.fmean(race["wall_seconds"] for race in races))
        for race in races if settings.race_log else ():
            race_log.append(settings.race_log, race, race["fingerprint"])
    runs = scenario.seconds.values()
    result = {
        "instances": len(scenario.instances),
        "algorithms": len(scenario.algorithms),
        "lanes": lanes,
        "mean_seconds": statistics.fmean(means),
        "passes": means,
        "oracle_seconds": statistics.fmean(min(seconds.values()) for seconds in runs),
        "single_best_seconds": statistics.fmean(scenario.single_best().values()),
    }
    lines = (
        "{instances} instances, {algorithms} algorithms, {lanes} lanes",
        "Mean seconds: {mean_seconds:.1f} (single best {single_best_seconds:.1f}, oracle {oracle_seconds:.1f})",
    )
    show(result, as_json, lambda _: (line.format(**result) for line in lines))
