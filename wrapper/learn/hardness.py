"""The hardness model: Bayesian linear regression of log runtime on instance basis x configuration terms.

After Hutter and Hamadi, "Parameter Adjustment Based on Performance Prediction", sections 6 to 8. We depart in three
ways. A race gives one exact time, and its losers are censored. Each race has a level of its own, so that a hard
instance is not held against the lanes that ran it. And as weights outnumber observations, we solve in the dual, anew
from the stored races: they then survive changes to the space and the basis.
"""

from __future__ import annotations

import math

import numpy as np

from ..choose.basis import expand
from ..core.shapes import Configuration, Preset, Record, Space
from ..core.space import normalise
from .censored import CensoredFit
from .evidence import observations
from .regions import lay_out
from .terms import Array, Terms

DRAWS = 8
FLOOR_SECONDS = 0.01  # Added to every time: differences below it are not worth learning.

# Prior standard deviations, in log seconds, for each part of the basis: constant, features, regions, deep regions.
LEVEL_SD = (2.0, 0.7, 1.0, 0.0)
EFFECT_SD = (0.12, 0.03, 0.12, 0.08)
QUIRK = 0.8  # Each configuration has a term of its own, of this size, for what its values do only together.
NOISE_SD = 0.4
TOLL = 0.02  # Defaults are well tuned: a change that nothing speaks for is expected to cost this much.


class Hardness:
    """`races` must each have an observation."""

    def __init__(self, space: Space, presets: list[Preset], races: list[Record], rng: np.random.Generator) -> None:
        self.basis = lay_out(races)
        self.points = np.array([expand(self.basis, race["features"], race.get("deep_features")) for race in races])
        self._terms, self._rng = Terms(space), rng
        parts = [1, len(self.basis["mean"]), *(len(self.basis[k]["centres"]) for k in ("regions", "deep_regions"))]
        level_sd, self._effect_sd = np.repeat(LEVEL_SD, parts), np.repeat(EFFECT_SD, parts)

        seen = [(index, *observation) for index, race in enumerate(races) for observation in observations(race)]
        group = np.array([one[0] for one in seen])
        configurations = [normalise(space, one[1]) for one in seen]
        logs = np.log([one[2] + FLOOR_SECONDS for one in seen])
        self._quirks = {key: index for index, key in enumerate(dict.fromkeys(map(_key, filter(None, configurations))))}
        rows, points = self._rows(configurations), self.points[group]

        # The aim is total seconds, so a race that is short for its stream has little say.
        seconds = np.array([race["wall_seconds"] for race in races]) + FLOOR_SECONDS
        noise_sd = NOISE_SD * np.sqrt(np.minimum(0.8 + (0.2 * seconds.mean() + 0.03) / seconds, 8))[group]

        prior = self._prior_mean(presets)
        values = logs - rows @ prior
        centre = values.mean()
        scaled, levelled = points * self._effect_sd, points * level_sd
        covariance = (rows @ rows.T) * (scaled @ scaled.T) + levelled @ levelled.T + np.diag(noise_sd**2)
        fit = CensoredFit(covariance, values - centre, np.array([one[3] for one in seen]), group)
        self.spread = math.sqrt(fit.group_variance + NOISE_SD**2)
        self.level = level_sd * (levelled.T @ fit.inverse @ fit.targets)
        self.level[0] += centre

        # A posterior draw is a prior draw, corrected by how far it misses the data. The mean is that of a draw of zero.
        weights = rng.normal(size=(DRAWS + 1, rows.shape[1], points.shape[1])) * self._effect_sd
        imagined = (
            np.sum((rows @ weights) * points, axis=2)
            + rng.normal(size=(DRAWS + 1, points.shape[1])) @ levelled.T
            + rng.normal(size=(DRAWS + 1, len(races)))[:, group] * math.sqrt(fit.group_variance)
            + rng.normal(size=(DRAWS + 1, len(seen))) * np.sqrt(noise_sd**2 + fit.noise)
        )
        weights[0], imagined[0] = 0, 0
        pulls = (fit.targets - imagined) @ fit.inverse
        self._weights: Array = weights + rows.T @ (pulls[:, :, None] * scaled * self._effect_sd)
        self._weights[:, :, 0] += prior

    def _rows(self, configurations: list[Configuration]) -> Array:
        quirks = np.zeros((len(configurations), len(self._quirks)))
        for row, key in zip(quirks, map(_key, configurations), strict=True):
            if key in self._quirks:
                row[self._quirks[key]] = QUIRK
        return np.hstack([self._terms(configurations), quirks])

    def _prior_mean(self, presets: list[Preset]) -> Array:
        """The weights nearest to a small toll on each term that give each preset its measured speed-up."""
        mean = np.full(self._terms.size, TOLL)
        if presets:
            rows = self._terms([preset["values"] for preset in presets])
            misses = -np.log([preset["speedup"] for preset in presets]) - rows @ mean
            mean += rows.T @ np.linalg.solve(rows @ rows.T + QUIRK**2 * np.eye(len(presets)), misses)
        return np.concatenate([mean, np.zeros(len(self._quirks))])

    def effects(self, configurations: list[Configuration]) -> Array:
        """Coefficients by [the mean, then each draw; configuration; part of the basis]."""
        effects: Array = self._rows(configurations) @ self._weights
        untried = np.array([bool(one) and _key(one) not in self._quirks for one in configurations])
        effects[1:] += self._rng.normal(size=effects[1:].shape) * self._effect_sd * QUIRK * untried[:, None]
        return effects


def _key(configuration: Configuration) -> tuple[object, ...]:
    return tuple(configuration.items())
