"""Gaussian regression in which some observations are only lower bounds, by expectation propagation (Minka)."""

from __future__ import annotations

import math

import numpy as np
from numpy.typing import NDArray

from .terms import Array

SWEEPS = 5
_erfc = np.vectorize(math.erfc, otypes=[float])


class CensoredFit:
    """Replaces each lower bound by the noisy observation that tells as much, so that the usual formulas hold.

    Observations in one group share a level of their own, whose variance is estimated on the way (MacKay's update).
    """

    def __init__(self, covariance: Array, values: Array, is_bound: NDArray[np.bool_], groups: NDArray[np.intp]) -> None:
        self.targets = np.where(is_bound, values + 0.5, values)
        self.noise = np.where(is_bound, 0.5, 0.0)
        self.group_variance = 0.7
        together = groups[:, None] == groups
        for sweep in range(SWEEPS):
            self.inverse = np.linalg.inv(covariance + self.group_variance * together + np.diag(self.noise))
            if sweep == SWEEPS - 1:
                break
            pull, precision = self.inverse @ self.targets, np.diag(self.inverse)

            # What all the others predict for each bounded observation, then that prediction cut off at its bound.
            mean = (self.targets - pull / precision)[is_bound]
            sd = np.sqrt(np.maximum(1 / precision - self.noise, 1e-6))[is_bound]
            z = np.maximum((mean - values[is_bound]) / sd, -20)
            hazard = math.sqrt(2 / math.pi) * np.exp(-(z**2) / 2) / _erfc(-z / math.sqrt(2))
            narrowing = np.clip(hazard * (hazard + z), 1e-4, 1 - 1e-4)
            self.targets[is_bound] = mean + sd / (hazard + z)
            self.noise[is_bound] = sd**2 * (1 - narrowing) / narrowing

            # Two imagined groups with a variance of 0.7 steady the estimate while there are few.
            squares = np.sum((self.group_variance * np.bincount(groups, pull)) ** 2)
            determined = self.group_variance * np.sum(self.inverse[together])
            self.group_variance = float((squares + 2 * 0.7) / (determined + 2))
