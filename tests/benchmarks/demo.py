"""`make demo`: `solver-auto compare` on a generated stream, with clasp."""

import os
import subprocess
import sys
import tempfile
from pathlib import Path

from benchmarks.bench.streams import Stream
from support.harness import SCRIPTS

FAMILIES = ("clique", 1.15), ("automaton", 1.0)
STREAM = Stream("demo", "clasp", lambda position: FAMILIES[position % 2], count=30)

if __name__ == "__main__":
    print(f"Solving {STREAM.count} generated clique and model checking problems with clasp and with clasp-auto.")
    print("It starts from empty state, and its priors were built on other families.\n", flush=True)
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        STREAM.write(Path(folder, "instances"))
        environment = os.environ | {"SOLVER_AUTO_HOME": f"{folder}/state", "XDG_CONFIG_HOME": folder}
        sys.exit(subprocess.call([SCRIPTS / "solver-auto", "compare", "clasp", f"{folder}/instances"], env=environment))
