"""What every method tells a call: which configurations to race, and when the race is to change."""

import math

from ..core.space import allows, normalise

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterable, Iterator
    from typing import Any

    from ..core.shapes import Briefing, Configuration, Features, Preset, Space, Steering, Strategy

EARLIEST_HATCH_SECONDS = 1.0
LIMIT_MARGIN = 10  # The user's own settings never lose more than this fraction of a time limit.
YARDSTICK = "your own settings alone, to measure the saving"


def features_for(strategy: Strategy, tier_0: Features, feature_set: Callable[[str], Features]) -> Features:
    """`feature_set` computes one of the paper's sets, for which a call must wait."""
    wanted = strategy["features"]
    return tier_0 if wanted == "tiered" else {} if wanted == "none" else feature_set(wanted)


class Occasion:
    """All that a choice may rest on besides the plan. Without `luck`, a random byte, it is the same every time."""

    def __init__(
        self,
        strategy: Strategy,
        space: Space,
        presets: list[Preset],
        features: Features,
        fingerprint: str,
        luck: int | None,
        steering: Steering | None = None,
        host: str = "",
        check_seconds: float = 0.0,
    ) -> None:
        self.strategy = strategy
        self.space = space
        self.presets = presets if strategy["priors"] else []
        self.features = features
        self.fingerprint = fingerprint
        self.luck = luck
        self.pinned = steering["pinned"] if steering else None
        self.added = steering["added"] if steering else []
        self.host = host
        self.check_seconds = check_seconds


class Chooser:
    def __init__(self, plan: Any, occasion: Occasion) -> None:
        self.occasion = occasion
        self._briefing: Briefing = plan if plan else {"calls": 0, "tried": [], "yardstick": 0.0}
        self.why = ""  # Of the first lane, if that is not simply the method's first choice.
        # Luck is multiplied by an odd number, so that these calls are not those that explore the most, or the least.
        is_yardstick = occasion.luck is not None and occasion.luck * 37 % 256 < 256 * self._briefing["yardstick"]
        self.is_alone = is_yardstick or occasion.pinned is not None
        self.needs_confirming = False  # Most answers here are of the kind that only the user's own settings may give.
        self.late_seconds = 0.0  # Until then the first lane runs alone.
        self.hatch_seconds = EARLIEST_HATCH_SECONDS if occasion.strategy["hatch"] else math.inf
        self.deep_seconds = math.inf  # From when deep features repay their cost.
        self.safe_seconds = math.inf  # How long a call may take, if all recent ones were answered.

    def ranked(self, width: int) -> Iterable[Configuration]:
        """The method's own choice for this many lanes, best first."""
        raise NotImplementedError

    def forecast(self, configuration: Configuration) -> tuple[float, float, float] | None:
        """Its seconds on this instance, between the ends of a 90% interval; None if the method cannot tell."""
        return None

    def is_familiar(self) -> bool:
        """Whether instances like this one have been seen, so that a forecast has something to rest on."""
        return True

    def prefers_solo(self) -> bool:
        """Whether one lane is to have all the threads."""
        return False

    def turn_seconds(self, configuration: Configuration) -> float:
        """How long it may have the last lane, before the next in line takes over."""
        return math.inf

    def revise(self, deep_features: Features, started: list[Configuration]) -> Configuration | None:
        """A configuration that, in the light of the deep features, is clearly better than any that has started."""
        return None

    def configurations(
        self, width: int, limit_seconds: float | None = None, limits_work: bool = False
    ) -> Iterator[Configuration]:
        """The lanes. Each is worked out only when there is room for it."""
        occasion = self.occasion
        if self.is_alone:
            self.why, self.hatch_seconds = YARDSTICK if occasion.pinned is None else "pinned", math.inf
            self.deep_seconds = math.inf
            return iter([next(self._distinct([normalise(occasion.space, occasion.pinned or {})], [{}]))])
        first: list[Configuration] = []
        if (limit_seconds or limits_work) and self.occasion.strategy["hatch"]:
            slack = (limit_seconds or math.inf) / LIMIT_MARGIN
            self.hatch_seconds = min(self.hatch_seconds, slack)
            if self.safe_seconds >= slack:
                first, self.why = [{}], "your own settings lead under a limit"
        added = (normalise(occasion.space, one) for one in occasion.added if one not in self._briefing["tried"])
        if occasion.luck is not None and (untried := [one for one in added if one and allows(occasion.space, one)]):
            self.explain("added by you")
            first.append(untried[occasion.luck % len(untried)])
        return self._distinct(first, self.ranked(width - len(first)), [{}])

    def explain(self, why: str) -> None:
        self.why = self.why or why

    def _distinct(self, *sources: Iterable[Configuration]) -> Iterator[Configuration]:
        given = []
        for source in sources:
            for configuration in source:
                if configuration not in given and allows(self.occasion.space, configuration):
                    given.append(configuration)
                    yield configuration
