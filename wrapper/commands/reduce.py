"""`solver-auto reduce`."""

import json

import click

from ..core.exits import Mistake
from ..methods.strategies import CHOICES
from ..state import snapshots
from .lookup import catch_up
from .options import json_option, settings_now, solver_argument, subcommand
from .printing import show


@subcommand("solver-auto reduce lingeling --method boruta")
@solver_argument
@click.option("--method", type=click.Choice(CHOICES["reduction"][1:]), default="boruta", help="Default: boruta.")
@json_option
def command(solver: str, method: str, as_json: bool) -> None:
    """Name the parameters that matter to a leaderboard strategy.

    The result is a line that confines a strategy to them.
    """
    from ..learner.fold import fitted_solver
    from ..methods.leaderboard.reduction import FEWEST_EXAMPLES, important

    settings = settings_now()
    found = snapshots.of_solver(home := catch_up(settings), solver, settings.workload)
    richest = max(found, key=lambda one: len(one["memory"].get("examples", ())), default=None)
    examples = [*richest["memory"].get("examples", {}).values()] if richest else []
    if not richest or len(examples) < FEWEST_EXAMPLES or not (fitted := fitted_solver(home, richest)):
        raise Mistake(
            f"{len(examples)} configurations of {solver} have raced on a leaderboard, and"
            f" {FEWEST_EXAMPLES} are needed; solve more instances with SOLVER_AUTO_STRATEGY=reactr"
        )
    names = important(examples, fitted["space"], method, 0)
    line = f"parameters = {json.dumps(names)}  # From {len(examples)} configurations."
    show({"parameters": names, "configurations": len(examples)}, as_json, lambda _: [line])
