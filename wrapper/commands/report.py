"""`solver-auto report`."""

import heapq
import time
from operator import itemgetter
from pathlib import Path
from typing import Any

import click

from ..core.shapes import Record
from ..learner.overview import overview
from ..state.home import Home
from .lookup import catch_up
from .options import only_workload_option, settings_now, subcommand
from .printing import duration, say, write_page
from .status import facts, summary, title

MOST_CHARTED = 6


@subcommand("solver-auto report --out report.html")
@click.option("--out", required=True, type=click.Path(dir_okay=False, path_type=Path), help="The HTML file to write.")
@only_workload_option
def command(out: Path, workload: str | None) -> None:
    """Write one self-contained page of charts.

    The six workloads that took the most time get charts. The page names the files of recent calls.
    """
    found = overview(Home(catch_up(settings := settings_now()).path, writable=False), workload)
    status, sections = summary(found, settings), []
    pairs = sorted(zip(status["workloads"], found.workloads, strict=True), key=lambda pair: -pair[0]["seconds"])
    for rank, (about, (snapshot, _)) in enumerate(pairs):
        section: dict[str, Any] = {"title": title(about), "facts": facts(about), "charts": [], "leaders": []}
        if rank < MOST_CHARTED:
            from .charts import charts

            section["charts"] = [*charts(snapshot, about, found.home)]
            section["leaders"] = heapq.nlargest(5, (one for one in snapshot["pool"] if one["wins"]), itemgetter("mu"))
        sections.append(section | {"calls": [*map(_call, reversed(snapshot["recent"]))]})
    write_page(out, "report.html", status=status, sections=sections)
    say(f"Wrote {out}.")


def _call(record: Record) -> list[str]:
    return [
        time.strftime("%Y-%m-%d %H:%M:%S", time.localtime(record["unix_time"])),
        record["call"].get("label") or record["call"]["instance"],
        record["status"],
        duration(record["wall_seconds"]),
        duration(record["predicted"][1]) if "predicted" in record else "",
    ]
