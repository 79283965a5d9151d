"""`solver-auto explain`."""

import time
from collections.abc import Iterator
from typing import Any

import click

from ..core.exits import Mistake
from ..core.shapes import LaneRecord, Record
from ..engines.answer import SOLVED, STOPPED, UNSATISFIABLE
from ..learner.overview import overview
from ..methods.evidence import is_own
from ..state.home import Home
from .history import SHORT_ID
from .options import json_option, only_workload_option, settings_now, subcommand
from .printing import counted, duration, show, table, values
from .repeat import command_line
from .status import title

_CHECKS = {
    SOLVED: "its solution was checked against the instance",
    UNSATISFIABLE: "unsatisfiability cannot be checked; no lane claimed a model",
    STOPPED: "its incumbent, if any, was checked, and was the best",
}
_OUTCOMES = {"lied": "failed the check", "doubted": "could not be trusted", "refused": "no licence"}
_OUTCOMES["declined"] = "cannot take this model"


@subcommand("solver-auto explain 2")
@click.argument("call", default="1")
@only_workload_option
@json_option
def command(call: str, workload: str | None, as_json: bool) -> None:
    """Show what one call did, and how to repeat it.

    CALL is an id from `history`, or counts back from 1, the last call.
    """
    settings = settings_now()
    calls, wanted = overview(Home(settings.home, writable=False), workload).last_calls(), call.replace("last", "1")
    named = (one for number, one in enumerate(calls, 1) if wanted in (str(number), one["id"], one["id"][-SHORT_ID:]))
    if not (record := next(named, None)):
        raise Mistake(f"there is no call {call}; `solver-auto history` lists those that are kept")
    if "lanes" not in record:
        what = (
            f"went to the real {record['solver']}: {record['reason']}" if "reason" in record else "got a stored answer"
        )
        lines = [f"Call {record['id']} {what}"]
        if race := next((one for one in calls if "lanes" in one), None):
            lines.append(f"`solver-auto explain {race['id'][-SHORT_ID:]}` shows the last race before it.")
        show(record | {"stepped_aside": record.get("reason")}, as_json, lambda _: lines)
        return
    lanes = record["lanes"]
    winner = next((lane for lane in lanes if lane.get("published")), None)
    explanation = {
        **{key: record.get(key) for key in ("id", "unix_time", "workload", "status", "features")},
        **record["call"],
        "seconds": record["wall_seconds"],
        "predicted": dict(zip(("low", "seconds", "high"), record.get("predicted", ()), strict=False)),
        "lanes": lanes,
        "winner": winner and lanes.index(winner) + 1,
        "checks": _checks(record, winner),
        "command": winner and command_line(record, winner, settings),
    }
    show(explanation, as_json, describe)


def _checks(record: Record, winner: LaneRecord | None) -> str:
    if not winner:
        return "none: nothing was published, or the call was suspended"
    if is_own(winner):
        return "none needed: the answer is from your own settings"
    return _CHECKS.get(record["status"], "none: there was no answer")


def describe(call: dict[str, Any]) -> Iterator[str]:
    predicted = {key: duration(seconds) for key, seconds in call["predicted"].items()}
    facts = {
        "solver": title(call["workload"]),
        "label": call.get("label"),
        "instance": call["instance"],
        "your settings": values(call["workload"]["pinned"], ""),
        "features": values(call["features"], ""),
        "predicted": "{seconds} (90%: {low} to {high})".format(**predicted) if predicted else "too little was known",
        "outcome": f"{call['status']} after {duration(call['seconds'])}",
        "width": f"{counted(len(call['lanes']), 'lane')}: {call['width']}",
        "winner": f"lane {call['winner']}" if call["winner"] else "",
        "checks": call["checks"],
    }
    yield f"Call {call['id']}, at {time.strftime('%Y-%m-%d %H:%M:%S', time.localtime(call['unix_time']))}"
    yield from table((name, text) for name, text in facts.items() if text)
    yield ""
    head = "Lane", "Why", "From", "Predicted", "Ran", "Outcome", "Configuration"
    yield from table((_lane(lane, number) for number, lane in enumerate(call["lanes"], 1)), head)
    if call["command"]:
        yield from ("", "To repeat the winning run:", f"  {call['command']}")


def _lane(lane: LaneRecord, number: int) -> list[object]:
    predicted = duration(lane["predicted_seconds"]) if "predicted_seconds" in lane else ""
    outcome = _OUTCOMES.get(lane["outcome"], lane["outcome"]) + ", quarantined" * lane["blamed"]
    configuration = (
        f"{lane['runs'][0]} {values(lane['runs'][1], '')}" if "runs" in lane else values(lane["configuration"])
    )
    times = duration(lane["start_seconds"]), predicted, duration(lane["wall_seconds"])
    return [number, lane["why"], *times, outcome, configuration]
