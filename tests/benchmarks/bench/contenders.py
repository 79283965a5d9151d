"""Each way to solve a stream. A contender returns the wall seconds of each call, and what else it could measure."""

import contextlib
import json
import os
import shutil
import subprocess
import time
from pathlib import Path
from random import Random

import numpy as np
import psutil
from tqdm import tqdm

import solver_auto
from benchmarks.bench.streams import Unavailable
from benchmarks.clocks import children_cpu_seconds
from benchmarks.offline import Runner, evidence, sampled, try_out
from benchmarks.priors.pooling import family_weights
from solver_auto.core.settings import Settings
from solver_auto.engines.discovery import find_binary
from solver_auto.engines.engine import Slot
from solver_auto.learner.overview import overview
from solver_auto.methods.hardness.climbing import Climber
from solver_auto.methods.hardness.prior import Prior
from solver_auto.state.home import Home
from support.harness import SCRIPTS

CONFIG = "[strategies.no-priors]\npriors = false\n[strategies.no-features]\nfeatures = 'none'\n"
SEED_FLAGS = {
    "probSAT": "{}",
    "cadical": "--seed={}",
    "lingeling": "--seed={}",
    "cbc": "-randomCbcSeed {}",
    "highs": "--random_seed={}",
}
PARALLEL_FLAGS = {"cbc": "-threads 2", "highs": "--parallel=on --threads=2", "clasp": "--parallel-mode=2"}
OFFLINE_SECONDS = 50
OFFLINE_INSTANCES = 10


def binary(name):
    if found := find_binary(name, Settings({}, os.environ), dict(os.environ)):
        return found
    raise Unavailable(f"{name} is not on PATH")


def _first_to_end(commands, folder, environment):
    """The output of the command that ends first."""
    with contextlib.ExitStack() as stack:
        running = {}
        for index, argv in enumerate(commands):
            output = stack.enter_context(open(folder / f"output{index}", "w+", errors="replace"))
            options = {"stdin": subprocess.DEVNULL, "stdout": output, "stderr": output, "env": environment}
            process = stack.enter_context(subprocess.Popen(argv, cwd=folder, **options))
            stack.callback(process.kill)
            running[process.pid] = output
        output = running[os.waitid(os.P_ALL, 0, os.WEXITED | os.WNOWAIT).si_pid]
        output.seek(0)
        return output.read()


def timed(kind, paths, folder, commands, environment=None, after_call=lambda: None):
    """`commands` gives the command lines to race on one path."""
    seconds, verdicts, cpu_seconds = [], [], children_cpu_seconds()
    for path in tqdm(paths, leave=False, disable=None):
        racing, started = commands(path), time.monotonic()
        output = _first_to_end(racing, folder, environment)
        seconds.append(time.monotonic() - started)
        verdicts.append(kind.verdict(output))
        after_call()
    return {"seconds": seconds, "verdicts": verdicts, "cpu_seconds": children_cpu_seconds() - cpu_seconds}


def real_solver(stream, paths, folder, flags=("",)):
    solver, kind = binary(stream.solver), stream.kind

    def commands(path):
        first, *rest = stream.arguments(path)  # cbc reads a model only from its first argument.
        return [[*solver, first, *one.split(), *rest] for one in flags]

    return timed(kind, paths, folder, commands)


def two_seeds(stream, paths, folder):
    return real_solver(stream, paths, folder, ("", SEED_FLAGS[stream.solver].format(7)))


def parallel_mode(stream, paths, folder):
    if stream.solver not in PARALLEL_FLAGS:
        raise Unavailable(f"{stream.solver} has no parallel mode")
    return real_solver(stream, paths, folder, [PARALLEL_FLAGS[stream.solver]])


class LearnerWatch:
    """The detached learner is nobody's child, so its CPU time must be read while it lives."""

    def __init__(self, home):
        self._home, self._learner, self.cpu_seconds = home, None, {}
        self._older = set(psutil.pids())

    def look(self):
        with contextlib.suppress(psutil.Error):
            if not (self._learner and self._learner.is_running() and self._learner.status() != psutil.STATUS_ZOMBIE):
                newest = map(psutil.Process, set(psutil.pids()) - self._older)
                self._learner = next((one for one in newest if self._home in one.cmdline()), None)
            if self._learner:
                self.cpu_seconds[self._learner.pid] = sum(self._learner.cpu_times()[:2])

    def end(self):
        with contextlib.suppress(psutil.Error):
            if self._learner:
                self._learner.kill()


def shim(stream, paths, folder, **settings):
    """From empty state, and with the default width unless `settings` has one."""
    binary(stream.solver)
    (folder / "solver-auto").mkdir()
    (folder / "solver-auto/config.toml").write_text(CONFIG)
    settings["home"] = str(folder / "state")
    variables = {f"SOLVER_AUTO_{name.upper()}": str(value) for name, value in settings.items()}
    environment = os.environ | variables | {"XDG_CONFIG_HOME": str(folder), "PYTHONPATH": ""}
    watch, command = LearnerWatch(settings["home"]), SCRIPTS / f"{stream.solver}-auto"

    def commands(path):
        return [[command, *stream.arguments(path)]]

    result = timed(stream.kind, paths, folder, commands, environment, watch.look)
    watch.end()
    status = json.loads(subprocess.check_output([SCRIPTS / "solver-auto", "status", "--json"], env=environment))
    if status["problems"] or status["stepped_aside"]:
        raise RuntimeError(f"{status['problems']} {status['stepped_aside']}")
    calls = overview(Home(settings["home"], writable=False)).last_calls()
    learner_seconds = sum(watch.cpu_seconds.values())
    return result | {
        "predictions": [workload["predictions"] for workload in status["workloads"]],
        "startup_seconds": np.median([call["startup_seconds"] for call in calls]),
        "saved": [workload["saved"] for workload in status["workloads"]],
        "cpu_seconds": result["cpu_seconds"] + learner_seconds,
        "learner_share": learner_seconds / sum(workload["cpu_seconds"] for workload in status["workloads"]),
    }


def offline_tuned(stream, paths, folder):
    """The search starts from our own priors, runs on other instances of the family, and is not charged."""
    runner, rng = Runner(stream.solver, folder), Random(0)
    prior = Prior(runner.solver["space"], runner.solver, [])
    climber, loadings = Climber(prior.space, prior.terms), prior.loadings(np.eye(prior.terms.size))
    training = map(str, stream.write(folder / "training", OFFLINE_INSTANCES, seed=1))
    runs = [runner.run(path, {}, 10) for path in training]
    defaults = {run["instance"]: run["seconds"] for run in runs}
    end = time.monotonic() + OFFLINE_SECONDS
    while True:
        mean, covariance = family_weights(evidence(prior.terms, runs), prior.mean, loadings @ loadings.T)
        if time.monotonic() > end:
            break
        runs += try_out(runner, defaults, sampled(climber, mean, covariance, rng))
    best = climber.best(mean)

    def commands(path):
        request = runner.configurator(str(path)).request.frontend
        return [request.command(best, Slot(str(folder), threads=1 if request.uses_all_cores else None)).argv]

    return timed(stream.kind, paths, folder, commands)


def rtac(stream, paths, folder, method):
    python = shutil.which(os.environ.get("RTAC_PYTHON", ""))
    if not python:
        raise Unavailable("RTAC_PYTHON does not name a Python 3.10 that has rtac")
    runner = Runner(stream.solver, folder)
    job = {"solver": runner.solver, "binary": runner.binary, "paths": list(map(str, paths)), "method": method}
    (folder / "job.json").write_text(json.dumps(job))
    (folder / "solver_auto").symlink_to(Path(solver_auto.__file__).parent)  # For the solvers' command lines.
    shutil.copy(Path(__file__).with_name("rtac_driver.py"), folder)
    cpu_seconds = children_cpu_seconds()
    options = {"cwd": folder, "env": os.environ | {"PYTHONPATH": ""}, "stdout": subprocess.DEVNULL, "check": True}
    subprocess.run([os.path.abspath(python), "rtac_driver.py"], **options)
    seconds = json.loads((folder / "seconds.json").read_text())
    return {"seconds": seconds, "cpu_seconds": children_cpu_seconds() - cpu_seconds}


CONTENDERS = {
    "bare": real_solver,
    "ours": shim,
    "no features": lambda *job: shim(*job, strategy="no-features"),
    "no priors": lambda *job: shim(*job, strategy="no-priors"),
    "one lane": lambda *job: shim(*job, lanes=1),
    "ReACTR": lambda *job: shim(*job, strategy="reactr", lanes=2),
    "rtac ReACTR": lambda *job: rtac(*job, method=1),
    "rtac CPPL": lambda *job: rtac(*job, method=3),
    "offline-tuned": offline_tuned,
    "two seeds": two_seeds,
    "parallel mode": parallel_mode,
}
