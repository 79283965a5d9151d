"""Write the real streams that come as no archive, from clones of the repositories that docs/streams.md names.

PYTHONPATH=tests python -m benchmarks.bench.sources STREAM CLONE

It needs git, and for some streams minizinc, scip, glpsol, pypsa or pyperplan 2.1. The clone may be bare.
For `dispatch`, CLONE is the folder of the stream `uc-rts-18h`.
"""

import argparse
import contextlib
import fnmatch
import gzip
import lzma
import math
import re
import shutil
import subprocess
import tempfile
from pathlib import Path
from random import Random

import highspy

from benchmarks.bench.real import FOLDER

MINIZINC_COMMIT = "26bcd0a78433025f7b6896a6fa8caf128795760b"  # Later commits have fewer instances of these models.
MINIZINC_STREAMS = {
    "packing": ("2DBinPacking/2DLevelPacking.mzn", "*/Class[158]_40_*"),
    "roster": ("roster/roster_model.mzn", "*_?.dzn", "*_1?.dzn"),
    "radiation": ("radiation/radiation.mzn", "*/0*", "*/i?-*", "*/m0*"),
    "nurses": ("nsp/nsp_1.mzn", "*/period_28/*"),
    "ships": ("ship-schedule/ship-schedule.mip.mzn", "*/[345]Ships*"),
    "packing-180": ("2DBinPacking/2DLevelPacking.mzn", "*/Class*_[24]0_*"),
    "cutstock": ("cutstock/cutstock.mzn", "*/type0[1-4]*"),
    "depots": ("fast-food/fastfood.mzn", "*"),
    "jobshop": ("jobshop/jobshop.mzn", "*_la0[1-5].dzn"),
}
WORKSHOP_STREAMS = {"workshop": "datasets/vary_rhs/series_2", "workshop-costs": "datasets/vary_obj/series_2"}
SATLIB_STREAMS = {
    "satplan": ("*/planning/*/*.cnf.xz", "*/beijing/?blocks*"),
    "schedules": ("*/beijing/e?ddr2-*",),
}
PLANNING_STREAMS = {"logistics": (range(1, 11), (11, 12, 13)), "miconic": ((6, 7), (17, 18, 19))}  # Tasks, horizons.
MOST_ROWS = {"depots": 1000}  # CPLEX's community edition takes no more.
COUNT, LONG_COUNT = 30, 180


def _run(*words):
    return subprocess.run(words, check=True, capture_output=True).stdout


def _listing(clone, folder, commit="HEAD"):
    return _run("git", "-C", clone, "ls-tree", "-r", "--name-only", commit, folder).decode().splitlines()


def _check_out(clone, path, commit="HEAD"):
    """Into the working folder."""
    (copy := Path(Path(path).name)).write_bytes(_run("git", "-C", clone, "show", f"{commit}:{path}"))
    return copy


def _read(path):
    highs = highspy.Highs()
    highs.silent()
    highs.readModel(str(path))
    return highs


def minizinc(clone, folder, count, model, *patterns):
    listing = _listing(clone, Path(model).parent, MINIZINC_COMMIT)
    chosen = {path for pattern in patterns for path in fnmatch.filter(listing, pattern)}
    for rules in fnmatch.filter(listing, "*.rules"):  # The model includes them.
        _check_out(clone, rules, MINIZINC_COMMIT)
    paths = sorted(path for path in chosen if path.endswith(".dzn"))
    if count > COUNT:  # So that the end of a long stream is like its start.
        Random(0).shuffle(paths)
    number = 0
    for path in paths:
        if number == count:
            break
        inputs = [_check_out(clone, one, MINIZINC_COMMIT) for one in (model, path)]
        _run("minizinc", "--compile", "--solver", "org.minizinc.mzn-fzn", "-G", "linear", "--fzn", "flat.fzn", *inputs)
        _run("scip", "-c", "read flat.fzn", "-c", "write genproblem flat.mps", "-c", "quit")
        if _read("flat.mps").getNumRow() <= MOST_ROWS.get(folder.name, math.inf):
            shutil.move("flat.mps", folder / f"{number:03}-{Path(path).stem}.mps")
            number += 1


def workshop(clone, folder, count):
    listing = _listing(clone, WORKSHOP_STREAMS[folder.name])
    for path in sorted(fnmatch.filter(listing, "*.mps.gz"))[:count]:
        (folder / Path(path).stem).write_bytes(gzip.decompress(_check_out(clone, path).read_bytes()))


def satlib(clone, folder, count):
    listing = _listing(clone, "cnf_lib/SATLIB")
    for path in sorted(path for one in SATLIB_STREAMS[folder.name] for path in fnmatch.filter(listing, one))[:count]:
        (folder / Path(path).stem).write_bytes(lzma.decompress(_check_out(clone, path).read_bytes()))


def scigrid(clone, folder, count):
    import pypsa

    saved = _check_out(clone, "examples/networks/scigrid-de/scigrid-de.nc")
    for scenario in range(count):
        grid, rng = pypsa.Network(saved), Random(scenario)
        grid.set_snapshots(grid.snapshots[::2])
        grid.lines["s_max_pu"] = 0.7
        grid.lines.loc[["316", "527", "602"], "s_nom"] = 1715  # As in the example, which is otherwise infeasible.
        grid.loads_t.p_set *= rng.uniform(0.88, 1)
        grid.generators_t.p_max_pu *= [rng.uniform(0.8, 1.1) for _ in grid.generators_t.p_max_pu]
        grid.optimize.create_model().to_file(folder / f"forecast{scenario:02}.lp", progress=False)


def dispatch(source, folder, count):
    for path in sorted(source.iterdir())[:count]:
        relaxation = (highs := _read(path)).getLp()
        relaxation.integrality_ = []
        highs.passModel(relaxation)
        highs.writeModel(str(folder / f"{path.stem}.mps"))


def osemosys(clone, folder, count):
    model, data = (_check_out(clone, path) for path in ("src/osemosys_fast.txt", "tests/simplicity.txt"))
    for scenario in range(count):
        Path("scenario.txt").write_text(_with_moved_rows(data.read_text(), Random(scenario)))
        _run("glpsol", "--check", "-m", model, "-d", "scenario.txt", "--wlp", folder / f"scenario{scenario:03}.lp")


def _with_moved_rows(data, rng):
    def row(found):
        factor = rng.uniform(0.85, 1.15)
        return " ".join([found[1], *(f"{float(value) * factor:.6g}" for value in found[2].split())])

    tables = r"param (CapitalCost|\w+AnnualDemand) [^;]*"
    return re.sub(tables, lambda table: re.sub(r"(?m)^([A-Z]\w*)([ \t\d.]+)$", row, table[0]), data)


def planning(clone, folder, count):
    from pyperplan import planner
    from pyperplan.search import minisat, sat

    numbers, horizons = PLANNING_STREAMS[folder.name]
    for number in numbers:
        files = (_check_out(clone, f"benchmarks/{folder.name}/{name}.pddl") for name in ("domain", f"task{number:02}"))
        task = planner._ground(planner._parse(*files))
        task.operators.sort(key=lambda operator: operator.name)
        for horizon in horizons:
            (writer := minisat.CnfWriter()).write(sat.get_plan_formula(task, horizon))
            clauses = Path(minisat.INPUT).read_text().splitlines(keepends=True)
            header = f"p cnf {next(writer.count) - 1} {len(clauses)}\n"
            (folder / f"task{number:02}-h{horizon}.cnf").write_text("".join([header, *clauses]))


if __name__ == "__main__":
    writers = {writer.__name__: writer for writer in (scigrid, dispatch, osemosys)}
    writers |= dict.fromkeys(WORKSHOP_STREAMS, workshop) | dict.fromkeys(SATLIB_STREAMS, satlib)
    writers |= dict.fromkeys(PLANNING_STREAMS, planning)
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("stream", choices=[*MINIZINC_STREAMS, *writers, "osemosys-180"])
    parser.add_argument("clone", type=lambda text: Path(text).resolve())
    arguments = parser.parse_args()
    (target := FOLDER / arguments.stream).mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory() as work, contextlib.chdir(work):
        name = arguments.stream.removesuffix(f"-{LONG_COUNT}")
        count = COUNT if name == arguments.stream else LONG_COUNT
        writers.get(name, minizinc)(arguments.clone, target, count, *MINIZINC_STREAMS.get(arguments.stream, ()))
