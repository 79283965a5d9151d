"""The real chooser and learner, on runtimes that are looked up instead of measured. They see what a race would show."""

import math
from collections.abc import Callable
from itertools import islice
from random import Random
from typing import Any

from ..choose.chooser import Occasion, features_for
from ..choose.registry import chooser
from ..core.shapes import Configuration, Features, LaneRecord, Record, Solver
from ..core.space import allows, tunable
from ..core.strategies import with_defaults
from ..director import PATIENCE
from .planner import absorb, amend, new_snapshot, replan

Run = tuple[Configuration, float, float]  # With when it starts, and when it would answer.


class Rehearsal:
    """`lag` is the share of the calls so far after which a plan is renewed. At 0, that is after every call."""

    def __init__(self, solver: Solver, options: dict[str, Any], width: int, rng: Random, lag: float = 0) -> None:
        self._solver, self._width, self._rng, self._lag = solver, width, rng, lag
        self._strategy = with_defaults(options)
        self.snapshot = new_snapshot({"solver": "", "version": "", "name": "", "pinned": {}, "strategy": options}, [])
        self.plan: Any = None
        self._planned_at = 0

    def race(
        self,
        features: Features,
        fingerprint: str,
        seconds_of: Callable[[Configuration], float],
        cutoff: float = math.inf,
    ) -> Record:
        space, luck = tunable(self._solver["space"], (), self._strategy), self._rng.randrange(256)
        features = features_for(self._strategy, features, lambda _: features)
        occasion = Occasion(self._strategy, space, self._solver["presets"], features, fingerprint, luck)
        choice = chooser(self.plan, occasion)
        waiting = choice.configurations(self._width)
        runs: list[Run] = [(one, 0.0, seconds_of(one)) for one in islice(waiting, self._width)]
        stops = [math.inf] * len(runs)
        hatch = choice.hatch_seconds * (PATIENCE if self._width == 1 else 1)
        while True:  # The last lane changes hands when its turn is over, or at the escape hatch.
            last, start, _ = runs[-1]
            needs_own = allows(space, {}) and all(run[0] for run in runs)
            change = min(start + choice.turn_seconds(last), hatch if needs_own else math.inf)
            if change >= min(cutoff, *(end for _, _, end in runs)):
                break
            successor = {} if change == hatch else next(waiting, {})
            runs[-1], stops[-1] = (last, start, math.inf), change
            runs, stops = [*runs, (successor, change, change + seconds_of(successor))], [*stops, math.inf]

        first = min(self._rng.sample(runs, len(runs)), key=lambda run: run[2])
        whole = min(first[2], cutoff)
        lanes = [
            lane_record(run[0], run[1], min(stop, whole), run is first and whole < cutoff)
            for run, stop in zip(runs, stops, strict=True)
        ]
        if whole < cutoff and (slack := self._strategy["slack_seconds"]):
            whole = min(whole + slack, max(end for _, _, end in runs), cutoff)
            for lane, (_, start, end) in zip(lanes, runs, strict=True):
                if lane["outcome"] == "lost" and end <= whole and end < cutoff:
                    lane["outcome"], lane["wall_seconds"] = "tied", end - start
        record: Record = {
            "id": "",
            "workload": self.snapshot["workload"],
            "host": "",
            "solver_id": "",
            "unix_time": 0,
            "wall_seconds": whole,
            "status": "solved" if first[2] < cutoff else "stopped",
            "fingerprint": fingerprint,
            "features": occasion.features,
            "lanes": lanes,
        }
        self.learn(record)
        return record

    def learn(self, record: Record) -> None:
        absorb(self.snapshot, record)
        if self.snapshot["calls"] > self._planned_at * (1 + self._lag) or not amend(self.plan, self.snapshot):
            self.plan, self._planned_at = replan(self.snapshot, self._solver, self._rng), self.snapshot["calls"]


def lane_record(configuration: Configuration, start: float, end: float, has_won: bool) -> LaneRecord:
    return {
        "configuration": configuration,
        "start_seconds": start,
        "wall_seconds": end - start,
        "cpu_seconds": end - start,
        "outcome": "won" if has_won else "lost",
        "objective": None,
        "bound": None,
        "blamed": False,
    }
