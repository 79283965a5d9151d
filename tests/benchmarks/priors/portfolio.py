"""The experience of `sat-auto`: run every contender on each training family, fit that, and replay mixed streams on it.

PYTHONPATH=tests python -m benchmarks.priors.portfolio [record] [fit] [replay]
"""

import functools
import json
import math
import statistics
from multiprocessing import Pool
from pathlib import Path
from random import Random
from unittest import mock

import numpy as np

from benchmarks import sat_families
from benchmarks.offline import Runner
from benchmarks.parts import run_parts
from benchmarks.priors.fit import as_text, thousandths
from benchmarks.priors.replay import CALL_SECONDS
from solver_auto.core.space import contenders
from solver_auto.engines.request import look_at
from solver_auto.learner.simulator import Simulator
from solver_auto.methods.hardness import prior
from solver_auto.methods.hardness.terms import Terms

RECORDING, EXPERIENCE = Path(".bench/portfolio.json"), Path("solvers/experience/sat.json")
INSTANCES = 14
HOPELESS = 6  # A run this many times slower than the best is cut off, and counts as no worse in the fit.
LONGEST_SECONDS = 5
DOUBT = 0.7  # In log seconds.
STREAMS, CALLS, LAG = 80, 120, 0.2


@functools.cache
def _runner(folder):
    return Runner("sat", folder)


def _lanes(space):
    return [{}, *contenders(space)]


def _measure(folder, family, seed):
    """Its features, and each lane's seconds, or None if it was cut off."""
    runner, path = _runner(folder), folder / f"{family}-{seed}.cnf"
    path.write_text(sat_families.generate(family, seed, 1 + 0.05 * (seed % 2)))
    seconds = []
    for lane in _lanes(runner.solver["space"]):
        cap = min(HOPELESS * (min(filter(None, seconds), default=math.inf) + CALL_SECONDS), LONGEST_SECONDS)
        run = runner.run(str(path), lane, cap)
        seconds.append(None if run["cut_off"] else run["seconds"] + 1e-4)
    return {"family": family, "features": look_at("cnf", str(path)).features, "seconds": seconds}


def record(folder):
    with Pool() as pool:
        jobs = [(folder, family, seed) for seed in range(INSTANCES) for family in sat_families.FAMILIES]
        instances = pool.starmap(_measure, jobs, chunksize=1)
    RECORDING.write_text(json.dumps({"solver": _runner(folder).solver, "instances": instances}))


class Recording:
    def __init__(self):
        content = json.loads(RECORDING.read_text())
        self.solver, self.lanes, self.families = content["solver"], _lanes(content["solver"]["space"]), {}
        for one in content["instances"]:
            if any(one["seconds"]):
                self.families.setdefault(one["family"], []).append(one)

    def seconds(self, instance, beyond=1):
        """A run that was cut off is taken to need `beyond` times what it was given; local search, for ever."""
        cap = HOPELESS * (min(filter(None, instance["seconds"])) + CALL_SECONDS)
        incomplete = self.solver["space"]["parameters"]["solver"]["incomplete"]
        return [
            seconds if seconds and seconds < cap else cap * (beyond**8 if lane.get("solver") in incomplete else beyond)
            for lane, seconds in zip(self.lanes, instance["seconds"], strict=True)
        ]

    def experience(self, without=()):
        families = [each for family, each in sorted(self.families.items()) if family not in without]
        logs = np.log([np.mean([self.seconds(one) for one in each], axis=0) + CALL_SECONDS for each in families])
        effects, terms = logs - logs[:, :1], Terms(self.solver["space"])
        usual = np.average(effects, axis=0, weights=np.exp(logs.min(axis=1)))  # A family counts by its seconds.
        rows = terms(self.lanes)
        weights = np.linalg.solve(rows.T @ rows + 0.05 * np.eye(terms.size), rows.T @ effects.T).T
        features = [
            {name: round(statistics.median(one["features"][name] for one in each), 2) for name in each[0]["features"]}
            for each in families
        ]
        return {
            "terms": terms.names,
            "doubt": thousandths(np.full(terms.size, DOUBT)),
            "families": [{"features": a, "weights": thousandths(b)} for a, b in zip(features, weights, strict=True)],
            "presets": [
                {"values": lane, "speedup": round(math.exp(-effect), 2)}
                for lane, effect in zip(self.lanes, usual, strict=True)
                if [*lane] == ["solver"]
            ],
        }


def fit(_):
    EXPERIENCE.write_text(as_text(Recording().experience()))


def _stream(recording, seed):
    """Our seconds; then, with hindsight, those of the best solver's two picks, and of the best pair for each family."""
    rng = Random(seed)
    families = rng.sample(sorted(recording.families), rng.choice((2, 3, 5, 6)))
    experience = recording.experience(without=families)
    simulator = Simulator(recording.solver | {"presets": experience["presets"]}, {}, 2, Random(seed), LAG)
    ours, pairs = 0.0, dict.fromkeys(families, 0)
    with mock.patch.object(prior, "read_experience", lambda _: experience):
        for call in range(CALLS):
            # Features and times come from two instances, so that no instance can be learned by heart.
            each = recording.families[family := rng.choice(families)]
            seconds = [one * rng.lognormvariate(0, 0.2) for one in recording.seconds(rng.choice(each), beyond=2)]
            look_up = functools.partial(lambda seconds, lane: seconds[recording.lanes.index(lane)], seconds)
            ours += simulator.race(rng.choice(each)["features"], str(call), look_up)["wall_seconds"] + CALL_SECONDS
            pairs[family] += np.minimum.outer(seconds, seconds) + CALL_SECONDS
    names = np.array([lane.get("solver") for lane in recording.lanes])
    return ours, sum(pairs.values())[names[:, None] == names].min(), sum(map(np.min, pairs.values()))


def replay(_):
    with Pool() as pool:
        ours, single, ideal = np.array(pool.map(functools.partial(_stream, Recording()), range(STREAMS))).T
    print(
        f"{statistics.geometric_mean(single / ours):.3f}x the best solver, and faster on {np.mean(ours < single):.0%}"
        f" of the streams; the best pairs give {statistics.geometric_mean(single / ideal):.3f}x"
    )


if __name__ == "__main__":
    run_parts(record, fit, replay)
