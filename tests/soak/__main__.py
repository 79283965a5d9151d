"""`make soak`: no call of a MIP shim may be worse than a right answer of the bare solver."""

import argparse
import json
import os
import shutil
import sys
from collections import Counter

from tqdm import tqdm

from soak.portfolio import PortfolioSoak
from soak.run import Soak
from soak.workers import soak
from solver_auto.engines.profile import LP_DIALECTS
from support.solvers import GLPSOL, MIP

KINDS = {kind.name: kind for kind in [*MIP, GLPSOL]}
KINDS |= {f"{name}-lp": KINDS[name] for name in LP_DIALECTS}  # The same models without their integers.
KINDS |= dict.fromkeys(["mip", "mip-lp"], KINDS["cbc"])

parser = argparse.ArgumentParser(prog="soak", description=__doc__)
parser.add_argument("solvers", nargs="*", choices=KINDS, help="default: all that are installed")
parser.add_argument("--count", type=int, help="models for each solver (default: 20,000 for cbc, 5,000 for others)")
parser.add_argument("--seed", type=int, default=0, help="of the first model")
parser.add_argument("--configurations", type=int, default=2, help="for each model (default: 2)")
parser.add_argument("--jobs", type=int, help="default: one a core")
arguments, worse = parser.parse_args(), 0
for name in arguments.solvers or KINDS:
    kind = KINDS[name]
    if not (binary := os.environ.get(f"SOLVER_AUTO_{kind.name.upper()}") or shutil.which(kind.name)):
        print(f"{name}: skipped, as it is not on PATH")
        continue
    seeds = range(arguments.seed, arguments.seed + (arguments.count or (20_000 if name == "cbc" else 5_000)))
    total = Counter({"calls worse than bare": 0})
    with tqdm(desc=name, total=len(seeds), disable=None) as bar:
        method, is_lp = PortfolioSoak if name.startswith("mip") else Soak, name.endswith("-lp")
        for counts, faults in soak(method, kind, binary, arguments.configurations, is_lp, seeds, arguments.jobs):
            total.update(counts)
            total["calls worse than bare"] += len(faults)
            bar.update(counts["models"])
            for fault in faults:
                bar.write(json.dumps(fault))
    worse += total["calls worse than bare"]
    print(f"{name}: {', '.join(f'{count:,} {what}' for what, count in sorted(total.items()))}", flush=True)
sys.exit(f"{worse} calls were worse than a right bare answer" if worse else 0)
