"""`solver-auto status`."""

from collections.abc import Iterator
from typing import Any

from ..engines.discovery import unknown_solvers
from ..learner.overview import overview
from ..state.home import Home
from .options import json_option, settings_now, subcommand
from .printing import counted, duration, show, table, values


@subcommand("solver-auto status --json")
@json_option
def command(as_json: bool) -> None:
    """Show calls, time saved and champions.

    Also why calls went to the real solver, and any damage to the state.
    """
    settings = settings_now()
    status = overview(Home(settings.home, writable=False)).summary()
    show(status | {"problems": unknown_solvers(settings) + status["problems"]}, as_json, describe)


def title(workload: dict[str, Any]) -> str:
    version = f" {workload['version']}" if workload["version"] != "unknown" else ""
    problem = " on LPs" * ("problem" in workload)
    return f"{workload['solver']}{version}{problem}" + (f", workload {workload['name']}" if workload["name"] else "")


def describe(status: dict[str, Any]) -> Iterator[str]:
    yield f"State: {status['home']}"
    yield f"Calls: {status['calls']:,} ({status['pending']:,} not yet learned from)"
    if not status["calls"] and not status["workloads"]:
        yield "Call a solver as NAME-auto, such as cadical-auto. `solver-auto doctor` shows which are here."
    for workload in status["workloads"]:
        yield from ("", title(workload), *table(facts(workload)))
    for solver, counts in status["stepped_aside"].items():
        rows = [(f"{count:>6}", reason) for reason, count in sorted(counts.items(), key=lambda pair: -pair[1])]
        yield from ("", f"Left to the real {solver}", *table(rows))
    if status["problems"]:
        yield from ("", "Problems", *(f"  {problem}" for problem in status["problems"]))


def facts(workload: dict[str, Any]) -> list[tuple[str, str]]:
    calls = f"{workload['calls']:,}, taking {duration(workload['seconds'])}"
    ends = [
        f"{workload[key]:,} {text}" for key, text in (("stopped", "at a limit"), ("killed", "killed")) if workload[key]
    ]
    steering, quality, held = workload["steering"], workload["quality"], workload["predictions"]
    rows = {
        "your settings": values(workload["pinned"], ""),
        "strategy": values(workload["strategy"], ""),
        "calls": "; ".join([calls, *ends]),
        "tuning": workload["trials"] and counted(workload["trials"], "run"),
        "saved": workload["calls"] and _saving(workload["saved"]),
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


def _saving(saved: dict[str, Any]) -> str:
    amount = "at least " * saved["is_lower_bound"] + duration(saved["seconds"])
    if saved["interval"]:
        low, high = map(duration, saved["interval"])
        return f"{amount} (90%: {low} to {high}), from {saved['yardsticks']} whole runs of your own settings"
    raced = f"{amount} in the {counted(saved['own_runs'], 'call')} that ran your own settings"
    raced += f", {saved['own_cut_short']:,} of them cut short" * bool(saved["own_cut_short"])
    expected = f"; the model expects {duration(saved['predicted'])} in all" * bool(saved["predicted"])
    return (raced if saved["own_runs"] else "not measured, as your own settings have not run") + expected
