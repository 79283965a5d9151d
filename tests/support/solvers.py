"""The real solvers on PATH, and what the contract suite must know to call each."""

import os
import re
from pathlib import Path

import pytest

from benchmarks import sat_families

SHARED = Path(__file__).parents[3] / "shared"
needs_shared = pytest.mark.skipif(not SHARED.is_dir(), reason="the public instances are not beside the checkout")


class Sat:
    dialect = "dimacs"
    suffix = ".cnf"
    malformed = "p cnf 2 2\n1 x 0\n"
    probes = (["--version"], ["--help"], ["--no-such-option"], ["missing.cnf"])

    def __init__(self, name, time_limit, conflict_limit, quiet):
        self.name = name
        self.time_limit = time_limit
        self.conflict_limit = conflict_limit
        self.quiet = quiet

    def instance(self, kind):
        family, seed, scale = {
            "feasible": ("latin", 0, 0.5),
            "infeasible": ("pigeons", 0, 0.6),
            "longer": ("miter", 0, 0.9),
            "endless": ("uniform", 0, 5),
        }[kind]
        return sat_families.generate(family, seed, scale)

    def arguments(self, path, seconds=None):
        return [*(self.time_limit.format(seconds).split() if seconds else ()), str(path)]

    def verdict(self, output):
        return re.findall(r"(?m)^(?:s \w+|c (?:s )?UNKNOWN)$", output)


SAT = [
    Sat("cadical", "-t {}", "-c {}", "-n"),
    Sat("clasp", "--time-limit={}", "--solve-limit={}", "-q"),
    Sat("kissat", "--time={}", "--conflicts={}", "-n"),
    Sat("lingeling", "-T {}", "--clim={}", "-n"),
]
EVERY = SAT


def installed(kinds, *names):
    """One test parameter for each distinct binary on PATH, so that two versions of a solver are both tested."""
    parameters = []
    for kind in kinds:
        if not names or kind.name in names:
            paths = (Path(folder, kind.name) for folder in os.get_exec_path())
            binaries = dict.fromkeys(path.resolve() for path in paths if path.is_file() and os.access(path, os.X_OK))
            parameters += [pytest.param((kind, path), id=f"{kind.name}{index}") for index, path in enumerate(binaries)]
            if not binaries:
                skip = pytest.mark.skip(reason=f"{kind.name} is not on PATH")
                parameters.append(pytest.param(None, id=kind.name, marks=skip))
    return parameters


def each(kinds, *names):
    return pytest.mark.parametrize("shim", installed(kinds, *names), indirect=True)


def any_one(kinds):
    """For behaviour that does not depend on the solver."""
    parameters = installed(kinds)
    return pytest.mark.parametrize("shim", [p for p in parameters if not p.marks][:1] or parameters[:1], indirect=True)
