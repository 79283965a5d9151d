"""`solver-auto history`."""

import csv
import sys
from collections.abc import Iterator
from datetime import datetime, time
from fnmatch import fnmatchcase
from typing import Any

import click

from ..core.exits import Mistake
from ..learner.overview import overview
from ..state.history import belongs
from ..state.home import Home
from ..state.race_log import as_cell
from .options import json_option, only_workload_option, settings_now, subcommand
from .printing import duration, show, table

COLUMNS = "id", "time", "label", "solver", "workload", "instance", "result", "objective", "seconds", "winner"
SHORT_ID = 8  # The last characters of an id are random, and do to name it.


@subcommand("solver-auto history --label 'site 17' --since 2027-01-04")
@click.option("--label", metavar="TEXT", help="Only calls with this label. * stands for any text.")
@only_workload_option
@click.option("--since", metavar="DATE", help="Only calls from then on: 2027-01-04, or 2027-01-04T22:00.")
@click.option("--until", metavar="DATE", help="Only calls up to this time, or to the end of this day.")
@json_option
@click.option("--csv", "as_csv", is_flag=True, help="Print CSV.")
def command(label: str | None, workload: str | None, as_json: bool, as_csv: bool, **dates: str | None) -> None:
    """List past calls, a line for each.

    The last 2,000 are kept. SOLVER_AUTO_LABEL gives a call its label, and `explain` takes its id.
    """
    since, until = _moment(dates["since"] or "1971-01-01", time.min), _moment(dates["until"] or "9000-01-01", time.max)
    rows = [
        row
        for row in map(row_of, overview(Home(settings_now().home, writable=False), workload).last_calls())
        if label is None or fnmatchcase(row["label"], label.replace("[", "[[]"))
        if since <= datetime.fromisoformat(row["time"]).timestamp() <= until
    ][::-1]
    if as_csv:
        sys.stdout.reconfigure(errors="surrogateescape")  # type: ignore[union-attr]
        cells = ([as_cell(one) if isinstance(one, str) else one for one in row.values()] for row in rows)
        csv.writer(sys.stdout).writerows([COLUMNS, *cells])
    else:
        show(rows, as_json, describe)


def _moment(text: str, time_of_day: time) -> float:
    """In local time, unless it names a zone."""
    try:
        moment = datetime.fromisoformat(text)
    except ValueError:
        raise Mistake(f"{text} is not a date; write it as 2027-01-04 or 2027-01-04T22:00") from None
    is_day = len(text) <= len("2027-01-04")
    return (datetime.combine(moment, time_of_day) if is_day else moment).timestamp()


def row_of(call: dict[str, Any]) -> dict[str, Any]:
    about, began = call.get("call", call), int(call["id"].partition("-")[0], 16) / 1e9
    lane: Any = next((lane for lane in call.get("lanes", ()) if lane.get("published")), None)
    cells = (
        call["id"],
        datetime.fromtimestamp(began).astimezone().isoformat(timespec="seconds"),
        about.get("label", ""),
        *belongs(call),
        about.get("instance", ""),
        call.get("status") or call["reason"],
        (lane or call).get("objective"),
        round(call["wall_seconds"] + call.get("startup_seconds", 0), 3) if "lanes" in call else None,
        _winner(call, lane),
    )
    return dict(zip(COLUMNS, cells, strict=True))


def _winner(call: dict[str, Any], lane: Any) -> str:
    if not lane:
        return "a stored answer" if call.get("reused") else "" if "lanes" in call else "left to the real solver"
    if "runs" in lane:
        return str(lane["runs"][0]) + ", tuned" * bool(lane["runs"][1])
    return "tuned settings" if lane["configuration"] else "your own settings"


def describe(rows: list[dict[str, Any]]) -> Iterator[str]:
    if not rows:
        yield "There is no such call."
        return
    yield from table(map(_cells, rows), ("Id", "Time", "Label", "Solver", "Result", "Objective", "Took", "Winner"))


def _cells(row: dict[str, Any]) -> list[str]:
    seconds, objective = row["seconds"], row["objective"]
    return [
        row["id"][-SHORT_ID:],
        row["time"][:19].replace("T", " "),
        row["label"],
        row["solver"],
        row["result"],
        "" if objective is None else f"{objective:.10g}",
        "" if seconds is None else duration(seconds),
        row["winner"],
    ]
