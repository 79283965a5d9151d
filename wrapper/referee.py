"""Whose answer a call returns, and which configurations are to blame."""

import math
import signal

from .core.exits import Interrupted
from .core.process import CANNOT_START
from .core.space import cautious
from .dialects.request import ANSWERS, FAILED, NO_OPTIMUM, REFUSED, SOLVED, STOPPED

TYPE_CHECKING = False
if TYPE_CHECKING:
    from .core.shapes import Outcome
    from .dialects.request import Request, Result
    from .instances.inspector import Inspector
    from .race.lane import Lane
    from .race.race import Race

# These ends are the machine's doing, not the configuration's.
BLAMELESS = (CANNOT_START, -signal.SIGKILL, -signal.SIGTERM, -signal.SIGXFSZ, -signal.SIGXCPU)
SAME_OBJECTIVE = 1e-4  # Relative. Feasibility tolerances alone can move an objective this far.


def tolerance(request: Request, one: float, other: float) -> float:
    """How far two optima of one model may differ."""
    return request.absolute_gap + (request.relative_gap + SAME_OBJECTIVE) * max(abs(one), abs(other), 1.0)


def agree(request: Request, one: Result, other: Result) -> bool:
    first, second = one.objective or 0.0, other.objective or 0.0
    is_near = one.status != SOLVED or abs(first - second) <= tolerance(request, first, second)
    return one.status == other.status and is_near


class Referee:
    def __init__(self, race: Race, inspector: Inspector) -> None:
        self._race = race
        self._inspector = inspector
        self._incumbents: list[Lane] = []  # Lanes that stopped early, with a solution that passed the check.

    def accepts(self, lane: Lane) -> bool:
        """Judge a lane that has ended."""
        lane.outcome = self._outcome(lane)
        if lane.outcome == "won":
            self._blame(lane)
        return lane.outcome == "won"

    def _outcome(self, lane: Lane) -> Outcome:
        status = lane.result.status
        if status == STOPPED and lane.result.objective is not None:
            if holds := self._holds(lane):
                self._incumbents.append(lane)
            return "stopped" if holds or lane.is_own else "doubted"
        if status not in ANSWERS:
            is_stop = status == STOPPED or self._race.signals.fatal
            return "stopped" if is_stop else "refused" if status == REFUSED else "failed"
        if any(self._refutes(incumbent, lane) for incumbent in self._incumbents):
            return "lied"
        if lane.is_own:  # It needs no check: it is what the caller asked for.
            return "won"
        if status == SOLVED:
            holds = self._holds(lane)
            return "doubted" if holds is None else "won" if holds else "lied"
        # Unsatisfiability cannot be checked, so it is believed only while no lane has claimed the opposite.
        is_disputed = any(other.result.status == SOLVED for other in self._race.lanes)
        if status == NO_OPTIMUM or is_disputed:
            return "doubted"
        # Another solver than the caller's may have read a faulty file in another way. A check shows if it is sound.
        return "doubted" if self._race.request.mixes_solvers and self._holds(lane) is None else "won"

    def _holds(self, lane: Lane) -> bool | None:
        holds = self._inspector.check(lane.folder)
        return holds if self.may_win(lane) else None

    def may_win(self, lane: Lane) -> bool:
        """As far as the inspector has told us by now."""
        space, configuration = self._race.request.solver["space"], lane.configuration
        if self._inspector.rules_out_tuning():
            return lane.is_own
        return not self._inspector.is_delicate() or cautious(space, configuration) == configuration

    def _refutes(self, incumbent: Lane, lane: Lane) -> bool:
        """A checked solution beats any "infeasible", and any "optimum" that is worse by more than the gap."""
        claimed, found, request = lane.result.objective, incumbent.result.objective or 0.0, self._race.request
        if lane.result.status == NO_OPTIMUM:
            return incumbent.result.bound is not None  # With a finite bound it is not unbounded either.
        if claimed is None:
            return False
        return self._direction() * (claimed - found) > tolerance(request, claimed, found)

    def _direction(self) -> int:
        """1 to minimise, -1 to maximise, 0 if unknown. A bound shows how the solver itself has read the model."""
        for lane in self._race.lanes:
            objective, bound = lane.result.objective, lane.result.bound
            if objective is not None and bound is not None and not math.isclose(objective, bound, rel_tol=1e-5):
                return 1 if bound < objective else -1
        return 0

    def _blame(self, winner: Lane) -> None:
        request = self._race.request
        had_cause_to_stop = request.limit_seconds or request.limits_work or self._race.signals.fatal
        for lane in self._race.lanes:
            if lane.is_own or lane.child.exit_code in BLAMELESS:
                continue
            if lane.outcome == "lied":
                # If the winner's solution fails our check too, the file or our reading of it is at fault.
                lane.blamed = winner.result.status != SOLVED or bool(self._inspector.check(winner.folder))
            elif lane.outcome == "doubted":
                lane.blamed = lane.result.status not in (winner.result.status, STOPPED)
            else:
                lane.blamed = lane.outcome == "failed" or (lane.outcome == "stopped" and not had_cause_to_stop)

    def has_incumbent(self) -> bool:
        return bool(self._incumbents)

    def best_without_answer(self) -> Lane:
        """The best incumbent; else a lane that gave up, before one that failed; among equals, the bare solver's."""
        race, direction = self._race, self._direction()
        honest = [lane for lane in race.lanes if lane.outcome == "stopped"]
        if own := [lane for lane in race.lanes if lane.is_own and lane.outcome in ("failed", "refused")]:
            honest = [lane for lane in honest if race.seconds_left() < 1 or lane in self._incumbents] or own[-1:]
        if not honest:
            raise Interrupted(race.signals.fatal or signal.SIGKILL)

        def rank(lane: Lane) -> tuple[bool, float, bool, bool, float]:
            cost = math.inf if lane.result.objective is None else direction * lane.result.objective
            return lane not in self._incumbents, cost, lane.result.status == FAILED, not lane.is_own, lane.start_seconds

        return min(honest, key=rank)
