"""What each installed shim adds to a trivial solve, in milliseconds and in Python start-ups.

PYTHONPATH=tests python -m benchmarks.startup
"""

import os
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from solver_auto.dialects.registry import dialect
from support.harness import SCRIPTS
from support.solvers import EVERY

RUNS = 200


def median_milliseconds(commands, **options):
    """The commands take turns, so that all meet the same conditions."""
    times = [[] for _ in commands]
    for _ in range(RUNS):
        for command, series in zip(commands, times, strict=True):
            started = time.perf_counter()
            subprocess.run(command, stdin=subprocess.DEVNULL, stdout=subprocess.DEVNULL, **options)
            series.append(1000 * (time.perf_counter() - started))
    return map(statistics.median, times)


if __name__ == "__main__":
    for kind in EVERY:
        if binary := shutil.which(kind.name):
            with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
                request = dialect(kind.dialect)
                Path(folder, request.sample_name).write_text(request.sample)
                arguments = kind.arguments(request.sample_name)
                commands = [
                    [sys.executable, "-c", ""],
                    [binary, *arguments],
                    [SCRIPTS / f"{kind.name}-auto", *arguments],
                ]
                environment = os.environ | {"SOLVER_AUTO_HOME": f"{folder}/state", "PYTHONPATH": ""}
                python, bare, ours = median_milliseconds(commands, cwd=folder, env=environment)
            added = ours - bare
            print(f"{kind.name}: {bare:.1f} + {added:.1f} ms, {added / python:.1f} start-ups of {python:.1f} ms")
