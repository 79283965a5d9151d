"""Spend a budget on trials, learn from them as from races, and then judge the result on instances held back."""

import itertools
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, replace
from random import Random
from typing import Any

from ..learner.fold import fold
from .job import Done, Job
from .workers import Workers

HELD_BACK_SHARE = 0.25  # Of the instances,
JUDGING_SHARE = 0.2  # and of the time.
LEARNING_SHARE = 0.15  # Of the trials' time.
FIRST_CAP_SHARE = 0.125  # Of the budget: the most that one run may take before any has ended.
FIRST_CAP_FACTOR = 10  # From then on, a new instance may take this many times the longest so far.


@dataclass
class Subject:
    """An instance, and what the trials on it have shown."""

    name: str
    job: Job
    known: dict[str, Any] = field(default_factory=lambda: {"best_seconds": None, "answer": None, "tried": []})
    error: str = ""
    is_exhausted: bool = False


class Tuning:
    def __init__(
        self, workers: Workers, subjects: list[Subject], budget_seconds: float, on_tick: Callable[[], None]
    ) -> None:
        self._workers, self._budget_seconds, self._on_tick = workers, budget_seconds, on_tick
        self._rng = Random()
        # The same files give the same split, so that another run does not tune on what this one was judged on.
        shuffled = Random(0).sample(subjects, len(subjects))
        count = int(len(subjects) > 1) and max(1, round(HELD_BACK_SHARE * len(subjects)))
        self.held_back, self.training = shuffled[:count], shuffled[count:]
        self._end = time.monotonic() + budget_seconds
        self.trials = 0

    def search(self) -> None:
        end = self._end - JUDGING_SHARE * self._budget_seconds * bool(self.held_back)
        credit = 0.0
        for subject, done in self._workers.run(self._rounds(end), self._on_tick):
            if outcome := self._outcome(subject, done):
                tried = [*dict.fromkeys(subject.known["tried"] + outcome["tried"])]
                subject.is_exhausted = outcome["tried"] == subject.known["tried"] == tried and done.seconds < 1
                best = min(filter(None, (outcome["best_seconds"], subject.known["best_seconds"])), default=None)
                self.trials += len(tried) - len(subject.known["tried"])
                subject.known = outcome | {"tried": tried, "best_seconds": best}
            if (credit := credit + LEARNING_SHARE * done.seconds) > 0:
                started = time.process_time()
                fold(self._workers.home, self._rng)
                credit -= time.process_time() - started
        fold(self._workers.home, self._rng)

    def _rounds(self, end: float) -> Iterator[tuple[Subject, Job, str]]:
        for subject in itertools.cycle(self._rng.sample(self.training, len(self.training))):
            if time.monotonic() > end or all(one.error or one.is_exhausted for one in self.training):
                return
            if not subject.error and not subject.is_exhausted:
                yield self._order(subject, end, is_judging=False)

    def judge(self) -> list[dict[str, Any]]:
        """The outcome on each instance that there was time for."""
        orders = (
            self._order(one, self._end, is_judging=True) for one in self.held_back if time.monotonic() < self._end
        )
        ended = self._workers.run(orders, self._on_tick)
        outcomes = [outcome | {"instance": one.name} for one, done in ended if (outcome := self._outcome(one, done))]
        if any(outcome["is_wrong"] for outcome in outcomes):
            fold(self._workers.home, self._rng)
        return outcomes

    def _order(self, subject: Subject, end: float, is_judging: bool) -> tuple[Subject, Job, str]:
        longest = max((one.known["best_seconds"] or 0 for one in self.training), default=0)
        cap = FIRST_CAP_FACTOR * longest + 1 if longest else FIRST_CAP_SHARE * self._budget_seconds
        trial: Any = {"is_judging": is_judging, "seconds_left": end - time.monotonic(), "cap_seconds": cap}
        return subject, replace(subject.job, trial=trial | subject.known), ""

    def _outcome(self, subject: Subject, done: Done) -> dict[str, Any]:
        subject.error = done.receipt.get("error", "")
        outcome: dict[str, Any] = done.receipt.get("trial", {})
        return outcome
