"""Hutter and Hamadi's choice: the configuration with the least predicted runtime on this instance (section 5)."""

import math
from collections.abc import Iterator

from ...core.breeding import value_at
from ...core.shapes import Configuration
from ...core.space import allows, every_configuration, normalise
from ...system import process
from ..chooser import Chooser, Context, Pick
from .options import RegressionOptions
from .shapes import Fit, Forecast

SEARCH_ROUNDS = 3  # One parameter's best depends on the others, so each is searched again.
SEARCH_STEPS = 30  # Along one range. The call waits for each.


class RegressionChooser(Chooser):
    PLAN_FIELDS = f"{Chooser.PLAN_FIELDS} candidates fits"

    def __init__(self, plan: Forecast | None, context: Context) -> None:
        super().__init__(plan, context)
        self._plan, self._options = plan, RegressionOptions(vars(context.options))

    def ranked(self, width: int) -> Iterator[Pick]:
        return (Pick(configuration=one) for one in self._by_prediction())

    def _by_prediction(self) -> Iterator[Configuration]:
        if not self._plan:
            yield from every_configuration(self.context.space)
            return
        candidates, fits, options = self._plan["candidates"], self._plan["fits"], self._options
        if options.joint and fits[0]:
            scores = self._scores(fits[0], candidates)
        else:  # While it learns, it tries a configuration that has no model yet first.
            untried = -math.inf if options.online else math.inf
            pairs = zip(fits, candidates, strict=False)
            scores = [self._scores(fit, [candidate])[0] if fit else untried for fit, candidate in pairs]
        order = [candidates[index] for index in sorted(range(len(scores)), key=scores.__getitem__)]
        if options.joint and options.continuous and fits[0]:
            yield self._refined(fits[0], order[0])
        yield from order

    def forecast(self, configuration: Configuration) -> tuple[float, float, float] | None:
        if not self._plan or not self._options.joint or not (fit := self._plan["fits"][0]):
            return None
        process.use_one_thread()
        from .polynomial import predict

        (mean,), (variance,) = predict(fit, self.context.space, self.context.features, [configuration])
        reach = 1.645 * math.sqrt(abs(variance) + fit["noise"])
        low, middle, high = (10 ** min(float(mean + side * reach), 9) for side in (-1, 0, 1))
        return low, middle, high

    def _scores(self, fit: Fit, configurations: list[Configuration]) -> list[float]:
        """The report leaves open how to explore on the fly. We give each the benefit of one standard deviation."""
        process.use_one_thread()
        from .polynomial import predict

        context = self.context
        means, variances = predict(fit, context.space, context.features, configurations)
        explores = self._options.online and context.random is not None
        return [float(mean - explores * abs(variance) ** 0.5) for mean, variance in zip(means, variances, strict=True)]

    def _refined(self, fit: Fit, best: Configuration) -> Configuration:
        """Leave the grid, along one numeric parameter at a time."""
        space = self.context.space
        numeric = [name for name, parameter in space["parameters"].items() if "range" in parameter]
        for name in numeric * SEARCH_ROUNDS:
            values = (value_at(space["parameters"][name], step / SEARCH_STEPS) for step in range(SEARCH_STEPS + 1))
            line = [best, *(one for value in values if allows(space, one := normalise(space, best | {name: value})))]
            scores = self._scores(fit, line)
            best = line[scores.index(min(scores))]
        return best
