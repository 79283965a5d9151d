"""All that is known of one solver's workload in a request, and the way from that to a chooser and to records."""

import functools
import os
import time
from collections.abc import Callable, Sequence

from ..core.exits import StepAside
from ..core.privacy import masked
from ..core.settings import Settings
from ..core.shapes import Configuration, Features, LaneRecord, Record, Workload
from ..core.space import SOLVER, WARM, contenders, tunable
from ..core.typing import Any
from ..engines.answer import SOLVED
from ..engines.engine import Engine
from ..engines.request import Request
from ..methods.chooser import Chooser, Context
from ..methods.options import Options
from ..methods.registry import chooser_for, read_plan
from ..race.lane import Lane
from ..race.trust import guarded_within
from ..state.home import Home, key_of, new_id
from ..system import machine


class Configurator:
    """A portfolio has one for its frontend, which picks solvers, and one for each engine, which picks parameters."""

    def __init__(
        self,
        request: Request,
        settings: Settings,
        home: Home,
        engine: Engine | None = None,
        may_start_warm: bool = False,
        basis: str = "",
    ) -> None:
        """Only a call may start from the last basis. Offline, that would be the optimum of the same instance.

        The engines of a portfolio are given its `basis`.
        """
        self.request, self.settings, self.home = request, settings, home
        engine = engine or request.frontend
        self.solver = solver = engine.solver
        self.workload: Workload = {
            "solver": solver["name"],
            "version": solver["version"],
            "name": settings.workload,
            "pinned": masked(engine.pinned),
            "strategy": settings.strategy,
        }
        self.options = Options(settings.strategy)
        self.basis, self._keeps_basis = basis, "problem" in solver and may_start_warm and not request.is_repeatable
        if "problem" in solver:
            self.workload["problem"] = solver["problem"]
        self._steering = home.steering(solver["name"], settings.workload)
        unable = [one for one in contenders(solver["space"]) if one[SOLVER] not in request.engines]
        if self._keeps_basis and engine.takes_start:
            from ..state import starts

            self.basis = starts.nearest(home, key_of(self.workload), request.instance.size)
        unable += [WARM] * ("problem" in solver and not self.basis)
        self.space = tunable(solver["space"], engine.pinned, self.options.parameters, self._steering["banned"] + unable)
        self.plan = read_plan(home, self.workload)
        self._members: dict[str, Configurator] = {}

    def random(self) -> Callable[[], float] | None:
        """A call's source of uniform numbers. Importing `random` would cost every call a millisecond."""
        if self.request.is_repeatable:
            return None
        if not self.options.seed:
            return lambda: int.from_bytes(os.urandom(4)) / 2**32
        from random import Random

        return Random(f"{self.options.seed}/{self.request.fingerprint}").random

    def chooser(self, features: Features, **circumstances: Any) -> Chooser:
        """`circumstances` are further fields of its context."""
        if not self.space["parameters"]:
            raise StepAside("nothing to tune")
        engines = self.request.engines

        def member(name: str) -> Chooser | None:
            if name not in self._members:
                self._members[name] = Configurator(
                    self.request, self.settings, self.home, engines[name], basis=self.basis
                )
            ours = self._members[name]
            if not ours.space["parameters"]:
                return None
            guard = functools.partial(guarded_within, ours.space, ours.solver, (self.plan or {}).get("hazards", ()))
            # Our lineup has weighed whether lanes should start late.
            return ours.chooser(features, random=context.random, may_start_late=False, guard=guard)

        context = Context(
            options=self.options,
            engine=self.solver["name"] if self.solver["name"] in engines else next(iter(engines)),
            space=self.space,
            presets=self.solver["presets"],
            experience=self.solver["experience"],
            features=features,
            fingerprint=self.request.fingerprint,
            pinned=self._steering["pinned"],
            added=self._steering["added"],
            host=machine.host(),
            check_seconds=self.request.instance.check_seconds,
            member=None if self.solver["name"] in engines else member,
            **circumstances,
        )
        return chooser_for(self.plan, context)

    def export(self, configuration: Configuration, features: Features) -> str:
        entrant = self.chooser(features).entrant(configuration)
        return self.request.engines[entrant.engine].export(entrant.configuration)

    def new_record(self, features: Features) -> Record:
        return {
            "id": new_id(),
            "workload": self.workload,
            "solver_id": self.solver["id"],
            "host": machine.host(),
            "unix_time": round(time.time()),
            "wall_seconds": 0.0,
            "status": "",
            "fingerprint": self.request.fingerprint,
            "features": features,
            "lanes": [],
        }

    def keep_basis(self, published: Lane) -> None:
        """For the next call to start from, unless the operator has banned that."""
        if self._keeps_basis and published.answer.status == SOLVED and WARM not in self._steering["banned"]:
            from ..state import starts

            basis = self.request.frontend.basis(published.answer.folder)
            starts.save(self.home, key_of(self.workload), self.request.instance.size, basis)

    def submit(self, record: Record, lanes: Sequence[Lane]) -> None:
        """Store a call's record. In a portfolio, two lanes of one solver, or a lie, teach that solver's model too."""
        self.home.add_record(record)
        for name, member in self._members.items():
            entries = [
                lane.record() | {"blamed": lane.answer.is_blamed and lane.answer.verdict == "lied"}
                for lane in lanes
                if lane.entrant.engine == name
            ]
            is_blamed = any(entry["blamed"] and entry["configuration"] for entry in entries)
            if is_blamed or len({str(entry["configuration"]) for entry in entries}) > 1:
                shared = member.new_record(record["features"])
                shared["wall_seconds"], shared["status"] = record["wall_seconds"], record["status"]
                shared["lanes"], shared["uncounted"] = entries, True
                if "hazards" in record:
                    shared["hazards"] = record["hazards"]
                self.home.add_record(shared)


def lane_entry(lane: Lane, is_published: bool = False) -> LaneRecord:
    """For the frontend's record. In a portfolio, a fault is held against the parameters, never the whole solver."""
    entry, entrant = lane.record(is_published), lane.entrant
    if entrant.choice is not None:
        entry |= {"configuration": entrant.choice, "runs": (entrant.engine, entrant.configuration), "blamed": False}
        entry["is_own"] = lane.is_own
        if entry["outcome"] == "failed" and not lane.is_own:
            entry["outcome"] = "doubted"
    return entry
