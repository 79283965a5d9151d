"""Fold the pending records into the model and the pool now.

A detached learner does this after each call. Where a call's children do not outlive it, as in a container, run this.
"""

from __future__ import annotations

import argparse
import os
import sys
from random import Random

from ..core import process
from ..core.settings import Settings
from ..state.home import Home

EXAMPLE = "cadical-auto f.cnf; solver-auto learn"
PATIENCE_SECONDS = 20


def add_arguments(parser: argparse.ArgumentParser) -> None:
    """It has none."""


def run(arguments: argparse.Namespace, settings: Settings) -> int:
    process.use_one_thread()
    from ..learn.fold import fold

    home = Home(settings.home)
    solves, problems = fold(home, Random(), PATIENCE_SECONDS) if os.path.isdir(home.records) else ([], [])
    print(f"Learned from {len(solves)} new {'call' if len(solves) == 1 else 'calls'}.")
    for problem in problems:
        print(f"solver-auto: some records are still pending: {problem}", file=sys.stderr)
    return bool(problems)
