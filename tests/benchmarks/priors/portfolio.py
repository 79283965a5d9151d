"""The experience of `sat-auto` or `mip-auto`: run every contender on some instances of each folder, and fit that.

PYTHONPATH=tests python -m benchmarks.priors.portfolio record sat ../training/*
PYTHONPATH=tests python -m benchmarks.priors.portfolio fit sat
PYTHONPATH=tests python -m benchmarks.priors.portfolio replay sat

Each folder is one family of real instances. `fit` keeps the generated families that the experience has.
"""

import argparse
import functools
import json
import math
import statistics
import tempfile
from pathlib import Path
from random import Random
from unittest import mock

import numpy as np

from benchmarks.offline import Runner
from benchmarks.priors.fit import as_text, thousandths
from benchmarks.priors.replay import CALL_SECONDS
from solver_auto.core.space import contenders
from solver_auto.engines.request import look_at
from solver_auto.learner.simulator import Simulator
from solver_auto.methods.hardness import prior
from solver_auto.methods.hardness.terms import Terms
from solver_auto.methods.portfolio import priors

INSTANCES = 3  # Of each folder, evenly spaced by size.
HOPELESS = 4  # A run this many times slower than the best is cut off, and counts as no worse in the fit.
LONGEST_SECONDS = 3
DOUBT = 0.7  # In log seconds.
CALLS, LAG = 30, 0.2


def _recording_path(name):
    return Path(f".bench/portfolio-{name}.json")


def _experience_path(name):
    return Path(f"solvers/experience/{name}.json")


def _lanes(space):
    return [{}, *contenders(space)]


def record(name, folders):
    """For each instance: its features, and each lane's seconds, or None if it was cut off."""
    with tempfile.TemporaryDirectory() as work:
        runner, instances = Runner(name, work), []
        lanes = _lanes(runner.solver["space"])
        for folder in folders:
            paths, seconds = sorted(folder.resolve().iterdir(), key=lambda path: path.stat().st_size), [1] * len(lanes)
            for path in dict.fromkeys(paths[len(paths) * (2 * at + 1) // (2 * INSTANCES)] for at in range(INSTANCES)):
                # The last winners go first, so that the others are cut off early.
                order, seconds = np.argsort([one or math.inf for one in seconds], kind="stable"), [None] * len(lanes)
                for place in order:
                    cap = min(HOPELESS * (min(filter(None, seconds), default=math.inf) + CALL_SECONDS), LONGEST_SECONDS)
                    run = runner.run(str(path), lanes[place], cap)
                    seconds[place] = None if run["cut_off"] else run["seconds"] + 1e-4
                features = look_at(runner.kind.instance_format, str(path)).features
                instances.append({"family": folder.name, "features": features, "seconds": seconds})
                _recording_path(name).write_text(json.dumps({"solver": runner.solver, "instances": instances}))


class Recording:
    def __init__(self, name):
        content = json.loads(_recording_path(name).read_text())
        self.solver, self.lanes, self.families = content["solver"], _lanes(content["solver"]["space"]), {}
        for one in content["instances"]:
            if any(one["seconds"]):
                self.families.setdefault(one["family"], []).append(one)
        earlier = json.loads(_experience_path(name).read_text())["families"]
        self._generated = [family for family in earlier if family.get("is_generated")]

    def seconds(self, instance, beyond=1):
        """A run that was cut off is taken to need `beyond` times what it was given; local search, for ever."""
        cap = HOPELESS * (min(filter(None, instance["seconds"])) + CALL_SECONDS)
        incomplete = self.solver["space"]["parameters"]["solver"]["incomplete"]
        return [
            seconds if seconds and seconds < cap else cap * beyond * (10 if lane.get("solver") in incomplete else 1)
            for lane, seconds in zip(self.lanes, instance["seconds"], strict=True)
        ]

    def experience(self, without=()):
        families = [each for family, each in sorted(self.families.items()) if family not in without]
        logs = np.array([np.log(np.add([*map(self.seconds, each)], CALL_SECONDS)).mean(axis=0) for each in families])
        effects, terms = logs - logs[:, :1], Terms(self.solver["space"])
        rows, speedups = terms(self.lanes), np.exp(-effects).round(2)
        weights = np.linalg.solve(rows.T @ rows + 0.05 * np.eye(terms.size), rows.T @ effects.T).T
        names = self.solver["space"]["parameters"]["solver"]["values"]
        real = [
            {
                "features": {
                    name: round(statistics.median(one["features"][name] for one in each), 2)
                    for name in each[0]["features"]
                },
                "weights": thousandths(weights[at]),
                "speedups": dict(zip(names, speedups[at, 1:].reshape(-1, len(names)).T.tolist(), strict=True)),
            }
            for at, each in enumerate(families)
        ]
        return {
            "terms": terms.names,
            "doubt": thousandths(np.full(terms.size, DOUBT)),
            "families": self._generated + real,
            "presets": [
                {"values": lane, "speedup": round(math.exp(-effect), 2)}
                for lane, effect in zip(self.lanes, effects.mean(axis=0), strict=True)
                if [*lane] == ["solver"]
            ],
        }


def fit(name, _):
    _experience_path(name).write_text(as_text(Recording(name).experience()))


def _stream(recording, family, seed):
    """Our seconds on a family that the priors have not seen; those of the best contender; those of the own settings."""
    rng, each, experience = Random(seed), recording.families[family], recording.experience(without=[family])
    simulator = Simulator(recording.solver | {"presets": experience["presets"]}, {}, 2, Random(seed), LAG)
    ours, theirs = 0.0, np.zeros(len(recording.lanes))
    with (
        mock.patch.object(prior, "read_experience", lambda _: experience),
        mock.patch.object(priors, "read_experience", lambda _: experience),
    ):
        for call in range(CALLS):
            # Features and times come from two instances, so that no instance can be learned by heart.
            seconds = [one * rng.lognormvariate(0, 0.2) for one in recording.seconds(rng.choice(each), beyond=2)]
            look_up = functools.partial(lambda seconds, lane: seconds[recording.lanes.index(lane)], seconds)
            ours += simulator.race(rng.choice(each)["features"], str(call), look_up)["wall_seconds"]
            theirs += seconds
    return ours, theirs.min(), theirs[0]


def replay(name, _):
    recording, ratios = Recording(name), []
    for family in recording.families:
        ours, best, own = np.sum([_stream(recording, family, seed) for seed in range(3)], axis=0)
        ratios.append(best / ours)
        print(f"{family}: {best / ours:.2f}x the best contender, {own / ours:.2f}x the own settings")
    print(f"{statistics.geometric_mean(ratios):.3f}x the best contender")


if __name__ == "__main__":
    steps = {step.__name__: step for step in (record, fit, replay)}
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("step", choices=steps)
    parser.add_argument("portfolio", choices=["sat", "mip"])
    parser.add_argument("folders", type=Path, nargs="*")
    arguments = parser.parse_args()
    steps[arguments.step](arguments.portfolio, arguments.folders)
