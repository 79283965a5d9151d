"""What one race says about each of its configurations."""

from __future__ import annotations

from typing import NamedTuple

from ..core.shapes import Configuration, LaneRecord, Record

BLAME_FACTOR = 5  # A lane that is to blame counts as this many times slower than its race.
GAP_FACTOR = 100  # At a limit, a gap of 1% counts like twice the time, and no incumbent like 100 times.
OWN_BOUND_WEIGHT = 0.25  # The caller gets the incumbent, so that counts for more than the lane's proof of it.


class Observation(NamedTuple):
    configuration: Configuration
    seconds: float
    is_bound: bool  # It would have taken longer still.


def cpu_seconds(race: Record) -> float:
    return sum(lane["cpu_seconds"] for lane in race["lanes"])


def observations(race: Record) -> list[Observation]:
    lanes, whole = race["lanes"], race["wall_seconds"]
    by_quality = not any(lane["outcome"] == "won" for lane in lanes) and any(
        lane["outcome"] == "stopped" and None not in (lane["objective"], lane["bound"]) for lane in lanes
    )
    found = []
    for lane in lanes:
        if lane["blamed"]:
            seconds, is_bound = BLAME_FACTOR * whole, True
        elif lane["outcome"] in ("doubted", "lied"):  # It is charged the time that its answer took to settle.
            seconds, is_bound = whole, True
        elif by_quality and lane["outcome"] == "stopped":
            seconds, is_bound = whole * (1 + GAP_FACTOR * _shortfall(lane, lanes)), False
        elif lane["outcome"] in ("won", "tied", "lost", "stopped"):
            seconds, is_bound = lane["wall_seconds"], lane["outcome"] in ("lost", "stopped")
        else:
            continue
        found.append(Observation(lane["configuration"], seconds, is_bound))
    return found


def _shortfall(lane: LaneRecord, lanes: list[LaneRecord]) -> float:
    """The gap from the lane's incumbent to the best bound of any lane, mixed with the gap to its own."""
    best = min(_gap(lane["objective"], other["bound"]) for other in lanes)
    return (1 - OWN_BOUND_WEIGHT) * best + OWN_BOUND_WEIGHT * _gap(lane["objective"], lane["bound"])


def _gap(objective: float | None, bound: float | None) -> float:
    if objective is None or bound is None:
        return 1.0
    # Unlike a solver's gap, this still tells incumbents apart where the bound is stuck at 0.
    distance = abs(objective - bound)
    return distance / (distance + max(abs(bound), 1.0))
