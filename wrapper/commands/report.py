"""`solver-auto report`."""

import time
from importlib.resources import files
from pathlib import Path
from typing import Any

import click

from ..core.shapes import Record
from ..learner.overview import overview
from ..state.home import Home
from .lookup import catch_up
from .options import settings_now, subcommand
from .printing import duration, plain, say, values
from .status import facts, title

MOST_CHARTED = 6


@subcommand("solver-auto report --out report.html")
@click.option("--out", required=True, type=click.Path(dir_okay=False, path_type=Path), help="The HTML file to write.")
def command(out: Path) -> None:
    """Write one self-contained page of charts.

    The six workloads that took the most time get charts. The page names the files of recent calls.
    """
    import jinja2

    found = overview(Home(catch_up(settings_now()).path, writable=False))
    status, sections = found.summary(), []
    pairs = sorted(zip(status["workloads"], found.workloads, strict=True), key=lambda pair: -pair[0]["seconds"])
    for rank, (workload, (snapshot, _)) in enumerate(pairs):
        section: dict[str, Any] = {"title": title(workload), "facts": facts(workload), "charts": [], "leaders": []}
        if rank < MOST_CHARTED:
            from .charts import charts

            section["charts"] = [*charts(snapshot, workload, found.home)]
            section["leaders"] = sorted((one for one in snapshot["pool"] if one["wins"]), key=lambda one: -one["mu"])[
                :5
            ]
        sections.append(section | {"calls": [*map(_call, reversed(snapshot["recent"]))]})
    environment = jinja2.Environment(autoescape=True, undefined=jinja2.StrictUndefined, trim_blocks=True)
    environment.filters |= {"plain": plain, "values": values}
    template = environment.from_string(files(__package__).joinpath("report.html").read_text("utf-8"))
    out.write_text(template.render(status=status, sections=sections, made=time.strftime("%Y-%m-%d %H:%M")), "utf-8")
    say(f"Wrote {out}.")


def _call(record: Record) -> list[str]:
    return [
        time.strftime("%Y-%m-%d %H:%M:%S", time.localtime(record["unix_time"])),
        record["call"]["instance"],
        record["status"],
        duration(record["wall_seconds"]),
        duration(record["predicted"][1]) if "predicted" in record else "",
    ]
