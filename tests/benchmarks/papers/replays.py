"""The thesis's chapters 5 and 6 by replay, at its six lanes: on ASlib, and where the pool changes, on surrogates."""

import math
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from functools import cache
from random import Random
from statistics import fmean, geometric_mean, stdev

import numpy as np

from benchmarks.bench.contenders import Unavailable, binary
from benchmarks.bench.report import table
from benchmarks.offline import Runner
from solver_auto.engines.discovery import read_experience
from solver_auto.learner.aslib import Scenario
from solver_auto.learner.ordering import ordered
from solver_auto.learner.simulator import Simulator
from solver_auto.methods.hardness.terms import Terms
from solver_auto.methods.strategies import BUILT_IN
from support.harness import SHARED

LANES, PASSES, CALLS = 6, 3, 200
SCENARIOS = "SAT12-HAND", "SAT12-INDU"
MIXES = "6RAND", "2TS4RAND", "5TS1RAND", "2LW4RAND", "2WIN#4RAND", "2WIN%4RAND", "1TS1DEF4RAND", "3TS1LW2RAND"
BEST_MIX = BUILT_IN["reactr"] | {"selection": "2TS2LW2RAND"}
ON_ASLIB = {
    **{mix: (BUILT_IN["reactr"] | {"selection": mix},) for mix in MIXES},
    "2TS2LW2RAND": (BEST_MIX,),
    **{f"2TS4RAND, {name}": (BUILT_IN["reactr"] | {"ranking": name},) for name in ("glicko", "elo")},
    "2TS2LW2RAND, by name": (BEST_MIX, "name"),
    "2TS2LW2RAND, easy to hard": (BEST_MIX, "seconds"),
    "2TS2LW2RAND, hard to easy": (BEST_MIX, "seconds", True),
    "2TS2LW2RAND, predicted easy to hard": (BEST_MIX, "predicted"),
    "2TS2LW2RAND, by DIAMETER_mean": (BEST_MIX, "DIAMETER_mean"),
    "2TS2LW2RAND, shuffled in groups": (BEST_MIX, "shuffled", False, True),
    "Our default": ({},),
}
ON_SURROGATES = {
    "ReACTR: quantile 0.5, top 5, exploration 0.5": {},
    "ReACT": BUILT_IN["react"],
    "No removal": {"removal": "none"},
    "Quantile 0.75": {"threshold": 0.75},
    "Fixed score 26, deviation 3": {"removal": "score", "threshold": 26, "confidence": 3},
    "Win probability 0.2": {"removal": "probability", "threshold": 0.2},
    "Win probability 0.4": {"removal": "probability", "threshold": 0.4},
    "Win ratio 0.1": {"removal": "ratio", "threshold": 0.1},
    "Pairwise record": {"removal": "pairwise", "threshold": 2},
    "Roulette": {"parents": "roulette"},
    "Exploration 0.1": {"exploration": 0.1},
    "Exploration 0.9": {"exploration": 0.9},
    "Reduction by regression": {"reduction": "regression"},
    "Reduction by classification": {"reduction": "classification"},
}


@cache
def _scenario(name):
    return Scenario(SHARED / "data/aslib" / name)


def _mean_seconds(name, options, order="shuffled", descending=False, grouped=False):
    scenario, means = _scenario(name), []
    keys = scenario.keys(order)
    for seed in range(PASSES):
        instances = ordered(Random(seed).sample(scenario.instances, len(keys)), keys, descending, grouped)
        means.append(fmean(race["wall_seconds"] for race in scenario.replay(instances, options, LANES, seed)))
    return f"{fmean(means):.0f} ± {stdev(means) / math.sqrt(PASSES):.0f}"


def on_aslib(folder):
    if not SHARED.is_dir():
        raise Unavailable("the ASlib scenarios are not beside the checkout")
    with ProcessPoolExecutor() as pool:
        cells = {
            label: [pool.submit(_mean_seconds, name, *job) for name in SCENARIOS] for label, job in ON_ASLIB.items()
        }
        return table(
            ["Mean seconds", *SCENARIOS], [[label, *(cell.result() for cell in row)] for label, row in cells.items()]
        )


def _speedups(solver, options):
    """Over the defaults, on a surrogate of every other family of the experience; and a race's CPU seconds."""
    experience, terms = read_experience(solver["experience"]), Terms(solver["space"])
    speedups, started = [], time.process_time()
    for seed, family in enumerate(experience["families"][::2]):
        by_name, rng = dict(zip(experience["terms"], family["weights"], strict=True)), Random(seed)
        weights = np.array([by_name.get(name, 0) for name in terms.names]) / 1000

        def seconds(configuration, weights=weights, rng=rng):
            return math.exp(terms([configuration])[0] @ weights + rng.gauss(0, 0.4))

        simulator = Simulator(solver, BUILT_IN["reactr"] | options, LANES, Random(seed))
        ours = sum(simulator.race({}, str(call), seconds)["wall_seconds"] for call in range(CALLS))
        speedups.append(CALLS * math.exp(0.4**2 / 2) / ours)
    return geometric_mean(speedups), (time.process_time() - started) / len(speedups) / CALLS


def on_surrogates(folder):
    names = [name for name in ("cadical", "cbc") if binary(name)]
    with tempfile.TemporaryDirectory() as scratch, ProcessPoolExecutor() as pool:
        solvers = [Runner(name, scratch).solver for name in names]
        jobs = {
            label: [pool.submit(_speedups, one, options) for one in solvers] for label, options in ON_SURROGATES.items()
        }
        rows = [
            [label, *(f"{job.result()[0]:.2f}" for job in row), f"{1000 * fmean(job.result()[1] for job in row):.0f}"]
            for label, row in jobs.items()
        ]
    return table(["Speed-up", *names, "Replay, ms a race"], rows)
