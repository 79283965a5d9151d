"""Compute Hutter and Hamadi's features of a CNF file, and what each group of them costs."""

from __future__ import annotations

import argparse
import json
import time

from ..core import process
from ..core.exits import Mistake, StepAside
from ..core.settings import Settings
from ..instances.cnf import Cnf
from ..instances.instance import Unreadable

EXAMPLE = "solver-auto features problem.cnf --set large --json"


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("file")
    parser.add_argument("--set", choices=("basic", "small", "large"), default="small", help="default small")
    parser.add_argument("--json", action="store_true", help="print one JSON object")


def run(arguments: argparse.Namespace, settings: Settings) -> int:
    process.use_one_thread()
    groups = {}
    try:
        content, started = Cnf(arguments.file).load(), time.process_time()
    except (StepAside, Unreadable):
        raise Mistake(f"{arguments.file} is not DIMACS CNF with a true header") from None
    for name, features in content.feature_groups(arguments.set):
        groups[name] = {"seconds": round(time.process_time() - started, 4), "features": features}
        if not arguments.json:
            print(
                f"{name}: {groups[name]['seconds']} s",
                *(f"  {key:32} {features[key]:.5g}" for key in features),
                sep="\n",
            )
        started = time.process_time()
    if arguments.json:
        print(json.dumps(groups, indent=2))
    return 0
