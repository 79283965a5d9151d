"""The lanes of a portfolio: the solvers that stand best for this instance, and in the last lane one that is untried.

Solvers that are about as fast share their wins, and so would both look strong beside a far better one that never runs.
"""

import math
from collections.abc import Iterator

from ...core.shapes import Configuration
from ...core.space import SOLVER, allows
from ..chooser import Context, Pick
from ..embedding import position
from ..hardness.chooser import RETEST_CHANCE, TOO_SHORT, HardnessChooser
from .priors import prior_strengths, ranked_configurations

TYPE_CHECKING = False
if TYPE_CHECKING:
    from .shapes import PortfolioPlan, Standing

KIND_DISTANCE = 1.2  # In the units of `position`: beyond this, an instance is not of that kind.


class PortfolioChooser(HardnessChooser):
    def __init__(self, plan: PortfolioPlan | None, context: Context) -> None:
        super().__init__(plan, context)
        self.lets_own_lead = bool(plan and plan.get("has_own_won"))  # Until then, more is expected of another solver.
        self._contenders = ranked_configurations(context.space)
        self._standing = self._nearest(plan) if plan else self._first_standing()

    def _nearest(self, plan: PortfolioPlan) -> Standing:
        here = position(plan["basis"]["regions"]["names"], self.context.features)
        elsewhere, *kinds = plan["standings"]
        nearest = min(kinds, key=lambda kind: math.dist(here, kind["centre"]))
        return nearest if math.dist(here, nearest["centre"]) <= KIND_DISTANCE else elsewhere

    def _first_standing(self) -> Standing:
        context = self.context
        strengths = prior_strengths(context.experience * context.options.priors, self._contenders, context.features)
        order = sorted(range(len(strengths)), key=lambda place: -strengths[place])
        return {"centre": [], "order": order, "untried": []}

    def is_hatch_costly(self, most_lanes: int) -> bool:
        """Two solvers already insure each other."""
        return most_lanes == 1 or (self.context.width > 1 and not self.late_seconds)

    def ranked(self, width: int) -> Iterator[Pick]:
        """A lone lane compares nothing, so there the hardness model chooses, from its times."""
        if width <= 1 or self._does_own_suffice:
            # Only the escape hatch ends a local search that has no model to find. A frozen call has none.
            has_hatch = self.context.random and self.context.options.hatch
            yield from (one for one in super().ranked(width) if has_hatch or self._can_refute(one.configuration))
            return
        if self.late_seconds:
            yield Pick(configuration={}, why=TOO_SHORT)
        ranking = (self._contenders[place] for place in self._standing["order"])
        order = [one for one in ranking if allows(self.context.space, one)]
        order.sort(key=lambda one: one != self._past_winner)
        if self.lets_own_lead and {} in order[2:]:  # Strengths count wins. These may be the few that matter most.
            order.insert(1, order.pop(order.index({})))
        searchers = [one for one in order if not self._can_refute(one)]
        stayers = [one for one in order if one not in searchers[1:]]  # None is of any use if there is no model.
        lanes = stayers[:width]
        if not self._standing["centre"] and not self.late_seconds:
            # The first lane outlives the hatch, and the priors know no long solves.
            lanes.sort(key=lambda one: self._contenders.index({SOLVER: one.get(SOLVER, self.context.engine)}))
        challengers = [self._contenders[place] for place in self._standing.get("untried", ())]
        challengers = [one for one in challengers if one in order and one not in lanes[:-1]][:1]
        if not challengers and (others := [one for one in order if one not in lanes]) and self.chance(RETEST_CHANCE):
            challengers = [others[self.index_below(len(others))]]
        if challengers and not any(map(self._can_refute, lanes[:-1] + challengers)):
            challengers = []
        why = "it won this instance before" if lanes[:1] == [self._past_winner] else "first choice"
        yield from (Pick(configuration=one, why=why) for one in lanes[:-1] + challengers + lanes[-1:] + stayers[width:])

    def _can_refute(self, configuration: Configuration) -> bool:
        return configuration.get(SOLVER) not in self.context.space["parameters"][SOLVER]["incomplete"]
