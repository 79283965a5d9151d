"""What one race says about each of its configurations."""

import math
from typing import NamedTuple

from ..core.shapes import Configuration, LaneRecord, Record
from ..engines.answer import KILLED

FEWEST_CALLS = 8  # Fewer say too little about a workload.
RECENT_CALLS = 20  # These stand for what the next call will be like.
RECENT_RACES = 40  # A comparison of lanes needs more of them.
BLAME_FACTOR = 5  # A lane that is to blame counts as this many times slower than its race.
KILL_FACTOR = 2  # Likewise for one that was running when the caller gave up.
GAP_FACTOR = 100  # At a limit, a gap of 1% counts like twice the time, and no incumbent like 100 times.
OWN_BOUND_WEIGHT = 0.25  # The caller gets the incumbent, so that counts for more than the lane's proof of it.


class Observation(NamedTuple):
    configuration: Configuration
    seconds: float
    is_bound: bool  # It would have taken longer still.


def cpu_seconds(race: Record) -> float:
    return sum(lane["cpu_seconds"] for lane in race["lanes"])


def is_own(lane: LaneRecord) -> bool:
    return lane.get("is_own", not lane["configuration"])


def net_seconds(lane: LaneRecord) -> float:
    """What it would have taken with a core to itself."""
    return lane["wall_seconds"] - lane.get("waited_seconds", 0)


def answer_seconds(race: Record) -> float | None:
    """Likewise for the call, if a lane has answered it."""
    won = [lane["start_seconds"] + net_seconds(lane) for lane in race["lanes"] if lane["outcome"] == "won"]
    return max(won[0], 1e-4) if won else None


def prediction_error(race: Record) -> float | None:
    """In log seconds, and above 0 if the call took longer."""
    seconds, predicted = answer_seconds(race), race.get("predicted")
    return math.log(seconds / max(predicted[1], 1e-4)) if seconds and predicted else None


def phase_shares(races: list[Record]) -> dict[str, float]:
    """By parameter: the share of their time that lanes without it have spent on the work that it could save."""
    sums: dict[str, tuple[float, float]] = {}
    for lane in (lane for race in races for lane in race["lanes"]):
        for name, seconds in lane.get("phase_seconds", {}).items():
            if name not in lane["configuration"]:
                part, whole = sums.get(name, (0.0, 1e-4))
                sums[name] = part + min(max(seconds, 0), net_seconds(lane)), whole + net_seconds(lane)
    return {name: part / whole for name, (part, whole) in sums.items()}


def observations(race: Record) -> list[Observation]:
    lanes, whole = race["lanes"], race["wall_seconds"]
    by_quality = not any(lane["outcome"] == "won" for lane in lanes) and any(
        lane["outcome"] == "stopped" and None not in (lane["objective"], lane["bound"]) for lane in lanes
    )
    found = []
    for lane in lanes:
        if lane["blamed"]:
            seconds, is_bound = BLAME_FACTOR * whole, True
        elif lane["outcome"] in ("doubted", "lied", "declined"):  # It is charged the time that the answer took.
            seconds, is_bound = whole, True
        elif by_quality and lane["outcome"] == "stopped":
            seconds, is_bound = whole * (1 + GAP_FACTOR * _shortfall(lane, lanes)), False
        elif lane["outcome"] in ("won", "tied", "lost", "stopped"):
            is_bound = lane["outcome"] in ("lost", "stopped")
            seconds = net_seconds(lane) * (KILL_FACTOR if is_bound and race["status"] == KILLED else 1)
        else:
            continue
        found.append(Observation(lane["configuration"], seconds, is_bound))
    return found


def _shortfall(lane: LaneRecord, lanes: list[LaneRecord]) -> float:
    """The gap from the lane's incumbent to the best bound of any lane, mixed with the gap to its own."""
    best = min(gap(lane["objective"], other["bound"]) for other in lanes)
    return (1 - OWN_BOUND_WEIGHT) * best + OWN_BOUND_WEIGHT * gap(lane["objective"], lane["bound"])


def gap(objective: float | None, bound: float | None) -> float:
    if objective is None or bound is None:
        return 1.0
    # Unlike a solver's gap, this still tells incumbents apart where the bound is stuck at 0.
    distance = abs(objective - bound)
    return distance / (distance + max(abs(bound), 1.0))
