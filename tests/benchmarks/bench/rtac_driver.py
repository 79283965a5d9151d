"""Run the peer rtac on the stream in `job.json`, in our parameter space. This file runs under rtac's own Python.

Each race is charged from its winner's start to its exit. The sleeps that follow a race are not charged, so we shorten
them. CPPL gets the features that our calls use.
"""

import json
import subprocess
import sys
import time
from pathlib import Path

import numpy as np
from rtac.rtac import rtac_factory
from rtac.utils.read_io import read_args

JOB = json.loads(Path("job.json").read_text())
TIMEOUT_SECONDS = JOB["limit"] or 10


class Wrapper:
    def translate_config(self, config):
        return {name: value if isinstance(value, str) else float(value) for name, value in config.conf.items()}

    def start(self, configuration, timeout, path):
        """rtac reads one line every 5 ms, so it gets just one: the seconds, once there is an answer."""
        argv = [*JOB["lane"], path, json.dumps(configuration)]
        return subprocess.Popen(argv, stdin=subprocess.DEVNULL, stdout=subprocess.PIPE), time.process_time_ns()

    def check_if_solved(self, line, read, process):
        return (0, float(line), 1) if line else None


class Features:
    def __init__(self, path=None):
        pass

    def get_features(self, path):
        return np.array([JOB["features"][path]])


def main():
    sleep = time.sleep
    time.sleep = lambda seconds: sleep(min(seconds, 0.02))
    Path("space.json").write_text(json.dumps(JOB["definitions"]))
    Path("features.txt").write_text("\n".join(map(str, JOB["features"].values())))
    sys.argv[1:] = (
        f"--ac {JOB['method']} --number_cores 2 --keeptop 1 --pws --timeout {TIMEOUT_SECONDS} --param_file space.json"
        " --wrapper __main__ --wrapper_name Wrapper --feature_gen __main__ --feature_gen_name Features"
        " --instance_pre_train features.txt"
    ).split()
    configurator, seconds = rtac_factory(read_args()), []
    for path in JOB["features"]:
        configurator.solve_instance(path)
        seconds.append(min(configurator.rtac_data.ta_res_time[:]))
    Path("seconds.json").write_text(json.dumps(seconds))


if __name__ == "__main__":
    main()
