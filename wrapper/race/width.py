"""How many lanes the machine has room for. It is asked again during a race, as other work comes and goes."""

from __future__ import annotations

from . import machine

TYPE_CHECKING = False
if TYPE_CHECKING:
    from ..dialects.request import Request
    from .lane import Lane
    from .scratch import Scratch

MOST_LANES = 8
SMALL_BYTES = 64 << 20


class Width:
    """`fixed` is the user's number of lanes: load does not change it, but memory and the user's threads still do."""

    def __init__(self, fixed: int | None, scratch: Scratch, lane_bytes: int, request: Request) -> None:
        self._fixed = fixed
        self._scratch = scratch
        self._cores = machine.cores()
        self._lane_bytes = max(lane_bytes, SMALL_BYTES)
        self.most_lanes = min(filter(None, (fixed, request.most_threads)), default=MOST_LANES)
        self.threads: int | None = None  # For each lane; None leaves the user's setting.
        threads = request.most_threads or (self._cores // scratch.calls() if request.uses_all_cores else None)
        if threads is not None and (lanes := self.share()) > 1:
            self.threads = max(1, threads // lanes)
        if request.most_threads:
            self.most_lanes = min(self.most_lanes, request.most_threads // (self.threads or request.most_threads))

    def narrow_to_one(self, with_all_threads: bool = False) -> None:
        self.most_lanes = 1
        if with_all_threads:
            self.threads = None

    def share(self) -> int:
        """Calls on the same cores split them evenly."""
        return max(1, min(self.most_lanes, self._fixed or self._cores // self._scratch.calls()))

    def has_core(self, running: list[Lane]) -> bool:
        return len(running) < self.share() and (self._fixed is not None or machine.idle_cores() >= 1)

    def has_memory(self, running: list[Lane]) -> bool:
        """For one more lane, with as much again to grow into."""
        return machine.free_bytes() > 2 * max(self._lane_bytes, _largest_bytes(running))

    def is_short_of_memory(self, running: list[Lane]) -> bool:
        return machine.free_bytes() < max(SMALL_BYTES, _largest_bytes(running) / 2)


def _largest_bytes(lanes: list[Lane]) -> int:
    return max((machine.resident_bytes(lane.child.pid) for lane in lanes), default=0)
