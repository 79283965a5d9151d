"""The real chooser, schedule and learner, on runtimes that are looked up. They see only what a race would show."""

import math
from collections.abc import Callable
from random import Random
from typing import Any

from ..core.shapes import Configuration, Features, Record, Solver
from ..core.space import SOLVER, allows, contenders, tunable
from ..engines.answer import SOLVED, STOPPED, Answer
from ..methods.chooser import Context, features_for
from ..methods.hardness import outlines
from ..methods.options import Options
from ..methods.registry import chooser_for
from ..race.lane import Lane
from ..race.lineup import Lineup
from ..race.schedule import Change, Finish, Room, Situation, next_action
from ..state.snapshots import new_snapshot
from .planner import absorb, replan


def simulate(lineup: Lineup, seconds_of: Callable[[Configuration], float], rng: Random) -> list[Lane]:
    """Each lane has a core to itself, and tells the truth."""
    lanes: list[Lane] = []
    ends: dict[Lane, float] = {}  # Of those that run.
    seconds = 0.0
    while True:
        room = Room(share=lineup.most_lanes, has_core=len(ends) < lineup.most_lanes)
        action = next_action(lineup, Situation(seconds=seconds, lanes=lanes, room=room))
        if isinstance(action, Finish):
            return lanes
        if isinstance(action, Change):
            for lane in action.stop:
                lane.is_running, lane.stopped_for = False, action.why
                del ends[lane]
            if action.start:
                lanes.append(Lane(action.start, seconds))
                ends[lanes[-1]] = seconds + seconds_of(action.start.label())
            continue
        first = min(rng.sample([*ends], len(ends)), key=ends.__getitem__)
        seconds = min(action.until, ends[first], lineup.cap_seconds)
        for lane in ends:
            lane.end_seconds, lane.cpu_seconds = seconds, seconds - lane.start_seconds
        if seconds >= lineup.cap_seconds:
            return lanes
        if seconds == ends[first]:
            first.answer = Answer(status=SOLVED, verdict="tied" if action.is_winding_up else "won")
            first.is_running = False
            del ends[first]


class Simulator:
    """`lag` is the share of the calls so far after which the hardness model is fitted again. At 0, that is always."""

    def __init__(self, solver: Solver, strategy: dict[str, Any], width: int, rng: Random, lag: float = 0) -> None:
        self._solver, self._width, self._rng, self._lag = solver, width, rng, lag
        self._options = Options(strategy)
        self.snapshot = new_snapshot({"solver": "", "version": "", "name": "", "pinned": {}, "strategy": strategy}, [])
        self.plan: Any = None
        self._planned_at = 0

    def race(
        self,
        features: Features,
        fingerprint: str,
        seconds_of: Callable[[Configuration], float],
        cutoff: float = math.inf,
    ) -> Record:
        context = Context(
            options=self._options,
            engine=str(next(iter(contenders(self._solver["space"])), {}).get(SOLVER, "")),
            space=tunable(self._solver["space"], (), self._options.parameters),
            presets=self._solver["presets"],
            experience=self._solver["experience"],
            features=features_for(self._options, features, lambda _: features),
            fingerprint=fingerprint,
            random=self._rng.random,
            width=self._width,
            most_lanes=self._width,
            may_start_late=allows(self._solver["space"], {}),  # A recorded algorithm costs nothing to start.
        )
        chooser = chooser_for(self.plan, context)
        lanes = simulate(chooser.lineup().replace(cap_seconds=cutoff), seconds_of, self._rng)
        record: Record = {
            "id": "",
            "workload": self.snapshot["workload"],
            "host": "",
            "solver_id": "",
            "unix_time": 0,
            "wall_seconds": round(max(lane.end_seconds for lane in lanes), 4),
            "status": SOLVED if any(lane.answer.verdict == "won" for lane in lanes) else STOPPED,
            "fingerprint": fingerprint,
            "features": context.features,
            "began_alone": bool(chooser.alone_seconds),
            "lanes": [lane.record() | {"configuration": lane.entrant.label()} for lane in lanes],
        }
        self.learn(record)
        return record

    def learn(self, record: Record) -> None:
        plan, snapshot = self.plan, self.snapshot
        absorb(snapshot, record)
        if not plan or self._options.method != "model" or snapshot["calls"] > self._planned_at * (1 + self._lag):
            self.plan, self._planned_at = replan(snapshot, self._solver, self._rng), snapshot["calls"]
        elif plan["neighbours"]:  # These need no fit.
            plan["neighbours"] += outlines.for_plan(
                snapshot["memory"]["outlines"][-1:], plan["basis"], snapshot["pool"]
            )
