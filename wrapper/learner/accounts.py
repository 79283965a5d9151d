"""What calls have cost and saved.

A lane of the user's own settings is nearly always cut short by a faster one, which bounds the saving but does not
measure it. So a few calls, taken at random, run those settings alone. These *yardsticks* show how the model's
predictions for them compare with real runs, and that ratio scales its predictions for all the other calls.
"""

import math
from collections import defaultdict
from collections.abc import Iterable
from typing import Any

from ..core.shapes import LaneRecord, Record, Snapshot, Tally
from ..engines.answer import KILLED, STOPPED
from ..methods.chooser import YARDSTICK
from ..methods.evidence import answer_seconds, cpu_seconds, gap, prediction_error

MOST_RECENT = 20
MOST_MOMENTS = 120
LEADERS = 4
QUIET_CALLS = 100  # The first calls are for learning. A yardstick would soon be out of date.
FEWEST_YARDSTICKS, ENOUGH_YARDSTICKS, MOST_YARDSTICKS = 3, 6, 200
_STUDENT = (2.92, 2.35, 2.13, 2.02, 1.94, 1.89, 1.86, 1.83, 1.81, 1.8)  # For 90%, from two degrees of freedom.
_SHOWN = ("calls", "seconds", "foreseen_seconds", "foreseen_own_seconds", "own_saving", "predictions", "error")


def yardstick_share(snapshot: Snapshot) -> float:
    if snapshot["tally"].get("calls", 0) < QUIET_CALLS:
        return 0.0
    return 1 / 64 if len(snapshot["yardsticks"]) < ENOUGH_YARDSTICKS else 1 / 256


def add(tallies: Iterable[Tally]) -> Tally:
    """A sum that nothing has added to is 0."""
    total: Tally = defaultdict(int)
    for tally in tallies:
        for name, value in tally.items():
            total[name] += value
    return total


def whole_tally(snapshot: Snapshot) -> Tally:
    return add([snapshot["tally"], *snapshot["merged"].values()])


def count(snapshot: Snapshot, record: Record) -> None:
    if record.get("uncounted"):
        return
    tally = snapshot["tally"] = {
        key: round(sum_, 4) for key, sum_ in add([snapshot["tally"], _entries(record)]).items()
    }
    if record.get("training"):
        return
    snapshot["recent"] = [*snapshot["recent"], record][-MOST_RECENT:]
    if "own_seconds" in record and any(lane.get("why") == YARDSTICK for lane in record["lanes"]):
        yardstick = record["wall_seconds"], record["own_seconds"], record["status"] == KILLED
        snapshot["yardsticks"] = [*snapshot["yardsticks"], yardstick][-MOST_YARDSTICKS:]

    # The history thins out as it grows, so that it always spans the workload's life.
    stride = 1 << max(0, math.ceil(math.log2(tally["calls"] / MOST_MOMENTS)))
    if tally["calls"] % stride == 0:
        leaders = sorted((one for one in snapshot["pool"] if one["wins"]), key=lambda one: -one["mu"])[:LEADERS]
        snapshot["history"] = [one for one in snapshot["history"] if one["tally"]["calls"] % stride == 0]
        snapshot["history"].append(
            {
                "unix_time": record["unix_time"],
                "tally": {key: tally.get(key, 0) for key in _SHOWN},
                "leaders": {member["id"]: member["mu"] for member in leaders},
            }
        )


def _entries(record: Record) -> Tally:
    if record.get("training"):
        return {"trials": len(record["lanes"]), "trial_seconds": cpu_seconds(record)}
    seconds = record["wall_seconds"] + record.get("startup_seconds", 0)
    entries = {"calls": 1, "seconds": seconds, "cpu_seconds": cpu_seconds(record)}
    entries |= {"killed": record["status"] == KILLED, "stopped": record["status"] == STOPPED}
    if "own_seconds" in record:
        entries |= {"foreseen_seconds": seconds, "foreseen_own_seconds": record["own_seconds"]}
    if own := next((lane for lane in reversed(record["lanes"]) if not lane["configuration"]), None):
        entries |= {"own_runs": 1, "own_cut_short": own["outcome"] == "lost"}
        entries |= {"own_saving": own["wall_seconds"] - seconds}
    if (error := prediction_error(record)) is not None:
        low, _, high = record["predicted"]
        entries |= {"predictions": 1, "error": error, "held": low <= (answer_seconds(record) or 0) <= high}
    return entries | _quality(record["lanes"], own)


def _quality(lanes: list[LaneRecord], own: LaneRecord | None) -> Tally:
    """Of a MIP that stopped at its limit: the gap of what the caller got, and of what their own settings had found."""
    stopped = [lane for lane in lanes if lane["outcome"] == "stopped" and lane["bound"] is not None]
    if not stopped or not own or own["outcome"] != "stopped":
        return {}
    won = [lane for lane in lanes if lane["outcome"] == "won"]
    bound = won[0]["objective"] if won else stopped[0]["bound"]
    ours, theirs = min(gap(lane["objective"], bound) for lane in won or stopped), gap(own["objective"], bound)
    return {"compared": 1, "better": ours < theirs, "gap": ours, "own_gap": theirs}


def saving(tally: Tally, yardsticks: list[tuple[float, float, bool]]) -> dict[str, Any]:
    """In seconds. With too few yardsticks it is a lower bound, from the calls in which the user's settings raced."""
    result = {"yardsticks": len(yardsticks), "predicted": tally["foreseen_own_seconds"] - tally["foreseen_seconds"]}
    result |= {key: int(tally[key]) for key in ("own_runs", "own_cut_short")}
    if (count := len(yardsticks)) < FEWEST_YARDSTICKS:
        return result | {"seconds": tally["own_saving"], "interval": None, "is_lower_bound": True}
    predicted = sum(one for _, one, _ in yardsticks)
    ratio = sum(taken for taken, _, _ in yardsticks) / predicted
    deviation = math.sqrt(sum((taken - ratio * one) ** 2 for taken, one, _ in yardsticks) * count / (count - 1))
    # Runtimes are skewed, so the interval is even on a log scale.
    reach = math.exp(_STUDENT[min(count - FEWEST_YARDSTICKS, len(_STUDENT) - 1)] * deviation / predicted / (ratio or 1))
    ratios = [ratio / reach, ratio, ratio * reach]
    low, middle, high = (one * tally["foreseen_own_seconds"] - tally["foreseen_seconds"] for one in ratios)
    is_cut = any(cut for *_, cut in yardsticks)
    return result | {"seconds": middle, "interval": [low, high], "is_lower_bound": is_cut, "ratios": ratios}
