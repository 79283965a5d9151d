"""Whose answer counts, and which configurations are to blame. docs/answers.md gives these rules to users."""

import contextlib
import math
import signal
from collections.abc import Sequence

from ..core.shapes import Configuration, Outcome
from ..engines.answer import ANSWERS, DECLINED, FAILED, NO_OPTIMUM, REFUSED, SOLVED, STOPPED, Answer
from ..engines.engine import Engine
from ..engines.request import Request
from ..system.process import CANNOT_START
from . import trust
from .inspector import Inspector
from .lane import Lane
from .lineup import Entrant

# These ends are the machine's doing, not the configuration's.
BLAMELESS = (CANNOT_START, -signal.SIGKILL, -signal.SIGTERM, -signal.SIGXFSZ, -signal.SIGXCPU)
SAME_OBJECTIVE = 1e-4  # Relative. Feasibility tolerances alone can move an objective this far.


class Judge:
    """It keeps nothing of its own: all that it knows of a race is in the lanes and the inspector."""

    def __init__(self, request: Request, inspector: Inspector, lanes: Sequence[Lane]) -> None:
        self._request, self._inspector, self._lanes = request, inspector, lanes

    def verdict(self, lane: Lane, is_interrupted: bool = False) -> Answer:
        """The answer of a lane that has just ended, with its verdict."""
        answer, holds = lane.answer, None
        verdict: Outcome
        if winner := self.winner():
            verdict = "tied" if answer.status == winner.answer.status else "lost"
        elif answer.status == STOPPED and answer.objective is not None:
            holds = self._check_incumbent(lane)
            verdict = "stopped" if holds or lane.is_own else "doubted"
        elif answer.status == DECLINED and not lane.is_own:
            verdict = "declined"
        elif answer.status not in ANSWERS:
            is_stop = answer.status == STOPPED or is_interrupted
            verdict = "stopped" if is_stop else "refused" if answer.status == REFUSED else "failed"
        elif any(self._refutes(incumbent.answer, answer) for incumbent in self._incumbents()):
            verdict = "lied"
        elif lane.is_own:  # It needs no check: it is what the caller asked for.
            verdict = "won"
        elif answer.status == SOLVED:
            holds = self._check(lane)
            if holds is None or not self._may_win(lane):
                verdict = "doubted"
            else:
                verdict = "lied" if not holds else "won" if self._is_optimal(lane) else "doubted"
        else:
            verdict = "won" if self._is_refutation_credible(lane) else "doubted"
        return answer.replace(verdict=verdict, holds=holds)

    def winner(self) -> Lane | None:
        return next((lane for lane in self._lanes if lane.answer.verdict == "won"), None)

    def _incumbents(self) -> list[Lane]:
        """Lanes that stopped early, with a solution that passed the check."""
        return [lane for lane in self._lanes if lane.answer.status == STOPPED and lane.answer.holds]

    def _engine(self, lane: Lane) -> Engine:
        return self._request.engines[lane.entrant.engine]

    def _check(self, lane: Lane) -> bool | None:
        return self._inspector.check(lane.answer.folder, lane.answer.objective)

    def _check_incumbent(self, lane: Lane) -> bool | None:
        """Once the bare solver would have returned, the caller must not wait for us to read a large model."""
        has_own = lane.is_own or any(other.is_own and other.answer.verdict == "stopped" for other in self._lanes)
        if has_own and self._inspector.is_behind():
            return lane.is_own or None
        return self._check(lane)

    def _is_refutation_credible(self, lane: Lane) -> bool:
        """Unsatisfiability cannot be checked, so it is believed only while no lane has claimed the opposite."""
        if lane.answer.status == NO_OPTIMUM or any(other.answer.status == SOLVED for other in self._lanes):
            return False
        # Another solver than the caller's may have read a faulty file in another way. A check shows if it is sound.
        return not self._request.is_portfolio() or self._check(lane) is not None

    def _is_optimal(self, lane: Lane) -> bool:
        """Whether nothing speaks against a tuned lane's optimum: its scale, or another lane's log."""
        if lane.answer.objective is None:
            return True
        shown = (self._engine(other).progress(other.answer.folder) for other in self._lanes if other is not lane)
        return not self._is_blurred(lane) and not any(self._refutes(progress, lane.answer) for progress in shown)

    def _is_blurred(self, lane: Lane) -> bool:
        scales, optimum = self._inspector.scales(), lane.answer.objective
        return scales is not None and optimum is not None and not trust.is_sharp(self._engine(lane), scales, optimum)

    def rules_out_tuning(self) -> bool:
        """As far as we know by now. Where one tuned lane has found an optimum that is too fine, so would any other."""
        scales, engines = self._inspector.scales(), self._request.engines.values()
        if self._inspector.has_failed() or (scales and all(trust.rules_out_tuning(one, scales) for one in engines)):
            return True
        optima = (lane for lane in self._lanes if lane.answer.status == SOLVED and lane.answer.holds)
        return any(map(self._is_blurred, optima))

    def nearest_trusted(self, entrant: Entrant) -> Configuration:
        engine, scales = self._request.engines[entrant.engine], self._inspector.scales()
        return trust.nearest_trusted(engine, scales, entrant.configuration) if scales else entrant.configuration

    def _may_win(self, lane: Lane) -> bool:
        """Of a tuned lane."""
        engine, scales = self._engine(lane), self._inspector.scales()
        is_ruled_out = self.rules_out_tuning() or (scales is not None and trust.rules_out_tuning(engine, scales))
        return not is_ruled_out and self.nearest_trusted(lane.entrant) == lane.entrant.configuration

    def _refutes(self, incumbent: Answer, claim: Answer) -> bool:
        """A solution beats any "infeasible", and any "optimum" that is worse by more than the gap."""
        if incumbent.objective is None:
            return False
        if claim.status == NO_OPTIMUM:
            return incumbent.bound is not None  # With a finite bound it is not unbounded either.
        if claim.objective is None:
            return False
        sense = direction([incumbent, *(lane.answer for lane in self._lanes)])
        gain = sense * (claim.objective - incumbent.objective)
        return gain > _tolerance(self._request.frontend, claim.objective, incumbent.objective)

    def is_to_blame(self, lane: Lane, winner: Lane, is_interrupted: bool = False) -> bool:
        """Whether the winner shows this lane's configuration to be at fault."""
        answer, frontend = lane.answer, self._request.frontend
        if lane.is_own or answer.exit_code in BLAMELESS:
            return False
        if answer.verdict == "lied":
            # If the winner's solution fails our check too, the file or our reading of it is at fault.
            with contextlib.suppress(OSError):
                return winner.answer.status != SOLVED or bool(self._check(winner))
        if answer.verdict == "doubted":
            if answer.status == winner.answer.status == SOLVED:  # Where its optimum never counted, it is not at fault.
                return self._may_win(lane) and not agree(frontend, answer, winner.answer)
            return answer.status not in (winner.answer.status, STOPPED)
        had_cause_to_stop = frontend.limit_seconds or frontend.limits_work or is_interrupted
        return answer.verdict == "failed" or (answer.verdict == "stopped" and not had_cause_to_stop)

    def best_without_answer(self, is_at_limit: bool) -> Lane | None:
        """The best incumbent; else a lane that gave up, before one that failed; among equals, the bare solver's."""
        lanes, incumbents = self._lanes, self._incumbents()
        unchecked = [
            lane
            for lane in lanes
            if lane.answer.status == STOPPED and lane.answer.objective is not None and lane.answer.holds is None
        ]
        honest = [lane for lane in lanes if lane.answer.verdict == "stopped"] or unchecked
        if own := [lane for lane in lanes if lane.is_own and lane.answer.verdict in ("failed", "refused")]:
            honest = [lane for lane in honest if is_at_limit or lane in incumbents] or own[-1:]
        sense = direction([lane.answer for lane in lanes])

        def rank(lane: Lane) -> tuple[bool, float, bool, bool, float]:
            cost = math.inf if lane.answer.objective is None else sense * lane.answer.objective
            return lane not in incumbents, cost, lane.answer.status == FAILED, not lane.is_own, lane.start_seconds

        return min(honest, key=rank, default=None)


def audited(engine: Engine, answer: Answer, reference: Answer) -> Answer:
    """A tuned run's answer, held against one that is known to be right. Offline there is time to get one."""
    if answer.verdict == "failed":
        return answer.replace(is_blamed=answer.exit_code not in BLAMELESS)
    is_wrong = answer.status in ANSWERS and (answer.verdict == "lied" or not agree(engine, answer, reference))
    return answer.replace(verdict="lied", is_blamed=True) if is_wrong else answer


def agree(engine: Engine, one: Answer, other: Answer) -> bool:
    first, second = one.objective or 0.0, other.objective or 0.0
    is_near = one.status != SOLVED or abs(first - second) <= _tolerance(engine, first, second)
    return one.status == other.status and is_near


def _tolerance(engine: Engine, one: float, other: float) -> float:
    """How far two optima of one model may differ."""
    return engine.absolute_gap + (engine.relative_gap + SAME_OBJECTIVE) * max(abs(one), abs(other), 1.0)


def direction(answers: list[Answer]) -> int:
    """1 to minimise, -1 to maximise, 0 if unknown. A bound shows how the solver itself has read the model."""
    for objective, bound in ((answer.objective, answer.bound) for answer in answers):
        if objective is not None and bound is not None and not math.isclose(objective, bound, rel_tol=1e-5):
            return 1 if bound < objective else -1
    return 0
