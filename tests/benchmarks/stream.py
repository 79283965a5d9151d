"""Run a stream of instances bare and then through a shim, from empty state, and compare the wall times.

    PYTHONPATH=tests python -m benchmarks.stream cadical FOLDER/*.cnf

The machine must be otherwise idle. The learner runs beside the calls, as it does in use.
"""

import argparse
import os
import shutil
import subprocess
import sys
import tempfile
import time

import psutil
from tqdm import tqdm

from support.harness import SCRIPTS
from support.solvers import EVERY


def timed(program, kind, paths, environment, folder):
    """The seconds and the verdict of each call."""
    seconds, verdicts = [], []
    for path in tqdm(paths, desc=f"{os.path.basename(program):>15}", mininterval=0.5):
        argv = [program, *kind.arguments(os.path.abspath(path))]
        started = time.monotonic()
        ended = subprocess.run(argv, env=environment, cwd=folder, stdin=subprocess.DEVNULL, capture_output=True)
        seconds.append(time.monotonic() - started)
        verdicts.append(kind.verdict(ended.stdout.decode(errors="replace")))
    return seconds, verdicts


def compare(name, paths):
    (kind,) = (kind for kind in EVERY if kind.name == name)
    variable = f"SOLVER_AUTO_{name.upper()}"
    binary = os.environ.get(variable) or shutil.which(name)
    with tempfile.TemporaryDirectory() as folder:
        home = os.path.join(folder, "state")
        environment = os.environ | {"SOLVER_AUTO_HOME": home, "XDG_CONFIG_HOME": folder, variable: binary}
        bare, expected = timed(binary, kind, paths, environment, folder)
        ours, verdicts = timed(str(SCRIPTS / f"{name}-auto"), kind, paths, environment, folder)
        if verdicts != expected or not all(expected):
            sys.exit("The verdicts differ, or some are missing.")
        half = len(paths) // 2
        whole, late = sum(bare) / sum(ours), sum(bare[half:]) / sum(ours[half:])
        print(f"\n{name:>15}: {sum(bare):6.1f} s")
        print(f"{name + '-auto':>15}: {sum(ours):6.1f} s, with the same {len(paths)} verdicts")
        print(f"{'speed-up':>15}: {whole:6.2f}x; {late:.2f}x on the second half\n")
        sys.stdout.flush()
        subprocess.run([SCRIPTS / "solver-auto", "learn"], env=environment, stdout=subprocess.DEVNULL, check=True)
        subprocess.run([SCRIPTS / "solver-auto", "status"], env=environment, check=True)
        learners = [process for process in psutil.process_iter(["cmdline"]) if home in (process.info["cmdline"] or ())]
        for learner in learners:
            learner.kill()


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("solver")
    parser.add_argument("instances", nargs="+")
    arguments = parser.parse_args()
    compare(arguments.solver, arguments.instances)
