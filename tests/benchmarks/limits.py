"""Huge input through a shim and the bare solver, under a cap on memory and time. It needs 12 GB of disk.

PYTHONPATH=tests python -m benchmarks.limits [sizes] [output] [bomb] [header] [stdin]
"""

import contextlib
import gzip
import json
import resource
import shutil
import subprocess
import sys
import tempfile
import time
from collections import Counter
from pathlib import Path

import numpy as np
import psutil

from benchmarks.parts import run_parts
from support.harness import Shim
from support.solvers import MIP, SAT

CAP_BYTES, CAP_SECONDS = 8 << 30, 300
CADICAL, HIGHS, SCIP = SAT[0], *MIP[2:]


def _watch(shim, script, program):
    """The exit code, the seconds, and the most memory in the shim and in its check."""
    cap = {"preexec_fn": lambda: resource.setrlimit(resource.RLIMIT_AS, (CAP_BYTES, CAP_BYTES))}
    quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
    call, started, peaks = shim.start("-c", script, program, program="sh", **cap, **quiet), time.monotonic(), Counter()
    while call.poll() is None and time.monotonic() < started + CAP_SECONDS:
        with contextlib.suppress(psutil.Error):
            for process in psutil.Process(call.pid).children(recursive=True):
                if process.name().endswith("-auto"):
                    role = "check" if process.parent().name().endswith("-auto") else "shim"
                    usage = process.memory_info()
                    peaks[role] = max(peaks[role], usage.rss - usage.shared)
        time.sleep(0.02)
    return call.poll(), time.monotonic() - started, peaks


def compare(shim, label, script, *lanes):
    """At one lane a tuned answer must be checked."""
    bare_code, bare, _ = _watch(shim, script, shim.binary)
    for width in lanes or ("2",):
        shim.env["SOLVER_AUTO_LANES"] = width
        code, ours, peaks = _watch(shim, script, shim.command)
        memory = f"{peaks['shim'] >> 20} MiB in the shim, {peaks['check'] >> 20} in the check"
        call = json.loads(shim.operator("explain", "--json").stdout)
        print(
            f"{label}: {ours:.2f} s against {bare:.2f} s; {memory}; {call.get('stepped_aside') or call['width']}",
            flush=True,
        )
        if code is None or code != bare_code:
            sys.exit(f"the exit code is {code}, and the bare solver's {bare_code}")


@contextlib.contextmanager
def _shim(kind, folder):
    """With empty state, but for the survey."""
    with tempfile.TemporaryDirectory(dir=folder, ignore_cleanup_errors=True) as root:
        shim = Shim(kind, shutil.which(kind.name), Path(root))
        shim.keep_learner_away()
        shim.solver()
        with contextlib.closing(shim):
            yield shim


def write_cnf(path, megabytes):
    """Wide random clauses, so that reading is nearly all of the work."""
    rng, clauses = np.random.default_rng(0), int(megabytes * 6700)
    with path.open("w") as file:
        file.write(f"p cnf 999999 {clauses}\n")
        for count in [*[10_000] * (clauses // 10_000), clauses % 10_000]:
            literals = (rng.integers(1, 50_000, (count, 20)) * 20 - np.arange(20)) * rng.choice([-1, 1], (count, 20))
            file.write(("%d " * 20 + "0\n") * count % tuple(literals.ravel().tolist()))


def write_lp(path, megabytes):
    """Each row holds at the bounds, so that reading is nearly all of the work."""
    names = [f"x{column}" for column in range(int(1000 * megabytes))]
    with path.open("w") as file:
        file.write(f"Maximize\n obj: {' + '.join(names[:50])}\nSubject To\n")
        for row in range(int(megabytes * 4500)):
            start = row % (len(names) - 19)
            file.write(f" c{row}: 3 {' + 3 '.join(names[start : start + 20])} <= 100\n")
        file.write("Binaries\n" + "\n".join(names) + "\nEnd\n")


def sizes(folder):
    for kind, write, steps in ((CADICAL, write_cnf, (10, 100, 1000)), (HIGHS, write_lp, (10, 100))):
        for megabytes in steps:
            with _shim(kind, folder) as shim:
                write(path := shim.work / f"f{kind.suffix}", megabytes)
                compare(shim, f"{kind.name}, {path.stat().st_size / 1e6:.0f} MB", f'"$0" {path.name}; exit', "2", "1")


def output(folder):
    with _shim(CADICAL, folder) as shim:
        shim.wrap(f"yes 'c {'a log line ' * 7}' | head -n 26000000")
        shim.binary = shim.env[shim.variable]
        compare(shim, "2 GB of output", f'"$0" {shim.write("feasible").name} >log; exit')


def _bomb(path, start, filler, end):
    path.write_bytes(
        gzip.compress(start) + gzip.compress(filler * ((50 << 20) // len(filler))) * 100 + gzip.compress(end)
    )


def bomb(folder):
    with _shim(CADICAL, folder) as shim:
        _bomb(shim.work / "f.cnf.gz", b"p cnf 1 1\n", b" " * 99 + b"\n", b"1 0\n")
        compare(shim, "a CNF that unpacks to 5 GiB", '"$0" f.cnf.gz; exit')
    with _shim(SCIP, folder) as shim:
        start, _, end = SCIP.instance("feasible").encode().rpartition(b"End")
        _bomb(shim.work / "f.lp.gz", start, b"\\" + b" " * 998 + b"\n", b"End" + end)
        compare(shim, "an LP file that unpacks to 5 GiB", '"$0" -f f.lp.gz; exit')


def header(folder):
    with _shim(CADICAL, folder) as shim:
        (shim.work / "f.cnf").write_text("p cnf 1000000000 1\n1 0\n")
        compare(shim, "a billion variables", '"$0" f.cnf; exit')


def stdin(folder):
    with _shim(CADICAL, folder) as shim:
        compare(shim, "endless stdin", 'yes | "$0"')
    with _shim(CADICAL, folder) as shim:
        endless = f"(echo p cnf 1 1; yes '{' ' * 99}' | head -c 5G; yes)"
        compare(shim, "endless stdin that is sound for 5 GiB", f'{endless} | "$0"')


if __name__ == "__main__":
    run_parts(sizes, output, bomb, header, stdin)
