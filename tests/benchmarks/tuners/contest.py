"""Give each tuner the same space, instances and CPU time, then run what it chose on other instances.

SMAC_PYTHON names a Python that has `smac`, and RSCRIPT an Rscript that has `irace`. Results stay in `.bench/tuners`.
"""

import argparse
import json
import os
import shutil
import subprocess
import tempfile
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from statistics import geometric_mean

import psutil

from benchmarks.bench.report import table
from benchmarks.bench.streams import STREAMS
from benchmarks.clocks import children_cpu_seconds
from benchmarks.offline import Runner
from solver_auto.core.space import permitted
from solver_auto.methods.hardness.terms import corners
from support.harness import SCRIPTS

FOLDER = Path(".bench/tuners").absolute()
TRAINING, TEST = 16, 30
CUTOFF_SECONDS = 3
UNSET = "unset"


def _parameters(space):
    """For the peers, whose parameters all have defaults, and whose choices are text."""
    described = {}
    for name, one in space["parameters"].items():
        default = one.get("default", UNSET)
        if "range" in one and default != UNSET:
            low, high = one["range"]
            described[name] = {"range": [min(low, default), max(high, default)], "log": one.get("log", False)}
            described[name] |= {"is_integer": isinstance(low, int), "default": default}
        else:
            choices = dict.fromkeys(map(json.dumps, [default, *corners(one)]))
            described[name] = {"values": [*choices], "default": json.dumps(default)}
    for name, one in described.items():
        parents = space["parameters"][name].get("when", {}).items()
        one["when"] = {
            parent: [text for text in described[parent]["values"] if json.loads(text) in (*values, UNSET)]
            for parent, values in parents
            if "values" in described.get(parent, {})
        }
    return described


def _configuration(space, values):
    read = {name: json.loads(value) if isinstance(value, str) else value for name, value in values.items()}
    return permitted(space, {name: value for name, value in read.items() if value is not None})


def peer(command, runner, paths, budget):
    """The peer asks for runs, one line each, and names its incumbent whenever that changes. Its own time counts."""
    space, incumbent, started = runner.solver["space"], {}, children_cpu_seconds()
    job = {"parameters": _parameters(space), "instances": paths, "budget": budget, "cutoff": CUTOFF_SECONDS}
    quiet = {"PYTHONWARNINGS": "ignore", "PYTHONPATH": "", "OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1"}
    environment = os.environ | quiet
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True, "cwd": runner.folder}
    with psutil.Popen(command, env=environment, **pipes) as tuner:
        print(json.dumps(job), file=tuner.stdin, flush=True)
        for message in (json.loads(line) for line in tuner.stdout if line.startswith("{")):
            if "incumbent" in message:
                incumbent = _configuration(space, message["incumbent"] or {})
            elif children_cpu_seconds() - started + sum(tuner.cpu_times()[:2]) > budget:
                tuner.kill()
                return incumbent
            else:
                run = runner.run(message["instance"], _configuration(space, message["values"]), message["cap"])
                print(message["cap"] if run["cut_off"] else run["seconds"], file=tuner.stdin, flush=True)
    if tuner.returncode:
        raise RuntimeError(f"{command} has failed")
    return incumbent


def ours(runner, paths, budget, strategy="default"):
    """On one core, so that the clock bounds its CPU time. A fifth of that goes to its own judging."""
    Path(runner.folder, "solver-auto").mkdir()
    Path(runner.folder, "solver-auto/config.toml").write_text("[strategies.no-priors]\npriors = false")
    variables = {"SOLVER_AUTO_HOME": f"{runner.folder}/state", "SOLVER_AUTO_STRATEGY": strategy}
    environment = os.environ | variables | {"XDG_CONFIG_HOME": runner.folder, "TMPDIR": runner.folder}
    command = [SCRIPTS / "solver-auto", "tune", runner.solver["name"], *paths, "--budget", str(budget), "-j1", "--json"]
    return json.loads(subprocess.check_output(command, env=environment, cwd=runner.folder))["champion"]


def _driven(variable, driver):
    def tune(*job):
        program = shutil.which(os.environ.get(variable, ""))
        return program and peer([os.path.abspath(program), str(Path(__file__).with_name(driver))], *job)

    return tune


TUNERS = {
    "defaults": lambda *job: {},
    "SMAC3": _driven("SMAC_PYTHON", "smac_driver.py"),
    "irace": _driven("RSCRIPT", "irace_driver.R"),
    "ours": ours,
    "ours, half the time": lambda runner, paths, budget: ours(runner, paths, budget / 2),
    "ours, no priors": lambda *job: ours(*job, "no-priors"),
}


def test_seconds(name, tuner, budget):
    (stream,), kept = (one for one in STREAMS if one.name == name), FOLDER / f"{name}.{tuner}.{budget}.json"
    if not kept.exists():
        with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
            training, test = (
                [*map(str, stream.write(Path(folder, str(seed)), count, seed))]
                for seed, count in ((1, TRAINING), (2, TEST))
            )
            runner = Runner(stream.solver, folder)
            if (chosen := TUNERS[tuner](runner, training, budget)) is None:
                return None
            seconds = sum(runner.run(path, chosen, 10)["seconds"] for path in test)
            kept.write_text(json.dumps({"configuration": chosen, "seconds": seconds}))
    return json.loads(kept.read_text())["seconds"]


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--streams", nargs="+", default=["setcover", "k3", "cut"])
    parser.add_argument("--tuners", nargs="+", choices=TUNERS, default=[*TUNERS][1:])
    parser.add_argument("--budget", type=int, default=90, help="CPU seconds")
    arguments = parser.parse_args()
    FOLDER.mkdir(parents=True, exist_ok=True)
    with ProcessPoolExecutor() as pool:  # All times are CPU times, so each core can take a tuner.
        jobs = {
            tuner: [pool.submit(test_seconds, name, tuner, arguments.budget) for name in arguments.streams]
            for tuner in [*arguments.tuners, "defaults"]
        }
        defaults, rows = [job.result() for job in jobs.pop("defaults")], []
        for tuner, row in jobs.items():
            speedups = [default / job.result() for default, job in zip(defaults, row, strict=True) if job.result()]
            rows.append(
                [tuner, *(f"{one:.2f}" for one in [*speedups, geometric_mean(speedups)])]
                if speedups
                else [tuner, "not installed"]
            )
    print(table(["Speed-up", *arguments.streams, "Geometric mean"], rows))
