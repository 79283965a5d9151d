"""Run one configuration at a time outside any race, and search for the best on a set of instances."""

import contextlib
import math
import os
import resource
import subprocess
import sys

import numpy as np

from solver_auto.binaries import find_binary, profile_path
from solver_auto.core.intake import Intake
from solver_auto.core.settings import Settings
from solver_auto.core.space import is_forbidden
from solver_auto.dialects.registry import dialect
from solver_auto.dialects.request import ANSWERS
from solver_auto.learn.model.hardness import FLOOR_SECONDS
from solver_auto.survey import run_alone, survey

CAP = 2.0  # A search cuts a run off at this multiple of the defaults' time.
CUT_OFF_PENALTY = 1.3
CURIOSITY = 0.6  # Whole draws stray so far in fifty parameters that most runs are cut off.


class Runner:
    """Times are CPU seconds. Runs on one instance must agree, so every search is a differential test too."""

    def __init__(self, name, folder):
        self.environment = dict(os.environ)
        self.binary = find_binary(name, Settings({}, os.environ), self.environment)
        self.solver = survey(name, profile_path(name), self.binary, self.environment)
        self.kind = dialect(self.solver["dialect"])
        self.folder = folder
        self._answers = {}

    def request(self, path):
        with contextlib.chdir(self.folder):
            return self.kind(self.solver, self.binary, Intake(self.kind.sample_arguments(path), self.environment))

    def seconds(self, path, configuration, cap):
        """`cap` if the run takes longer or fails."""
        before = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
        try:
            result = run_alone(self.request(path), configuration, self.folder, cap)
        except subprocess.TimeoutExpired:
            return cap
        if result.status not in ANSWERS:
            print("failed:", path, configuration, file=sys.stderr)
            return cap
        first = self._answers.setdefault(path, result)
        if first.status != result.status or not math.isclose(first.objective or 0, result.objective or 0, rel_tol=3e-4):
            print("DISAGREES:", path, vars(first), vars(result), configuration, file=sys.stderr)
        return min(cap, sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - before)


def log_seconds(runs):
    return np.log([run["seconds"] * (CUT_OFF_PENALTY if run["cut_off"] else 1) + FLOOR_SECONDS for run in runs])


def evidence(terms, runs):
    """What runs on one family say about its weights, as a Gram matrix and a moment; and the noise of one run.

    Each instance has a level of its own. The noise is the likeliest of a few, from steady proofs to lucky models.
    """
    rows, logs = terms([run["configuration"] for run in runs]), log_seconds(runs)
    instances = np.array([run["instance"] for run in runs])
    levels, effects = 9 + 0.5 * (instances[:, None] == instances), 0.12**2 * rows @ rows.T

    def surprise(noise):
        covariance = levels + effects + noise**2 * np.eye(len(runs))
        return np.linalg.slogdet(covariance)[1] + logs @ np.linalg.solve(covariance, logs)

    noise = min((0.15, 0.22, 0.33, 0.5, 0.75, 1.1), key=surprise)
    weighted = np.linalg.solve(levels + noise**2 * np.eye(len(runs)), rows)
    return rows.T @ weighted, weighted.T @ logs, noise


def explore(runner, climber, defaults, mean, covariance, rng):
    """One round of Thompson sampling: a draw's best configuration on each instance of `defaults` (path: seconds)."""
    root = np.linalg.cholesky((covariance + covariance.T) / 2)
    typical = float(np.median([*defaults.values()]))
    for path, default in defaults.items():
        configuration = climber.best(mean + CURIOSITY * root @ [rng.gauss() for _ in mean])
        if not is_forbidden(runner.solver["space"], configuration):
            cap = CAP * max(default, typical)
            seconds = runner.seconds(path, configuration, cap)
            yield {"instance": path, "configuration": configuration, "seconds": seconds, "cut_off": seconds >= cap}
