"""`solver-auto export`."""

from typing import Any

import click

from ..core.shapes import Snapshot
from ..core.space import is_warm
from ..learner.accounts import whole_tally
from ..state import snapshots
from ..state.home import Home
from .lookup import home_of, learned, sample_configurator
from .options import json_option, settings_now, solver_argument, subcommand, workload_option
from .printing import complain, counted, show, values
from .status import title


@subcommand("solver-auto export scip > scip.set")
@solver_argument
@workload_option
@json_option
def command(solver: str, workload: str | None, as_json: bool) -> None:
    """Print the champion in the solver's own form.

    That is a command line, a .prm file, a .set file or an options file. It is the champion of the workload with the
    most calls, and leaves out your own settings. Without a shim, nothing checks its answers.
    """
    settings = settings_now(workload)
    snapshot = learned(solver, settings)
    _name_others(solver, snapshot, home_of(settings))
    champion = next((one["values"] for one in snapshot["best"] if not is_warm(one["values"])), {})
    if is_warm(snapshot["best"][0]["values"]):
        complain("the champion starts from the last basis, which only the shim has; these settings need none")
    with sample_configurator(solver, settings, is_lp="problem" in snapshot["workload"]) as configurator:
        text = configurator.export(champion, snapshot["races"][-1]["features"])
    if as_json:
        show({**snapshot["workload"], "configuration": champion, "exported": text}, True, list)
    else:
        click.echo(text, nl=False)


def _name_others(solver: str, chosen: Snapshot, home: Home) -> None:
    def named(snapshot: Snapshot) -> str:
        workload: Any = snapshot["workload"]
        own = f" with {values(workload['pinned'])}" * bool(workload["pinned"])
        return f"{title(workload)}{own} ({counted(whole_tally(snapshot)['calls'], 'call')})"

    every = filter(None, (snapshots.view(home, key).snapshot for key in snapshots.keys(home, solver)))
    if others := [named(one) for one in every if one["workload"] != chosen["workload"]]:
        complain(f"this is the champion of {named(chosen)}; there is also {'; '.join(others)}")
