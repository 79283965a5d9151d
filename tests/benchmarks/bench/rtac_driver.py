"""Run the peer rtac on the stream in `job.json`, in our parameter space. This file runs under rtac's own Python.

Each race is charged from its winner's start to its exit. The sleeps that follow a race are not charged, so we shorten
them. CPPL gets our tier 0 features.
"""

import json
import os
import subprocess
import sys
import tempfile
import threading
import time
from pathlib import Path

import numpy as np
from rtac.rtac import rtac_factory
from rtac.utils.read_io import read_args

from solver_auto.core.breeding import value_at
from solver_auto.core.space import normalise
from solver_auto.engines.answer import ANSWERS
from solver_auto.engines.engine import STDOUT, Slot, dialect
from solver_auto.engines.request import look_at
from solver_auto.methods.embedding import position
from solver_auto.system.intake import Intake

JOB = json.loads(Path("job.json").read_text())
SPACE, KIND = JOB["solver"]["space"], dialect(JOB["solver"]["dialect"])
TIMEOUT_SECONDS = 10
UNSET = "unset"


def share_of_default(parameter):
    shares = np.linspace(0, 1, 1001)
    return float(min(shares, key=lambda share: abs(value_at(parameter, share) - parameter.get("default", 0))))


def definition(parameter):
    """A number is a share of its range, so that log scales are sampled as ours are."""
    if "values" not in parameter:
        return {"paramtype": "continuous", "minval": 0.0, "maxval": 1.0, "default": share_of_default(parameter)}
    others = [json.dumps(value) for value in parameter["values"] if value != parameter.get("default")]
    return {"paramtype": "categorical", "valtype": "str", "values": [UNSET, *others], "default": UNSET}


DEFINITIONS = {name: definition(parameter) for name, parameter in SPACE["parameters"].items()}
if all("values" in one for one in DEFINITIONS.values()):  # CPPL fails without a numeric parameter.
    DEFINITIONS["idle"] = {"paramtype": "continuous", "minval": 0.0, "maxval": 1.0, "default": 0.5}


class Wrapper:
    def translate_config(self, config):
        values = {
            name: json.loads(value) if isinstance(value, str) else value_at(SPACE["parameters"][name], float(value))
            for name, value in config.conf.items()
            if name in SPACE["parameters"] and value != DEFINITIONS[name]["default"]
        }
        return normalise(SPACE, values)

    def start(self, configuration, timeout, path):
        """rtac reads one line every 5 ms, so it gets just one: the seconds, once there is an answer."""
        folder, (reader, writer) = tempfile.mkdtemp(dir="."), os.pipe()
        request = KIND(JOB["solver"], JOB["binary"], Intake(KIND.arguments_for(path), dict(os.environ)))
        command = request.command(configuration, Slot(folder, threads=1 if request.uses_all_cores else None))
        started = time.monotonic()
        with open(os.path.join(folder, STDOUT), "wb") as output:
            process = subprocess.Popen(command.argv, stdin=subprocess.DEVNULL, stdout=output, stderr=output)
        process.stdout = os.fdopen(reader, "rb")

        def report():
            code, seconds = process.wait(), time.monotonic() - started
            if request.answer(folder, code).status in ANSWERS:
                os.write(writer, b"%f\n" % seconds)

        threading.Thread(target=report, daemon=True).start()
        return process, time.process_time_ns()

    def check_if_solved(self, line, read, process):
        return (0, float(line), 1) if line else None


class Features:
    def __init__(self, path=None):
        pass

    def get_features(self, path):
        features = look_at(KIND.instance_format, path).features
        return np.array([position(sorted(features), features)])


def main():
    sleep = time.sleep
    time.sleep = lambda seconds: sleep(min(seconds, 0.02))
    Path("space.json").write_text(json.dumps(DEFINITIONS))
    Path("features.txt").write_text("\n".join(str(Features().get_features(p)[0].tolist()) for p in JOB["paths"]))
    sys.argv[1:] = (
        f"--ac {JOB['method']} --number_cores 2 --keeptop 1 --pws --timeout {TIMEOUT_SECONDS} --param_file space.json"
        " --wrapper __main__ --wrapper_name Wrapper --feature_gen __main__ --feature_gen_name Features"
        " --instance_pre_train features.txt"
    ).split()
    configurator, seconds = rtac_factory(read_args()), []
    for path in JOB["paths"]:
        configurator.solve_instance(path)
        seconds.append(min(configurator.rtac_data.ta_res_time[:]))
    Path("seconds.json").write_text(json.dumps(seconds))


if __name__ == "__main__":
    main()
