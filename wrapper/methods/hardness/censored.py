"""Gaussian regression in which some observations are only lower bounds, by expectation propagation (Minka)."""

import math

import numpy as np
from numpy.typing import NDArray

from .terms import Array

SWEEPS = 4  # Each costs a matrix inversion.
STEADINESS = 6  # Imagined observations that hold each scale near 1 while there are few real ones.
_erfc = np.vectorize(math.erfc, otypes=[float])


class CensoredFit:
    """Replaces each lower bound by the noisy observation that tells as much, so that the usual formulas hold.

    The covariance is `fixed` plus the `kernels`, each times a scale that is estimated on the way (MacKay's update).
    """

    def __init__(
        self, fixed: Array, kernels: list[Array], scales: list[float] | None, values: Array, is_bound: NDArray[np.bool_]
    ) -> None:
        self.scales = scales or [1.0] * len(kernels)
        self.targets = np.where(is_bound, values + 0.5, values)
        self.noise = np.where(is_bound, 0.5, 0.0)
        for sweep in range(SWEEPS):
            covariance = sum((scale * kernel for scale, kernel in zip(self.scales, kernels, strict=True)), fixed)
            self.inverse = np.linalg.inv(covariance + np.diag(self.noise))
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

            if sweep == SWEEPS - 2:  # The stand-ins have settled by now.
                self.scales = [
                    float(
                        (scale**2 * pull @ kernel @ pull + STEADINESS)
                        / (scale * np.vdot(self.inverse, kernel) + STEADINESS)
                    )
                    for scale, kernel in zip(self.scales, kernels, strict=True)
                ]
