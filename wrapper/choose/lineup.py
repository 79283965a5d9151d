"""Which configurations a call races, in which order, and when the user's own settings step in."""

from __future__ import annotations

import math

from ..core.space import allows, is_forbidden, normalise
from .basis import dot, expand, membership

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

    from ..core.shapes import Configuration, Features, Plan, Preset, Space

CAUTION = 0.5  # The lead must be good even if it is this many standard deviations worse than predicted.
LONE_CURIOSITY = 0.6  # How far a lone lane follows a posterior draw away from the mean.
HATCH_DEVIATIONS = 2.0
EARLIEST_HATCH_SECONDS = 1.0
LIMIT_MARGIN = 10  # The user's own settings never lose more than this fraction of a time limit.
DEEP_SECONDS = 0.1  # What deep features are taken to cost before it has been measured.
DEEP_TOLL = 0.02  # The share of a solve's time spent on deep features to find out whether they help.
WORTH_SWITCHING = 0.2  # In log seconds.
SHORTEST_SOLO_SECONDS = 1.0  # Threads do little for a solve that ends near its root.


class Lineup:
    """`luck` picks the posterior draws. Without it the choice depends on plan and instance alone."""

    def __init__(
        self, plan: Plan | None, space: Space, presets: list[Preset], features: Features, luck: int | None
    ) -> None:
        self._plan = plan
        self._space = space
        self._presets = presets
        self._features = features
        self._luck = luck
        self.hatch_seconds = EARLIEST_HATCH_SECONDS
        self.deep_seconds = DEEP_SECONDS / DEEP_TOLL  # From when deep features repay their cost.
        self._is_familiar = False
        self._predicted_seconds = 0.0
        if plan:
            self._point = expand(plan["basis"], features)
            self._means = [dot(entry["effect"], self._point) for entry in plan["entries"]]
            self._is_familiar = sum(membership(plan["basis"]["regions"], features)) > 0.5
        if plan and self._is_familiar:
            self._predicted_seconds = seconds = math.exp(min(dot(plan["level"], self._point) + min(self._means), 20))
            self.hatch_seconds = max(self.hatch_seconds, seconds * math.exp(HATCH_DEVIATIONS * plan["spread"]))
            self.deep_seconds = (plan["deep_seconds"] or DEEP_SECONDS) / (DEEP_TOLL + plan["deep_saving"])
            if seconds > self.deep_seconds:
                self.deep_seconds = 0

    def prefers_solo(self) -> bool:
        """Whether one lane is to have all the threads: Thompson sampling between that and a race."""
        if not self._plan or self._luck is None or self._predicted_seconds < SHORTEST_SOLO_SECONDS:
            return False
        mean, deviation = self._plan["solo_cost"]
        return mean + deviation * (self._luck - 127.5) / 74 < 0  # A uniform byte, scaled to a deviation of 1.

    def configurations(self, width: int, limit_seconds: float | None, limits_work: bool) -> Iterator[Configuration]:
        """The lanes, best first. Each is worked out only when there is room for it."""
        first: list[Configuration] = []
        if limit_seconds or limits_work:
            longest = self._plan["safe_seconds"] if self._plan and self._is_familiar else None
            slack = (limit_seconds or math.inf) / LIMIT_MARGIN
            self.hatch_seconds = min(self.hatch_seconds, slack)
            if longest is None or longest > slack:
                first = [{}]
        is_lone = width - len(first) <= 1  # The one tuned lane must do the exploring too.
        return self._in_order(first, self._ranked(self._plan, is_lone) if self._plan else self._cold())

    def _in_order(self, first: list[Configuration], rest: Iterator[Configuration]) -> Iterator[Configuration]:
        given = [*first]
        yield from first
        for configuration in rest:
            if configuration not in given and allows(self._space, configuration):
                given.append(configuration)
                yield configuration
                if not self._is_familiar and {} not in given:
                    given.append({})
                    yield {}
        if {} not in given:
            yield {}

    def _cold(self) -> Iterator[Configuration]:
        for preset in sorted(self._presets, key=lambda preset: -preset["speedup"]):
            if not is_forbidden(self._space, values := normalise(self._space, preset["values"])):
                yield values

    def _ranked(self, plan: Plan, is_lone: bool) -> Iterator[Configuration]:
        """The predicted best, then the best of each posterior draw (Thompson sampling) and the best rated in turn."""
        entries, means = plan["entries"], self._means
        left = list(range(len(entries)))
        draws = [[dot(draw, self._point) for draw in entry["draws"]] for entry in entries]
        turn = self._luck or 0
        if is_lone and self._luck is not None:
            scores = [m + LONE_CURIOSITY * (d[turn % len(d)] - m) for m, d in zip(means, draws, strict=True)]
        else:
            scores = cautious_scores(means, draws)
        while left:
            pick = min(left, key=scores.__getitem__)
            left.remove(pick)
            yield entries[pick]["configuration"]
            if len(left) == len(entries) - 1 and draws[pick][(turn + 3) % len(draws[pick])] > 0:
                yield {}  # As often as the model doubts that the lead beats them, the user's own settings race.
            turn += 1
            if (len(entries) - len(left)) % 3 == 2:
                scores = [-entry["skill"] for entry in entries]
            else:
                scores = [draw[turn % len(draw)] for draw in draws]

    def revise(self, deep_features: Features, started: list[Configuration]) -> Configuration | None:
        """A configuration that, in the light of the deep features, is clearly better than any that has started."""
        if not self._plan:
            return None
        entries = self._plan["entries"]
        point = expand(self._plan["basis"], self._features, deep_features)
        means = [dot(entry["effect"], point) for entry in entries]
        to_beat = min((m for m, e in zip(means, entries, strict=True) if e["configuration"] in started), default=0)
        best = entries[means.index(min(means))]["configuration"]
        return best if min(means) < to_beat - WORTH_SWITCHING and allows(self._space, best) else None


def cautious_scores(means: list[float], draws: list[list[float]]) -> list[float]:
    """Predicted log seconds, plus a charge for doubt. Doubt that all entries share cannot change their order."""
    errors = [[value - mean for value in draw] for mean, draw in zip(means, draws, strict=True)]
    shared = [sum(column) / len(column) for column in zip(*errors, strict=True)]
    return [
        mean + CAUTION * math.dist(error, shared) / math.sqrt(len(shared))
        for mean, error in zip(means, errors, strict=True)
    ]
