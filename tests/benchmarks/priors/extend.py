"""Add families of real instances to a solver's experience. Each folder is one family.

PYTHONPATH=tests python -m benchmarks.priors.extend highs solvers/experience/highs.json ../training/* --seconds 900

The search starts from the installed priors. It goes on where an earlier run with the same recording has stopped.
"""

import argparse
import json
import math
import time
from pathlib import Path
from random import Random

import numpy as np

from benchmarks.offline import CAP, Runner, evidence, sampled, try_out
from benchmarks.priors.fit import as_text, median_features, thousandths
from benchmarks.priors.pooling import family_weights, shared_weights
from benchmarks.priors.record import FOLDER, INSTANCES
from solver_auto.core.space import allows
from solver_auto.engines.discovery import read_experience
from solver_auto.engines.request import look_at
from solver_auto.methods.hardness.climbing import Climber
from solver_auto.methods.hardness.prior import TERM_SD, TOLL, Prior
from support.solvers import LOCAL_SEARCH

SHORTEST_SECONDS, LONGEST_SECONDS = 0.1, 2.5
MOST_CUT_OFF = 3  # A folder is tried from its smallest file on, until so many have taken too long.
LOCAL_SEARCH_SECONDS, LOCAL_SEARCH_REPEATS = 0.7, 3
LOCAL_SEARCH_NAMES = {kind.name for kind in LOCAL_SEARCH}


def defaults_of(runner, folder):
    """Runs of the defaults that are neither trivial nor too long."""
    runs, cut_off = [], 0
    for path in sorted(map(str, folder.resolve().iterdir()), key=lambda path: Path(path).stat().st_size):
        run = runner.run(path, {}, LONGEST_SECONDS)
        cut_off += run["cut_off"]
        if not run["cut_off"] and run["seconds"] > SHORTEST_SECONDS:
            runs.append(_with_features(runner, run))
        if len(runs) == INSTANCES or cut_off == MOST_CUT_OFF:
            break
    return runs


def local_search_defaults_of(runner, folder):
    """On one structured formula it may end at once or never, by its seed. So every file counts, several times."""
    paths = sorted(map(str, folder.resolve().iterdir())) * LOCAL_SEARCH_REPEATS
    return [_with_features(runner, runner.run(path, {}, CAP * LOCAL_SEARCH_SECONDS)) for path in paths]


def _with_features(runner, run):
    return run | {"features": look_at(runner.kind.instance_format, run["instance"]).features}


class Search:
    """Real families share one deviation from the prior's mean, and each has one of its own besides."""

    def __init__(self, solver, families):
        self.prior, self.families = Prior(solver["space"], solver, []), families
        self.climber = Climber(self.prior.space, self.prior.terms)
        loadings = self.prior.loadings(np.eye(self.prior.terms.size))
        self._spread = loadings @ loadings.T
        self._evidence = {name: evidence(self.prior.terms, runs) for name, runs in families.items()}

    def shared(self):
        centred = [(gram, moment - gram @ self.prior.mean, noise) for gram, moment, noise in self._evidence.values()]
        return self.prior.mean + shared_weights(centred, self._spread)[0]

    def weights(self, name):
        return family_weights(self._evidence[name], self.shared(), self._spread)

    def step(self, runner, rng):
        """One more run on each instance of the family that has had the least."""
        name = min(self.families, key=lambda name: sum(0.3 + run["seconds"] for run in self.families[name]))
        runs = self.families[name]
        defaults = {run["instance"]: run["seconds"] for run in runs if "features" in run}
        if runner.solver["name"] in LOCAL_SEARCH_NAMES:
            defaults = dict.fromkeys(defaults, LOCAL_SEARCH_SECONDS)
        runs += try_out(runner, defaults, sampled(self.climber, *self.weights(name), rng))
        self._evidence[name] = evidence(self.prior.terms, runs)

    def extended(self, experience):
        """Earlier families stay as they are. A term that they have not seen costs them the usual toll."""
        terms, shared = self.prior.terms, self.shared()

        def aligned(numbers, missing):
            known = dict(zip(experience["terms"], numbers, strict=True))
            return [known.get(name, round(1000 * missing)) for name in terms.names]

        families = [one | {"weights": aligned(one["weights"], TOLL)} for one in experience["families"]]
        presets = list(experience["presets"])
        for name, runs in sorted(self.families.items()):
            weights, features = self.weights(name)[0], median_features(runs)
            families.append({"features": features, "weights": thousandths(weights)})
            if allows(self.prior.space, values := self.climber.best((weights + 2 * shared) / 3)):
                speedup = round(math.exp(-terms([values])[0] @ shared), 2)
                presets.append({"values": values, "speedup": speedup, "features": features})
        doubt = aligned(experience["doubt"], TERM_SD)
        return {"terms": terms.names, "doubt": doubt, "families": families, "presets": presets}


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("solver")
    parser.add_argument("experience", type=Path, help="the file to write")
    parser.add_argument("folders", type=Path, nargs="*")
    parser.add_argument("--seconds", type=float, default=900)
    arguments = parser.parse_args()
    FOLDER.mkdir(parents=True, exist_ok=True)
    runner, rng, path = Runner(arguments.solver, FOLDER), Random(), FOLDER / f"{arguments.solver}-real.json"
    families = json.loads(path.read_text()) if path.exists() else {}
    first_runs = local_search_defaults_of if arguments.solver in LOCAL_SEARCH_NAMES else defaults_of
    for folder in arguments.folders:
        if folder.name not in families and len(runs := first_runs(runner, folder)) > 1:
            families[folder.name] = runs
    search, end = Search(runner.solver, families), time.monotonic() + arguments.seconds
    while time.monotonic() < end:
        search.step(runner, rng)
        path.write_text(json.dumps(families))
    arguments.experience.write_text(as_text(search.extended(read_experience(runner.solver["experience"]))))


if __name__ == "__main__":
    main()
