"""Search for a profile's presets, and print them as TOML.

    PYTHONPATH=tests python -m benchmarks.presets cadical --seconds 600

Thompson sampling on a linear model of each family finds finalists. They run on fresh instances, and presets are
picked one by one for what they add to the ones before. Times are CPU seconds.
"""

import argparse
import contextlib
import json
import math
import os
import resource
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from random import Random

import numpy as np

from benchmarks import mip_families, sat_families
from solver_auto.binaries import find_binary, profile_path
from solver_auto.core.intake import Intake
from solver_auto.core.settings import Settings
from solver_auto.core.space import is_forbidden
from solver_auto.dialects.registry import dialect
from solver_auto.dialects.request import ANSWERS
from solver_auto.learn.breeding import mutate
from solver_auto.learn.terms import Terms
from solver_auto.survey import run_alone, survey

CAP = 2.5  # A run is cut off at this multiple of the defaults' time.
SHARED_SD, FAMILY_SD, NOISE_SD = 0.1, 0.2, 0.45


class Bench:
    def __init__(self, name, folder):
        self.environment = dict(os.environ)
        self.binary = find_binary(name, Settings({}, os.environ), self.environment)
        self.solver = survey(name, profile_path(name), self.binary, self.environment)
        self.kind = dialect(self.solver["dialect"])
        self.families = sat_families if self.kind.instance_format == "cnf" else mip_families
        self.folder = folder

    def seconds(self, path, configuration, cap):
        request = self.kind(self.solver, self.binary, Intake(self.kind.sample_arguments(path), self.environment))
        before = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
        try:
            if run_alone(request, configuration, self.folder, cap * 1.5).status not in ANSWERS:
                print("failed:", path, configuration, file=sys.stderr)
                return cap
        except subprocess.TimeoutExpired:
            return cap
        return min(cap, sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - before)

    def instances(self, family, seeds, count):
        """(path, seconds with the defaults) for instances that are neither trivial nor long."""
        found = []
        for seed in seeds:
            path = Path(self.folder, f"{family}{seed}{Path(self.kind.sample_name).suffix}")
            path.write_text(self.families.generate(family, seed))
            if 0.06 < (seconds := self.seconds(str(path), {}, 2)) < 2:
                found.append((str(path), seconds))
            if len(found) == count:
                break
        return found


def climb(space, terms, weights, rng, toll):
    """A configuration that is fast under these weights. Each change must earn its toll."""
    best = {}
    for _ in range(25):
        candidates = [best, *(mutate(space, best, rng.randint(1, 2), rng) for _ in range(30))]
        candidates = [candidate for candidate in candidates if not is_forbidden(space, candidate)]
        best = candidates[np.argmin(terms(candidates) @ weights + [toll * len(c) for c in candidates])]
    return best


def posterior(size, rows, family):
    """Mean and covariance of one family's weights, or of a new family's if it is None."""
    spread = np.eye(size) * FAMILY_SD**2
    precision, shift = np.eye(size) / SHARED_SD**2, np.zeros(size)
    for other, (gram, moment) in rows.items():
        if other != family:
            damping = np.linalg.inv(np.eye(size) + gram @ spread)
            precision, shift = precision + damping @ gram, shift + damping @ moment
    shared = np.linalg.inv(precision)
    prior = np.linalg.inv(shared + spread)
    gram, moment = rows.get(family, (0, 0))
    covariance = np.linalg.inv(prior + gram)
    return covariance @ (prior @ shared @ shift + moment), covariance


def finalists(bench, seconds, rng):
    space, terms = bench.solver["space"], Terms(bench.solver["space"])
    training = {family: bench.instances(family, range(12), 6) for family in bench.families.FAMILIES}
    rows = {family: (np.zeros((terms.size,) * 2), np.zeros(terms.size)) for family in training if training[family]}
    spent = dict.fromkeys(rows, 0.0)
    fastest = {family: (math.inf, {}) for family in rows}
    normal = np.random.default_rng(0)
    while sum(spent.values()) < seconds:
        family = min(spent, key=spent.get)
        mean, covariance = posterior(terms.size, rows, family)
        root = np.linalg.cholesky((covariance + covariance.T) / 2)
        started = time.monotonic()
        for path, default in training[family]:
            configuration = climb(space, terms, mean + root @ normal.normal(size=terms.size), rng, toll=0.03)
            ratio = (bench.seconds(path, configuration, CAP * default) + 0.01) / (default + 0.01)
            fastest[family] = min(fastest[family], (ratio, configuration), key=lambda pair: pair[0])
            (row,) = terms([configuration]) / NOISE_SD
            gram, moment = rows[family]
            rows[family] = gram + np.outer(row, row), moment + row * math.log(ratio) / NOISE_SD
        spent[family] += time.monotonic() - started
    found = [climb(space, terms, posterior(terms.size, rows, family)[0], rng, toll=0.02) for family in [None, *rows]]
    return list(rows), [one for one in found + [one for _, one in fastest.values()] if one]


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("solver")
    parser.add_argument("--seconds", type=float, default=600, help="for the search; the final takes a few minutes more")
    parser.add_argument("--count", type=int, default=5)
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder, contextlib.chdir(folder):
        bench = Bench(arguments.solver, folder)
        families, configurations = finalists(bench, arguments.seconds, Random(0))
        tests = {family: found for family in families if (found := bench.instances(family, range(100, 112), 5))}
        ratios = np.array(
            [
                [
                    sum(bench.seconds(path, configuration, CAP * default) for path, default in found)
                    / sum(default for _, default in found)
                    for found in tests.values()
                ]
                for configuration in configurations
            ]
        )
    print(f"# {bench.solver['version']}: speed-ups on {', '.join(tests)}", np.round(1 / ratios, 1), file=sys.stderr)
    logs, best = np.log(ratios), np.zeros(len(tests))
    left = set(range(len(configurations)))
    while left and len(configurations) - len(left) < arguments.count:
        pick = min(left, key=lambda index: np.minimum(best, logs[index]).mean() + 0.1 * logs[index].mean())
        left.remove(pick)
        best = np.minimum(best, logs[pick])
        values = ", ".join(
            f"{json.dumps(name) if '/' in name else name} = {json.dumps(value)}"
            for name, value in configurations[pick].items()
        )
        print(f"\n[[presets]]\nspeedup = {math.exp(-logs[pick].mean()):.2f}\nvalues = {{ {values} }}")


if __name__ == "__main__":
    main()
