"""Each way to solve a stream.

A contender is a generator that yields after each call, so that several can take turns on a machine whose speed drifts.
It returns the wall seconds of each call, and what else it could measure.
"""

import contextlib
import functools
import json
import math
import os
import shlex
import shutil
import subprocess
import sys
import time
from pathlib import Path
from random import Random

import numpy as np
from tqdm import tqdm

from benchmarks.bench.rtac_lane import definitions
from benchmarks.bench.streams import Unavailable
from benchmarks.clocks import children_cpu_seconds
from benchmarks.offline import Runner, evidence, sampled, try_out
from benchmarks.priors.pooling import family_weights
from solver_auto.commands.history import row_of
from solver_auto.commands.lookup import configurator_for
from solver_auto.core.settings import Settings
from solver_auto.engines.discovery import MIP_RUNNER, find_binary
from solver_auto.engines.engine import STDOUT, Command, Slot
from solver_auto.engines.request import look_at
from solver_auto.engines.translation.members import located
from solver_auto.jobs import stopwatch
from solver_auto.learner.overview import overview
from solver_auto.methods.embedding import position
from solver_auto.methods.evidence import cpu_seconds
from solver_auto.methods.hardness.climbing import Climber
from solver_auto.methods.hardness.prior import Prior
from solver_auto.state.home import Home
from support.harness import SCRIPTS
from support.solvers import EVERY

CONFIG = "[strategies.no-priors]\npriors = false\n[strategies.no-features]\nfeatures = 'none'\n"
SEED_FLAGS = {
    "probSAT": "{}",
    "cadical": "--seed={}",
    "lingeling": "--seed={}",
    "cbc": "-randomCbcSeed {}",
    "highs": "--random_seed={}",
}
PARALLEL_FLAGS = {"cbc": "-threads 2", "highs": "--parallel=on --threads=2", "clasp": "--parallel-mode=2"}
PORTFOLIO_OF = {"cbc": "mip", "cadical": "sat"}
ENGINES = {"cbc": ("highs", "scip", "cpsat"), "cadical": ("kissat", "clasp", "minisat")}
OFFLINE_SECONDS = 50
OFFLINE_INSTANCES = 10


def binary(name):
    if found := find_binary(name, Settings({}, os.environ), dict(os.environ)):
        return found
    raise Unavailable(f"{name} is not on PATH")


def timed(kind, paths, folder, command, environment=os.environ, pause=contextlib.nullcontext, most_seconds=math.inf):
    """`command` gives the command line for one path. A pass that takes over `most_seconds` is given up."""
    result = {"seconds": [], "verdicts": [], "cpu_seconds": 0.0}
    for path in tqdm(paths, leave=False, disable=None):
        argv, deadline = [*map(str, command(path))], time.monotonic() + most_seconds - sum(result["seconds"])
        if not (timing := stopwatch.timed(Command(argv, cwd=str(folder)), str(folder), environment, deadline)):
            return {"seconds": [most_seconds], "cpu_seconds": most_seconds, "is_given_up": True}
        result["seconds"].append(timing.seconds)
        result["cpu_seconds"] += timing.cpu_seconds
        result["verdicts"].append(kind.verdict((folder / STDOUT).read_text(errors="replace")))
        with pause():
            yield
    return result


def in_turns(passes):
    """Their results, by the same keys. The order of their turns is reversed after each instance."""
    results, keys = {}, [*passes]
    while keys:
        for key in keys:
            try:
                next(passes[key])
            except StopIteration as end:
                results[key] = end.value
        keys = [key for key in reversed(keys) if key not in results]
    return results


def alone(one_pass):
    return in_turns({"": one_pass})[""]


def _bare_command(stream, path, flags=""):
    first, *rest = stream.arguments(path)  # cbc reads a model only from its first argument.
    return [*binary(stream.solver), first, *flags.split(), *rest]


def real_solver(stream, paths, folder, flags=""):
    return timed(stream.kind, paths, folder, lambda path: _bare_command(stream, path, flags))


def two_seeds(stream, paths, folder):
    def command(path):
        runs = (shlex.join(_bare_command(stream, path, one)) for one in ("", SEED_FLAGS[stream.solver].format(7)))
        return ["bash", "-c", "{} >a & {} >b & wait -n; kill -9 $(jobs -p); wait; cat a b".format(*runs)]

    return timed(stream.kind, paths, folder, command)


def single_engine(name, stream, paths, folder, most_seconds):
    """One that the stream's portfolio could have chosen, at its defaults."""
    if stream.solver == "cbc":
        if located(name, Settings({}, os.environ), dict(os.environ)) is None or (stream.is_lp and name != "highs"):
            raise Unavailable(f"{name} is not installed, or takes no LPs")
        kind, start = stream.kind, [*MIP_RUNNER, "--engine", name, "{}"]
        arguments = stream.arguments
    else:
        kind, start = next(one for one in EVERY if one.name == name), binary(name)
        arguments = functools.partial(kind.arguments, seconds=stream.limit_seconds)
    result = yield from timed(kind, paths, folder, lambda path: start + arguments(path), most_seconds=most_seconds)
    return result | {"verdicts": []}  # Each solver words them in its own way.


def parallel_mode(stream, paths, folder):
    if stream.solver not in PARALLEL_FLAGS:
        raise Unavailable(f"{stream.solver} has no parallel mode")
    return real_solver(stream, paths, folder, PARALLEL_FLAGS[stream.solver])


def shim(stream, paths, folder, name=None, program=None, **settings):
    """From empty state, and with the default width unless `settings` has one."""
    binary(stream.solver)
    (folder / "solver-auto").mkdir()
    (folder / "solver-auto/config.toml").write_text(CONFIG)
    settings["home"] = str(folder / "state")
    variables = {f"SOLVER_AUTO_{name.upper()}": str(value) for name, value in settings.items()}
    environment = os.environ | variables | {"XDG_CONFIG_HOME": str(folder), "PYTHONPATH": ""}
    watch = stopwatch.LearnerWatch(settings["home"])
    program = program or stopwatch.shim_path(name or stream.solver, folder)
    result = yield from timed(
        stream.kind, paths, folder, lambda path: [program, *stream.arguments(path)], environment, watch.paused
    )
    learner_seconds = watch.end()
    subprocess.run([SCRIPTS / "solver-auto", "learn"], env=environment, stdout=subprocess.DEVNULL, check=True)
    status = json.loads(subprocess.check_output([SCRIPTS / "solver-auto", "status", "--json"], env=environment))
    if status["problems"] or status["stepped_aside"]:
        raise RuntimeError(f"{status['problems']} {status['stepped_aside']}")
    calls = [*overview(Home(settings["home"], writable=False)).last_calls()]
    return result | {
        "predictions": [workload["predictions"] for workload in status["workloads"]],
        "startup_seconds": np.median([call["startup_seconds"] for call in calls]),
        "verdict": status["verdict"],
        "winners": [row_of(call)["winner"] for call in reversed(calls)],
        "call_cpu_seconds": [cpu_seconds(call) for call in reversed(calls)],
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
    return _fixed(stream, paths, folder, climber.best(mean))


def hindsight(stream, paths, folder):
    """The champion of `solver-auto tune` on these very instances. The search is not charged."""
    environment = os.environ | {"SOLVER_AUTO_HOME": str(folder / "state"), "PYTHONPATH": ""}
    tune = [SCRIPTS / "solver-auto", "tune", stream.solver, *paths, f"--budget={stream.tuning_seconds}s", "--json"]
    found = json.loads(subprocess.check_output([*tune, "--", *_options(stream, paths[0])], env=environment))
    return (yield from _fixed(stream, paths, folder, found["champion"])) | {"tune": found}


def _options(stream, path):
    return [word for word in stream.arguments(path) if word not in stream.kind.arguments(path)]


def _fixed(stream, paths, folder, configuration):
    """The bare solver, with one configuration and no check."""
    settings = Settings({}, os.environ | {"SOLVER_AUTO_HOME": str(folder / "state")})

    def command(path):
        with contextlib.chdir(folder):
            frontend = configurator_for(stream.solver, path, _options(stream, path), settings).request.frontend
        threads = 1 if frontend.uses_all_cores else None
        return frontend.command(configuration, Slot(str(folder), threads=threads, wants_solution=False)).argv

    return timed(stream.kind, paths, folder, command)


def rtac(stream, paths, folder, method):
    python = shutil.which(os.environ.get("RTAC_PYTHON", ""))
    if not python:
        raise Unavailable("RTAC_PYTHON does not name a Python 3.10 that has rtac")
    runner = Runner(stream.solver, folder)
    features = {str(path): look_at(runner.kind.instance_format, str(path)).features for path in paths}
    job = {"solver": runner.solver, "binary": runner.binary, "method": method, "limit": stream.limit_seconds}
    job["features"] = {path: position(sorted(one), one) for path, one in features.items()}
    job["definitions"] = definitions(runner.solver["space"])
    job["lane"] = [sys.executable, "-m", "benchmarks.bench.rtac_lane"]
    (folder / "job.json").write_text(json.dumps(job))
    (folder / "benchmarks").symlink_to(Path(__file__).parents[1])
    shutil.copy(Path(__file__).with_name("rtac_driver.py"), folder)
    yield  # It runs the whole stream by itself.
    before = children_cpu_seconds()
    options = {"cwd": folder, "env": os.environ | {"PYTHONPATH": ""}, "stdout": subprocess.DEVNULL, "check": True}
    subprocess.run([os.path.abspath(python), "rtac_driver.py"], **options)
    seconds = json.loads((folder / "seconds.json").read_text())
    return {"seconds": seconds, "cpu_seconds": children_cpu_seconds() - before}


CONTENDERS = {
    "bare": real_solver,
    "ours": shim,
    "portfolio": lambda stream, *job: shim(stream, *job, name=PORTFOLIO_OF[stream.solver]),
    "no features": lambda *job: shim(*job, strategy="no-features"),
    "no priors": lambda *job: shim(*job, strategy="no-priors"),
    "one lane": lambda *job: shim(*job, lanes=1),
    "ReACTR": lambda *job: shim(*job, strategy="reactr", lanes=2),
    "rtac ReACTR": lambda *job: rtac(*job, method=1),
    "rtac CPPL": lambda *job: rtac(*job, method=3),
    "offline-tuned": offline_tuned,
    "hindsight": hindsight,
    "two seeds": two_seeds,
    "parallel mode": parallel_mode,
}
