"""`solver-auto tune`."""

import os
import re
import time
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import click

from ..core.exits import Mistake
from ..core.settings import Settings
from ..jobs.job import Job
from ..jobs.workers import start_workers
from ..state import kept
from . import options
from .lookup import arguments_for, dialect_of, home_of, main_workload
from .printing import complain, counted, duration, progress, show, table, values

_UNITS = {"": 1, "s": 1, "sec": 1, "m": 60, "min": 60, "h": 3600, "d": 86400}


def _budget(context: click.Context, parameter: click.Parameter, text: str) -> float:
    part = r"(\d{1,7}(?:\.\d+)?) ?(sec|min|[smhd]?) ?"
    parts = re.findall(part, text.lower()) if re.fullmatch(f"(?:{part}){{1,4}}", text.strip().lower()) else []
    if (seconds := sum(float(number) * _UNITS[unit] for number, unit in parts)) < 1:
        raise click.BadParameter("give a second or more, as in 90s, 10m or 1h30m")
    return seconds


@options.subcommand("solver-auto tune highs models --budget 10m", is_passing=True)
@options.solver_argument
@options.files_argument
@click.option("--budget", default="10m", metavar="TIME", callback=_budget, help="By the clock. Default: 10m.")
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
    subjects = [Subject(name, job) for name, job in _jobs(solver, files, passed, settings)]
    if not subjects:
        raise Mistake("there are no instances; name some, or have calls keep theirs with SOLVER_AUTO_KEEP=20")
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


def _jobs(solver: str, files: Sequence[Path], passed: list[str], settings: Settings) -> Iterator[tuple[str, Job]]:
    kind = dialect_of(solver)
    for path in options.instances(files, kind.instance_format):
        if not path.is_file():
            raise Mistake(f"{path} is not a file or a folder")
        yield str(path), Job(solver, arguments_for(kind, path, passed), {})
    if not files:
        for folder, arguments in kept.calls(kept.folder_of(home_of(settings), solver, settings.workload)).items():
            yield os.path.basename(folder), Job(solver, arguments, {}, folder, kept.STDIN)


def describe(result: dict[str, Any]) -> Iterator[str]:
    gain = "not measured: it takes two instances, and time for your own settings to solve one"
    if result["judged"]:
        times = f"{duration(result['seconds'])} against {duration(result['own_seconds'])} with your own settings"
        gain = f"{result['speedup']:.2f}x on {counted(len(result['judged']), 'held-back instance')}: {times}"
    audit = f"{counted(result['audited'], 'answer')} compared with those of your own settings; "
    audit += f"wrong on {', '.join(result['wrong'])}, and quarantined" if result["wrong"] else "none differs"
    yield f"Made {counted(result['runs'], 'run')} on {counted(result['tuned_on'], 'instance')}."
    yield from table([("champion", values(result["champion"])), ("gain", gain), ("audit", audit)])
