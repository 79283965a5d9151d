"""Give generated MIPs to a shim whose lanes run random configurations, and compare with the bare solver.

    PYTHONPATH=tests python -m benchmarks.differential cbc highs scip cplex --count 300

The models have big-M rows from 1e2 to 1e9, general integers, or no solution; every other one is solved to a 1% gap.
"""

import argparse
import os
import shutil
import sys
import tempfile
from collections import Counter
from pathlib import Path
from random import Random

from tqdm import trange

from benchmarks import mip_families
from support.harness import Shim
from support.solvers import GLPSOL, MIP

SAME, RIGHT = "same", "right where the bare solver is wrong"
GAP_NAMES = {"cbc": "ratiogap", "cplex": "mip/tolerances/mipgap", "highs": "mip_rel_gap", "scip": "limits/gap"}
GAP_NAMES["glpsol"] = "mipgap"


def model(seed):
    """A description, the model, and the same model with the smallest M that means the same."""
    rng = Random(seed)
    family = rng.choice(["depots"] * 3 + ["tardiness"] * 2 + ["blend", "blend", "split", "split", "network", "lots"])
    options = {"big": 10.0 ** rng.randint(2, 9)} if family in ("depots", "tardiness") else {}
    scale = {"depots": 1.0, "tardiness": 0.75}.get(family, 0.55)
    tame = {"big": min(options["big"], 1e3)} if options else {}
    return f"{family} {options}", *(mip_families.generate(family, seed, scale, **given) for given in (options, tame))


def agree(kind, one, other, gap):
    (status, objective), (expected, optimum) = kind.answer(one.stdout), kind.answer(other.stdout)
    return (one.returncode, status) == (other.returncode, expected) and (
        status != "optimal" or abs(objective - optimum) <= (gap or 1e-4) * max(abs(objective), abs(optimum)) + 1e-6
    )


def compare(shim, seed):
    """SAME as the bare solver, RIGHT where the bare solver is wrong, or a description of the fault."""
    about, text, tame = model(seed)
    path, gap = shim.work / "model.lp", 0.01 if seed % 2 else None
    path.write_text(text)
    shim.explore(seed, {GAP_NAMES[shim.kind.name]: str(gap)} if gap else None)
    ours, bare = (run(*shim.kind.arguments(path, gap=gap)) for run in (shim.run, shim.bare))
    path.write_text(tame)
    if agree(shim.kind, ours, bare, gap):
        return SAME
    if agree(shim.kind, ours, truth := shim.bare(*shim.kind.arguments(path)), gap):
        return RIGHT
    answers = [shim.kind.answer(run.stdout) for run in (ours, bare, truth)]
    return f"seed {seed}, {about}, gap {gap}: ours, bare and true are {answers}; {shim.races()[-1]['lanes']}"


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("solvers", nargs="+")
    parser.add_argument("--count", type=int, default=300, help="models for each solver")
    parser.add_argument("--seed", type=int, default=0)
    arguments = parser.parse_args()
    faults = 0
    for index, name in enumerate(arguments.solvers):
        (kind,) = (kind for kind in [*MIP, GLPSOL] if kind.name == name)
        binary = os.environ.get(f"SOLVER_AUTO_{name.upper()}") or shutil.which(name)
        with tempfile.TemporaryDirectory() as root:
            shim, first = Shim(kind, binary, Path(root)), arguments.seed + index * arguments.count
            seeds = trange(first, first + arguments.count, desc=name, disable=None)
            verdicts = Counter(compare(shim, seed) for seed in seeds)
            faults += verdicts.total() - verdicts[SAME] - verdicts[RIGHT]
            lanes = [lane for race in shim.races() for lane in race["lanes"] if lane["configuration"]]
            outcomes = Counter(lane["outcome"] + ", blamed" * lane["blamed"] for lane in lanes)
            print(f"{name}: {dict(verdicts)}; tuned lanes: {dict(outcomes)}", flush=True)
            shim.close()
    sys.exit(f"{faults} answers are wrong" if faults else 0)


if __name__ == "__main__":
    main()
