"""The default chooser: the hardness model's predicted best for this instance, against challengers from the pool."""

import itertools
import json
import math
from collections.abc import Iterator

from ...core.shapes import Configuration, Preset
from ...core.space import every_configuration, permitted
from ..chooser import Chooser, Context, Pick
from ..embedding import evaluate, expand, position

TYPE_CHECKING = False
if TYPE_CHECKING:
    from .shapes import Plan

FLOOR_SECONDS = 0.01  # The model adds this to every time: differences below it are not worth learning.
# How far a posterior draw is followed from the mean. Among fifty parameters, most whole draws stray too far.
TEMPERING = 0.4
# Tuned lanes that race only each other cannot show that they are all slower than the bare solver. So the caller's own
# settings race until they have lost this often on like instances.
OWN_RACES = 1.5
RETEST_CHANCE = 1 / 8  # A call that always ran the known best could never find a better one.
LEAST_RACING_GAIN = 1.08  # Lanes slow each other by about this much, through the caches and the memory that they share.
OVERRUN_DEVIATIONS = 2  # Few sound picks take this many standard deviations longer than predicted.
TRIVIAL_SECONDS = 0.035  # A second lane and the check of a tuned answer cost too much of a shorter solve.
READING_CHECKS = 2.5  # A solve that takes less than this many checks is mostly reading, which tuning does not shorten.
UNFAMILIAR_ERROR = 2.5  # In log seconds: how much wider an interval is, each way, on an unfamiliar instance.
NO_GAIN = "tuning has gained nothing here"
CONFIRMING, TOO_SHORT = "most answers here need confirming", "it may be too short a solve to tune"


class HardnessChooser(Chooser):
    PLAN_FIELDS = Chooser.PLAN_FIELDS + (
        " basis level paces errors idle_seconds spread own_races confirming entries neighbours"
        " quarantined_presets winners winning_configurations solo_cost safe_seconds"
    )

    def __init__(self, plan: Plan | None, context: Context) -> None:
        super().__init__(plan, context)
        self._plan = plan
        self._is_familiar = self._does_own_suffice = False
        self._past_winner: Configuration | None = None
        late_seconds = TRIVIAL_SECONDS if context.check_seconds > TRIVIAL_SECONDS else 0.0
        if plan:
            self._point = expand(plan["basis"], context.features)
            self._log_own = min(evaluate(plan["level"], self._point) + plan["paces"].get(context.host, 0), 20)
            self._means = [evaluate(entry["effect"], self._point) for entry in plan["entries"]]
            check_share = plan.get("check_seconds", 0) / math.exp(self._log_own)
            self._means = [
                math.log(math.exp(mean) + check_share * bool(entry["configuration"]))
                for mean, entry in zip(self._means, plan["entries"], strict=True)
            ]
            self._is_familiar = sum(self._point[1 + len(plan["basis"]["mean"]) :]) > 0.5
        if plan and self._is_familiar:
            self.usual_seconds = seconds = math.exp(self._log_own + min(self._means))
            self.overrun_seconds = plan["idle_seconds"] + seconds * math.exp(OVERRUN_DEVIATIONS * plan["spread"])
            self.needs_confirming = evaluate(plan["confirming"], self._point) > 0
            self.safe_seconds = math.inf if plan["safe_seconds"] is None else plan["safe_seconds"]
            over_first, over_own = plan.get("racing_gain") or math.inf, plan.get("gain_over_own") or math.inf
            if min(over_first, over_own) < LEAST_RACING_GAIN and self.may_start_late and not self.chance(RETEST_CHANCE):
                self.alone_seconds, self._does_own_suffice = self.overrun_seconds, over_own < LEAST_RACING_GAIN
            trivial = TRIVIAL_SECONDS + READING_CHECKS * context.check_seconds
            late_seconds = plan["idle_seconds"] + trivial if math.exp(self._log_own) < trivial else 0.0
        if plan and (past := plan["winners"].get(context.fingerprint)):
            self._past_winner = json.loads(plan["winning_configurations"][past[0]])
            self.overrun_seconds = max(self.overrun_seconds, 2 * past[1])
        self.late_seconds = late_seconds if self.may_start_late else 0.0

    def is_familiar(self) -> bool:
        return self._is_familiar

    def forecast(self, configuration: Configuration) -> tuple[float, float, float] | None:
        if not (plan := self._plan):
            return None
        effects = (m for m, e in zip(self._means, plan["entries"], strict=True) if e["configuration"] == configuration)
        if (effect := next(effects, None if configuration else 0.0)) is None:
            return None
        middle = plan["idle_seconds"] + max(math.exp(self._log_own + effect) - FLOOR_SECONDS, FLOOR_SECONDS / 10)
        extra = 0 if self._is_familiar else UNFAMILIAR_ERROR
        return middle * math.exp(plan["errors"][0] - extra), middle, middle * math.exp(plan["errors"][1] + extra)

    def prefers_solo(self) -> bool:
        """Thompson sampling between that and a race. A lane that would run alone anyway leaves no thread idle."""
        if not self._plan or not self.context.random or not self._is_familiar or self.late_seconds:
            return False
        if self.alone_seconds:
            return True
        mean, deviation = self._plan["solo_cost"]
        return mean + deviation * math.sqrt(12) * (self.context.random() - 0.5) < 0  # Uniform, with that deviation.

    def ranked(self, width: int) -> Iterator[Pick]:
        is_lone = width <= 1
        if self.needs_confirming:
            yield Pick(configuration={}, why=CONFIRMING)
            is_lone = True
        elif self._does_own_suffice:
            yield Pick(configuration={}, why=NO_GAIN)
        elif self.late_seconds and not is_lone:
            yield Pick(configuration={}, why=TOO_SHORT)
            is_lone = True
        if self._past_winner is not None and not (is_lone and self.chance(RETEST_CHANCE)):
            yield Pick(configuration=self._past_winner, why="it won this instance before")
            is_lone = True
        if self._plan and (self._is_familiar or not self.presets):
            yield from (Pick(configuration=one) for one in self._from_pool(self._plan, is_lone))
            return
        nearest = (permitted(self.context.space, one["values"]) for one in sorted(self.presets, key=self._distance))
        presets = (one for one in nearest if not self._plan or one not in self._plan["quarantined_presets"])
        first = [*itertools.islice(presets, 1)]  # Fitting every preset to the space would take milliseconds.
        why = "the preset for the nearest family" if first else "nothing is known yet"
        pool = self._from_pool(self._plan, is_lone) if self._plan else ()
        for one in itertools.chain([*first, {}], pool, presets, every_configuration(self.context.space)):
            yield Pick(configuration=one, why=why)

    def _distance(self, preset: Preset) -> float:
        """To the family that it was made for. One that has none comes after those, by its speed-up."""
        features, theirs = self.context.features, preset.get("features")
        if not features or not theirs:
            return 100 - preset["speedup"]
        return math.dist(position([*theirs], features), position([*theirs], theirs))

    def _from_pool(self, plan: Plan, is_lone: bool) -> Iterator[Configuration]:
        """The pool in its order for this instance, with the caller's own settings as often as they might beat it."""
        entries = plan["entries"]
        order = self._by_neighbours(plan) if plan["neighbours"] else self._by_sampling(plan, is_lone)
        lead = next(order)
        lanes = [entries[lead]["configuration"]]
        if self.context.random:
            is_unproven = evaluate(plan["own_races"], self._point) < OWN_RACES
            is_doubtful = self._sampled(plan, TEMPERING if is_lone else 1)[lead] > 0  # A second lane risks less.
            if is_unproven or is_doubtful or not self._is_familiar:
                lanes.insert(0 if is_lone else 1, {})
        yield from lanes
        yield from (entries[index]["configuration"] for index in order)

    def _sampled(self, plan: Plan, tempering: float = TEMPERING) -> list[float]:
        """Each entry's log seconds over those of the caller's own settings, under one posterior draw."""
        draw = self.index_below(len(plan["entries"][0]["draws"]))
        return [
            mean + tempering * (evaluate(entry["draws"][draw], self._point) - evaluate(entry["effect"], self._point))
            for mean, entry in zip(self._means, plan["entries"], strict=True)
        ]

    def _by_sampling(self, plan: Plan, is_lone: bool) -> Iterator[int]:
        """The predicted best, then the best of one draw after another (Thompson sampling). A lone lane explores too."""
        left = list(range(len(self._means)))
        scores = self._sampled(plan) if is_lone and self.context.random else self._means
        while left:
            left.remove(pick := min(left, key=scores.__getitem__))
            yield pick
            scores = self._sampled(plan)

    def _by_neighbours(self, plan: Plan) -> Iterator[int]:
        from .neighbours import by_neighbours, place

        best = min(self._means)
        handicaps = [(mean - best) / plan["spread"] for mean in self._means]
        return by_neighbours(plan["neighbours"], place(plan["basis"], self.context.features), handicaps)
