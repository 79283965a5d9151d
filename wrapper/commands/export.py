"""`solver-auto export`."""

import click

from ..core.space import is_warm
from .lookup import learned, sample_configurator
from .options import json_option, settings_now, solver_argument, subcommand, workload_option
from .printing import complain, show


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
    champion = next((one["values"] for one in snapshot["best"] if not is_warm(one["values"])), {})
    if is_warm(snapshot["best"][0]["values"]):
        complain("the champion starts from the last basis, which only the shim has; these settings need none")
    with sample_configurator(solver, settings, is_lp="problem" in snapshot["workload"]) as configurator:
        text = configurator.export(champion, snapshot["races"][-1]["features"])
    if as_json:
        show({**snapshot["workload"], "configuration": champion, "exported": text}, True, list)
    else:
        click.echo(text, nl=False)
