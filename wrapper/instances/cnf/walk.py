"""Short runs of local search, as features: SAPS (Hutter, Tompkins and Hoos), and GSAT's first descent."""

import math
from random import Random
from typing import NamedTuple

import numpy as np

from ...core.shapes import Features

ALPHA, RHO, SMOOTHING, WALK = 1.3, 0.8, 0.05, 0.01
LEAST_GAIN = 0.1
BASIC_RUNS, BASIC_STEPS = 4, 500


class Trajectory(NamedTuple):
    costs: list[int]  # How many clauses are false at the start, and after each step.
    minima: list[int]  # The steps that found no flip worth making.
    ages: list[int]  # Of each variable that was flipped: the steps since its last flip.


class Saps:
    """`gains[v]` is the weight of the clauses that flipping v would make true, less that of those it would break."""

    def __init__(self, clauses: list[list[int]], variables: int, rng: Random) -> None:
        self._rng, self._variables = rng, variables
        self._members = [[abs(literal) for literal in clause] for clause in clauses]
        self._occurrences: list[list[int]] = [[] for _ in range(2 * variables + 1)]  # Negative literals from the end.
        for index, clause in enumerate(clauses):
            for literal in clause:
                self._occurrences[literal].append(index)

    def run(self, steps: int) -> Trajectory:
        rng = self._rng
        self._truths = [0, *(rng.choice((v, -v)) for v in range(1, self._variables + 1))]
        self._supports: list[set[int]] = [set() for _ in self._members]  # Each clause's true variables.
        for literal in self._truths[1:]:
            for index in self._occurrences[literal]:
                self._supports[index].add(abs(literal))
        self._false = {index for index, support in enumerate(self._supports) if not support}
        self._reweigh([1.0] * len(self._members))
        trajectory, flipped = Trajectory([len(self._false)], [], []), [0] * (self._variables + 1)
        for step in range(1, steps + 1):
            if not self._false:
                break
            best = self.gains.max()
            variable = int(rng.choice(np.flatnonzero(self.gains >= best - 1e-9).tolist()))
            if best < LEAST_GAIN:
                trajectory.minima.append(step)
                variable = rng.randint(1, self._variables) if rng.random() < WALK else 0
            if variable:
                self._flip(variable)
                trajectory.ages.append(step - flipped[variable])
                flipped[variable] = step
            else:
                self._scale()
            trajectory.costs.append(len(self._false))
        return trajectory

    def _count(self, index: int, weight: float) -> None:
        """Add one clause's part to the gains."""
        support = self._supports[index]
        if len(support) == 1:
            self.gains[next(iter(support))] -= weight
        elif not support:
            for variable in self._members[index]:
                self.gains[variable] += weight

    def _reweigh(self, weights: list[float]) -> None:
        self._weights, self.gains = weights, np.zeros(self._variables + 1)
        for index, weight in enumerate(weights):
            self._count(index, weight)

    def _flip(self, variable: int) -> None:
        self._truths[variable] = literal = -self._truths[variable]
        for index in self._occurrences[literal] + self._occurrences[-literal]:
            self._count(index, -self._weights[index])
            self._supports[index] ^= {variable}
            self._count(index, self._weights[index])
            (self._false.discard if self._supports[index] else self._false.add)(index)

    def _scale(self) -> None:
        for index in self._false:
            self._count(index, (ALPHA - 1) * self._weights[index])
            self._weights[index] *= ALPHA
        if self._rng.random() < SMOOTHING:
            mean = sum(self._weights) / len(self._weights)  # Dividing by it keeps the weights finite.
            self._reweigh([RHO * weight / mean + 1 - RHO for weight in self._weights])


def _variation(values: list[float] | list[int]) -> float:
    return float(np.std(values) / np.mean(values)) if values and np.mean(values) else 0.0


def correlation_length(costs: list[int]) -> float:
    """-1 / ln |r(1)|, where r is the empirical autocorrelation of Hoos and Stuetzle."""
    centred = np.array(costs) - np.mean(costs)
    r = abs(float(np.mean(centred[1:] * centred[:-1]) / np.mean(centred**2))) if centred.any() else 0.0
    return -1 / math.log(min(r, 0.9999)) if r else 0.0


def basic_probes(saps: Saps) -> Features:
    """Until its first local minimum all weights are 1, so SAPS descends as GSAT does."""
    rows = []
    for _ in range(BASIC_RUNS):
        costs, minima, _ = saps.run(BASIC_STEPS)
        best, first = costs.index(min(costs)), minima[0] - 1 if minima else len(costs) - 1
        gain = costs[0] - costs[best]
        rows.append(
            {
                "walk_best": costs[best],
                "walk_steps_to_best": best,
                "walk_gain_per_step": gain / (best or 1),
                "walk_first_minimum_share": (costs[0] - costs[first]) / (gain or 1),
                "walk_minima_variation": _variation([costs[step - 1] for step in minima]),
                "descent_steps": first,
            }
        )
    return {name: float(np.mean([row[name] for row in rows])) for name in rows[0]}


def saps_probes(saps: Saps, runs: int, steps: int) -> Features:
    """Hutter and Hamadi's twelve (section 4.1): mean, median and variation of four statistics over the runs."""
    series: dict[str, list[float]] = {"age": [], "minima": [], "correlation": [], "scaled_correlation": []}
    for _ in range(runs):
        costs, minima, ages = saps.run(steps)
        length = correlation_length(costs)
        statistics = sum(ages) / (len(ages) or 1), len(minima) / max(len(costs) - 1, 1), length, 1 / (1 - length or 1)
        for values, value in zip(series.values(), statistics, strict=True):
            values.append(value)
    return {
        f"saps_{name}_{summary}": float(value)
        for name, values in series.items()
        for summary, value in (
            ("mean", np.mean(values)),
            ("median", np.median(values)),
            ("variation", _variation(values)),
        )
    }
