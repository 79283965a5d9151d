"""Kill shims and learners at random moments, then see that no finished call is lost or counted twice.

PYTHONPATH=tests python -m benchmarks.kills 1000
"""

import contextlib
import shutil
import subprocess
import sys
import tempfile
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from random import Random

import psutil

from support.harness import SCRIPTS, Shim
from support.machines import machine
from support.solvers import SAT


def storm(shim, kills, hosts):
    """Calls in the workload `whole` are never killed, so their count must be exact. Returns what was counted."""
    quick, slow, counts = shim.arguments("infeasible"), shim.arguments("endless"), [Counter() for _ in hosts]
    shim.solver()

    def host(number):
        rng, count = Random(number), counts[number]

        def env(workload):
            return hosts[number] | {"SOLVER_AUTO_WORKLOAD": workload}

        while count["shims"] + count["learners"] < kills / len(hosts):
            started = time.monotonic()
            assert shim.run(*quick, env=env("whole")).returncode == 20
            usual = time.monotonic() - started  # So that kills fall anywhere in a call, whatever the load.
            count["whole"] += 1
            is_learner, is_slow = rng.random() < 0.4, rng.random() < 0.2
            if is_learner:
                victim = shim.start("learn", program=SCRIPTS / "solver-auto", env=env(""))
            else:
                victim = shim.start(*(slow if is_slow else quick), env=env("struck"))
            with contextlib.suppress(subprocess.TimeoutExpired):
                victim.wait(rng.uniform(0.001, 0.6 if is_learner or is_slow else 1.2 * usual))
            victim.kill()
            victim.communicate()
            assert victim.returncode in (-9, 0 if is_learner else 20)
            count["learners" if is_learner else "shims"] += victim.returncode == -9
            count["started"] += not is_learner
            count["finished"] += victim.returncode == 20
            for learner in shim.learners() if rng.random() < 0.3 else ():
                with contextlib.suppress(psutil.Error):
                    learner.kill()
                    count["learners"] += 1

    with ThreadPoolExecutor() as pool:
        list(pool.map(host, range(len(hosts))))
    count = sum(counts, Counter())
    assert shim.operator("learn").returncode == 0
    status = shim.status()
    calls = {workload["name"]: workload["calls"] for workload in status["workloads"]}
    assert calls["whole"] == count["whole"] and count["finished"] <= calls.get("struck", 0) <= count["started"]
    assert status["problems"] == []
    return count


if __name__ == "__main__":
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as root:
        subject, started = Shim(SAT[0], shutil.which(SAT[0].name), Path(root)), time.monotonic()
        machines = [{}, machine(subject, host="b", idle_locks=1, clock=10**8), machine(subject, host="c", no_locks=1)]
        try:
            print(dict(storm(subject, int(sys.argv[1]), machines)), f"in {time.monotonic() - started:.0f} s")
        finally:
            subject.close()
