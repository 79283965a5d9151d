"""Hutter and Hamadi's experiments 6 to 8 and section 9.1, in search steps, on generated stand-ins for their sets."""

import itertools
import json
import subprocess
from concurrent.futures import ProcessPoolExecutor
from random import Random

import numpy as np

from benchmarks import sat_families
from benchmarks.bench.contenders import binary
from benchmarks.bench.report import table
from solver_auto.instances.cnf.dimacs import Cnf
from solver_auto.methods.regression.fitting import build
from solver_auto.methods.regression.learner import candidates
from solver_auto.methods.regression.options import RegressionOptions
from solver_auto.methods.regression.polynomial import predict
from solver_auto.methods.strategies import BUILT_IN

SPACE = {
    "parameters": {"alpha": {"range": [1.1, 1.4], "default": 1.3}, "rho": {"range": [0.6, 0.9], "default": 0.8}},
    "forbidden": [],
}
GRID = candidates(SPACE, 4)
INSTANCES, RUNS, CUTOFF, FOLDS = 100, 10, 100_000, 5
MIXED = ("latin", 0.42), ("timetable", 0.6), ("loose", 0.65), ("modular", 0.3), ("watchmen", 0.5), ("factoring", 0.3)


def uniform(rng, width, variables, ratio):
    formula = sat_families.Formula()
    population = formula.fresh(variables)
    for _ in range(round(ratio * variables)):
        formula.add(*(rng.choice((v, -v)) for v in rng.sample(population, width)))
    return formula.dimacs(rng)


def generate(domain, seed):
    rng = Random(f"{domain}/{seed}")
    if domain == "mixed":
        family, scale = MIXED[seed % len(MIXED)]
        return sat_families.generate(family, seed, scale * rng.uniform(0.85, 1.15))
    kinds = (3, rng.randint(100, 350), 4.2), (5, rng.randint(30, 55), 20.3), (7, rng.randint(18, 26), 85)
    return uniform(rng, *(rng.choice(kinds) if domain == "random" else (3, 100, 4.3)))


def median_steps(path, configuration, runs=RUNS):
    flags = [word for name, value in configuration.items() for word in (f"-{name}", str(value))]
    command = f"-alg saps -seed 1 -runs {runs} -cutoff {CUTOFF} -r stats null -r out stdout steps -rclean -i"
    output = subprocess.run([*binary("ubcsat"), *command.split(), path, *flags], capture_output=True, text=True).stdout
    return float(np.median([int(word) for word in output.split()]))


def measure(job):
    """The next instance of a domain that SAPS can solve, with its features and its log10 steps over the grid."""
    folder, domain, number = job
    path = folder / f"{domain}-{number}.cnf"
    if not (kept := path.with_suffix(".json")).exists():
        for seed in itertools.count(number, INSTANCES + 1):
            path.write_text(generate(domain, seed))
            if median_steps(path, {}, 1) < CUTOFF:
                break
        runs = [(one, np.log10(median_steps(path, one) + 1)) for one in GRID]
        kept.write_text(json.dumps({"features": Cnf(str(path)).load().feature_set("small"), "runs": runs}))
    return json.loads(kept.read_text())


def predictions(training, test, **options):
    """Means and variances, by [instance, configuration]."""
    fit = build(training, SPACE, RegressionOptions(BUILT_IN["hutter"] | options))
    means, variances = np.moveaxis([predict(fit, SPACE, sample["features"], GRID) for sample in test], 1, 0)
    return means, variances + fit["noise"]


def logs(samples):
    return np.array([[target for _, target in sample["runs"]] for sample in samples])


def judge(splits):
    """Speed-ups are ratios of geometric means. The best fixed setting is chosen with hindsight."""
    guessed = np.vstack([predictions(training, test)[0] for training, test in splits])
    actual = np.vstack([logs(test) for _, test in splits])
    chosen = actual[np.arange(len(actual)), guessed.argmin(axis=1)].mean()
    each = [np.corrcoef(a, g)[0, 1] for a, g in zip(actual, guessed, strict=True) if np.ptp(a) and np.ptp(g)]
    rivals = actual[:, GRID.index({})].mean(), actual.mean(axis=0).min(), actual.min(axis=1).mean()
    errors = np.sqrt(np.mean((guessed - actual) ** 2)), np.corrcoef(actual.ravel(), guessed.ravel())[0, 1]
    return [f"{value:.2f}" for value in (*errors, np.mean(each or [0]), *(10 ** (rival - chosen) for rival in rivals))]


def tables(folder):
    binary("ubcsat")
    (folder := folder / "saps").mkdir(exist_ok=True)
    with ProcessPoolExecutor() as pool:
        sets = {
            domain: list(pool.map(measure, [(folder, domain, number) for number in range(INSTANCES)]))
            for domain in ("random", "uf100", "mixed")
        }
    rows = []
    for domain, samples in sets.items():
        folds = [([s for at, s in enumerate(samples) if at % FOLDS != k], samples[k::FOLDS]) for k in range(FOLDS)]
        rows.append([f"{domain}, cross-validated", *judge(folds)])
    crossings = ("mixed", "random"), ("random", "mixed")
    rows += [[f"{test}, trained on {training}", *judge([(sets[training], sets[test])])] for training, test in crossings]
    head = ["Instances", "RMSE", "Correlation", "Per instance", "Over default", "Over best fixed", "Over best"]

    deviations = []
    for known, strange in crossings:
        training, held_out = (
            [s for at, s in enumerate(sets[known]) if (at % FOLDS == 0) == is_out] for is_out in (0, 1)
        )
        variances = (predictions(training, test, online=True)[1] for test in (held_out, sets[strange]))
        deviations.append([known, *(f"{np.median(np.sqrt(one)):.2f}" for one in variances)])
    return table(head, rows) + "\n" + table(["Median deviation, trained on", "Same domain", "Other domain"], deviations)
