"""What a method asks of a race: who may run, and from when until when."""

import itertools
import math
from collections.abc import Iterable, Iterator

from ..core.shapes import Configuration, Space
from ..core.typing import Frozen, Literal

HEAD_START_SECONDS = 0.005  # The first lane runs alone this long, so that a trivial solve pays for one process.
QUICK_CHECK_SECONDS = 0.02  # A slower check is worth arranging the race around.


class Entrant(Frozen):
    engine: str
    configuration: Configuration
    role: Literal["own", "tuned"]  # Only the caller's own settings, "own", may win without a check.
    why: str  # It was chosen, in the words that `explain` shows.
    threads: int | None = None  # None leaves the caller's setting.
    start_seconds: float = 0.0  # The earliest time in the race.
    space: Space | None = None  # Within which it may be changed, if the instance needs more cautious settings.
    choice: Configuration | None = None  # In a portfolio: its name in the portfolio's own space.

    def label(self) -> Configuration:
        """How its method and the call's record know it."""
        return self.configuration if self.choice is None else self.choice

    def repeats(self, other: Entrant) -> bool:
        fields = ("engine", "configuration", "role")
        return all(getattr(self, field) == getattr(other, field) for field in fields)


class Lineup(Frozen):
    """With no `own`, the entrants run as they are listed, and nothing steps in if they fail."""

    entrants: Iterable[Entrant]  # Best first. It can be iterated many times.
    own: Entrant | None = None  # The caller's own settings. They step in at need, and at their start: the escape hatch.
    most_lanes: int = 1
    may_start_late: bool = False  # Beyond their own start, entrants may wait while the instance is read.
    is_parallel: bool = False  # A lane is slower than the bare solver, for having only a share of the threads.
    is_undivided: bool = False  # One lane has all the threads, where several could have shared them,
    is_solo: bool = False  # and that was the method's choice, which the learner is to compare with races.
    cap_seconds: float = math.inf  # The race is given up after this long.
    slack_seconds: float = 0.0  # Lanes that answer this soon after the winner tie with it.


class LazyEntrants:
    """Each is worked out when a race first has room for it. A short call then reads only the plans that it needs."""

    def __init__(self, entrants: Iterable[Entrant]) -> None:
        (self._start,) = itertools.tee(entrants, 1)

    def __iter__(self) -> Iterator[Entrant]:
        return itertools.tee(self._start, 1)[0]
