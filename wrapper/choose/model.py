"""The default chooser: the hardness model's predicted best for this instance, against challengers from the pool."""

import json
import math

from ..core.space import allows, every_configuration, permitted
from .basis import expand, position
from .chooser import Chooser

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

    from ..core.shapes import Configuration, Features, Plan, Preset
    from .chooser import Occasion

FLOOR_SECONDS = 0.01  # The model adds this to every time: differences below it are not worth learning.
STRANGENESS = 2.5  # In log seconds: how much wider an interval is, each way, on an unfamiliar instance.
CAUTION = 0.15  # The lead must be good even if it is this many standard deviations worse than predicted.
# How far a lane follows each posterior draw away from the mean. Among fifty parameters, most whole draws stray too far.
CURIOSITIES = (0.25, 0.25, 0.3, 0.3, 0.35, 0.4, 0.6, 1.0)
LONE_CURIOSITY = 0.2
SUSPICION = 0.8  # Likewise, for the question whether the user's own settings beat the lead.
PROOF = 1.5  # How many races on like instances the user's own settings must have run in,
LONE_PROOF = 0.5  # and how many if that takes the only lane.
HATCH_DEVIATIONS = 2.0
DEEP_SECONDS = 0.1  # What deep features are taken to cost before it has been measured.
DEEP_TOLL = 0.02  # The share of a solve's time spent on deep features to find out whether they help.
WORTH_SWITCHING = 0.2  # In log seconds.
SHORTEST_SOLO_SECONDS = 1.0  # Threads do little for a solve that ends near its root.
# A second lane and the check of a tuned answer cost about 10 ms. These include the model's floor of as much again.
TRIVIAL_SECONDS = 0.035
CHECKS = 2.5  # A solve that takes less than this many checks is mostly reading, which tuning does not shorten.
BOTTOM_SECONDS = 0.015  # A tuned run this short cannot show what the priors promise, so their promise is doubted.


class ModelChooser(Chooser):
    def __init__(self, plan: Plan | None, occasion: Occasion) -> None:
        super().__init__(plan, occasion)
        self._plan = plan
        self._is_familiar = False
        self._predicted_seconds = 0.0
        self._past_winner: Configuration | None = None
        self._may_deepen = occasion.strategy["features"] == "tiered"
        if self._may_deepen:
            self.deep_seconds = (DEEP_SECONDS + occasion.check_seconds) / DEEP_TOLL
        if occasion.check_seconds > TRIVIAL_SECONDS and occasion.strategy["late_lanes"]:
            self.late_seconds = CHECKS * occasion.check_seconds  # Unless a prediction says more.
        if plan:
            self._point = expand(plan["basis"], occasion.features)
            self._log_own = min(math.sumprod(plan["level"], self._point) + plan["paces"].get(occasion.host, 0), 20)
            self._means = [math.sumprod(entry["effect"], self._point) for entry in plan["entries"]]
            self._is_familiar = sum(self._point[1 + len(plan["basis"]["mean"]) :]) > 0.5
            if self._is_familiar:
                self._predict(plan)
            if past := plan["winners"].get(occasion.fingerprint):
                self._past_winner = json.loads(plan["winning_configurations"][past[0]])
                self.hatch_seconds = max(self.hatch_seconds, 2 * past[1])

    def _predict(self, plan: Plan) -> None:
        own_seconds, check_seconds = math.exp(self._log_own), self.occasion.check_seconds
        self._predicted_seconds = seconds = own_seconds * math.exp(min(self._means))
        self.hatch_seconds = max(
            self.hatch_seconds, plan["idle_seconds"] + seconds * math.exp(HATCH_DEVIATIONS * plan["spread"])
        )
        self.needs_confirming = math.sumprod(plan["confirming"], self._point) > 0
        self.safe_seconds = math.inf if plan["safe_seconds"] is None else plan["safe_seconds"]
        if self._may_deepen:
            worth = (plan["deep_seconds"] or DEEP_SECONDS + check_seconds) / (DEEP_TOLL + plan["deep_saving"])
            self.deep_seconds = 0 if seconds > worth else worth
        is_trivial = own_seconds < TRIVIAL_SECONDS * (3 if seconds < BOTTOM_SECONDS else 1) + CHECKS * check_seconds
        wait = plan["idle_seconds"] + TRIVIAL_SECONDS + CHECKS * check_seconds
        self.late_seconds = wait if is_trivial and self.occasion.strategy["late_lanes"] else 0.0

    def is_familiar(self) -> bool:
        return self._is_familiar

    def forecast(self, configuration: Configuration) -> tuple[float, float, float] | None:
        if not (plan := self._plan):
            return None
        effects = (m for m, e in zip(self._means, plan["entries"], strict=True) if e["configuration"] == configuration)
        if (effect := next(effects, None if configuration else 0.0)) is None:
            return None
        middle = plan["idle_seconds"] + max(math.exp(self._log_own + effect) - FLOOR_SECONDS, FLOOR_SECONDS / 10)
        low, high = (error + (not self._is_familiar) * math.copysign(STRANGENESS, error) for error in plan["errors"])
        return middle * math.exp(low), middle, middle * math.exp(high)

    def prefers_solo(self) -> bool:
        """Thompson sampling between that and a race."""
        luck = self.occasion.luck
        if not self._plan or luck is None or self.is_alone or self._predicted_seconds < SHORTEST_SOLO_SECONDS:
            return False
        mean, deviation = self._plan["solo_cost"]
        return mean + deviation * (luck - 127.5) / 74 < 0  # A uniform byte, scaled to a deviation of 1.

    def ranked(self, width: int) -> Iterator[Configuration]:
        luck, is_lone = self.occasion.luck, width <= 1
        needs_own = self.needs_confirming
        if needs_own or (self.late_seconds and not is_lone):
            self.explain("most answers here need confirming" if needs_own else "it may be too short a solve to tune")
            yield {}
            is_lone = True
        # A lone lane that always ran the past winner could never find a better one.
        if self._past_winner is not None and not (is_lone and (luck or 0) >= 224):
            self.explain("it won this instance before")
            yield self._past_winner
            is_lone = True
        if self._plan and (self._is_familiar or not self.occasion.presets):
            yield from self._from_pool(self._plan, is_lone)
            return
        presets = [
            permitted(self.occasion.space, one["values"]) for one in sorted(self.occasion.presets, key=self._fit)
        ]
        if self._plan:
            presets = [one for one in presets if one not in self._plan["quarantined_presets"]]
        self.explain("the preset for the nearest family" if presets else "nothing is known yet")
        yield from presets[:1]
        yield {}
        yield from self._from_pool(self._plan, is_lone) if self._plan else ()
        yield from presets[1:]
        yield from every_configuration(self.occasion.space)

    def _fit(self, preset: Preset) -> float:
        """Least for the preset that was made for instances most like this one."""
        features, theirs = self.occasion.features, preset.get("features")
        if not features or not theirs:
            return 100 - preset["speedup"]
        return math.dist(position([*theirs], features), position([*theirs], theirs))

    def _from_pool(self, plan: Plan, is_lone: bool) -> Iterator[Configuration]:
        """The pool in its order for this instance, with the user's own settings as often as they might beat it."""
        entries, luck = plan["entries"], self.occasion.luck
        self._draws = [[math.sumprod(draw, self._point) for draw in entry["draws"]] for entry in entries]
        order = self._by_neighbours(plan) if plan["neighbours"] else self._by_sampling(plan, is_lone)
        lead = next(order)
        lanes = [entries[lead]["configuration"]]
        if luck is not None:
            # Tuned lanes that race only each other cannot show that they are all slower than the bare solver.
            is_unproven = math.sumprod(plan["own_races"], self._point) < (LONE_PROOF * (luck % 2) if is_lone else PROOF)
            if is_unproven or not self._is_familiar or self._sampled(lead, luck, SUSPICION) > 0:
                lanes.insert(0 if is_lone else 1, {})
        yield from lanes
        yield from (entries[index]["configuration"] for index in order)

    def _sampled(self, index: int, turn: int, curiosity: float) -> float:
        mean, draws = self._means[index], self._draws[index]
        return mean + curiosity * (draws[turn % len(draws)] - mean)

    def _by_sampling(self, plan: Plan, is_lone: bool) -> Iterator[int]:
        """The predicted best, then the best of each posterior draw (Thompson sampling) and the best rated in turn."""
        entries, luck = plan["entries"], self.occasion.luck
        left = list(range(len(entries)))
        for lane in range(len(entries)):
            if lane == 0 and not (is_lone and luck is not None):
                scores = cautious_scores(self._means, self._draws)
            elif lane % 3 == 2:
                scores = [-entry["skill"] for entry in entries]
            else:  # A lone lane must do the exploring too.
                turn = (luck or 0) + lane
                curiosity = CURIOSITIES[turn % len(CURIOSITIES)] if lane else LONE_CURIOSITY
                scores = [self._sampled(index, turn, curiosity) for index in range(len(entries))]
            pick = min(left, key=scores.__getitem__)
            left.remove(pick)
            yield pick

    def _by_neighbours(self, plan: Plan) -> Iterator[int]:
        from .neighbours import by_neighbours, place

        best = min(self._means)
        handicaps = [(mean - best) / plan["spread"] for mean in self._means]
        return by_neighbours(plan["neighbours"], place(plan["basis"], self.occasion.features), handicaps)

    def revise(self, deep_features: Features, started: list[Configuration]) -> Configuration | None:
        if not self._plan:
            return None
        entries = self._plan["entries"]
        point = expand(self._plan["basis"], self.occasion.features, deep_features)
        means = [math.sumprod(entry["effect"], point) for entry in entries]
        to_beat = min((m for m, e in zip(means, entries, strict=True) if e["configuration"] in started), default=0)
        best = entries[means.index(min(means))]["configuration"]
        return best if min(means) < to_beat - WORTH_SWITCHING and allows(self.occasion.space, best) else None


def cautious_scores(means: list[float], draws: list[list[float]]) -> list[float]:
    """Predicted log seconds, plus a charge for doubt. Doubt that all entries share cannot change their order."""
    errors = [[value - mean for value in draw] for mean, draw in zip(means, draws, strict=True)]
    shared = [sum(column) / len(column) for column in zip(*errors, strict=True)]
    return [
        mean + CAUTION * math.dist(error, shared) / math.sqrt(len(shared))
        for mean, error in zip(means, errors, strict=True)
    ]
