"""`solver-auto features`."""

import time
from collections.abc import Iterator
from typing import Any

import click

from ..core.exits import Mistake, StepAside
from ..instances.cnf.dimacs import Cnf
from ..instances.instance import Unreadable
from .options import json_option, subcommand
from .printing import show, table


@subcommand("solver-auto features problem.cnf --set large --json")
@click.argument("file", type=click.Path(exists=True, dir_okay=False))
@click.option("--set", "size", type=click.Choice(["basic", "small", "large"]), default="small", help="Default: small.")
@json_option
def command(file: str, size: str, as_json: bool) -> None:
    """Compute Hutter and Hamadi's features of a CNF file.

    Each group of them is shown with the seconds that it took.
    """
    groups = {}
    try:
        content, started = Cnf(file).load(), time.process_time()
    except StepAside, Unreadable, ValueError, EOFError:
        raise Mistake(
            f"{file} is not DIMACS CNF with a true header, or is over 4 GiB; see whether a solver reads it"
        ) from None
    for name, features in content.feature_groups(size):
        groups[name] = {"seconds": round(time.process_time() - started, 4), "features": features}
        started = time.process_time()
    show(groups, as_json, describe)


def describe(groups: dict[str, Any]) -> Iterator[str]:
    for name, group in groups.items():
        yield f"{name}: {group['seconds']} s"
        yield from table((key, f"{value:.5g}") for key, value in group["features"].items())
