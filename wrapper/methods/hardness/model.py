"""The hardness model: Bayesian linear regression of log runtime on instance embedding x configuration terms.

After Hutter and Hamadi, "Parameter Adjustment Based on Performance Prediction", sections 6 to 8. We depart in three
ways. A race gives one exact time, and its losers are censored. Each instance has a level of its own, so that a hard
one is not held against the lanes that ran it. And as weights outnumber observations, we solve in the dual, anew
from the stored races: they then survive changes to the space and the embedding.
"""

import math

import numpy as np
from numpy.typing import NDArray

from ...core.shapes import Configuration, Record
from ...core.space import normalise
from ..embedding import expand
from ..evidence import Observation, observations
from .censored import CensoredFit
from .chooser import FLOOR_SECONDS
from .prior import Prior
from .regions import lay_out
from .terms import Array

DRAWS = 8  # From the posterior, for each member of the pool.

# Prior standard deviations for each part of the embedding: constant, features, regions.
LEVEL_SD = (2.0, 0.25, 1.0)  # In log seconds.
EFFECT_SD = (0.6, 0.1, 0.8)  # As shares of the prior's.
HOST_SD = 0.5  # In log seconds: how far hosts differ in speed.
INSTANCE_SD = 0.6  # The first guesses at an instance's level and at one run's noise; the fit rescales them together.
NOISE_SD = 0.4


class Hardness:
    """`races` must each have an observation. `scales` are those of an earlier fit, to start from."""

    def __init__(
        self,
        prior: Prior,
        races: list[Record],
        idle_seconds: float,
        scales: list[float] | None,
        rng: np.random.Generator,
    ) -> None:
        self.prior, self.idle_seconds = prior, idle_seconds
        self.embedding = lay_out(races)
        self.points = np.array([expand(self.embedding, race["features"]) for race in races])
        parts = [1, len(self.embedding["mean"]), len(self.embedding["regions"]["centres"])]
        self.region_columns = slice(-parts[-1], None)
        mean = np.zeros((prior.terms.size, sum(parts)))
        mean[:, 0], mean[:, self.region_columns] = prior.mean, prior.regional_means(self.embedding["regions"])

        instances = _instances(races)
        race_of, seen = _distinct_runs(races, instances)
        group = np.array(instances)[race_of]
        rows = self._rows([one.configuration for one in seen])
        loadings, points = prior.loadings(rows), self.points[race_of]
        values = np.array([self.log_seconds(one.seconds) for one in seen]) - np.sum(rows @ mean * points, axis=1)
        centre = values.mean()

        level_sd, effect_sd = np.repeat(LEVEL_SD, parts), np.repeat(EFFECT_SD, parts)
        scaled = points * effect_sd
        hosts = np.array([race.get("host", "") for race in races])
        names = np.unique(hosts) if len(set(hosts)) > 1 else hosts[:0]
        level_sd = np.append(level_sd, [HOST_SD] * len(names))
        levelled = np.hstack([points, hosts[race_of, None] == names]) * level_sd
        # The aim is total seconds, so a race that is short for its stream has little say.
        seconds = np.array([race["wall_seconds"] for race in races]) + FLOOR_SECONDS
        noise = NOISE_SD**2 * np.minimum(0.4 + (0.6 * seconds.mean() + 0.03) / seconds, 10)[race_of]
        kernels = [
            (loadings @ loadings.T) * (scaled @ scaled.T),
            INSTANCE_SD**2 * (group[:, None] == group) + np.diag(noise),
        ]
        fit = CensoredFit(levelled @ levelled.T, kernels, scales, values - centre, np.array([o.is_bound for o in seen]))
        self.scales = fit.scales
        effect_scale, chance_scale = np.sqrt(fit.scales)
        self.spread = float(chance_scale) * math.hypot(INSTANCE_SD, NOISE_SD)
        self.level, paces = np.split(level_sd * (levelled.T @ fit.inverse @ fit.targets), [sum(parts)])
        self.paces = dict(zip(names.tolist(), paces.round(3).tolist(), strict=True))
        self.level[0] += centre
        # In hindsight, each race's own level is known too. About that, one run still varies by `noise`.
        pulls = np.bincount(group, fit.inverse @ fit.targets, len(races))[instances]
        offsets = pulls * (INSTANCE_SD * chance_scale) ** 2
        self.own_log_seconds: Array = self.points @ self.level + (hosts[:, None] == names) @ paces + offsets
        self.noise = float(chance_scale) * NOISE_SD

        # A posterior draw is a prior draw, corrected by how far it misses the data. The mean is that of a draw of zero.
        scaled *= effect_scale
        weights = rng.normal(size=(DRAWS + 1, loadings.shape[1], scaled.shape[1]))
        imagined = (
            np.sum((loadings @ weights) * scaled, axis=2)
            + rng.normal(size=(DRAWS + 1, levelled.shape[1])) @ levelled.T
            + rng.normal(size=(DRAWS + 1, len(races)))[:, group] * INSTANCE_SD * chance_scale
            + rng.normal(size=(DRAWS + 1, len(seen))) * np.sqrt(noise * chance_scale**2 + fit.noise)
        )
        weights[0], imagined[0] = 0, 0
        pulls = (fit.targets - imagined) @ fit.inverse
        weights = (weights + loadings.T @ (pulls[:, :, None] * scaled)) * effect_sd * effect_scale
        self._weights: Array = mean + prior.term_weights(weights)

    def log_seconds(self, seconds: float) -> float:
        """A run's time on the model's scale."""
        return math.log(max(seconds - self.idle_seconds, 0) + FLOOR_SECONDS)

    def _rows(self, configurations: list[Configuration]) -> Array:
        distinct = {str(one): one for one in configurations}
        places = {text: index for index, text in enumerate(distinct)}
        rows = self.prior.terms([normalise(self.prior.space, one) for one in distinct.values()])
        return rows[[places[str(one)] for one in configurations]]

    def effects(self, configurations: list[Configuration]) -> Array:
        """Coefficients by [the mean, then each draw; configuration; coordinate]. They must lie in the space."""
        effects: Array = self.prior.terms(configurations) @ self._weights
        return effects

    def term_weights(self, point: Array) -> Array:
        """By [the mean, then each draw; term], for one instance."""
        weights: Array = self._weights @ point
        return weights


def _instances(races: list[Record]) -> list[int]:
    """For each race, the first that had its instance."""
    firsts: dict[str, int] = {}
    return [firsts.setdefault(race["fingerprint"] + race.get("host", ""), index) for index, race in enumerate(races)]


def _distinct_runs(races: list[Record], instances: list[int]) -> tuple[NDArray[np.intp], list[Observation]]:
    """Each observation with its race. A repeat of a run tells nothing new."""
    runs: dict[tuple[int, str], tuple[int, Observation]] = {}
    for index, (race, instance) in enumerate(zip(races, instances, strict=True)):
        for seen in observations(race):
            key = instance, str(seen.configuration)
            if key not in runs or not seen.is_bound or seen.seconds > runs[key][1].seconds:
                runs[key] = index, seen
    indices, found = zip(*runs.values(), strict=True)
    return np.array(indices), list(found)
