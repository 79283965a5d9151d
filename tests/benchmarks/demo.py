"""`make demo`: a generated stream through clasp, bare and then as `clasp-auto`."""

import os
import subprocess
import sys
import tempfile
from pathlib import Path

from benchmarks.bench.contenders import real_solver, shim
from benchmarks.bench.streams import Stream
from support.harness import SCRIPTS

FAMILIES = ("clique", 1.15), ("automaton", 1.0)
STREAM = Stream("demo", "clasp", lambda position: FAMILIES[position % 2], count=50)

if __name__ == "__main__":
    print(f"Solving {STREAM.count} clique and model checking problems with clasp, then with clasp-auto.")
    print("It starts from empty state, and its priors were built on other families.\n", flush=True)
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as name:
        folder = Path(name)
        paths = STREAM.write(folder / "instances")
        bare, ours = real_solver(STREAM, paths, folder), shim(STREAM, paths, folder)
        if ours["verdicts"] != bare["verdicts"] or not all(bare["verdicts"]):
            sys.exit("The verdicts differ, or some are missing.")
        print(f"     clasp: {sum(bare['seconds']):6.1f} s")
        print(f"clasp-auto: {sum(ours['seconds']):6.1f} s, with the same {STREAM.count} verdicts")
        print(f"  speed-up: {sum(bare['seconds']) / sum(ours['seconds']):6.2f}x\n", flush=True)
        environment = os.environ | {"SOLVER_AUTO_HOME": str(folder / "state"), "XDG_CONFIG_HOME": name}
        subprocess.run([SCRIPTS / "solver-auto", "status"], env=environment, check=True)
