"""`solver-auto link`."""

import os
import sys
from collections.abc import Sequence
from pathlib import Path

import click

from ..core.exits import Mistake
from ..engines.discovery import PORTFOLIOS, find_binary, solver_names
from .options import SolverName, settings_now, subcommand
from .printing import complain, say


@subcommand('solver-auto link ~/shims; PATH="$HOME/shims:$PATH" python model.py')
@click.argument("folder", metavar="DIR", type=click.Path(file_okay=False, path_type=Path))
@click.argument("solvers", nargs=-1, type=SolverName())
def command(folder: Path, solvers: Sequence[str]) -> None:
    """Put shims in DIR under the solvers' own names.

    By default, for every solver that is installed. One that you have added gets NAME-auto too. `mip` puts mip-auto
    there as cbc. Nothing is overwritten: it exits with 1 if another file is in the way.
    """
    settings, scripts = settings_now(), Path(sys.argv[0]).resolve().parent
    installed = (
        name for name in solver_names() if name not in PORTFOLIOS and find_binary(name, settings, dict(os.environ))
    )
    links = {}
    for name in solvers or installed:
        if (shim := scripts / f"{name}-auto").exists():
            links[folder / ("cbc" if name == "mip" else name)] = shim
        else:
            links |= dict.fromkeys([folder / name, folder / shim.name], scripts / "solver-auto-shim")
    if not links:
        raise Mistake("no solver is installed; `solver-auto doctor` shows where they were looked for")
    folder.mkdir(parents=True, exist_ok=True)
    in_the_way = [path for path, shim in links.items() if os.path.lexists(path) and path.resolve() != shim.resolve()]
    for path, shim in links.items():
        if path in in_the_way:
            complain(f"{path} exists, and was left as it is; move it, or take another folder")
        elif not os.path.lexists(path):
            path.symlink_to(shim)
            say(f"{path} -> {shim}")
    if in_the_way:
        raise SystemExit(1)
