"""What each shim adds by each way in, and what each `solver-auto` command takes, on small and large input and state.

PYTHONPATH=tests python -m benchmarks.ways [shims] [libraries] [commands]
"""

import contextlib
import gzip
import io
import os
import shutil
import statistics
import subprocess
import time
from random import Random

from benchmarks.costs import median_seconds
from benchmarks.limits import write_cnf, write_lp
from benchmarks.parts import run_parts
from solver_auto.learner.fold import fold
from solver_auto.learner.overview import overview
from solver_auto.state import snapshots
from solver_auto.state.home import Home, new_id
from support.harness import SCRIPTS, Shim
from support.solvers import EVERY, PORTFOLIO, SAT

LARGE_MEGABYTES = 10
CALLS, WORKLOADS = 20_000, 20


def shims(folder):
    write_cnf(folder / "large.cnf", LARGE_MEGABYTES)
    write_lp(folder / "large.lp", LARGE_MEGABYTES)
    for kind in (one for one in [*EVERY, PORTFOLIO] if shutil.which(one.name) or one is PORTFOLIO):
        (folder / f"small{kind.suffix}").write_text(kind.instance("feasible"))
        for size, runs in (("small", 9), ("large", 3)):
            name, cells = size + kind.suffix, []
            (folder / f"{name}.gz").write_bytes(gzip.compress((folder / name).read_bytes(), 1))
            ways = {"file": ('"$@"', kind.arguments(name)), "gzip": ('"$@"', kind.arguments(f"{name}.gz"))}
            if kind.suffix == ".cnf":
                ways["stdin"] = f'cat {name} | "$@"', []
            if kind.name in ("cadical", "kissat", "sat"):
                ways["proof"] = 'rm -f proof; "$@"', [name, "proof"]
            for way, (script, arguments) in ways.items():
                programs = shutil.which(kind.name) or "cadical", SCRIPTS / f"{kind.name}-auto"
                commands = [["sh", "-c", f"{script} 2>&1", "", program, *arguments] for program in programs]
                bare, ours = (1000 * one for one in median_seconds(commands, runs, folder))
                cells.append(f"{way} {bare:.0f} {ours - bare:+.0f}")
            print(f"{kind.name}, {size}, ms: {'; '.join(cells)}", flush=True)


def libraries(folder):
    from support.callers import with_pulp, with_pyomo

    os.environ["SOLVER_AUTO_HOME"] = str(folder / "state")
    for caller, names in ((with_pulp, "cbc glpsol highs scip"), (with_pyomo, "cbc glpsol scip")):
        for name in filter(shutil.which, names.split()):
            times = {shutil.which(name): [], str(SCRIPTS / f"{name}-auto"): []}
            for _ in range(9):
                for program, series in times.items():
                    started = time.perf_counter()
                    with contextlib.redirect_stdout(io.StringIO()):
                        caller(name, program, "optimal")
                    series.append(1000 * (time.perf_counter() - started))
            bare, ours = map(statistics.median, times.values())
            print(f"{caller.__name__}, {name}, ms: {bare:.0f} {ours - bare:+.0f}", flush=True)


def _grow(shim):
    """Copies of the real records, with other times and sizes, in many workloads."""
    home, rng = Home(str(shim.home)), Random(0)
    races = [record for record in overview(home).last_calls() if len(record["lanes"]) > 1]
    for number in range(CALLS):
        race, scale = rng.choice(races), rng.lognormvariate(1, 1)
        fresh = {
            "id": new_id(),
            "fingerprint": new_id(),
            "workload": race["workload"] | {"name": str(number % WORKLOADS or "")},
            "features": race["features"] | {"clauses": round(scale * 1000)},
            "wall_seconds": scale * race["wall_seconds"],
            "lanes": [lane | {"wall_seconds": scale * lane["wall_seconds"]} for lane in race["lanes"]],
        }
        home.add_record(race | fresh)
    while any(snapshots.pending(home).values()):
        fold(home, rng)


def commands(folder):
    shim = Shim(SAT[0], shutil.which(SAT[0].name), folder)
    small, large = shim.write("longer"), shim.work / "large.cnf"
    write_cnf(large, LARGE_MEGABYTES)
    shim.learn_from(2)
    for _ in range(5):
        shim.run(small)
    lines = [
        *("--help", "status", "explain", f"predict cadical {small.name}", "predict cadical large.cnf", "doctor"),
        *("report --out r.html", "export cadical", "pin cadical", "pin cadical --clear", "learn", "dump d", "merge d"),
        *("snapshot s", "snapshot s --delete", "link bin", "completion bash", "profile check cadical"),
        *(f"features {small.name}", "features large.cnf", f"batch cadical --out out {small.name}"),
    ]
    times = {line: [] for line in lines}
    for grow in (lambda _: None, _grow):
        grow(shim)
        subprocess.run(["rm", "-rf", "bin", "out", "d"], cwd=shim.work, check=True)
        for line in lines:
            started = time.perf_counter()
            ended = shim.operator(*line.split())
            times[line].append(f"{time.perf_counter() - started:.2f} s" if not ended.returncode else ended.stderr)
    for line, (little, much) in times.items():
        print(f"{line}: {little} after 7 calls, {much} after {CALLS} in {WORKLOADS} workloads")
    shim.close()


if __name__ == "__main__":
    run_parts(shims, libraries, commands)
