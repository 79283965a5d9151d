"""Search a solver's space on each training family, and record every run. Run it again to add more.

PYTHONPATH=tests python -m benchmarks.priors.record cadical --seconds 800
"""

import argparse
import itertools
import json
import statistics
import time
from pathlib import Path
from random import Random

from benchmarks import mip_families, sat_families
from benchmarks.offline import Runner, evidence, sampled, try_out
from benchmarks.priors.pooling import family_spread, family_weights, shared_weights
from solver_auto.engines.request import look_at
from solver_auto.methods.hardness.climbing import Climber
from solver_auto.methods.hardness.terms import Terms

FOLDER = Path(".bench/recordings").absolute()
INSTANCES = 7
TYPICAL_SECONDS = 0.2, 0.8
SHORTEST_SECONDS, LONGEST_SECONDS = 0.04, 1.7  # Outside these, a run tells too little for its cost.


def sample(runner, family, generate):
    """Default runs on instances of two sizes, scaled so that this solver takes the typical time."""

    def run(seed, scale, cap):
        path = Path(runner.folder, f"{family}-{seed}{Path(runner.kind.sample_name).suffix}")
        path.write_text(generate(family, seed, scale))
        return runner.run(str(path), {}, cap)

    scale, step, (low, high) = 1.0, 0.0, TYPICAL_SECONDS
    for attempt in range(7):
        typical = statistics.geometric_mean(run(f"probe{attempt}{k}", scale, 1.5 * high)["seconds"] for k in range(2))
        if low <= typical <= high:
            break
        direction = 1 if typical < low else -1
        step = -step / 2 if step * direction < 0 else step or 0.14 * direction
        scale *= 1 + step
    runs = [run(seed, scale * (1.06 if seed % 3 == 2 else 1), LONGEST_SECONDS) for seed in range(INSTANCES)]
    runs = [one for one in runs if not one["cut_off"]]
    return [one | {"features": look_at(runner.kind.instance_format, one["instance"]).features} for one in runs]


def record(name, seconds):
    runner = Runner(name, None)
    runner.folder = FOLDER / f"{name}-{runner.solver['version'].split()[0]}"
    runner.folder.mkdir(parents=True, exist_ok=True)
    path, end = Path(f"{runner.folder}.json"), time.monotonic() + seconds
    families = json.loads(path.read_text())["families"] if path.exists() else {}
    source = sat_families if runner.kind.instance_format == "cnf" else mip_families
    for family in source.FAMILIES.keys() - families.keys():
        families[family] = sample(runner, family, source.generate)

    terms, rng = Terms(runner.solver["space"]), Random()
    climber = Climber(runner.solver["space"], terms)
    usable = {name: runs for name, runs in families.items() if len(_defaults(runs)) > 1}
    presets = [preset["values"] for preset in runner.solver["presets"]]
    for runs in usable.values():  # The search goes on from what the present presets have found.
        for _ in range(2):
            runs += try_out(runner, _defaults(runs), rng.sample(presets, len(presets)))
    evidences = {family: evidence(terms, telling(runs)) for family, runs in usable.items()}

    def effort(family):
        """Slow families get fewer runs, but not in proportion."""
        return len(usable[family]) * sum(run["seconds"] for run in usable[family])

    for step in itertools.takewhile(lambda _: time.monotonic() < end, itertools.count()):
        if step % 12 == 0:
            spread = family_spread(terms, evidences.values())
        shared, doubt = shared_weights(evidences.values(), spread)
        for family in sorted(usable, key=effort)[:5]:
            runs = usable[family]
            mean, covariance = family_weights(evidences[family], shared, spread + doubt)
            runs += try_out(runner, _defaults(runs), sampled(climber, mean, covariance, rng))
            evidences[family] = evidence(terms, telling(runs))
        path.write_text(json.dumps({"solver": runner.solver, "families": families}))


def telling(runs):
    """The runs on instances that are not trivial."""
    trivial = {run["instance"] for run in runs if "features" in run and run["seconds"] < SHORTEST_SECONDS}
    return [run for run in runs if run["instance"] not in trivial]


def _defaults(runs):
    defaults = (run for run in telling(runs) if "features" in run and run["seconds"] < LONGEST_SECONDS)
    return {run["instance"]: run["seconds"] for run in defaults}


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("solver")
    parser.add_argument("--seconds", type=float, default=800)
    arguments = parser.parse_args()
    record(arguments.solver, arguments.seconds)
