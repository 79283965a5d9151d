"""Run configurations one after another on one instance, for `tune`. No caller waits, so nothing is published."""

import itertools
import os
import signal
import time
from random import Random

from .case import open_case
from .choose.chooser import features_for
from .core.breeding import mutate
from .core.exits import StepAside
from .core.space import allows
from .dialects.request import ANSWERS, SOLVED, STOPPED, Result
from .instances.inspector import Inspector
from .race.race import Race
from .race.scratch import Scratch
from .race.signals import Signals
from .referee import BLAMELESS, Referee, agree
from .solve import spool
from .state.files import digest

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from .case import Case
    from .core.intake import Intake
    from .core.settings import Settings
    from .core.shapes import Configuration, Trial
    from .dialects.request import Request
    from .race.lane import Lane
    from .state.home import Home

CAP = 1.2  # A run is cut off at this multiple of the best time on its instance (adaptive capping, after Hutter et al.).
JUDGED_CAP = 4  # The champion gets longer, since its time is to be reported.
SLACK_SECONDS = 0.01
POLL_SECONDS = 0.02
CHALLENGERS = 4


def try_out(request: Request, intake: Intake, settings: Settings, home: Home, trial: Trial) -> dict[str, Any]:
    os.nice(19)
    with Signals() as signals, Scratch(is_call=False) as scratch:
        spool(request, intake, signals, scratch)
        intake.inputs.provide(scratch.path)
        case = open_case(request, settings, home)
        with Inspector(case.instance, request, signals) as inspector:
            bench = Bench(case, scratch, signals, inspector, trial)
            outcome = bench.judge() if trial["is_judging"] else bench.search()
            bench.submit()
    return outcome


class Bench:
    def __init__(self, case: Case, scratch: Scratch, signals: Signals, inspector: Inspector, trial: Trial) -> None:
        self._case, self._scratch, self._signals, self._inspector = case, scratch, signals, inspector
        self._trial = trial
        self._end = time.monotonic() + trial["seconds_left"]
        self._features = features_for(case.strategy, case.instance.features, inspector.feature_set)
        self._lanes: list[Lane] = []
        self._answer = trial["answer"]  # That of the user's own settings, or a checked model's.
        self._has_asked_own = False

    def search(self) -> dict[str, Any]:
        """The chooser's lanes that this instance has not seen yet. Returns what the next trial on it must know."""
        best, tried = self._trial["best_seconds"], list(self._trial["tried"])
        for configuration in self._challengers():
            if not configuration and self._has_asked_own:
                continue
            lane = self._run(configuration, CAP * best + SLACK_SECONDS if best else self._trial["cap_seconds"])
            tried.append(digest(configuration))
            if lane.is_own:
                self._take_reference(lane)
            else:
                self._verify(lane)
            best = min(filter(None, [best, *(one.wall_seconds for one in self._answered())]), default=None)
        if self._lanes and all(lane.outcome == "failed" for lane in self._lanes) and not self._answer:
            raise StepAside("solver error")
        return {"best_seconds": best, "answer": self._answer, "tried": tried + [digest({})] * self._has_asked_own}

    def _answered(self) -> list[Lane]:
        return [lane for lane in self._lanes if lane.outcome == "tied"]

    def _take_reference(self, own: Lane) -> None:
        if own.outcome == "failed":
            raise StepAside("solver error")
        if own.outcome == "tied":
            self._answer = own.result.status, own.result.objective

    def _verify(self, lane: Lane) -> None:
        """A tuned answer must pass the checks of a call. Unless it is a model, your own settings must confirm it too.

        A wrong answer comes fast, and its time would cut off every run that could show it to be wrong.
        """
        if lane.outcome == "failed":
            lane.blamed = self._answer is not None and lane.child.exit_code not in BLAMELESS
        if lane.outcome != "tied":
            return
        is_accepted = self._referee.accepts(lane)
        has_lied, lane.outcome = lane.outcome not in ("won", "doubted"), "tied" if is_accepted else "doubted"
        if is_accepted and lane.result.status == SOLVED and lane.result.objective is None:
            self._answer = SOLVED, None
        elif not self._has_asked_own and (not self._answer or has_lied):
            self._has_asked_own = True
            self._take_reference(self._run({}, self._trial["cap_seconds"]))
        if self._answer and (has_lied or not agree(self._case.request, lane.result, Result(*self._answer))):
            lane.outcome, lane.blamed = "lied", True

    def _challengers(self) -> list[Configuration]:
        case, rng = self._case, Random()
        lineup = case.lineup(self._features, rng.randrange(256))
        lineup.is_alone, lineup.late_seconds = False, 0.0
        chosen = [*itertools.islice(lineup.configurations(2 * CHALLENGERS), 3 * CHALLENGERS)]
        mutants = (mutate(case.space, rng.choice(chosen[:3]), rng.randint(1, 3), rng) for _ in range(20))
        fresh = {digest(one): one for one in [*chosen, *mutants] if allows(case.space, one)}
        return [one for name, one in fresh.items() if name not in self._trial["tried"]][:CHALLENGERS]

    def judge(self) -> dict[str, Any]:
        """The user's own settings, then what a call would run first. Empty if time ran out before both were known."""
        champion = next(self._case.lineup(self._features, None).configurations(1))
        own = self._run({}, self._trial["seconds_left"])
        if own.outcome == "failed":
            raise StepAside("solver error")
        lane = self._run(champion, JUDGED_CAP * own.wall_seconds + 1) if champion and own.outcome != "lost" else own
        self._audit(lane, own)
        is_trusted = lane.outcome == "stopped" or (lane.outcome == "tied" and self._referee.accepts(lane))
        lane.blamed |= lane.outcome == "lied"
        self._lanes = [own, lane] if lane.blamed else []  # Nothing else may be learned from this instance.
        if time.monotonic() > self._end and "lost" in (own.outcome, lane.outcome):
            return {}
        return {
            "own_seconds": own.wall_seconds,
            # Without a trusted answer, a call would go on to the user's own settings.
            "seconds": lane.wall_seconds + own.wall_seconds * (not is_trusted and lane is not own),
            "is_audited": own.result.status in ANSWERS and lane.result.status in ANSWERS,
            "is_wrong": lane.blamed,
        }

    def _audit(self, lane: Lane, own: Lane) -> None:
        if lane.outcome == own.outcome == "tied" and not agree(self._case.request, lane.result, own.result):
            lane.outcome, lane.blamed = "lied", True

    def _run(self, configuration: Configuration, cap_seconds: float) -> Lane:
        """A lane's time leaves out its waits for a core, and its pauses: it stands still while any call runs."""
        request, paused = self._case.request, 0.0
        request.began = time.monotonic()  # Each run has the whole of the user's time limit.
        with Race(request, self._scratch, self._signals) as race:
            lane = race.start(
                configuration, 1 if request.uses_all_cores and not request.most_threads else None, "trial"
            )
            while not race.next_ended() and time.monotonic() < self._end:
                if (left := cap_seconds - (race.seconds() - paused - lane.child.waited_seconds())) <= 0:
                    break
                self._signals.wait(min(left, POLL_SECONDS))
                self._signals.raise_if_interrupted()
                self._scratch.require_room(lane.folder)
                paused += self._give_way(lane)
            if not race.running:
                status = lane.result.status
                lane.outcome = "tied" if status in ANSWERS else "stopped" if status == STOPPED else "failed"
        lane.wall_seconds = max(lane.wall_seconds - paused - lane.child.waited_seconds(), 1e-4)
        self._referee = Referee(race, self._inspector)
        self._lanes.append(lane)
        return lane

    def _give_way(self, lane: Lane) -> float:
        if not self._scratch.has_live_calls():
            return 0.0
        since = time.monotonic()
        lane.child.send(signal.SIGSTOP)
        while self._scratch.has_live_calls() and time.monotonic() < self._end and not self._signals.fatal:
            self._signals.wait(5 * POLL_SECONDS)
        lane.child.send(signal.SIGCONT)
        return time.monotonic() - since

    def submit(self) -> None:
        if not self._lanes:
            return
        record = self._case.new_record(self._features)
        if answered := self._answered():
            min(answered, key=lambda lane: lane.wall_seconds).outcome = "won"
        fastest = min(answered or self._lanes, key=lambda lane: lane.wall_seconds)
        record["wall_seconds"], record["status"] = round(fastest.wall_seconds, 4), fastest.result.status
        record["training"], record["lanes"] = True, [lane.record() for lane in self._lanes]
        for entry in record["lanes"]:
            entry["start_seconds"] = entry["waited_seconds"] = 0.0
        self._case.submit(record, self._lanes)
