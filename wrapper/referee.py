"""Whose answer a call returns, and which configurations are to blame."""

import contextlib
import math
import signal

from . import trust
from .core.exits import Interrupted
from .core.process import CANNOT_START
from .dialects.request import ANSWERS, FAILED, NO_OPTIMUM, REFUSED, SOLVED, STOPPED

TYPE_CHECKING = False
if TYPE_CHECKING:
    from .core.shapes import Configuration, Outcome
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


def _direction(results: list[Result]) -> int:
    """1 to minimise, -1 to maximise, 0 if unknown. A bound shows how the solver itself has read the model."""
    for objective, bound in ((result.objective, result.bound) for result in results):
        if objective is not None and bound is not None and not math.isclose(objective, bound, rel_tol=1e-5):
            return 1 if bound < objective else -1
    return 0


class Referee:
    def __init__(self, race: Race, inspector: Inspector) -> None:
        self._race = race
        self._inspector = inspector
        self._incumbents: list[Lane] = []  # Lanes that stopped early, with a solution that passed the check.
        self._unchecked: list[Lane] = []  # Likewise, with one that we could neither confirm nor fault.
        self._is_blurred = False  # A tuned lane has found an optimum at which none can be trusted.

    def accepts(self, lane: Lane) -> bool:
        """Judge a lane that has ended."""
        lane.outcome = self._outcome(lane)
        if lane.outcome == "won":
            with contextlib.suppress(OSError):  # Then a liar goes unblamed, but the answer stands.
                self._blame(lane)
        return lane.outcome == "won"

    def _outcome(self, lane: Lane) -> Outcome:
        status = lane.result.status
        if status == STOPPED and lane.result.objective is not None:
            if (holds := self._check_incumbent(lane)) is not False:
                (self._incumbents if holds else self._unchecked).append(lane)
            return "stopped" if holds or lane.is_own else "doubted"
        if status not in ANSWERS:
            is_stop = status == STOPPED or self._race.signals.fatal
            return "stopped" if is_stop else "refused" if status == REFUSED else "failed"
        if any(self._refutes(incumbent.result, lane.result) for incumbent in self._incumbents):
            return "lied"
        if lane.is_own:  # It needs no check: it is what the caller asked for.
            return "won"
        if status == SOLVED:
            holds = self._check(lane)
            if holds is None or not self.may_win(lane):
                return "doubted"
            return "lied" if not holds else "won" if self._is_best(lane) else "doubted"
        # Unsatisfiability cannot be checked, so it is believed only while no lane has claimed the opposite.
        is_disputed = any(other.result.status == SOLVED for other in self._race.lanes)
        if status == NO_OPTIMUM or is_disputed:
            return "doubted"
        # Another solver than the caller's may have read a faulty file in another way. A check shows if it is sound.
        return "doubted" if self._race.request.mixes_solvers and self._check(lane) is None else "won"

    def _check(self, lane: Lane) -> bool | None:
        return self._inspector.check(lane.folder, lane.result.objective)

    def _check_incumbent(self, lane: Lane) -> bool | None:
        """Once the bare solver would have returned, the caller must not wait for us to read a large model."""
        has_own = lane.is_own or any(other.is_own and other.outcome == "stopped" for other in self._race.lanes)
        if has_own and self._inspector.is_behind():
            return lane.is_own or None
        return self._check(lane)

    def _is_best(self, lane: Lane) -> bool:
        """Whether nothing speaks against a tuned lane's optimum: its scale, or another lane's result or log."""
        request, scales = self._race.request, self._inspector.scales()
        if lane.result.objective is None or scales is None:
            return True
        self._is_blurred |= not trust.is_sharp(request, scales, lane.result.objective)
        shown = (request.progress(other.folder) for other in self._race.lanes if other is not lane)
        return not self._is_blurred and not any(self._refutes(progress, lane.result) for progress in shown)

    def rules_out_tuning(self) -> bool:
        """As far as we know by now."""
        scales = self._inspector.scales()
        is_off_scale = scales is not None and trust.rules_out_tuning(self._race.request, scales)
        return is_off_scale or self._is_blurred or self._inspector.has_failed()

    def nearest_trusted(self, configuration: Configuration) -> Configuration:
        if self.rules_out_tuning():
            return {}
        scales = self._inspector.scales()
        return trust.nearest_trusted(self._race.request, scales, configuration) if scales else configuration

    def may_win(self, lane: Lane) -> bool:
        return self.nearest_trusted(lane.configuration) == lane.configuration

    def _refutes(self, incumbent: Result, claim: Result) -> bool:
        """A solution beats any "infeasible", and any "optimum" that is worse by more than the gap."""
        if incumbent.objective is None:
            return False
        if claim.status == NO_OPTIMUM:
            return incumbent.bound is not None  # With a finite bound it is not unbounded either.
        if claim.objective is None:
            return False
        direction = _direction([incumbent, *(lane.result for lane in self._race.lanes)])
        gain = direction * (claim.objective - incumbent.objective)
        return gain > tolerance(self._race.request, claim.objective, incumbent.objective)

    def _blame(self, winner: Lane) -> None:
        request = self._race.request
        had_cause_to_stop = request.limit_seconds or request.limits_work or self._race.signals.fatal
        for lane in self._race.lanes:
            if lane.is_own or lane.child.exit_code in BLAMELESS:
                continue
            if lane.outcome == "lied":
                # If the winner's solution fails our check too, the file or our reading of it is at fault.
                lane.blamed = winner.result.status != SOLVED or bool(self._check(winner))
            elif lane.outcome == "doubted":
                lane.blamed = self._is_contradicted(lane, winner)
            else:
                lane.blamed = lane.outcome == "failed" or (lane.outcome == "stopped" and not had_cause_to_stop)

    def _is_contradicted(self, lane: Lane, winner: Lane) -> bool:
        if lane.result.status == winner.result.status == SOLVED:  # Where its optimum never counted, it is not at fault.
            return self.may_win(lane) and not agree(self._race.request, lane.result, winner.result)
        return lane.result.status not in (winner.result.status, STOPPED)

    def has_incumbent(self) -> bool:
        return bool(self._incumbents)

    def best_without_answer(self) -> Lane:
        """The best incumbent; else a lane that gave up, before one that failed; among equals, the bare solver's."""
        race, direction = self._race, _direction([lane.result for lane in self._race.lanes])
        honest = [lane for lane in race.lanes if lane.outcome == "stopped"] or self._unchecked
        if own := [lane for lane in race.lanes if lane.is_own and lane.outcome in ("failed", "refused")]:
            honest = [lane for lane in honest if race.seconds_left() < 1 or lane in self._incumbents] or own[-1:]
        if not honest:
            raise Interrupted(race.signals.fatal or signal.SIGKILL)

        def rank(lane: Lane) -> tuple[bool, float, bool, bool, float]:
            cost = math.inf if lane.result.objective is None else direction * lane.result.objective
            return lane not in self._incumbents, cost, lane.result.status == FAILED, not lane.is_own, lane.start_seconds

        return min(honest, key=rank)
