"""Try a policy in seconds: replay streams on a surrogate of each recorded family, with priors that have not seen it.

    PYTHONPATH=tests python -m benchmarks.priors.replay .bench/recordings/*.json

A surrogate is one draw from what the recorded runs allow, with their noise and with effects that no sum of terms
can show. It ranks policies; only `make bench` says how fast one is.
"""

import argparse
import math
from random import Random
from unittest import mock

import numpy as np

from benchmarks.priors.fit import Recording
from benchmarks.priors.pooling import family_weights, shared_weights
from solver_auto.learner.simulator import Simulator
from solver_auto.methods.hardness import prior

CALLS = 100
CALL_SECONDS = 0.025
QUIRK_SD = 0.1
LAG = 0.08


class Surrogate:
    def __init__(self, recording, family, seed):
        normal, self._terms = np.random.default_rng(seed), recording.terms
        shared, _ = shared_weights(recording.evidence.values(), recording.spread)
        mean, covariance = family_weights(recording.evidence[family], shared, recording.spread)
        self._weights = normal.multivariate_normal(mean, (covariance + covariance.T) / 2, method="cholesky")
        self._waves = normal.normal(size=(self._terms.size, 64)) / 2
        self._heights = normal.normal(size=128) * QUIRK_SD / 8
        self._noise = recording.evidence[family][2]
        self._instances = recording.instances(family)
        logs = np.log([run["seconds"] for run in self._instances])
        self._level, self._level_sd = logs.mean(), math.sqrt(max(logs.var() - self._noise**2, 0.3**2))

    def instance(self, rng):
        """Its features, and its seconds under any configuration."""
        level, seed = rng.gauss(self._level, self._level_sd), rng.random()

        def seconds(configuration):
            (row,) = self._terms([configuration])
            waves = row @ self._waves
            effect = row @ self._weights + np.concatenate([np.cos(waves) - 1, np.sin(waves)]) @ self._heights
            return 0.01 + math.exp(level + effect + Random(f"{seed}{configuration}").gauss(0, self._noise))

        return rng.choice(self._instances)["features"], seconds


class AllSeeing(Simulator):
    """It is told how long each loser would have taken: the most that a gap or a progress report could say."""

    def race(self, features, fingerprint, seconds_of):
        self._seconds_of = seconds_of
        return super().race(features, fingerprint, seconds_of)

    def learn(self, record):
        for lane in record["lanes"]:
            if lane["outcome"] == "lost":
                lane |= {"outcome": "tied", "wall_seconds": self._seconds_of(lane["configuration"])}
        super().learn(record)


def replay(recording, families, options, width, seed, kind):
    """The bare seconds and ours, for each call of a stream that mixes these families."""
    experience, rng = recording.experience(without=families), Random(seed)
    surrogates = [Surrogate(recording, family, seed) for family in families]
    solver = recording.solver | {"presets": experience["presets"], "experience": "held out", "idle_seconds": 0.0}
    simulator, seconds = kind(solver, options, width, Random(seed), LAG), []
    with mock.patch.object(
        prior, "read_experience", lambda name, read=prior.read_experience: experience if name else read(name)
    ):
        for call in range(CALLS):
            features, seconds_of = rng.choice(surrogates).instance(rng)
            race = simulator.race(features, str(call), seconds_of)
            seconds.append((seconds_of({}), race["wall_seconds"] + CALL_SECONDS))
    return np.array(seconds)


def score(recordings, options, width, mixed=False, kind=Simulator, seed=0):
    """The geometric mean and the least of the streams' speed-ups, and the share of calls beyond 2x + 1 s."""
    streams = []
    for recording in recordings:
        names = sorted(recording.runs)
        groups = [names[start::4] for start in range(4)] if mixed else [[name] for name in names]
        streams += [
            replay(recording, group, options, width, 100 * seed + index, kind) for index, group in enumerate(groups)
        ]
    bare, ours = np.moveaxis(streams, 2, 0)
    ratios = bare.sum(axis=1) / ours.sum(axis=1)
    return math.exp(np.log(ratios).mean()), ratios.min(), np.mean(ours > 2 * bare + 1)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("recordings", nargs="+", type=Recording)
    recordings = parser.parse_args().recordings
    for label, *arguments in (
        ("default", {}, 2),
        ("losers' times known", {}, 2, False, AllSeeing),
        ("and a free third lane", {}, 3, False, AllSeeing),  # No replacing of a losing lane could gain more.
        ("no priors", {"priors": False}, 2),
        ("one lane", {}, 1),
        ("mixed", {}, 2, True),
        ("mixed, no features", {"features": "none"}, 2, True),
    ):
        print("{:22} {:.2f}x, at worst {:.2f}x; {:.1%} slow calls".format(label, *score(recordings, *arguments)))
