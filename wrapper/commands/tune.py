"""`solver-auto tune`."""

import time
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import click

from ..core.exits import Mistake
from ..jobs.workers import start_workers
from . import options
from .lookup import jobs_for, main_workload
from .printing import complain, counted, duration, progress, show, table, values


@options.subcommand("solver-auto tune highs models --budget 10m", is_passing=True)
@options.solver_argument
@options.files_argument
@click.option("--budget", default="10m", metavar="TIME", callback=options.budget, help="By the clock. Default: 10m.")
@options.jobs_option
@options.scheduler_option
@options.workload_option
@options.json_option
def command(solver: str, files: Sequence[Path], budget: float, passed: list[str], **how: Any) -> None:
    """Spend idle time on a search for better parameters.

    FILES are files or folders, or - for a list on stdin. Without any it uses the calls that the `keep` setting has
    kept. After -- give the options that your calls have, since learning is kept apart by them.

    It stands still while any call runs. A quarter of the instances are held back, to measure the gain and to compare
    the champion's answers with those of your own settings. It exits with 1 if one differs.
    """
    from ..jobs.tuning import Subject, Tuning

    settings, started = options.settings_now(how["workload"], to_write=True), time.monotonic()
    if settings.mode != "learn":
        raise Mistake("tuning writes state; set the mode to 'learn'")
    subjects = [Subject(name, job) for name, job in jobs_for(solver, files, passed, settings)]
    with start_workers(settings, how["scheduler"], how["jobs"]) as workers, progress("Tuning", budget) as advance:
        tuning = Tuning(
            workers, subjects, budget - (time.monotonic() - started), lambda: advance(time.monotonic() - started)
        )
        tuning.search()
        judged = tuning.judge()
    errors = [f"{subject.name}: {subject.error}" for subject in subjects if subject.error]
    if not tuning.trials and errors:
        raise Mistake(f"cannot tune on {errors[0]}; try that call with {solver}-auto, then `solver-auto explain`")
    for error in errors:
        complain(f"left out {error}")
    snapshot = main_workload(solver, settings, workers.home, latest=True)
    own, ours = (sum(one[key] for one in judged) for key in ("own_seconds", "seconds"))
    result = {
        "runs": tuning.trials,
        "tuned_on": sum(bool(subject.known["tried"]) for subject in tuning.training),
        "champion": snapshot and snapshot["best"][0]["values"],
        "held_back": len(tuning.held_back),
        "judged": judged,
        "own_seconds": own,
        "seconds": ours,
        "speedup": own / ours if judged else None,
        "audited": sum(one["is_audited"] for one in judged),
        "wrong": [one["instance"] for one in judged if one["is_wrong"]],
    }
    show(result, how["as_json"], describe)
    if result["wrong"]:
        raise SystemExit(1)


def describe(result: dict[str, Any]) -> Iterator[str]:
    gain = "not measured: it takes two instances, and time for your own settings to solve one"
    if result["judged"]:
        times = f"{duration(result['seconds'])} against {duration(result['own_seconds'])} with your own settings"
        gain = f"{result['speedup']:.2f}x on {counted(len(result['judged']), 'held-back instance')}: {times}"
    audit = f"{counted(result['audited'], 'answer')} compared with those of your own settings; "
    audit += f"wrong on {', '.join(result['wrong'])}, and quarantined" if result["wrong"] else "none differs"
    yield f"Made {counted(result['runs'], 'run')} on {counted(result['tuned_on'], 'instance')}."
    yield from table([("champion", values(result["champion"])), ("gain", gain), ("audit", audit)])
