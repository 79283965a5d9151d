"""The lanes of `sat-auto`: the solvers that stand best for this instance, and short turns for those not yet tried.

A solver that suits a kind of instance far better than the others shows it at once, so trying one takes no whole race.
"""

import math

from ..core.space import PICK, SOLVER, contenders
from .basis import position
from .model import CHECKS, ModelChooser

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

    from ..core.shapes import Configuration, Plan, Preset, Standing
    from .chooser import Occasion

SCOUTING_SHARE = 0.1  # Of the usual seconds.
# A short turn misses a solver that is only a few times faster. So some later calls give one solver a longer turn.
RETRY_CHANCE, RETRY_SHARE = 1 / 8, 0.6
SHORTEST_TURN_SECONDS = 0.02
UNKNOWN_SECONDS = 0.3  # Stands in for the usual seconds on a new kind of instance.
KIND_EDGE = 1.2  # In the units of `position`: beyond this, an instance is not of that kind.
STRANGER = 0.5  # The strength of a solver of which nothing is known; the best known has 1.
PATIENCE = 3  # Two solvers already insure each other, so the escape hatch waits this many times longer.


class PortfolioChooser(ModelChooser):
    def __init__(self, plan: Plan | None, occasion: Occasion) -> None:
        super().__init__(plan, occasion)
        self._contenders = contenders(occasion.space)
        self._standing = self._nearest(plan) if plan else self._first_standing()
        self._turns: list[tuple[Configuration, float]] = []  # With shares of the usual seconds.

    def _nearest(self, plan: Plan) -> Standing:
        here = position(plan["basis"]["regions"]["names"], self.occasion.features)
        stranger, *kinds = plan["standings"]
        nearest = min(kinds, key=lambda kind: math.dist(here, kind["centre"]))
        return nearest if math.dist(here, nearest["centre"]) <= KIND_EDGE else stranger

    def _first_standing(self) -> Standing:
        each, strengths = self._contenders, prior_strengths(self._contenders, self.occasion.presets)
        order = sorted(range(len(each)), key=lambda place: (PICK in each[place], -strengths[place]))
        return {"centre": [], "seconds": 0.0, "order": order, "tried": [], "promising": []}

    def turn_seconds(self, configuration: Configuration) -> float:
        share = next((share for one, share in self._turns if one == configuration), math.inf)
        searching = share * (self._standing["seconds"] or UNKNOWN_SECONDS)
        return max(searching + CHECKS * self.occasion.check_seconds, SHORTEST_TURN_SECONDS)

    def ranked(self, width: int) -> Iterator[Configuration]:
        """A lone lane compares nothing, so there the hardness model chooses, from its times."""
        if width <= 1 or self.late_seconds:
            # Only the escape hatch ends a local search that has no model to find. A frozen call has none.
            has_hatch = self.occasion.luck is not None and self.hatch_seconds < math.inf
            yield from (one for one in super().ranked(width) if has_hatch or self._can_refute(one))
            return
        order = list(self._distinct(self._contenders[place] for place in self._standing["order"]))
        if self._past_winner in order:
            self.explain("it won this instance before")
            order.sort(key=lambda one: one != self._past_winner)
        searchers = [one for one in order if not self._can_refute(one)]
        stayers = [one for one in order if one not in searchers[1:]]  # None is of any use if there is no model.
        lanes = stayers[:width]
        if not self._standing["seconds"]:  # The first lane outlives the hatch, and the priors know no long solves.
            lanes.sort(key=self._contenders.index)
        self._turns = self._turns_for([one for one in order if PICK not in one and one not in lanes])
        self.hatch_seconds *= PATIENCE
        yield from (*lanes[:-1], *(one for one, _ in self._turns), *lanes[-1:], *stayers[width:])

    def _turns_for(self, others: list[Configuration]) -> list[tuple[Configuration, float]]:
        luck, standing, place = self.occasion.luck, self._standing, self._contenders.index
        turns = [(one, SCOUTING_SHARE) for one in others if place(one) not in standing["tried"]]
        turns += [(one, RETRY_SHARE) for one in others if place(one) in standing["promising"]][:1]
        if others and not turns and luck is not None and luck < 256 * RETRY_CHANCE:
            return [(others[luck % len(others)], RETRY_SHARE)]
        return turns

    def _can_refute(self, configuration: Configuration) -> bool:
        return configuration.get(SOLVER) not in self.occasion.space["parameters"][SOLVER]["incomplete"]


def prior_strengths(each: list[Configuration], presets: list[Preset]) -> list[float]:
    speedups = {one["values"].get(SOLVER): one["speedup"] for one in presets}
    best = max(speedups.values(), default=1.0)
    return [speedups.get(one[SOLVER], STRANGER * best) / best for one in each]
