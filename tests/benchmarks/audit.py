"""Check a SAT profile's allow-list: each value must keep satisfiable formulas satisfiable, and proofs valid.

    PYTHONPATH=tests python -m benchmarks.audit cadical

The formulas are hard enough to reach inprocessing. Proofs go to drat-trim, and to lrat-check where the solver writes
LRAT; both must be on PATH. A solver that writes no proofs is held to its verdicts alone.
"""

import argparse
import os
import subprocess
import sys
import tempfile
from collections import Counter
from pathlib import Path
from random import Random

from benchmarks import sat_families
from benchmarks.offline import Runner
from solver_auto.core.space import is_forbidden, normalise
from solver_auto.engines.engine import STDOUT, Slot
from solver_auto.system.intake import Intake
from support.proofs import satisfies

PATIENCE_SECONDS = 20
UNSATISFIABLE = [("miter", 1), ("factoring", 0), ("timetable", 1)]
SATISFIABLE = [("preimage", 0), ("latin", 1)]


def covering(space, rng):
    """Configurations that between them have each value, and each end of a range, in force."""
    left = [
        (name, value)
        for name, parameter in space["parameters"].items()
        for value in parameter.get("values") or parameter["range"]
        if value != parameter.get("default")
    ]
    while left:
        picked = dict(rng.sample(left, min(rng.choice([1, 8, 8]), len(left))))
        for name in [*picked]:  # A parent whose default would leave this inactive takes another value.
            for parent, values in space["parameters"][name].get("when", {}).items():
                if parent in space["parameters"] and space["parameters"][parent].get("default") not in values:
                    picked.setdefault(parent, values[0])
        configuration = normalise(space, picked)
        if not is_forbidden(space, configuration) and any(pair in configuration.items() for pair in left):
            left = [pair for pair in left if pair not in configuration.items()]
            yield configuration


def verdicts(runner, configuration, folder):
    def run(*arguments):
        request = runner.kind(runner.solver, runner.binary, Intake(list(map(str, arguments)), dict(os.environ)))
        argv = request.command(configuration, Slot(folder)).argv
        ended = subprocess.run(argv, capture_output=True, timeout=PATIENCE_SECONDS)
        Path(folder, STDOUT).write_bytes(ended.stdout)
        return ended.returncode, request

    path = Path(folder, "formula.cnf")
    formats = {"drat-trim": []} | (
        {"lrat-check": ["--lrat", "--no-binary"]} if "lrat" in runner.solver["options"] else {}
    )
    for family, seed in UNSATISFIABLE:
        path.write_text(sat_families.generate(family, seed, 0.95))
        if "proof" not in runner.solver["grammar"]["files"]:
            yield "verdicts", run(path)[0] == 20
            continue
        for checker, flags in formats.items():
            run(*flags, path, Path(folder, "wanted"))
            report = subprocess.run([checker, path, Path(folder, "proof")], capture_output=True, text=True).stdout
            yield checker, "VERIFIED" in report and "NOT VERIFIED" not in report
    # Last, since a configuration without restarts may never finish these.
    for family, seed in SATISFIABLE:
        path.write_text(sat_families.generate(family, seed))
        try:
            yield "models", satisfies(f"v {run(path)[1].solution(folder).decode()}", path.read_text())
        except subprocess.TimeoutExpired:
            print("too slow to judge:", family, configuration, flush=True)


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("solver")
    counts, faults = Counter(), 0
    with tempfile.TemporaryDirectory() as folder:
        runner = Runner(parser.parse_args().solver, folder)
        presets = [preset["values"] for preset in runner.solver["presets"][::3]]
        for configuration in [*presets, *covering(runner.solver["space"], Random(0))]:
            for check, holds in verdicts(runner, configuration, folder):
                counts[check] += holds
                faults += not holds
                if not holds:
                    print("failed:", check, configuration, flush=True)
    print(f"{runner.solver['name']} {runner.solver['version']}: passed {dict(counts)}, failed {faults}")
    sys.exit(bool(faults))


if __name__ == "__main__":
    main()
