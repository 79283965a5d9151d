"""The generated streams. The priors were built on none of their families."""

import functools
import importlib.util
from collections.abc import Callable
from dataclasses import dataclass
from random import Random

from benchmarks import mip_families, sat_families
from support.harness import SHARED
from support.solvers import EVERY, LOCAL_SEARCH, PORTFOLIO

SEED = 7001
PEERS = ("two seeds", "parallel mode", "ReACTR", "rtac ReACTR", "rtac CPPL", "offline-tuned", "no priors", "one lane")
OFFLINE = ("offline-tuned",)  # To show how much there is to gain where we gain least.


class Unavailable(Exception):
    """This solver or this machine does not have the contender, or the stream."""


@functools.cache
def _workloads():
    spec = importlib.util.spec_from_file_location("workloads", SHARED / "workloads.py")
    module = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    return module


@dataclass
class Stream:
    """`recipe` gives the family and the scale for each position. Orders shuffle within blocks of `block` calls."""

    name: str
    solver: str
    recipe: Callable[[int], tuple[str, float]]
    count: int = 100
    block: int = 1000
    limit_seconds: int | None = None
    gap: float | None = None
    tuning_seconds: int = 60  # For the best fixed settings. `tune` needs about ten times as long as one solve.
    rivals: tuple[str, ...] = ()
    most_orders: int = 100
    is_scored: bool = True  # It counts in the geometric means.

    @property
    def kind(self):
        return next(kind for kind in [*EVERY, *LOCAL_SEARCH, PORTFOLIO] if kind.name == self.solver)

    def arguments(self, path):
        return self.kind.arguments(path, self.limit_seconds, **({"gap": self.gap} if self.gap else {}))

    def text(self, position, seed=SEED):
        family, scale = self.recipe(position)
        for source in (sat_families, mip_families):
            if family in source.OTHERS:
                return source.generate(family, f"{seed}/{position}", scale)
        rng = Random(f"{seed}/{position}")
        return rng.choice([_workloads().FAMILIES[family]])(rng, scale)[1]

    def write(self, folder, count=None, seed=SEED):
        folder.mkdir(parents=True, exist_ok=True)
        paths = [folder / f"{position:05}{self.kind.suffix}" for position in range(count or self.count)]
        for position, path in enumerate(paths):
            if not path.exists():
                path.write_text(self.text(position, seed))
        return paths

    def order(self, number):
        rng, positions = Random(number), range(self.count)
        return sorted(positions, key=lambda position: (position // self.block, rng.random() if number else 0))


def _family(name, solver, scale=1.0, **options):
    return Stream(name, solver, lambda position: (name, scale), **options)


_MIXED = ("arbitrary", 0.85), ("setcover", 1.0), ("facility", 0.7), ("regions", 0.9)
_MIXED_SAT = ("rooks", 1.0), ("k3", 1.0), ("clique", 1.15), ("automaton", 1.0)
STREAMS = [
    _family("arbitrary", "highs", rivals=PEERS),
    _family("setcover", "cbc", rivals=PEERS),
    _family("circuit", "cadical", rivals=OFFLINE),
    _family("k3", "lingeling", rivals=PEERS),
    _family("facility", "scip"),
    _family("regions", "cplex", 1.6, rivals=OFFLINE),
    _family("rooks", "clasp", rivals=("parallel mode",)),
    _family("colouring", "kissat"),
    _family("sat3", "probSAT", rivals=("two seeds",)),
    _family("sat5", "probSAT", rivals=("two seeds",)),
    _family("automaton", "cadical", 1.08, rivals=OFFLINE),
    _family("clique", "clasp", 1.15),
    _family("cut", "highs", 1.25, rivals=OFFLINE),
    _family("portfolio", "scip", 0.75),
    Stream("mixed", "cbc", lambda position: _MIXED[position % len(_MIXED)], rivals=("no features",)),
    Stream("mixed-sat", "clasp", lambda position: _MIXED_SAT[position % len(_MIXED_SAT)], rivals=("no features",)),
    Stream("changing", "highs", lambda position: ("facility", 0.7) if position < 50 else ("regions", 1.0), block=50),
    Stream("growing", "cadical", lambda position: ("k3", 0.7 + 0.0037 * position), block=10),
    Stream("long", "scip", lambda position: ("arbitrary", 2.65), count=8, most_orders=1),
    Stream(
        "limited", "highs", lambda position: ("setcover", 3.35), 3, limit_seconds=60, most_orders=1, is_scored=False
    ),
    Stream(
        "short",
        "cadical",
        lambda position: ("colouring", 1.15 if position % 125 == 60 else 0.7),
        count=1000,
        most_orders=1,
        is_scored=False,
    ),
    _family("split", "cbc", count=30, most_orders=1, is_scored=False),
]
