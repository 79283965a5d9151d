"""One round of `tune` on one instance. No caller waits, so nothing is published."""

import itertools
import os
import time
from random import Random
from typing import Any

from ..call.configurator import Configurator, lane_entry
from ..call.frontend import spool
from ..core.breeding import mutate
from ..core.exits import StepAside
from ..core.settings import Settings
from ..core.shapes import Configuration, Trial
from ..core.space import allows
from ..engines.answer import ANSWERS, SOLVED, Answer
from ..engines.engine import Engine
from ..engines.request import open_request
from ..methods.chooser import features_for
from ..race.inspector import Inspector
from ..race.judge import Judge, audited
from ..race.lane import Lane
from ..race.series import Series
from ..state.files import digest
from ..state.home import Home
from ..system.intake import Intake
from ..system.scratch import Scratch
from ..system.signals import Signals

CAP = 1.2  # A run is cut off at this multiple of the best time on its instance (adaptive capping, after Hutter et al.).
JUDGED_CAP = 4  # The champion gets longer, since its time is to be reported.
SLACK_SECONDS = 0.01  # On top of the cap, for the noise in short runs.
CHALLENGERS = 4  # In one round.


def try_out(frontend: Engine, intake: Intake, settings: Settings, home: Home, trial: Trial) -> dict[str, Any]:
    os.nice(19)
    with Signals() as signals, Scratch(is_call=False) as scratch:
        spool(frontend, intake, signals, scratch)
        intake.inputs.provide(scratch.path)
        request, deadline = open_request(frontend), time.monotonic() + trial["seconds_left"]
        with Inspector(request, signals) as inspector:
            inspector.read()
            if Judge(request, inspector, []).rules_out_tuning():
                raise StepAside("only your own settings may answer it, as we cannot check a tuned answer")
            series = Series(request, inspector, scratch, signals, deadline)
            one = _Round(Configurator(request, settings, home), series, trial)
            outcome = one.evaluate() if trial["is_judging"] else one.search()
            one.submit()
    return outcome


class _Round:
    def __init__(self, configurator: Configurator, series: Series, trial: Trial) -> None:
        self._configurator, self._series, self._trial = configurator, series, trial
        self._features = features_for(
            configurator.options, series.request.instance.features, series.inspector.feature_set
        )
        random = None if trial["is_judging"] else Random().random
        self._chooser = configurator.chooser(self._features, random=random, may_start_late=False)
        self._lanes: list[Lane] = []
        known = trial["answer"]  # That of the user's own settings, or a checked model's.
        self._reference = Answer(status=known[0], objective=known[1]) if known else None

    def search(self) -> dict[str, Any]:
        """The chooser's picks that this instance has not seen yet. Returns what the next trial on it must know."""
        best = self._trial["best_seconds"]
        for configuration in self._challengers():
            cap_seconds = CAP * best + SLACK_SECONDS if best else self._trial["cap_seconds"]
            if configuration:
                self._verify(self._run(configuration, cap_seconds))
            elif not self._has_run_own():
                self._run({}, cap_seconds)
            best = min(filter(None, [best, *(lane.net_seconds() for lane in self._answered())]), default=None)
        if self._lanes and all(lane.answer.verdict == "failed" for lane in self._lanes) and not self._reference:
            raise StepAside("solver error")
        return {
            "best_seconds": best,
            "answer": self._reference and (self._reference.status, self._reference.objective),
            "tried": [*self._trial["tried"], *(digest(lane.entrant.label()) for lane in self._lanes)],
        }

    def _challengers(self) -> list[Configuration]:
        space, rng = self._configurator.space, Random()
        chosen = [
            pick.configuration for pick in itertools.islice(self._chooser.ranked(2 * CHALLENGERS), 3 * CHALLENGERS)
        ]
        mutants = (mutate(space, rng.choice(chosen[:3] or [{}]), rng.randint(1, 3), rng) for _ in range(20))
        fresh = {digest(one): one for one in [*self._chooser.untried(), *chosen, *mutants] if allows(space, one)}
        return [one for name, one in fresh.items() if name not in self._trial["tried"]][:CHALLENGERS]

    def _verify(self, lane: Lane) -> None:
        """A tuned answer must pass the checks of a call. Unless it is a model, your own settings must confirm it too.

        A wrong answer comes fast, and its time would cut off every run that could show it to be wrong.
        """
        answer = lane.answer
        if answer.verdict == "won" and answer.status == SOLVED and answer.objective is None:
            self._reference = answer
        elif answer.status in ANSWERS and not self._has_run_own() and (not self._reference or answer.verdict == "lied"):
            self._run({}, self._trial["cap_seconds"])
        if self._reference:
            lane.answer = audited(self._series.request.frontend, answer, self._reference)

    def evaluate(self) -> dict[str, Any]:
        """The user's own settings, then what a call would run first. Empty if time ran out before both were known."""
        champion = next(self._chooser.picks(1)).configuration
        lane = own = self._run({}, self._trial["seconds_left"])
        if champion and own.answer.verdict != "lost":
            lane = self._run(champion, JUDGED_CAP * own.net_seconds() + 1)
        is_audited = own.answer.status in ANSWERS and lane.answer.status in ANSWERS
        if is_audited:
            lane.answer = audited(self._series.request.frontend, lane.answer, own.answer)
        if not lane.answer.is_blamed:
            self._lanes = []  # Nothing else may be learned from this instance.
        if own.answer.verdict == "lost" or (lane.answer.verdict == "lost" and self._series.is_overdue()):
            return {}
        # Without a trusted answer, a call would go on to the user's own settings.
        is_trusted = lane is own or lane.answer.verdict in ("won", "stopped")
        return {
            "own_seconds": own.net_seconds(),
            "seconds": lane.net_seconds() + (0 if is_trusted else own.net_seconds()),
            "is_audited": is_audited,
            "is_wrong": lane.answer.is_blamed,
        }

    def _run(self, configuration: Configuration, cap_seconds: float) -> Lane:
        self._lanes.append(lane := self._series.run(self._chooser.entrant(configuration), cap_seconds))
        if lane.is_own and lane.answer.verdict in ("failed", "refused"):
            raise StepAside("solver error")
        if lane.is_own and lane.answer.verdict == "won":
            self._reference = lane.answer
        return lane

    def _has_run_own(self) -> bool:
        return any(lane.is_own for lane in self._lanes)

    def _answered(self) -> list[Lane]:
        return [lane for lane in self._lanes if lane.answer.verdict == "won"]

    def submit(self) -> None:
        """As one race, which the fastest has won, and in which the other answers tie with it."""
        if not self._lanes:
            return
        fastest = min(self._answered() or self._lanes, key=Lane.net_seconds)
        for lane in self._answered():
            lane.answer = lane.answer.replace(verdict="won" if lane is fastest else "tied")
        record = self._configurator.new_record(self._features)
        record["wall_seconds"], record["status"] = round(fastest.net_seconds(), 4), fastest.answer.status
        record["training"], record["lanes"] = True, [*map(lane_entry, self._lanes)]
        self._configurator.submit(record, self._lanes)
