"""A hierarchical model of recorded runs: each family's weights are shared weights plus a deviation of its own."""

import re

import numpy as np

SHARED_SD, FAMILY_SD = 0.06, 0.07
ROUNDS = 8
STEADINESS = 2  # Imagined families that keep the spread of a rarely tried parameter near FAMILY_SD.


def shared_weights(evidences, spread):
    """Mean and covariance. `spread` is the covariance of a family's deviation."""
    size = len(spread)
    precision, shift = np.eye(size) / SHARED_SD**2, np.zeros(size)
    for gram, moment, _ in evidences:
        damped = np.linalg.solve(np.eye(size) + gram @ spread, np.column_stack([gram, moment]))
        precision, shift = precision + damped[:, :-1], shift + damped[:, -1]
    covariance = np.linalg.inv(precision)
    return covariance @ shift, covariance


def family_weights(evidence, mean, covariance):
    """The prior given, updated with one family's runs."""
    gram, moment, _ = evidence
    posterior = np.linalg.solve(np.eye(len(mean)) + covariance @ gram, covariance)
    return mean + posterior @ (moment - gram @ mean), posterior


def family_spread(terms, evidences):
    """How far each parameter's weights differ between families, as a covariance, by MacKay's update."""
    owners = np.array([re.split("[=<>]", name)[0] for name in terms.names])
    together = owners[:, None] == owners
    variance = np.full(terms.size, FAMILY_SD**2)
    for _ in range(ROUNDS):
        shared, _ = shared_weights(evidences, np.diag(variance))
        fits = [family_weights(one, shared, np.diag(variance)) for one in evidences]
        squares = sum((mean - shared) ** 2 for mean, _ in fits)
        determined = sum(1 - np.diag(covariance) / variance for _, covariance in fits)
        variance = (together @ squares + STEADINESS * FAMILY_SD**2) / (together @ determined + STEADINESS)
    return np.diag(variance)
