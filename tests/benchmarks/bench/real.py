"""Streams of other people's models. docs/streams.md gives their sources; the files stay outside the project."""

import os
import shutil
from dataclasses import dataclass
from pathlib import Path

import platformdirs

from benchmarks.bench.streams import Stream, Unavailable
from support.harness import SHARED

RIVALS = "one lane", "hindsight", "parallel mode"
HINDSIGHT = ("hindsight",)
PEERS = *RIVALS, "rtac ReACTR", "rtac CPPL"
FOLDER = Path(os.environ.get("STREAMS") or platformdirs.user_cache_dir("solver-auto-streams")).absolute()


@dataclass
class RealStream(Stream):
    """`source` names a folder of instances, which run in the order of their names."""

    source: str = ""
    is_lp: bool = False
    is_held_out: bool = False  # The priors have not seen it.
    maximises: bool = False  # Cbc 2.10 must be told.

    def arguments(self, path):
        first, *rest = super().arguments(path)
        return [first, *["-max"] * (self.maximises and self.solver == "cbc"), *rest]

    def write(self, folder):
        """Links, since HiGHS's options are written beside its model."""
        source, archive = FOLDER / self.source, SHARED / "streams" / f"{self.source}.tar.xz"
        if not source.is_dir():
            if not archive.exists():
                raise Unavailable(f"{source} is missing; see docs/streams.md")
            shutil.unpack_archive(archive, FOLDER)
        shutil.rmtree(folder, ignore_errors=True)
        folder.mkdir(parents=True)
        for path in sorted(source.iterdir())[: self.count]:
            (folder / path.name).symlink_to(path)
        return sorted(folder.iterdir())


def _real(source, solver, count=30, rivals=RIVALS, **options):
    return RealStream(f"{source}-{solver}", solver, None, count, rivals=rivals, most_orders=1, source=source, **options)


REAL_STREAMS = [
    _real("prize", "highs", 40, rivals=PEERS),
    _real("prize", "scip"),
    _real("packing", "highs"),
    _real("packing", "cbc", limit_seconds=10),
    _real("roster", "highs", 19),
    _real("depots", "cplex", 15),
    _real("radiation", "highs", 19, limit_seconds=10),
    _real("uc-rts-12h", "highs", limit_seconds=20, gap=0.001, tuning_seconds=200),
    _real("energy-lp", "highs", is_lp=True, tuning_seconds=200),
    _real("energy-lp", "cbc", is_lp=True, tuning_seconds=200),
    _real("scigrid", "highs", is_lp=True),
    _real("miter-epfl", "cadical", 47, rivals=PEERS),
    _real("plan-ipc", "cadical"),
    _real("clifford", "cadical", limit_seconds=15),
    _real("nurses", "scip", is_held_out=True),
    _real("ships", "highs", 12, is_held_out=True),
    _real("cutstock", "highs", limit_seconds=5, is_held_out=True),
    _real("jobshop", "cplex", 5, tuning_seconds=300, is_held_out=True),
    _real("dispatch", "highs", is_lp=True, is_held_out=True),
    _real("osemosys", "cbc", is_lp=True, is_held_out=True),
    _real("osemosys", "glpsol", is_lp=True),
    _real("logistics", "cadical", is_held_out=True),
    _real("logistics", "clasp", is_held_out=True),
    _real("logistics", "minisat", is_held_out=True),
    _real("logistics", "kissat", is_held_out=True),
    _real("logistics", "lingeling", 12, limit_seconds=15, is_held_out=True),
    _real("logistics", "cryptominisat5", 12, limit_seconds=15, is_held_out=True),
    _real("satplan", "probSAT", 14, is_held_out=True),
    _real("schedules", "ubcsat", 6, is_held_out=True),
]
# For what the first 30 calls cannot show: a workload that has been learned, and long solves.
LEARNED_CALLS = 150
LONG_STREAMS = [
    _real("packing-180", "highs", 180, HINDSIGHT, limit_seconds=5),
    _real("osemosys-180", "cbc", 180, HINDSIGHT, is_lp=True, is_held_out=True),
    _real("uc-rts-18h", "highs", 4, HINDSIGHT, limit_seconds=60, gap=0.001, tuning_seconds=500),
    _real("workshop", "highs", 4, HINDSIGHT, limit_seconds=300, tuning_seconds=900, is_held_out=True),
    _real("workshop-costs", "highs", 3, (), limit_seconds=300, is_held_out=True),  # No tuned lane may answer.
    _real("miconic", "cadical", 6, ("portfolio", *HINDSIGHT), limit_seconds=400, tuning_seconds=1500, is_held_out=True),
]
# Those on which `mip-auto` stands in for cbc, and `sat-auto` for cadical.
PORTFOLIO_STREAMS = [
    _real("prize", "cbc", 20, limit_seconds=10, maximises=True),
    _real("roster", "cbc", 19, limit_seconds=10),
    _real("uc-rts-12h", "cbc", 8, limit_seconds=20, gap=0.001),
    _real("scigrid", "cbc", is_lp=True),
    _real("nurses", "cbc", limit_seconds=10, is_held_out=True),
    _real("ships", "cbc", 12, limit_seconds=10, maximises=True, is_held_out=True),
    _real("cutstock", "cbc", limit_seconds=5, is_held_out=True),
    _real("dispatch", "cbc", is_lp=True, is_held_out=True),
    *(stream for stream in REAL_STREAMS if stream.solver in ("cbc", "cadical")),
]
