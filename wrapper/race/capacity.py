"""How many lanes the machine has room for. It is asked again during a race, as other work comes and goes."""

from collections.abc import Callable, Mapping, Sequence

from ..core.exits import StepAside
from ..engines.request import Request
from ..system import machine
from ..system.scratch import Scratch
from .lane import Lane
from .lineup import Lineup
from .schedule import Room

MOST_LANES = 8  # Unless the user asks for more. Each takes as much memory as the bare solver.
SMALL_BYTES = 64 << 20  # No lane is taken to need less.
# A lane has been crowded out when it has waited for a core for this share of its time, and for this long.
CROWDED_SHARE, CROWDED_SECONDS = 0.4, 0.2


class Capacity:
    """`fixed` is the user's number of lanes: load does not change it, but memory and the user's threads still do."""

    def __init__(self, fixed: int | None, scratch: Scratch, request: Request) -> None:
        lane_bytes, frontend = request.instance.lane_bytes, request.frontend
        # The check takes up to half as much as a lane. A solve that fits in memory must not be made to fail.
        if lane_bytes > SMALL_BYTES and machine.free_bytes(0) < 1.5 * lane_bytes:
            raise StepAside("too little memory to check an answer")
        self._fixed, self._scratch, self._cores = fixed, scratch, machine.cores()
        self._lane_bytes = max(lane_bytes, SMALL_BYTES)
        self._shortage = ""  # The latest.
        self.most_lanes = min(filter(None, (fixed, frontend.most_threads)), default=MOST_LANES)
        self.threads: int | None = None  # For each lane; None leaves the user's setting.
        threads = frontend.most_threads or (self._cores // scratch.calls() if frontend.uses_all_cores else None)
        if threads is not None and (lanes := self.share()) > 1:
            self.threads = max(1, threads // lanes)
        if frontend.most_threads:
            self.most_lanes = min(self.most_lanes, frontend.most_threads // (self.threads or frontend.most_threads))

    def share(self) -> int:
        """Calls on the same cores split them evenly."""
        return max(1, min(self.most_lanes, self._fixed or self._cores // self._scratch.calls()))

    def room(self, pids: Mapping[Lane, int], is_inspecting: Callable[[], bool]) -> Room:
        """Beside these lanes. A further one needs the memory of the largest, and as much again to grow into."""
        sizes, last, share = [*map(machine.resident_bytes, pids.values())], [*pids][-1], self.share()
        free, is_full, is_race = machine.free_bytes(sum(sizes)), len(pids) >= share, len(pids) > 1
        idle_cores = machine.idle_cores()
        is_busy = not is_full and not self._fixed and idle_cores < 1 and idle_cores + is_inspecting() < 1
        has_memory = free > 2 * max(self._lane_bytes, *sizes)
        is_crowded = last.waited_seconds > max(CROWDED_SECONDS, CROWDED_SHARE * (last.end_seconds - last.start_seconds))
        shortages = [
            ("other calls shared them", is_full and share < min(self.most_lanes, self._fixed or self._cores)),
            ("other work kept them busy", is_busy),
            ("memory was short", not is_full and not is_busy and not has_memory),
        ]
        overdrafts = [
            ("memory was short", is_race and free < max(SMALL_BYTES, max(sizes) / 2)),
            ("the scratch disk was filling", is_race and self._scratch.is_filling()),
            ("other work took them", is_race and not self._fixed and is_crowded),
        ]
        self._shortage = next((why for why, is_short in overdrafts + shortages if is_short), self._shortage)
        is_overdrawn = any(is_short for _, is_short in overdrafts)
        return Room(
            share=share,
            has_core=not is_full and not is_busy,
            spare_cores=max(self._cores - len(pids), 0) if idle_cores >= 1 else 0,
            has_memory=has_memory,
            is_overdrawn=is_overdrawn,
        )

    def describe(self, lineup: Lineup, lanes: Sequence[Lane], rules_out_tuning: bool) -> str:
        """Why the race had no more lanes."""
        is_unshared = lineup.is_parallel and lanes[-1].entrant.threads is None
        reasons = {
            "the licence refused more": any(lane.answer.verdict == "refused" for lane in lanes),
            "only your own settings could answer": rules_out_tuning or is_unshared,
            "one lane had all the threads": lineup.is_undivided,
            self._shortage: bool(self._shortage),
            "your thread count was less": self.most_lanes < (self._fixed or min(self._cores, MOST_LANES)),
        }
        limit = f"set to {self._fixed}" if self._fixed else f"{self._cores} core{'s' * (self._cores > 1)}"
        return next((f"{limit}, but {why}" for why, applies in reasons.items() if applies), limit)
