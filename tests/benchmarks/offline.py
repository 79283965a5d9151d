"""Run one configuration at a time outside any race, and search for the best on a set of instances."""

import contextlib
import math
import os
import sys
import tempfile
from pathlib import Path

import numpy as np

from solver_auto.commands.lookup import configurator_for, dialect_of, sample_configurator
from solver_auto.core.settings import Settings
from solver_auto.core.space import is_forbidden, without
from solver_auto.engines.answer import ANSWERS
from solver_auto.methods.hardness.censored import CensoredFit
from solver_auto.methods.hardness.chooser import FLOOR_SECONDS
from solver_auto.race.series import open_series

CAP = 1.5  # A search cuts a run off at this multiple of the defaults' time.
NOISE_SD, EFFECT_SD = 0.3, 0.12  # First guesses, in log seconds.
LEAST_NOISE_SD = 0.2  # No sum of terms fits more closely than this, away from the runs.
TEMPERING = 0.5  # Whole draws stray so far in fifty parameters that most runs are cut off.


class Runner:
    """Times are CPU seconds. Runs on one instance must agree, so every search is a differential test too."""

    def __init__(self, name, folder):
        self.environment, self.folder = dict(os.environ), folder
        self._state = tempfile.TemporaryDirectory()
        self._name, self._settings = name, Settings({}, os.environ | {"SOLVER_AUTO_HOME": self._state.name})
        self.kind = dialect_of(name)
        with sample_configurator(name, self._settings) as configurator:
            frontend = configurator.request.frontend
        # UBCSAT runs one algorithm at a time, which has no use for the others' parameters.
        self.solver = frontend.solver | {"space": without(frontend.solver["space"], frontend.pinned)}
        self.binary = frontend.binary
        self._answers = {}

    def configurator(self, path):
        with contextlib.chdir(self.folder):
            return configurator_for(self._name, Path(path), [], self._settings)

    def run(self, path, configuration, cap):
        """A run that is cut off took at least its seconds; one that fails counts as cut off at `cap`."""
        configurator = self.configurator(path)
        entrant = configurator.chooser(configurator.request.instance.features).entrant(configuration)
        with open_series(configurator.request) as series:
            lane = series.run(entrant.replace(role="own"), cap)  # Comparing the answers stands in for the check.
        seconds, result = lane.cpu_seconds, lane.answer if lane.answer.verdict != "lost" else None
        if result and result.status not in ANSWERS:
            print("failed:", path, configuration, file=sys.stderr)
            seconds, result = cap, None
        elif result:
            first = self._answers.setdefault(path, result)
            objectives = first.objective or 0, result.objective or 0
            if first.status != result.status or not math.isclose(*objectives, rel_tol=3e-4):
                print("DISAGREES:", path, vars(first), vars(result), configuration, file=sys.stderr)
        return {"instance": path, "configuration": configuration, "seconds": seconds, "cut_off": result is None}


def evidence(terms, runs):
    """What runs on one family say about its weights, as a Gram matrix and a moment; and the noise of one run.

    Each instance has a level of its own, and a run that was cut off is a lower bound.
    """
    rows, logs = terms([run["configuration"] for run in runs]), np.log([run["seconds"] + FLOOR_SECONDS for run in runs])
    instances, cut_off = (np.array([run[key] for run in runs]) for key in ("instance", "cut_off"))
    levels, scales = 9 + 0.5 * (instances[:, None] == instances), None
    for _ in range(4):
        fit = CensoredFit(
            levels, [NOISE_SD**2 * np.eye(len(runs)), EFFECT_SD**2 * rows @ rows.T], scales, logs, cut_off
        )
        scales = fit.scales
    noise = max(NOISE_SD * math.sqrt(scales[0]), LEAST_NOISE_SD)
    weighted = np.linalg.solve(levels + np.diag(noise**2 + fit.noise), rows)
    return rows.T @ weighted, weighted.T @ fit.targets, noise


def sampled(climber, mean, covariance, rng):
    """Thompson sampling: the best configuration under one draw after another."""
    root = np.linalg.cholesky((covariance + covariance.T) / 2)
    while True:
        yield climber.best(mean + TEMPERING * root @ [rng.gauss() for _ in mean])


def try_out(runner, defaults, configurations):
    """One run on each instance of `defaults` (path: seconds)."""
    typical = float(np.median([*defaults.values()]))
    for (path, default), configuration in zip(defaults.items(), configurations, strict=False):
        if not is_forbidden(runner.solver["space"], configuration):
            yield runner.run(path, configuration, CAP * max(default, typical))
