"""`solver-auto status`."""

import math
from collections.abc import Iterator
from typing import Any

from ..core.settings import Settings
from ..engines.discovery import unknown_solvers
from ..learner.advice import about_settings
from ..learner.overview import Overview, overview
from ..state.home import Home
from .options import json_option, only_workload_option, settings_now, subcommand
from .printing import counted, duration, show, table, times_as_fast, values

WIDEST_INTERVAL = 1.6


@subcommand("solver-auto status --json")
@only_workload_option
@json_option
def command(workload: str | None, as_json: bool) -> None:
    """Say whether the shims are faster, and show calls and champions.

    Also why calls went to the real solver, and any damage to the state.
    """
    settings = settings_now()
    show(summary(overview(Home(settings.home, writable=False), workload), settings), as_json, describe)


def summary(found: Overview, settings: Settings) -> dict[str, Any]:
    """The verdict is that of the workload that has taken the most time."""
    status = found.summary()
    if main := max(status["workloads"], key=lambda workload: workload["seconds"], default=None):
        subject = f"{main['solver']}-auto" + f", workload {main['name']}" * bool(main["name"])
        verdict = f"{subject}: {speed(main)}."
    elif found.name is not None:
        verdict = f"No call has had the workload name '{found.name}'."
    else:
        verdict = "No call has raced yet. Call a solver as NAME-auto; `solver-auto doctor` shows which are here."
    problems = unknown_solvers(settings) + status["problems"]
    return {"verdict": verdict} | status | {"notes": about_settings(settings), "problems": problems}


def speed(workload: dict[str, Any]) -> str:
    """Against the user's own settings. An interval that spans both sides of 1 widely tells nothing."""
    low, high = workload["speedup_interval"] or (0, math.inf)
    if low < 1 < high and high > WIDEST_INTERVAL * low:
        return f"too early to tell: run `solver-auto compare {workload['solver']} FILES`"
    return times_as_fast(workload["speedup"], [low, high])


def title(workload: dict[str, Any]) -> str:
    version = f" {workload['version']}" if workload["version"] != "unknown" else ""
    problem = " on LPs" * ("problem" in workload)
    return f"{workload['solver']}{version}{problem}" + (f", workload {workload['name']}" if workload["name"] else "")


def describe(status: dict[str, Any]) -> Iterator[str]:
    yield from (status["verdict"], *status["notes"], "", f"State: {status['home']}")
    yield f"Calls: {status['calls']:,} ({status['pending']:,} not yet learned from)"
    yield from (
        f"Stored answers of {solver} were reused in {counted(hits, 'call')}"
        for solver, hits in status["reused"].items()
    )
    for workload in (one for one in status["workloads"] if one["calls"] or one["trials"]):
        yield from ("", title(workload), *table(facts(workload)))
    for solver, counts in status["stepped_aside"].items():
        rows = [(f"{count:>6}", reason) for reason, count in sorted(counts.items(), key=lambda pair: -pair[1])]
        yield from ("", f"Left to the real {solver}", *table(rows))
    if status["problems"]:
        yield from ("", "Problems", *(f"  {problem}" for problem in status["problems"]))


def facts(workload: dict[str, Any]) -> list[tuple[str, str]]:
    calls = f"{workload['calls']:,}, taking {duration(workload['seconds'])}"
    endings = {"stopped": "at a limit", "killed": "killed", "failed": "failed"}
    ends = [f"{workload[key]:,} {text}" for key, text in endings.items() if workload[key]]
    steering, quality, held = workload["steering"], workload["quality"], workload["predictions"]
    is_faster = workload["speedup"] and workload["speedup_interval"][0] > 1
    rows = {
        "your settings": values(workload["pinned"], ""),
        "strategy": values(workload["strategy"], ""),
        "calls": "; ".join([calls, *ends]),
        "tuning": workload["trials"] and counted(workload["trials"], "run"),
        "speed": workload["calls"] and speed(workload),
        "saved": is_faster and f"about {duration(workload['saved']['seconds'])}",
        "note": " ".join(workload["notes"]),
        "quality": quality
        and f"a mean gap of {quality['gap']:.2%} at the limit, against {quality['own_gap']:.2%} with your own"
        f" settings; better in {quality['better']} of {counted(quality['compared'], 'call')}",
        "predictions": held["made"] and f"{held['held'] / held['made']:.0%} of {held['made']:,} in their 90% interval",
        "pinned": steering["pinned"] is not None and values(steering["pinned"]),
        "banned": "; ".join(map(values, steering["banned"])),
        "added": "; ".join(map(values, steering["added"])),
    }
    if not quality and (gaps := {name: gap for name, gap in workload["pinned"].items() if "gap" in name.lower()}):
        rows["quality"] = f"every optimum is within your {values(gaps)}"
    if workload["champion"] is not None:
        rows["champion"] = values(workload["champion"])
        rows["pool"] = f"{counted(len(workload['pool']), 'configuration')}, {len(workload['quarantined'])} quarantined"
    return [(name, text) for name, text in rows.items() if text]
