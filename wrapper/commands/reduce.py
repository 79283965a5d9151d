"""Name the parameters that have mattered in the races of a leaderboard strategy, to confine a strategy to them."""

from __future__ import annotations

import argparse
import json

from ..core import process
from ..core.exits import Mistake
from ..core.settings import Settings
from ..core.strategies import CHOICES
from ..state import snapshots
from ..state.home import Home

EXAMPLE = "solver-auto reduce lingeling --method boruta"


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("solver")
    parser.add_argument("--method", choices=CHOICES["reduction"][1:], default="boruta", help="default boruta")
    parser.add_argument("--json", action="store_true", help="print one JSON object")


def run(arguments: argparse.Namespace, settings: Settings) -> int:
    process.use_one_thread()
    from ..learn.fold import fitted_solver
    from ..learn.leaderboard.reduction import FEWEST_EXAMPLES, important

    home = Home(settings.home, writable=False)
    found = snapshots.of_solver(home, arguments.solver, settings.workload)
    richest = max(found, key=lambda one: len(one["memory"].get("examples", ())), default=None)
    examples = [*richest["memory"].get("examples", {}).values()] if richest else []
    if not richest or len(examples) < FEWEST_EXAMPLES or not (solver := fitted_solver(home, richest)):
        raise Mistake(
            f"{len(examples)} configurations of {arguments.solver} have raced on a leaderboard, and"
            f" {FEWEST_EXAMPLES} are needed; solve more instances with SOLVER_AUTO_STRATEGY=reactr"
        )
    names = important(examples, solver["space"], arguments.method, 0)
    text = f"parameters = {json.dumps(names)}  # From {len(examples)} configurations."
    print(json.dumps({"parameters": names, "configurations": len(examples)}, indent=2) if arguments.json else text)
    return 0
