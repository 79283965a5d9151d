"""What calls have cost, and what they have got.

A lane of the user's own settings is nearly always cut short by a faster one. So a few calls, taken at random, run those
settings alone. These *yardsticks* keep the model's idea of them true, and with it the speed-up that `status` gives.
"""

import math
from collections import defaultdict
from collections.abc import Iterable
from typing import Any

from ..core.shapes import LaneRecord, Record, Snapshot, Tally
from ..engines.answer import FAILED, KILLED, REFUSED, STOPPED
from ..methods.chooser import YARDSTICK
from ..methods.evidence import answer_seconds, cpu_seconds, gap, is_own, prediction_error
from ..state.snapshots import View

MOST_RECENT = 20  # Whole records, which every fold writes again.
MOST_MOMENTS = 120  # As many points as a chart can show,
LEADERS = 4  # and as many lines.
QUIET_CALLS = 50  # The first calls are for learning. A yardstick would soon be out of date.
ENOUGH_YARDSTICKS = 6  # Each gives up the gain of one call, so later ones are rare.
_SHOWN = ("calls", "seconds", "predictions", "error")


def yardstick_share(snapshot: Snapshot) -> float:
    if snapshot["tally"].get("calls", 0) < QUIET_CALLS:
        return 0.0
    return 1 / 16 if snapshot["tally"].get("yardsticks", 0) < ENOUGH_YARDSTICKS else 1 / 256


def add(tallies: Iterable[Tally]) -> Tally:
    """A sum that nothing has added to is 0."""
    total: Tally = defaultdict(int)
    for tally in tallies:
        for name, value in tally.items():
            total[name] += value
    return total


def whole_tally(snapshot: Snapshot) -> Tally:
    return add([snapshot["tally"], *snapshot["merged"].values()])


def ledger(seen: View) -> Any:
    """With the view's records added."""
    book = seen.snapshot or {"folded": [], "counts": {}, "recent": [], "retired": {}}
    for record in seen.records.values():
        if "reason" in record:
            counts = book["counts"].setdefault(record["solver"], {})
            counts[record["reason"]] = counts.get(record["reason"], 0) + 1
        elif "reused" in record:
            reused = book.setdefault("reused", {})
            reused[record["solver"]] = reused.get(record["solver"], 0) + 1
        else:
            book["retired"] = add([book["retired"], whole_tally(record)])
    return book


def count(snapshot: Snapshot, record: Record) -> None:
    if record.get("uncounted"):
        return
    tally = snapshot["tally"] = {
        key: round(sum_, 4) for key, sum_ in add([snapshot["tally"], _entries(record)]).items()
    }
    if record.get("training"):
        return
    snapshot["recent"] = [*snapshot["recent"], record][-MOST_RECENT:]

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
    entries |= {"failed": record["status"] in (FAILED, REFUSED)}
    entries |= {"yardsticks": any(lane.get("why") == YARDSTICK for lane in record["lanes"])}
    own = next((lane for lane in reversed(record["lanes"]) if is_own(lane)), None)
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
