"""How many lanes the machine has room for. It is asked again during a race, as other work comes and goes."""

from ..core import system
from ..core.exits import StepAside

TYPE_CHECKING = False
if TYPE_CHECKING:
    from ..dialects.request import Request
    from .lane import Lane
    from .scratch import Scratch

MOST_LANES = 8
SMALL_BYTES = 64 << 20
CROWDED_SHARE = 0.4  # Of a lane's time, spent waiting for a core.
CROWDED_SECONDS = 0.2


class Width:
    """`fixed` is the user's number of lanes: load does not change it, but memory and the user's threads still do."""

    def __init__(self, fixed: int | None, scratch: Scratch, lane_bytes: int, request: Request) -> None:
        # The check takes up to half as much as a lane. A solve that fits in memory must not be made to fail.
        if lane_bytes > SMALL_BYTES and system.free_bytes(0) < 1.5 * lane_bytes:
            raise StepAside("too little memory to check an answer")
        self._fixed = fixed
        self._scratch = scratch
        self._cores = system.cores()
        self._lane_bytes = max(lane_bytes, SMALL_BYTES)
        self.most_lanes = min(filter(None, (fixed, request.most_threads)), default=MOST_LANES)
        self._shortage = ""
        self.threads: int | None = None  # For each lane; None leaves the user's setting.
        threads = request.most_threads or (self._cores // scratch.calls() if request.uses_all_cores else None)
        if threads is not None and (lanes := self.share()) > 1:
            self.threads = max(1, threads // lanes)
        if request.most_threads:
            self.most_lanes = min(self.most_lanes, request.most_threads // (self.threads or request.most_threads))

    def narrow_to_one(self, why: str, with_all_threads: bool = False) -> None:
        self.most_lanes, self._shortage = 1, why
        if with_all_threads:
            self.threads = None

    def share(self) -> int:
        """Calls on the same cores split them evenly."""
        return max(1, min(self.most_lanes, self._fixed or self._cores // self._scratch.calls()))

    def has_core(self, running: list[Lane]) -> bool:
        if len(running) >= (share := self.share()):
            return self._note(share < min(self.most_lanes, self._fixed or self._cores), "other calls shared them")
        return self._fixed is not None or system.idle_cores() >= 1 or self._note(True, "other work kept them busy")

    def has_spare_core(self, running: list[Lane]) -> bool:
        """For other work than a lane."""
        return len(running) < self._cores and system.idle_cores() >= 1

    def has_memory(self, running: list[Lane]) -> bool:
        """For one more lane, with as much again to grow into."""
        free, largest = _memory(running)
        return free > 2 * max(self._lane_bytes, largest) or self._note(True, "memory was short")

    def is_overdrawn(self, running: list[Lane], seconds: float) -> bool:
        """Whether a lane must go for good, at this time in the race."""
        free, largest = _memory(running)
        waited, age = running[-1].child.waited_seconds(), seconds - running[-1].start_seconds
        shortages = {
            "memory was short": free < max(SMALL_BYTES, largest / 2),
            "the scratch disk was filling": self._scratch.is_filling(),
            "other work took them": not self._fixed and waited > max(CROWDED_SECONDS, CROWDED_SHARE * age),
        }
        for why, is_short in shortages.items():
            self._note(is_short, why)
        return any(shortages.values())

    def _note(self, is_short: bool, why: str) -> bool:
        """Always False: there is no room."""
        if is_short:
            self._shortage = why
        return False

    def describe(self) -> str:
        limit = f"set to {self._fixed}" if self._fixed else f"{self._cores} core{'s' * (self._cores > 1)}"
        is_by_threads = not self._shortage and self.most_lanes < (self._fixed or min(self._cores, MOST_LANES))
        return ", but ".join(filter(None, [limit, "your thread count was less" if is_by_threads else self._shortage]))


def _memory(lanes: list[Lane]) -> tuple[float, int]:
    """The free bytes, and those of the largest lane."""
    sizes = [system.resident_bytes(lane.child.pid) for lane in lanes]
    return system.free_bytes(sum(sizes)), max(sizes, default=0)
