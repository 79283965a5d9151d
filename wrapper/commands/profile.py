"""`solver-auto profile new` and `profile check`."""

import os
import re
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import click

from ..core.exits import Mistake
from ..core.settings import NAMES, PLAIN_NAME
from ..engines.discovery import PORTFOLIOS, find_binary, not_found, solver_names, user_profile_path
from .options import json_option, settings_now, solver_argument, subcommand
from .printing import complain, counted, say, show

_FILE = click.Path(exists=True, dir_okay=False, path_type=Path)


@click.group(epilog="\b\nExample: solver-auto profile check picosat")
def command() -> None:
    """Add a solver of your own, and check its profile."""


@subcommand("solver-auto profile new picosat --pcs picosat.pcs")
@click.argument("name")
@click.option("--pcs", type=_FILE, help="The solver's parameters, in either PCS format.")
def new(name: str, pcs: Path | None) -> None:
    """Draft the profile of the SAT solver NAME.

    Limits, output options and names that the solver's help does not have are left out, as comments.
    """
    from .authoring.drafting import draft, help_text

    if not re.fullmatch(PLAIN_NAME, name) or name.lower() in (*NAMES, *PORTFOLIOS, "cpsat", "visited", "posix"):
        raise Mistake("take a name of letters, digits, - and _ that no setting has; [solvers] can give its path")
    if (path := Path(user_profile_path(name))).exists():
        raise Mistake(f"{path} exists; edit it, or delete it first")
    if name in solver_names():
        complain(f"this profile will be used instead of ours for {name}")
    binary = find_binary(name, settings_now(), dict(os.environ))
    text, left_out = draft(name, pcs, help_text(binary) if binary else None)
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text, "utf-8")
    say(*(f"Left out {parameter}: {why}" for parameter, why in left_out.items()), f"Wrote {path}")
    say(f"Read it, then run `solver-auto profile check {name}` and `solver-auto link DIR {name}`.")


@subcommand("solver-auto profile check picosat")
@solver_argument
@click.argument("files", nargs=-1, type=_FILE)
@json_option
def check(solver: str, files: Sequence[Path], as_json: bool) -> None:
    """Hold a profile to its solver.

    Every value and each end of a range must be accepted, and give the bare solver's answers, on small instances of
    ours and on FILES. So must the shim. It exits with 1 otherwise.
    """
    from .authoring.contract import Contract

    settings = settings_now()
    if solver in PORTFOLIOS:
        raise Mistake(f"{solver} has no profile; check those of its solvers")
    if not (binary := find_binary(solver, settings, environment := dict(os.environ))):
        raise Mistake(not_found(solver, settings))
    result = Contract(solver, binary, environment).check([path.absolute() for path in files])
    show(result, as_json, describe)
    if result["problems"]:
        raise SystemExit(1)


def describe(result: dict[str, Any]) -> Iterator[str]:
    yield f"{result['profile']}: {counted(result['parameters'], 'parameter')}, {counted(result['runs'], 'run')}"
    yield from (f"Note: {note}" for note in result["notes"])
    yield from (f"Problem: {problem}" for problem in result["problems"])
    yield "Mend or remove these, and check again." if result["problems"] else "The profile keeps the contract."


command.add_command(new)
command.add_command(check)
