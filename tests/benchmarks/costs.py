"""What the shims add to a trivial solve and to a huge instance, and what the learner costs as records pile up.

PYTHONPATH=tests python -m benchmarks.costs [startup] [reuse] [large] [learner]
"""

import contextlib
import os
import shutil
import statistics
import subprocess
import sys
import time
from pathlib import Path
from random import Random

import numpy as np
import psutil

from benchmarks.bench.contenders import PORTFOLIO_OF
from benchmarks.offline import Runner
from benchmarks.parts import run_parts
from solver_auto.engines.engine import dialect
from solver_auto.learner.planner import absorb, replan
from solver_auto.learner.simulator import Simulator
from solver_auto.state import files, snapshots
from solver_auto.state.home import Home
from solver_auto.system import disk
from support.harness import SCRIPTS
from support.solvers import EVERY


def median_seconds(commands, runs, folder):
    """The commands take turns, so that all meet the same conditions."""
    times = [[] for _ in commands]
    for _ in range(runs):
        for command, series in zip(commands, times, strict=True):
            started = time.perf_counter()
            subprocess.run(command, **_options(folder))
            series.append(time.perf_counter() - started)
    return map(statistics.median, times)


def _options(folder):
    environment = os.environ | {"SOLVER_AUTO_HOME": f"{folder}/state", "PYTHONPATH": ""}
    return {"stdin": subprocess.DEVNULL, "stdout": subprocess.DEVNULL, "cwd": folder, "env": environment}


def startup(folder):
    portfolios = [(PORTFOLIO_OF[kind.name], kind) for kind in EVERY if kind.name in PORTFOLIO_OF]
    for name, kind in [*((kind.name, kind) for kind in EVERY), *portfolios]:
        if binary := shutil.which(kind.name):
            request = dialect(kind.dialect)
            Path(folder, request.sample_name).write_text(request.sample)
            solves = [[program, *kind.arguments(request.sample_name)] for program in (binary, SCRIPTS / f"{name}-auto")]
            python, bare, ours = (
                1000 * one for one in median_seconds([[sys.executable, "-c", ""], *solves], 60, folder)
            )
            print(f"{name}: {bare:.1f} + {ours - bare:.1f} ms, {(ours - bare) / python:.1f} start-ups")


def reuse(folder, variables=20_000, clauses=50_000):
    """A repeated call on a formula of 1 MB."""
    _write_formula(path := Path(folder, "repeated.cnf"), variables, clauses)
    calls = [["env", "SOLVER_AUTO_REUSE=100MB", SCRIPTS / f"{name}-auto", path] for name in ("cadical", "sat")]
    python, *ours = median_seconds([[sys.executable, "-c", ""], *calls], 60, folder)
    for call, seconds in zip(calls, ours, strict=True):
        print(f"{call[2].name} on {path.stat().st_size / 1e6:.1f} MB: {seconds / python:.1f} start-ups in all")


def _write_formula(path, variables, clauses):
    rng = np.random.default_rng(0)
    literals = rng.integers(1, variables + 1, (clauses, 3)) * rng.choice([-1, 1], (clauses, 3))
    path.write_text(f"p cnf {variables} {clauses}\n" + "%d %d %d 0\n" * clauses % tuple(literals.ravel().tolist()))


def large(folder, variables=1_600_000, clauses=4_000_000):
    """Random 3-SAT far below its threshold: reading it is most of the work, so tuning has little to gain."""
    _write_formula(path := Path(folder, "large.cnf"), variables, clauses)
    command, peaks = [SCRIPTS / "cadical-auto", path], {}
    with psutil.Popen(command, **_options(folder)) as call:
        while call.poll() is None:
            with contextlib.suppress(psutil.Error):
                for process in (call, *call.children()):
                    if process.name() != "cadical":
                        peaks[process.pid] = max(peaks.get(process.pid, 0), process.memory_info().rss)
            time.sleep(0.01)
    shutil.rmtree(Path(folder, "state", "records"))  # Its winner is not to be remembered.
    shutil.rmtree(Path(folder, "state", "workloads"), ignore_errors=True)
    bare, ours = median_seconds([["cadical", path], command], 1, folder)
    print(f"{path.stat().st_size / 1e6:.0f} MB: {ours:.2f} s against {bare:.2f} s")
    shim, check = peaks.pop(call.pid), max(peaks.values(), default=0)
    print(f"at most {shim / 1e6:.0f} MB in the shim, and {check / 1e6:.0f} MB in the check")


def learner(folder):
    """One fold, with its writes, after this many races that were each on a new instance."""
    rng, solver = Random(0), Runner("cadical", str(folder)).solver
    simulator = Simulator(solver, {}, 2, rng, lag=0.05)
    races = [
        simulator.race({"variables": rng.randint(200, 300)}, "", lambda _: rng.lognormvariate(0, 1)) for _ in range(300)
    ]
    for count in (1000, 100_000, 1_000_000):
        while simulator.snapshot["calls"] < count:
            absorb(simulator.snapshot, rng.choice(races) | {"fingerprint": f"{rng.getrandbits(48):x}"})
        times = []
        for _ in range(7):
            started = time.process_time()
            files.write(Home(str(folder)).plan_path("key"), replan(simulator.snapshot, solver, rng))
            snapshots.commit(Home(str(folder)), snapshots.view(Home(str(folder)), "key"), simulator.snapshot)
            times.append(time.process_time() - started)
        size = disk.disk_bytes(Home(str(folder)).workloads)
        print(f"after {count} records: {1000 * statistics.median(times):.0f} ms of CPU a fold; {size / 1e6:.2f} MB")


if __name__ == "__main__":
    run_parts(startup, reuse, large, learner)
