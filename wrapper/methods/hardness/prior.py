"""What is believed about a solver's parameters before a workload's first race."""

import math

import numpy as np

from ...core.shapes import Configuration, Experience, Preset, Regions, Solver, Space
from ...core.space import allows, normalise
from ...engines.discovery import read_experience
from ..embedding import position
from .terms import Array, Terms

# The first three are in log seconds.
TERM_SD = 0.2  # How far a term's weight differs between families, where that was never measured.
LP_TERM_SD = 0.5  # The choice of an algorithm or a start often changes an LP's time threefold.
TOLL = 0.02  # Defaults are well tuned: a change that nothing speaks for is expected to cost this much.
# Of the log seconds that a phase takes: what skipping it is expected to save, and the standard deviation of that.
PHASE_SAVING, PHASE_DOUBT = 0.5, 2.0
LEAST_REST = 0.2  # Of a run: reading and the first LP remain, whatever a log says.
LIKENESS_REACH = 2.0  # In the units of `position`.
AVERAGE_WEIGHT = 0.5  # How much the average family counts beside one with just the same features.


class Prior:
    """A configuration's effect is `rows @ mean`, plus its `loadings` times weights that are standard normal.

    The mean and the directions of doubt come from the families that the profile's experience was recorded on.
    """

    def __init__(self, space: Space, solver: Solver | None, inherited: list[Preset]) -> None:
        self.space, self.terms = space, Terms(space)
        experience: Experience = read_experience(solver["experience"] if solver else "")
        names, self._families = self.terms.names, experience["families"]
        column = {name: index for index, name in enumerate(experience["terms"])}
        known = np.array([name in column for name in names])
        columns = [column[name] for name in names if name in column]

        term_sd = LP_TERM_SD if solver and "problem" in solver else TERM_SD
        self.mean, self._sd = np.full(len(names), TOLL), np.full(len(names), term_sd)
        self._deviations = np.zeros((len(self._families), len(names)))
        if self._families:
            weights = np.array([family["weights"] for family in self._families])[:, columns] / 1000
            self.mean[known] = weights.mean(axis=0)
            self._sd[known] = np.array(experience["doubt"])[columns] / 1000
            self._deviations[:, known] = weights - weights.mean(axis=0)

        presets = [
            (values, preset["speedup"])
            for preset in (solver["presets"] if solver else []) + inherited
            if "features" not in preset and (values := normalise(space, preset["values"])) and allows(space, values)
        ]
        self.founders: list[Configuration] = [{}, *(values for values, _ in presets)]
        if presets:  # Move the mean as little as it takes to give each preset its speed-up.
            rows = self.terms(self.founders[1:])
            misses = -np.log([speedup for _, speedup in presets]) - rows @ self.mean
            self.mean += rows.T @ np.linalg.solve(rows @ rows.T + 0.6 * np.eye(len(presets)), misses)
        # A new family may differ as a known one does.
        # What helped the others may help it twice as much, or not at all.
        likenesses = self._deviations / math.sqrt(len(self._families) or 1)
        self._directions = np.vstack([likenesses, self.mean])

    def allow_for(self, phase_shares: dict[str, float]) -> None:
        """Skipping a phase saves its time, and loses what it was good for. The longer it is, the more is at stake."""
        for name in phase_shares.keys() & self.space["parameters"].keys():
            term, stake = self.terms.names.index(name), -math.log(max(1 - phase_shares[name], LEAST_REST))
            self.mean[term] -= PHASE_SAVING * stake
            self._sd[term] = math.hypot(self._sd[term], PHASE_DOUBT * stake)

    def regional_means(self, regions: Regions) -> Array:
        """By [term, region]: what to add to the mean, from the families whose features are nearest."""
        if not self._families or not regions["names"]:
            return np.zeros((self.terms.size, len(regions["centres"])))
        theirs = np.array([position(regions["names"], family["features"]) for family in self._families])
        distances = np.linalg.norm(theirs[:, None] - np.array(regions["centres"]), axis=2)
        likeness = np.exp(-((distances / LIKENESS_REACH) ** 2) / 2)
        means: Array = self._deviations.T @ (likeness / (likeness.sum(axis=0) + AVERAGE_WEIGHT))
        return means

    def loadings(self, rows: Array) -> Array:
        """Each term by itself, then each shared direction."""
        return np.hstack([rows * self._sd, rows @ self._directions.T])

    def term_weights(self, latent: Array) -> Array:
        """From standard weights by [draw, loading, coordinate] to weights by [draw, term, coordinate]."""
        own, shared = np.split(latent, [self.terms.size], axis=1)
        weights: Array = own * self._sd[:, None] + self._directions.T @ shared
        return weights
