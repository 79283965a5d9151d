"""Sequential Bayesian linear regression (section 8), with evidence maximisation and widening (sections 9.1, 9.2)."""

import numpy as np

from .polynomial import Array
from .shapes import Fit

EVIDENCE_ROUNDS = 20  # Each costs a matrix inversion.
FEWEST_FOR_EVIDENCE = 10  # Fewer runs cannot tell noise from signal.
SURPRISE_DEVIATIONS = 3.0  # Noise seldom goes this far.


class Posterior:
    """A fit holds the sums that equations 5 and 6 need, so one observation at a time gives what all at once would."""

    def __init__(self, fit: Fit) -> None:
        self._fit = fit
        size = len(fit["functions"])
        self._gram = np.array(fit["gram"] or np.zeros((size, size)))
        self._moment = np.array(fit["moment"] or np.zeros(size))

    def update(self, rows: Array, targets: Array) -> None:
        centred = targets - self._fit["centre"]
        self._gram += rows.T @ rows
        self._moment += rows.T @ centred
        self._fit["squares"] += float(centred @ centred)
        self._fit["count"] += len(targets)

    def solve(self) -> tuple[Array, Array]:
        """The mean and the covariance of the weights."""
        covariance = np.linalg.inv(np.eye(len(self._moment)) / self._fit["prior"] + self._gram / self._fit["noise"])
        return covariance @ self._moment / self._fit["noise"], covariance

    def is_surprised(self, rows: Array, targets: Array) -> bool:
        """Whether these runs lie so far from their predictions that the domain must have changed."""
        mean, covariance = self.solve()
        variances = self._fit["noise"] + np.sum(rows @ covariance * rows, axis=1)
        return bool(np.mean((targets - self._fit["centre"] - rows @ mean) ** 2 / variances) > SURPRISE_DEVIATIONS**2)

    def widen(self, factor: float) -> None:
        """Let the past count for less. Where it has outweighed the prior, the variance grows by this factor."""
        self._gram /= factor
        self._moment /= factor
        self._fit["squares"] /= factor
        self._fit["count"] /= factor

    def maximise_evidence(self) -> None:
        """MacKay's updates of the prior's variance and the noise's."""
        fit = self._fit
        for _ in range(EVIDENCE_ROUNDS * (fit["count"] >= FEWEST_FOR_EVIDENCE)):
            mean, covariance = self.solve()
            determined = max(len(mean) - np.trace(covariance) / fit["prior"], 1e-6)
            misfit = fit["squares"] - 2 * mean @ self._moment + mean @ self._gram @ mean
            fit["prior"] = max(float(mean @ mean / determined), 1e-4)
            fit["noise"] = max(float(misfit / max(fit["count"] - determined, 1)), 1e-3)

    def store(self) -> None:
        mean, covariance = self.solve()
        self._fit["gram"], self._fit["moment"] = self._gram.tolist(), self._moment.tolist()
        self._fit["mean"], self._fit["covariance"] = mean.tolist(), covariance.tolist()
