"""From a method's ranking of configurations to the lineup of one race."""

import itertools
import math
from collections.abc import Callable, Iterable, Iterator, Sequence

from ..core.shapes import Briefing, Configuration, Features, Preset, Space
from ..core.space import PICK, PICKS, SOLVER, allows, normalise
from ..core.typing import Any, Frozen
from ..race.lineup import HEAD_START_SECONDS, Entrant, LazyEntrants, Lineup
from .options import Options

EARLIEST_HATCH_SECONDS = 1.0  # Before this, a slow pick has cost too little to give up.
HATCH_DELAY = 3  # Where the escape hatch would end the only lane, or another solver's, it waits this many times longer.
# The share of a time limit that the caller's own settings may lose: if it may bind, and if calls usually take less.
TIGHT_SHARE, LOOSE_SHARE = 0.1, 0.5
# Why a configuration was picked. `explain` shows these.
PINNED, UNDER_LIMIT = "pinned", "your own settings lead under a limit"
YARDSTICK = "your own settings alone, to measure the saving"


def features_for(options: Options, sampled: Features, feature_set: Callable[[str], Features]) -> Features:
    """`feature_set` computes one of the paper's sets, for which a call must wait."""
    if options.features == "none":
        return {}
    return sampled if options.features == "tiered" else feature_set(options.features)


class Context(Frozen):
    """All that a choice may rest on besides the plan."""

    options: Options
    space: Space
    features: Features
    engine: str = ""  # The one that runs the caller's own settings.
    presets: Sequence[Preset] = ()
    experience: str = ""  # The name of its file.
    fingerprint: str = ""
    # Uniform in [0, 1). With none the call is repeatable: it has one lane, and takes no decision from the clock.
    random: Callable[[], float] | None = None
    pinned: Configuration | None = None  # By the operator,
    added: Sequence[Configuration] = ()  # as these were.
    host: str = ""
    check_seconds: float = 0.0
    width: int = 1  # How many lanes there is room for now,
    most_lanes: int = 1  # and at best.
    threads: int | None = None  # For each of them.
    searches_in_parallel: bool = False
    limit_seconds: float | None = None
    limits_work: bool = False
    may_start_late: bool = True  # Further lanes may wait, in case the solve is trivial.
    guard: Callable[[Configuration], Configuration] | None = None  # For the hazards that its portfolio expects.
    member: Callable[[str], Chooser | None] | None = None  # In a portfolio: a solver's own chooser, by its name.


class Pick(Frozen):
    configuration: Configuration
    why: str = "first choice"


class Chooser:
    """A method gives `ranked`, and sets those of the attributes that it can predict, in its constructor."""

    PLAN_FIELDS = "calls tried yardstick"

    needs_confirming = False  # Most answers here are of the kind that only the caller's own settings may give.
    late_seconds = 0.0  # Until then the first lane runs alone, in case the solve is trivial;
    alone_seconds = 0.0  # and until then, since further lanes have not paid.
    overrun_seconds = 0.0  # A race that lasts longer has outlasted its prediction.
    safe_seconds = math.inf  # How long a call may take, if all recent ones were answered.
    usual_seconds = 0.0
    lets_own_lead = True  # Under a limit that may bind.

    def __init__(self, plan: Any, context: Context) -> None:
        self.context = context
        self.presets = context.presets if context.options.priors else ()
        self.may_start_late = context.options.late_lanes and context.may_start_late
        self._briefing: Briefing = plan if plan else {"calls": 0, "tried": [], "yardstick": 0.0}
        self._is_alone = context.pinned is not None or self.chance(self._briefing["yardstick"])

    def ranked(self, width: int) -> Iterable[Pick]:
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

    def is_hatch_costly(self, most_lanes: int) -> bool:
        return most_lanes == 1 and not (self.context.limit_seconds and self._may_reach_limit())

    def entrant(self, configuration: Configuration, why: str = "", ahead: Sequence[Configuration] = ()) -> Entrant:
        """A portfolio's configuration names a solver, and which of that solver's own picks it runs."""
        context = self.context
        entrant = Entrant(
            engine=context.engine,
            configuration=configuration,
            role="tuned" if configuration else "own",
            why=why,
            space=context.space if context.random else None,
        )
        if not context.member:
            return entrant
        engine = str(configuration.get(SOLVER, context.engine))
        entrant = entrant.replace(engine=engine, configuration={}, space=None, choice=configuration)
        if configuration and (member := context.member(engine)):
            values = member.values_of(int(configuration.get(PICK, 1)), is_accompanied={SOLVER: engine} in ahead)
            entrant = entrant.replace(configuration=values, space=member.entrant({}).space)
        return entrant.replace(role="own") if engine == context.engine and not entrant.configuration else entrant

    def values_of(self, place: int, is_accompanied: bool) -> Configuration:
        """As a portfolio's member: its first pick or its second.

        A second pick explores, which is safe and teaches something only behind the first. Alone, it is the defaults.
        """
        context = self.context
        if place > 1 and not is_accompanied and context.pinned is None and allows(context.space, {}):
            return {}
        *_, pick = itertools.islice(self.picks(len(PICKS)), place)
        guarded = context.guard(pick.configuration) if context.guard else pick.configuration
        return guarded if allows(context.space, guarded) else pick.configuration

    def chance(self, probability: float) -> bool:
        return self.context.random is not None and self.context.random() < probability

    def index_below(self, count: int) -> int:
        return int(count * self.context.random()) if self.context.random else 0

    def untried(self) -> list[Configuration]:
        """Of those that the operator has added."""
        space = self.context.space
        added = (normalise(space, one) for one in self.context.added if one not in self._briefing["tried"])
        return [one for one in added if one and allows(space, one)]

    def picks(self, width: int) -> Iterator[Pick]:
        """Best first, each once, and all within the space."""
        context = self.context
        if self._is_alone:
            why = YARDSTICK if context.pinned is None else PINNED
            pinned = normalise(context.space, context.pinned or {})
            return iter([Pick(configuration=pinned if allows(context.space, pinned) else {}, why=why)])
        first = []
        if (context.limit_seconds or context.limits_work) and self._may_reach_limit() and self.lets_own_lead:
            first += [Pick(configuration={}, why=UNDER_LIMIT)] * context.options.hatch
        if context.random and (untried := self.untried()):
            first.append(Pick(configuration=untried[self.index_below(len(untried))], why="added by you"))
        return self._distinct(first, self.ranked(width - len(first)), [Pick(configuration={})])

    def lineup(self) -> Lineup:
        context, options = self.context, self.context.options
        is_divided = context.searches_in_parallel and context.threads is not None
        is_solo = is_divided and not self._is_alone and self.prefers_solo()
        is_undivided = is_solo or (is_divided and (self._is_alone or self.needs_confirming))
        most_lanes, threads = (1, None) if is_undivided else (context.most_lanes, context.threads)
        is_timed = context.random is not None and not self._is_alone
        late_seconds = max(self.late_seconds, self.alone_seconds, HEAD_START_SECONDS) * self.may_start_late

        def entrants() -> Iterator[Entrant]:
            ahead: list[Configuration] = []
            for pick in self.picks(min(context.width, most_lanes)):
                entrant = self.entrant(pick.configuration, pick.why, ahead)
                yield entrant.replace(threads=threads, start_seconds=late_seconds if ahead else 0.0)
                ahead.append(pick.configuration)

        hatch_seconds = self._hatch_seconds(most_lanes) if is_timed and options.hatch else math.inf
        own = self.entrant({}).replace(threads=threads, start_seconds=hatch_seconds)
        return Lineup(
            entrants=LazyEntrants(entrants()),
            own=own if allows(context.space, {}) else None,
            most_lanes=most_lanes,
            may_start_late=self.may_start_late,
            is_parallel=is_divided and not is_undivided,
            is_undivided=is_undivided,
            is_solo=is_solo,
            slack_seconds=options.slack_seconds,
        )

    def _hatch_seconds(self, most_lanes: int) -> float:
        seconds = max(self.overrun_seconds, EARLIEST_HATCH_SECONDS)
        seconds *= HATCH_DELAY if self.is_hatch_costly(most_lanes) else 1
        if not (limit := self.context.limit_seconds):
            return seconds
        if most_lanes > 1:
            seconds = min(seconds, self._latest_own_start(limit))
        if self._may_reach_limit():
            if self.lets_own_lead:
                return min(seconds, TIGHT_SHARE * limit)
            return math.inf if most_lanes == 1 else min(seconds, LOOSE_SHARE * limit)
        # The only lane is not ended within its usual time, nor once the own settings could no longer finish.
        latest = min(LOOSE_SHARE * limit, limit - self.safe_seconds)
        return math.inf if most_lanes == 1 and latest < self.overrun_seconds else min(seconds, latest)

    def _latest_own_start(self, limit: float) -> float:
        """If the bare solver would probably finish, the own settings join in time to do so even when they are slow."""
        _, likely, longest = self.forecast({}) or (0.0, math.inf, math.inf)
        return max(limit - longest, TIGHT_SHARE * limit) if likely < limit else math.inf

    def _may_reach_limit(self) -> bool:
        limit = self.context.limit_seconds or math.inf
        return self.safe_seconds >= limit or min(self.usual_seconds, self.safe_seconds) >= LOOSE_SHARE * limit

    def _distinct(self, *sources: Iterable[Pick]) -> Iterator[Pick]:
        given = []
        for source in sources:
            for pick in source:
                if pick.configuration not in given and allows(self.context.space, pick.configuration):
                    given.append(pick.configuration)
                    yield pick
