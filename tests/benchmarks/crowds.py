"""Backlogs and full machines, against `xargs -P` on the bare solver; `sat-auto`; and how much one learner can take.

PYTHONPATH=tests python -m benchmarks.crowds [batch] [full] [portfolio] [learner]
"""

import itertools
import math
import os
import subprocess
import sys
import tempfile
import time
from dataclasses import replace
from pathlib import Path
from random import Random

from benchmarks.bench.contenders import alone, binary, shim
from benchmarks.bench.streams import SEED, STREAMS, Stream
from benchmarks.offline import Runner
from benchmarks.parts import run_parts
from solver_auto.learner.fold import fold
from solver_auto.learner.simulator import Simulator
from solver_auto.state import files
from solver_auto.state.home import Home, new_id
from solver_auto.system import disk
from support.harness import SCRIPTS

BY_NAME = {stream.name: stream for stream in STREAMS}
INSTANCES = Path(".bench/instances").absolute()
ROUNDS = 3
HOPELESS = 1.5  # A shim that takes this many times as long as `sat-auto` in the first round is stopped, and left out.


def _seconds(command, paths, parent, mode="learn"):
    """From empty state, with the paths on stdin."""
    with tempfile.TemporaryDirectory(dir=parent, ignore_cleanup_errors=True) as folder:
        variables = {"SOLVER_AUTO_HOME": f"{folder}/state", "SOLVER_AUTO_MODE": mode, "PYTHONPATH": ""}
        options = {"input": "\n".join(map(str, paths)), "text": True, "stdout": subprocess.DEVNULL}
        started = time.monotonic()
        code = subprocess.run(command, cwd=folder, env=os.environ | variables, **options).returncode
        if code not in (0, 123):
            sys.exit(f"{command} ended with {code}")
        seconds = time.monotonic() - started
    time.sleep(1)  # The learner goes when its folder has.
    return seconds


def _xargs(stream, program, jobs):
    return ["xargs", f"-P{jobs}", "-I{}", *program, *stream.kind.arguments("{}")]


def batch(folder):
    for stream in map(BY_NAME.get, ("setcover", "arbitrary", "mixed")):
        paths = stream.write(INSTANCES / stream.name, 150)
        bare = _seconds(_xargs(stream, binary(stream.solver), 2), paths, folder)
        ours = _seconds([SCRIPTS / "solver-auto", "batch", stream.solver, "--out", "out"], paths, folder)
        print(
            f"batch, {stream.name}, {stream.solver}: {ours:.1f} s against {bare:.1f} s, {bare / ours:.2f}x", flush=True
        )


def full(folder):
    """The first two streams are those on which tuning gains least. Switched off, a shim costs its start-up alone."""
    for name, jobs in (("automaton", 2), ("automaton", 8), ("sat3", 2), ("k3", 8)):
        stream = BY_NAME[name]
        paths, command = stream.write(INSTANCES / name), _xargs(stream, [SCRIPTS / f"{stream.solver}-auto"], jobs)
        bare = _seconds(_xargs(stream, binary(stream.solver), jobs), paths, folder)
        ours, off = (bare / _seconds(command, paths, folder, mode) for mode in ("learn", "off"))
        print(
            f"xargs -P{jobs}, {name}, {stream.solver}, {bare:.1f} s: {ours:.2f}x; switched off, {off:.2f}x", flush=True
        )


def portfolio(folder):
    """Each round has new formulas. The second mix has a family for local search."""
    for label, third in (("structured", ("clique", 1.15)), ("with-5-sat", ("sat5", 0.2))):
        families = ("rooks", 1.0), ("k3", 1.0), third, ("circuit", 0.9), ("colouring", 1.0), ("automaton", 1.0)
        stream = Stream(label, "sat", lambda position, families=families: families[position % len(families)], count=120)
        names = ["sat", "kissat", "clasp", "minisat", "cadical", "lingeling", "cryptominisat5"]
        for seed in range(SEED, SEED + ROUNDS):
            paths, ours = stream.write(INSTANCES / f"{label}-{seed}", seed=seed), None
            for name in [*names]:
                end = time.monotonic() + (HOPELESS * sum(ours["seconds"]) if ours and seed == SEED else math.inf)
                in_time = itertools.takewhile(lambda _, end=end: time.monotonic() < end, paths)
                result = alone(shim(replace(stream, solver=name), in_time, Path(tempfile.mkdtemp(dir=folder))))
                ours, seconds = ours or result, result["seconds"]
                verdicts = zip(result["verdicts"], ours["verdicts"], strict=False)
                if any(a[0].split()[-1] != b[0].split()[-1] for a, b in verdicts):
                    sys.exit(f"{name}-auto gave another verdict")
                print(f"{label}, {seed}, {name}-auto: {sum(seconds):.1f} s for {len(seconds)}", flush=True)
                if len(seconds) < len(paths):
                    names.remove(name)


def learner(folder):
    """Records on disk to snapshot and plan, in one workload."""
    home, rng, solver = Home(str(folder)), Random(0), Runner("cadical", str(folder)).solver
    files.write(home.cache_path(solver["id"]), solver)
    simulator = Simulator(solver, {}, 2, rng, lag=0.05)
    races = [simulator.race({"variables": rng.random()}, "", lambda _: rng.lognormvariate(0, 1)) for _ in range(300)]
    workload = races[0]["workload"] | {"solver": "cadical", "version": solver["version"]}
    for count in (200, 2000, 20000):
        for _ in range(count):
            fresh = {"id": new_id(), "fingerprint": new_id(), "workload": workload, "solver_id": solver["id"]}
            home.add_record(rng.choice(races) | fresh)
        started = time.monotonic()
        fold(home, rng)
        rate = count / (time.monotonic() - started)
        print(f"a backlog of {count}: {rate:.0f} records a second; {disk.disk_bytes(home.workloads) / 1e6:.2f} MB")


if __name__ == "__main__":
    run_parts(batch, full, portfolio, learner)
