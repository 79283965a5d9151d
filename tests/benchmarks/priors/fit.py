"""Turn a recording into a solver's experience: the priors and presets in `solvers/experience`.

PYTHONPATH=tests python -m benchmarks.priors.fit .bench/recordings/cadical-sc2021.json solvers/experience/cadical-1.json
"""

import argparse
import json
import math
import statistics
from pathlib import Path

import numpy as np

from benchmarks.offline import evidence
from benchmarks.priors.pooling import family_spread, family_weights, shared_weights
from benchmarks.priors.record import telling
from solver_auto.core.space import allows
from solver_auto.methods.hardness.climbing import Climber
from solver_auto.methods.hardness.terms import Terms

FEWEST_RUNS = 30


class Recording:
    def __init__(self, path):
        content = json.loads(Path(path).read_text())
        self.solver, self.space = content["solver"], content["solver"]["space"]
        self.terms = Terms(self.space)
        each = {family: telling(runs) for family, runs in content["families"].items()}
        self.runs = {family: runs for family, runs in each.items() if len(runs) >= FEWEST_RUNS}
        self.evidence = {family: evidence(self.terms, runs) for family, runs in self.runs.items()}
        self.spread = family_spread(self.terms, self.evidence.values())

    def instances(self, family):
        return [run for run in self.runs[family] if "features" in run]

    def features(self, family):
        return median_features(self.runs[family])

    def experience(self, without=()):
        families = [family for family in sorted(self.runs) if family not in without]
        shared, doubt = shared_weights([self.evidence[family] for family in families], self.spread)
        weights = {family: family_weights(self.evidence[family], shared, self.spread)[0] for family in families}
        climber, presets = Climber(self.space, self.terms), []
        for family in families:
            # A preset meets instances that only look like this family's, so it leans to what suits all.
            values = climber.best((weights[family] + 2 * shared) / 3)
            if allows(self.space, values):
                speedup = round(math.exp(-self.terms([values])[0] @ shared), 2)
                presets.append({"values": values, "speedup": speedup, "features": self.features(family)})
        return {
            "terms": self.terms.names,
            "doubt": thousandths(np.sqrt(np.diag(self.spread + doubt))),
            "families": [{"features": self.features(one), "weights": thousandths(weights[one])} for one in families],
            "presets": presets,
        }


def median_features(runs):
    each = [run["features"] for run in runs if "features" in run]
    return {name: round(statistics.median(one[name] for one in each), 2) for name in each[0]}


def thousandths(numbers):
    return np.rint(1000 * numbers).astype(int).tolist()


def as_text(experience):
    """JSON with one line for each family and preset."""

    def lines(value):
        is_table = isinstance(value[0], dict)
        items = [json.dumps(item, separators=(",", ":")) for item in (value if is_table else [value])]
        return "[\n" + ",\n".join(items) + "\n]" if is_table else items[0]

    return "{\n" + ",\n".join(f'"{key}": {lines(value)}' for key, value in experience.items()) + "\n}\n"


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("recording")
    parser.add_argument("experience", type=Path)
    arguments = parser.parse_args()
    arguments.experience.write_text(as_text(Recording(arguments.recording).experience()))
