"""The lanes of `sat-auto`: the solvers that stand best for this instance, and short turns for those not yet tried.

A solver that suits a kind of instance far better than the others shows it at once, so trying one takes no whole race.
"""

import math
from collections.abc import Iterator, Sequence

from ...core.shapes import Configuration, Preset
from ...core.space import PICK, SOLVER, allows, contenders
from ..chooser import Context, Pick
from ..embedding import position
from ..hardness.chooser import RETEST_CHANCE, HardnessChooser

TYPE_CHECKING = False
if TYPE_CHECKING:
    from .shapes import PortfolioPlan, Standing

# Turns, as shares of the usual seconds. A short one misses a solver that is only a few times faster.
SHORT_TURN, LONG_TURN = 0.1, 0.6
SHORTEST_TURN_SECONDS = 0.03  # A solver needs this long to start and to show anything. A new kind's turns are such.
UNKNOWN_STRENGTH = 0.5  # Of a solver that the priors do not know; the best that they know has 1.
KIND_DISTANCE = 1.2  # In the units of `position`: beyond this, an instance is not of that kind.


class PortfolioChooser(HardnessChooser):
    def __init__(self, plan: PortfolioPlan | None, context: Context) -> None:
        super().__init__(plan, context)
        self._contenders = contenders(context.space)
        self._standing = self._nearest(plan) if plan else self._first_standing()

    def _nearest(self, plan: PortfolioPlan) -> Standing:
        here = position(plan["basis"]["regions"]["names"], self.context.features)
        elsewhere, *kinds = plan["standings"]
        nearest = min(kinds, key=lambda kind: math.dist(here, kind["centre"]))
        return nearest if math.dist(here, nearest["centre"]) <= KIND_DISTANCE else elsewhere

    def _first_standing(self) -> Standing:
        each, strengths = self._contenders, prior_strengths(self._contenders, self.presets)
        order = sorted(range(len(each)), key=lambda place: (PICK in each[place], -strengths[place]))
        return {"centre": [], "seconds": 0.0, "order": order, "tried": [], "promising": []}

    def is_hatch_costly(self, most_lanes: int) -> bool:
        """Two solvers already insure each other."""
        return most_lanes == 1 or (self.context.width > 1 and not self.late_seconds)

    def ranked(self, width: int) -> Iterator[Pick]:
        """A lone lane compares nothing, so there the hardness model chooses, from its times."""
        if width <= 1 or self.late_seconds:
            # Only the escape hatch ends a local search that has no model to find. A frozen call has none.
            has_hatch = self.context.random and self.context.options.hatch
            yield from (one for one in super().ranked(width) if has_hatch or self._can_refute(one.configuration))
            return
        ranking = (self._contenders[place] for place in self._standing["order"])
        order = [one for one in ranking if allows(self.context.space, one)]
        order.sort(key=lambda one: one != self._past_winner)
        searchers = [one for one in order if not self._can_refute(one)]
        stayers = [one for one in order if one not in searchers[1:]]  # None is of any use if there is no model.
        lanes = stayers[:width]
        if not self._standing["seconds"]:  # The first lane outlives the hatch, and the priors know no long solves.
            lanes.sort(key=self._contenders.index)
        why = "it won this instance before" if lanes[:1] == [self._past_winner] else "first choice"
        yield from (Pick(configuration=one, why=why) for one in lanes[:-1])
        yield from self._turns([one for one in order if PICK not in one and one not in lanes])
        yield from (Pick(configuration=one, why=why) for one in lanes[-1:] + stayers[width:])

    def _turns(self, others: list[Configuration]) -> Iterator[Pick]:
        standing, place = self._standing, self._contenders.index
        turns = [(one, SHORT_TURN) for one in others if place(one) not in standing["tried"]]
        turns += [(one, LONG_TURN) for one in others if place(one) in standing["promising"]][:1]
        if others and not turns and self.chance(RETEST_CHANCE):
            turns = [(others[self.index_below(len(others))], LONG_TURN)]
        for one, share in turns:
            seconds = max(share * standing["seconds"], SHORTEST_TURN_SECONDS) + self._reading_seconds
            yield Pick(configuration=one, turn_seconds=seconds)

    def _can_refute(self, configuration: Configuration) -> bool:
        return configuration.get(SOLVER) not in self.context.space["parameters"][SOLVER]["incomplete"]


def prior_strengths(each: list[Configuration], presets: Sequence[Preset]) -> list[float]:
    speedups = {one["values"].get(SOLVER): one["speedup"] for one in presets}
    best = max(speedups.values(), default=1.0)
    return [speedups.get(one[SOLVER], UNKNOWN_STRENGTH * best) / best for one in each]
