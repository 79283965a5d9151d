"""Which mechanisms of the call policy pay on real streams. The machine must be otherwise idle.

PYTHONPATH=tests python -m benchmarks.ablation [STREAM ...]

Sixteen copies of the installed package take turns on each stream. Each mechanism is off in eight of them, and any two
are off together in four (a Hadamard design). So every pass counts for every mechanism, which halves the noise.
"""

import argparse
import compileall
import math
import shutil
import sysconfig
import tempfile
import venv
from pathlib import Path

import numpy as np

import solver_auto
from benchmarks.bench.contenders import in_turns, shim
from benchmarks.bench.real import REAL_STREAMS
from support.harness import SCRIPTS

COPIES, CALLS = 16, 30
# Each with its module, and the line that switches it off there.
MECHANISMS = {
    "The own settings race until they have lost": ("methods/hardness/chooser", "OWN_RACES = 0"),
    "Tempered draws": ("methods/hardness/chooser", "TEMPERING = 1"),
    "Holding back a lane that has not paid": ("methods/hardness/chooser", "RETEST_CHANCE = 1"),
    "A late lane on short solves": ("methods/hardness/chooser", "TRIVIAL_SECONDS = READING_CHECKS = 0"),
    "The escape hatch": ("methods/chooser", "EARLIEST_HATCH_SECONDS = 1e9"),
    "Reading before a challenger starts": ("race/schedule", "_read_first = lambda *_: None"),
    "Phases from the logs": ("methods/hardness/prior", "PHASE_SAVING = PHASE_DOUBT = 0"),
    "The prior's cost of a change": ("methods/hardness/prior", "TOLL = 0"),
    "Priors from the nearest families": ("methods/hardness/prior", "AVERAGE_WEIGHT = 1e9"),
    "Offspring": ("methods/hardness/pool", "BROOD = 0"),
    "Nothing, to show the noise": ("__init__", ""),
}
# A learner waits through fifteen other turns. It must not take that for the end of the stream.
PATIENT_LEARNER = "learner/background", "SHORTEST_LINGER_SECONDS = LONGEST_LINGER_SECONDS = 1e9"


def design():
    """By [copy, mechanism]: whether it is off. The first copy has them all."""
    columns = range(1, len(MECHANISMS) + 1)
    return np.array([[(row & column).bit_count() % 2 for column in columns] for row in range(COPIES)], dtype=bool)


def changed_copy(folder, changes, solver):
    """An environment with its own solver_auto, and our other packages. Returns its shim."""
    venv.create(folder, symlinks=True)
    packages = Path(sysconfig.get_path("purelib", vars={"base": folder}))
    (packages / "ours.pth").write_text(sysconfig.get_path("purelib"))
    package = shutil.copytree(Path(solver_auto.__file__).parent, packages / "solver_auto")
    for module, line in changes:
        path = package / f"{module}.py"
        source, guard, ending = path.read_text().partition('if __name__ == "__main__":')
        if line and line.split()[0] not in source:
            raise LookupError(f"{module} has no {line.split()[0]}")
        path.write_text(f"{source}\n{line}\n{guard}{ending}")
    compileall.compile_dir(package, quiet=1)
    (folder / "bin/solver-auto").write_text(f"#!{folder}/bin/python\n")  # A shim finds its Python here.
    return shutil.copy(SCRIPTS / f"{solver}-auto", folder / "bin")


def log_savings(stream, folder):
    """For each mechanism: the log of the stream's seconds without it, over those with it."""
    paths, passes = stream.write(folder / "instances")[:CALLS], {}
    for number, is_off in enumerate(design()):
        changes = [change for change, off in zip(MECHANISMS.values(), is_off, strict=True) if off]
        program = changed_copy(folder / f"copy{number}", [PATIENT_LEARNER, *changes], stream.solver)
        (work := folder / f"work{number}").mkdir()
        passes[number] = shim(stream, paths, work, program=program)
    results = in_turns(passes)
    totals = np.array([sum(results[number]["seconds"]) for number in passes])
    print(stream.name, *totals.round(1), flush=True)
    return [np.log(totals[is_off]).mean() - np.log(totals[~is_off]).mean() for is_off in design().T]


def main():
    streams = {stream.name: stream for stream in REAL_STREAMS}
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("streams", nargs="*", choices=streams)
    names, savings = parser.parse_args().streams or ["prize-highs", "miter-epfl-cadical", "plan-ipc-cadical"], []
    for name in names:
        with tempfile.TemporaryDirectory() as folder:
            savings.append(log_savings(streams[name], Path(folder)))
    print("| Speed-up from |", *(f"{name} |" for name in names), "Geometric mean |")
    for mechanism, logs in zip(MECHANISMS, np.transpose(savings), strict=True):
        print(f"| {mechanism} |", *(f"{math.exp(one):.2f} |" for one in (*logs, logs.mean())))


if __name__ == "__main__":
    main()
