"""`solver-auto batch`."""

import contextlib
import os
import sys
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import click

from ..core.exits import Mistake, StepAside
from ..core.settings import Settings
from ..engines.answer import FAILED, KILLED, REFUSED, SOLVED
from ..engines.discovery import find_binary, not_found, profile_path
from ..engines.profile import read_profile
from ..engines.request import look_at
from ..instances.compressed import plain_bytes
from ..jobs.backlog import Backlog, Claim, Row
from ..jobs.job import Done, Job
from ..jobs.workers import OUT, start_workers
from ..learner.ordering import ordered
from ..methods.embedding import evaluate, expand
from ..methods.registry import read_plan
from . import options
from .lookup import arguments_for, dialect_of, home_of, main_workload
from .printing import complain, counted, progress, say

_FAILURES = ("solver error", "missing instance", "not one model file", "unreadable model")


@options.subcommand("solver-auto batch cbc --out results models -- {} -sec 60 -solve -solu {out}.sol", is_passing=True)
@options.solver_argument
@options.files_argument
@click.option("--out", required=True, type=click.Path(file_okay=False, path_type=Path), help="For outputs and summary.")
@options.jobs_option
@options.scheduler_option
@click.option("--order", default="predicted", metavar="KEY", help="predicted (default), size, name, given, a feature.")
@click.option("--descending", is_flag=True, help="Reverse the order.")
@click.option("--grouped", is_flag=True, help="Keep the instances of each folder together.")
@options.workload_option
def command(solver: str, files: Sequence[Path], out: Path, passed: list[str], **how: Any) -> None:
    """Solve many instances, one on each core, learning on the way.

    FILES are files or folders; without any, or with -, a list is read from stdin. After -- give the solver's options,
    or its whole command line with {} for the instance. {out} there starts the name of a file in the output folder.

    Run again, it does only what is left, changed or failed. It exits with 1 if anything failed.
    """
    settings, kind = options.settings_now(how["workload"]), dialect_of(solver)
    if not files and sys.stdin.isatty():
        raise Mistake("name some files or folders, or pipe in a list of them")
    if not how["scheduler"] and not find_binary(solver, settings, dict(os.environ)):
        raise Mistake(not_found(solver, settings))
    paths = options.instances(files or [Path("-")], kind.instance_format, skipping=out)
    backlog = Backlog(out, solver, passed)
    left = [path for path in paths if not backlog.row(path)]
    keys = _keys(left, how["order"], kind.instance_format, solver, settings)
    left = [*map(Path, ordered([*keys], keys, how["descending"], how["grouped"]))]

    template = [word.replace("{out}", OUT) for word in passed]

    def jobs() -> Iterator[tuple[Claim, Job, str]]:
        for path in left * 2:  # The second time round, for those that an overlapping run had claimed, and then died.
            if claim := backlog.claim(path):
                try:
                    if not path.is_file():
                        raise Mistake("it is not a file")
                    streams: Any = {"stdout": str(claim.drafts[".out"]), "stderr": str(claim.drafts[".err"])}
                    yield claim, Job(solver, arguments_for(kind, path, template), {}, **streams), str(claim.stem)
                except Mistake as error:
                    backlog.finish(claim, {"status": FAILED, "note": str(error)})

    try:
        with (
            start_workers(settings, how["scheduler"], how["jobs"]) as workers,
            progress("Solving", len(left)) as advance,
        ):
            for number, (claim, done) in enumerate(workers.run(jobs(), backlog.renew_claims), 1):
                backlog.finish(claim, _result(done, solver, kind.instance_format))
                advance(number)
    finally:
        backlog.summarise()
    _conclude([row for path in paths if (row := backlog.row(path))], len(paths), out)


def _keys(paths: list[Path], order: str, instance_format: str, solver: str, settings: Settings) -> dict[str, Any]:
    """Easy instances come first, as they teach as much for less (Fitzgerald, sections 5.4 and 7.2.3)."""
    if order in ("given", "name"):
        return {str(path): str(path) if order == "name" else index for index, path in enumerate(paths)}
    snapshot = main_workload(solver, settings, home_of(settings)) if order == "predicted" else None
    plan = snapshot and read_plan(home_of(settings), snapshot["workload"])
    keys: dict[str, Any] = dict.fromkeys(map(str, paths), 0.0)
    for path in keys:
        with contextlib.suppress(OSError, StepAside):
            if order == "size" or (order == "predicted" and not (plan and "level" in plan)) or not Path(path).is_file():
                keys[path] = plain_bytes(path)
            elif plan:
                keys[path] = evaluate(plan["level"], expand(plan["basis"], look_at(instance_format, path).features))
            elif order in (features := look_at(instance_format, path).features):
                keys[path] = features[order]
            else:
                raise Mistake(f"cannot order by {order!r}; use predicted, size, name, given, {', '.join(features)}")
    return keys


def _result(done: Done, solver: str, instance_format: str) -> Row:
    row: Row = {"seconds": round(done.seconds, 3), "exit_code": done.exit_code, "status": FAILED}
    if "error" in done.receipt:
        return row | {"note": done.receipt["error"]}
    if reason := done.receipt.get("aside"):
        row["note"] = f"left to the real solver: {reason}"
        if instance_format == "cnf":
            codes = read_profile(profile_path("cadical" if solver == "sat" else solver))["grammar"]["exit_codes"]
            row["status"] = codes.get(str(done.exit_code), FAILED)
        elif not done.exit_code:
            row["status"] = "unknown"
        row["status"] = FAILED if reason in _FAILURES else row["status"]
    elif reused := done.receipt.get("reused"):
        row |= {"status": reused["status"], "objective": reused["objective"], "note": "a stored answer"}
    else:
        record = done.receipt["records"][0]
        lane: Any = next((lane for lane in record["lanes"] if lane["published"]), {})
        configuration = {"solver": lane["runs"][0], **lane["runs"][1]} if "runs" in lane else lane.get("configuration")
        row |= {"status": record["status"], "objective": lane.get("objective"), "configuration": configuration}
        if record["status"] in (KILLED, REFUSED) or (record["status"] == SOLVED and done.exit_code == 1):
            row |= {"status": FAILED, "note": "it was killed, had no licence, or could not write its files"}
    solved = "satisfiable" if instance_format == "cnf" else "optimal"
    return row | {"status": solved if row["status"] == SOLVED else row["status"]}


def _conclude(rows: list[Row], count: int, out: Path) -> None:
    failed = [row for row in rows if row["status"] == FAILED]
    for row in failed:
        complain(f"{row['instance']} failed ({row.get('note') or 'solver error'}); see {out / row['output']}")
    if sys.stderr.isatty():
        elsewhere = f" Another run has the other {count - len(rows)}." * (len(rows) < count)
        say(f"{len(rows) - len(failed)} of {counted(count, 'instance')} done; see {out / 'summary.csv'}.{elsewhere}")
    if failed:
        raise SystemExit(1)
