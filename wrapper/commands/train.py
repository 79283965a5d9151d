"""Make a training pass over instances, for the strategy in the settings.

A regression strategy runs every configuration of its grid on each instance. Any other solves each instance once, and
learns from that race before the next. After --, give the solver's arguments as calls will, with {} for the instance.
"""

from __future__ import annotations

import argparse
import os
import subprocess
import sys
from pathlib import Path
from random import Random

from ..binaries import find_binary, load_solver, profile_path
from ..core import process
from ..core.exits import Mistake, StepAside
from ..core.intake import Intake
from ..core.settings import PREFIX, Settings
from ..core.strategies import with_defaults
from ..dialects.registry import dialect
from ..instances.instance import Unreadable
from ..state.home import Home
from .learn import PATIENCE_SECONDS

EXAMPLE = "SOLVER_AUTO_STRATEGY=hutter solver-auto train ubcsat folder --runs 10 -- -alg saps -cutoff max -solve -i {}"


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("solver")
    parser.add_argument("instances", nargs="+", type=Path, help="files, or folders of them")
    parser.add_argument(
        "--runs", type=int, choices=range(1, 1001), metavar="N", default=1, help="the median of N counts"
    )
    parser.add_argument("--cap", type=float, metavar="SECONDS", default=60, help="for one run of the grid; default 60")


def run(arguments: argparse.Namespace, settings: Settings) -> int:
    process.use_one_thread()
    from ..learn.fold import fold
    from ..learn.regression.training import measure

    name, home, environment = arguments.solver, Home(settings.home), dict(os.environ)
    if not os.path.exists(profile_path(name)) or not (binary := find_binary(name, settings, environment)):
        raise Mistake(f"there is no solver {name!r}; see the shims' names, and {PREFIX}{name.upper()}")
    if settings.mode != "learn" or not 0 < arguments.cap < 1e6:
        raise Mistake("training needs the mode 'learn', and a cap between 0 and a million seconds")
    paths = [one for path in arguments.instances for one in (sorted(path.glob("[!.]*")) if path.is_dir() else [path])]
    if missing := next((path for path in paths if not path.is_file()), None if paths else arguments.instances[0]):
        raise Mistake(f"{missing} is not a file, or a folder of files alone")
    solver = load_solver(name, binary, home, environment)
    kind, is_grid = dialect(solver["dialect"]), with_defaults(settings.strategy)["method"] == "regression"
    template = arguments.passed or kind.sample_arguments("{}")
    if not any("{}" in word for word in template):
        raise Mistake("the solver's arguments must have {} where the instance goes")

    for number, path in enumerate(paths, 1):
        words = [word.replace("{}", str(path.absolute())) for word in template]
        if sys.stderr.isatty():
            print(f"\r{number} of {len(paths)}", end="\n" * (number == len(paths)), file=sys.stderr)
        if is_grid:
            try:
                request = kind(solver, binary, Intake(words, environment))
                home.add_record(measure(request, settings, arguments.runs, arguments.cap), wake=False)
            except (StepAside, Unreadable) as reason:
                raise Mistake(f"cannot train on {path}: {str(reason) or 'unreadable instance'}") from None
        else:
            shim = [sys.executable, "-P", "-c", f"from solver_auto.shim import run; run({name!r})", *words]
            subprocess.run(shim, stdin=subprocess.DEVNULL, stdout=subprocess.DEVNULL)
        if not is_grid or number == len(paths):
            fold(home, Random(), PATIENCE_SECONDS)
    print(f"Trained on {len(paths)} instances.")
    return 0
