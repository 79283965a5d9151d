"""How many lanes the machine has room for. It is asked again during a race, as other work comes and goes."""

from __future__ import annotations

from . import machine

TYPE_CHECKING = False
if TYPE_CHECKING:
    from .lane import Lane
    from .scratch import Scratch

MOST_LANES = 8
SMALL_BYTES = 64 << 20


class Width:
    """`fixed` is the user's number of lanes: load does not change it, but memory still does."""

    def __init__(self, fixed: int | None, scratch: Scratch, lane_bytes: int) -> None:
        self.fixed = fixed
        self._scratch = scratch
        self._cores = fixed or machine.cores()
        self._lane_bytes = max(lane_bytes, SMALL_BYTES)

    def share(self) -> int:
        """Calls on the same cores split them evenly."""
        return self.fixed or max(1, min(MOST_LANES, self._cores // self._scratch.calls()))

    def has_core(self, running: list[Lane]) -> bool:
        return len(running) < self.share() and (self.fixed is not None or machine.idle_cores() >= 1)

    def has_memory(self, running: list[Lane]) -> bool:
        """For one more lane, with as much again to grow into."""
        return machine.free_bytes() > 2 * max(self._lane_bytes, _largest_bytes(running))

    def is_short_of_memory(self, running: list[Lane]) -> bool:
        return machine.free_bytes() < max(SMALL_BYTES, _largest_bytes(running) / 2)


def _largest_bytes(lanes: list[Lane]) -> int:
    return max((machine.resident_bytes(lane.child.pid) for lane in lanes), default=0)
