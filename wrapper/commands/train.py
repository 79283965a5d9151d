"""`solver-auto train`."""

from collections.abc import Sequence
from pathlib import Path
from random import Random

import click

from ..core.exits import Mistake
from ..instances.instance import Unreadable
from ..jobs.job import Job, perform
from ..methods.options import Options
from . import options
from .lookup import arguments_for, configurator_for, dialect_of, home_of
from .printing import counted, progress, say


@options.subcommand("SOLVER_AUTO_STRATEGY=hutter solver-auto train ubcsat folder --runs 10", is_passing=True)
@options.solver_argument
@options.files_argument
@click.option("--runs", type=click.IntRange(1, 1000), default=1, help="The median of this many counts. Default: 1.")
@click.option("--cap", type=click.FloatRange(0.001, 1e6), default=60, help="Seconds for one run. Default: 60.")
def command(solver: str, files: Sequence[Path], runs: int, cap: float, passed: list[str]) -> None:
    """Make the training pass of a paper's strategy.

    A regression strategy runs every configuration of its grid on each instance. Any other solves each instance once,
    and learns from that race before the next. After -- give the solver's options, as for `batch`.
    """
    from ..jobs.training import measure
    from ..learner.fold import fold

    settings, kind = options.settings_now(to_write=True), dialect_of(solver)
    home, is_grid = home_of(settings), Options(settings.strategy).method == "regression"
    if not home.writable or not (paths := options.instances(files, kind.instance_format)):
        raise Mistake("training needs the mode 'learn', and some instances")
    with progress("Training", len(paths)) as advance:
        for number, path in enumerate(paths, 1):
            configurator = configurator_for(solver, path, passed, settings)
            job = Job(solver, arguments_for(kind, path, passed), {"reuse_bytes": 0})
            try:
                if is_grid:
                    configurator.submit(measure(configurator, runs, cap), [])
                elif not (receipt := perform(job).receipt).get("records"):
                    raise Mistake(f"cannot train on {path}: {receipt.get('aside') or receipt['error']}")
            except Unreadable:
                raise Mistake(f"we cannot read {path}; see whether {solver} can") from None
            if not is_grid or number == len(paths):
                fold(home, Random())
            advance(number)
    say(f"Trained on {counted(len(paths), 'instance')}.")
