"""Read a scenario of ASlib (Bischl et al., "ASlib: A Benchmark Library for Algorithm Selection") and replay it."""

import csv
import gzip
import math
import re
from collections import defaultdict
from collections.abc import Mapping, Sequence
from pathlib import Path
from random import Random
from typing import Any

from ..core.shapes import Features, Record, Solver
from .ordering import predicted
from .simulator import Simulator

LAG = 0.12  # To refit the model after every race would take minutes a pass.


class Scenario:
    """Only the instances that some algorithm solves. Of a repeated run, the last that ended well counts."""

    def __init__(self, folder: Path) -> None:
        description = (folder / "description.txt").read_text("utf-8-sig")
        if not (cutoff := re.search(r"algorithm_cutoff_time:\s*['\"]?(\d+\.?\d*(?:e\+?\d+)?)", description)):
            raise ValueError(f"{folder / 'description.txt'} has no algorithm_cutoff_time: it is not a runtime scenario")
        self.cutoff = float(cutoff[1])
        _, runs = _read_arff(folder / "algorithm_runs.arff")
        self.algorithms = sorted({run[2] for run in runs})
        self.seconds: dict[str, dict[str, float]] = defaultdict(dict)
        for instance, _, algorithm, seconds, *_, status in runs:
            if status == "ok" and seconds != "?" and float(seconds) < self.cutoff:
                self.seconds[instance][algorithm] = float(seconds)
        self.instances = sorted(self.seconds)
        if not self.instances:
            raise ValueError(f"no algorithm solves any instance of {folder}")

        names, rows = _read_arff(folder / "feature_values.arff")
        known = {row[0]: row[2:] for row in rows}
        self.features: dict[str, Features] = {
            instance: dict(zip(names[2:], map(_number, known.get(instance, ["?"] * len(names[2:]))), strict=True))
            for instance in self.instances
        }

    def single_best(self) -> dict[str, float]:
        """Each instance's seconds under the algorithm with the least total."""
        columns = ({name: runs.get(one, self.cutoff) for name, runs in self.seconds.items()} for one in self.algorithms)
        return min(columns, key=lambda column: sum(column.values()))

    def keys(self, order: str) -> Mapping[str, float | str]:
        """What to sort the instances by. Runtimes, measured or predicted, are the single best algorithm's."""
        if order in ("shuffled", "name"):
            return {name: name if order == "name" else 0 for name in self.instances}
        if order in ("seconds", "predicted"):
            return self.single_best() if order == "seconds" else predicted(self.features, self.single_best())
        if order not in (known := self.features[self.instances[0]]):
            raise ValueError(f"cannot order by {order!r}; use name, seconds, predicted, or one of {', '.join(known)}")
        return {name: features[order] for name, features in self.features.items()}

    def as_solver(self) -> Solver:
        """A solver whose one parameter names the algorithm. None of them is the user's own."""
        space: Any = {"parameters": {"algorithm": {"values": self.algorithms}}, "forbidden": [{"algorithm": None}]}
        solver: Any = {"space": space, "presets": [], "experience": "", "idle_seconds": 0.0}
        return solver  # type: ignore[no-any-return]

    def replay(self, order: Sequence[str], options: dict[str, Any], lanes: int, seed: int) -> list[Record]:
        simulator = Simulator(self.as_solver(), options, min(lanes, len(self.algorithms)), Random(seed), LAG)

        def race(instance: str) -> Record:
            seconds = self.seconds[instance]
            return simulator.race(
                self.features[instance], instance, lambda one: seconds.get(str(one["algorithm"]), math.inf), self.cutoff
            )

        return list(map(race, order))


def _number(text: str) -> float:
    """A missing feature counts as 0."""
    return number if text != "?" and math.isfinite(number := float(text)) else 0.0


def _read_arff(path: Path) -> tuple[list[str], list[list[str]]]:
    """The names of the columns, and the rows."""
    packed = path.with_name(path.name + ".gz")
    content = gzip.decompress(packed.read_bytes()) if packed.exists() and not path.exists() else path.read_bytes()
    head, *data = re.split(r"(?im)^\s*@data\s*$", content.decode("utf-8-sig"), maxsplit=1)
    names = [name.strip("'\"") for name in re.findall(r"(?im)^\s*@attribute\s+('.*?'|\".*?\"|\S+)", head)]
    lines = [line.strip() for line in "".join(data).splitlines() if line.strip()[:1] not in ("", "%")]
    rows = [[cell.strip() for cell in row] for row in csv.reader(lines, quotechar="'", skipinitialspace=True)]
    if not rows:
        raise ValueError(f"{path} has no rows after a @DATA line")
    if odd := next((row for row in rows if len(row) != len(names)), None):
        raise ValueError(f"{path} names {len(names)} attributes, but the row of {odd[0]!r} has {len(odd)}")
    return names, rows
