"""The thesis's experiments of sections 4.2.5 and 4.3.5, through the installed commands, at two lanes."""

import json
import tempfile
from pathlib import Path

from benchmarks.bench.contenders import alone, real_solver, shim
from benchmarks.bench.report import table
from benchmarks.bench.streams import STREAMS, Stream

TRAINING = 50
_BENCH = {stream.name: stream for stream in STREAMS}
PAIRS = [
    _BENCH["regions"],
    Stream("arbitrary", "cplex", lambda position: ("arbitrary", 1.2)),
    Stream("circuit", "lingeling", lambda position: ("circuit", 0.9)),
    Stream("k3", "clasp", lambda position: ("k3", 1.05)),
    _BENCH["rooks"],
    _BENCH["sat5"],
]


def _seconds(folder, stream, label, paths, **settings):
    kept = folder / f"{stream.name}.{label}.json"
    if not kept.exists():
        with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as scratch:
            run = real_solver if label == "bare" else shim
            kept.write_text(json.dumps(alone(run(stream, paths, Path(scratch), **settings))["seconds"]))
    return json.loads(kept.read_text())


def tables(folder):
    rows, folder = [], folder / "live"
    for stream in PAIRS:
        paths, training = (
            stream.write(folder / stream.name),
            stream.write(folder / f"{stream.name}-training", TRAINING, 1),
        )
        bare = sum(_seconds(folder, stream, "bare", paths))
        react, reactr = (_seconds(folder, stream, name, paths, strategy=name, lanes=2) for name in ("react", "reactr"))
        merged = _seconds(folder, stream, "merged", training + paths, strategy="reactr", lanes=2)
        times = react, reactr, merged[TRAINING:], merged, _seconds(folder, stream, "default", paths)
        rows.append([f"{stream.solver}, {stream.name}", f"{bare:.0f}", *(f"{bare / sum(one):.2f}" for one in times)])
    return table(["Speed-up", "Bare, s", "ReACT", "ReACTR", "Merged", "Merged, with its pass", "Our default"], rows)
