"""Run streams through the installed commands and their rivals, and report. The machine must be otherwise idle.

Each finished pass is kept in `.bench/results`, and a later run goes on from there. Delete that folder to start anew.
"""

import argparse
import json
import math
import sys
import tempfile
from pathlib import Path

from benchmarks.bench import report
from benchmarks.bench.contenders import CONTENDERS, ENGINES, single_engine
from benchmarks.bench.real import PORTFOLIO_STREAMS, REAL_STREAMS
from benchmarks.bench.streams import STREAMS, Unavailable

FOLDER = Path(".bench").absolute()
REPEATED = ("ours", "no features")  # The others run in the first order only.


def result_path(stream, contender, order):
    return FOLDER / "results" / f"{stream.name}.{contender}.{order}.json"


def total_seconds(stream, contender):
    path = result_path(stream, contender, 0)
    return sum(json.loads(path.read_text())["seconds"]) if path.exists() else math.inf


def agree(verdict, bare, gap):
    """Two optima may differ by the solver's gap. At a time limit there is nothing to compare."""
    if {"time", "c UNKNOWN"} & {*verdict, *bare}:
        return True
    if len(verdict) == len(bare) == 2 and verdict[0] == bare[0] == "optimal":
        return math.isclose(verdict[1], bare[1], rel_tol=2e-4 + (gap or 0), abs_tol=1e-6)
    return verdict == bare and bool(bare)


def run(stream, contender, order):
    positions, paths = stream.order(order), stream.write(FOLDER / "instances" / stream.name)
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        job = stream, [paths[position] for position in positions], Path(folder)
        if contender in CONTENDERS:
            result = CONTENDERS[contender](*job)
        else:
            others = [total_seconds(stream, other) for other in ("bare", *ENGINES[stream.solver])]
            most_seconds = min(report.ENGINE_PATIENCE * total_seconds(stream, "portfolio"), *others)
            result = single_engine(contender, *job, most_seconds)
    bare = result if contender == "bare" else json.loads(result_path(stream, "bare", 0).read_text())
    for position, verdict in zip(positions, result.get("verdicts", ()), strict=False):
        is_stopped = bare["seconds"][position] >= (stream.limit_seconds or math.inf)  # Cbc may then say "infeasible".
        if not is_stopped and not agree(verdict, bare["verdicts"][position], stream.gap):
            sys.exit(f"{contender} says {verdict} on {paths[position]}; the bare solver, {bare['verdicts'][position]}")
    result |= {"stream": stream.name, "contender": contender, "bare_seconds": [bare["seconds"][at] for at in positions]}
    result_path(stream, contender, order).write_text(json.dumps(result))
    seconds = sum(result["seconds"])
    return f"{seconds:.1f} s, " + ("given up" if "is_given_up" in result else f"{sum(bare['seconds']) / seconds:.2f}x")


def contenders_of(stream):
    same_solver = ("ours", *stream.rivals) if stream in (*REAL_STREAMS, *STREAMS) else ()
    return "bare", *same_solver, *(("portfolio", *ENGINES[stream.solver]) if stream in PORTFOLIO_STREAMS else ())


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    every = [*{stream.name: stream for stream in (*REAL_STREAMS, *PORTFOLIO_STREAMS, *STREAMS)}.values()]
    contenders = [*CONTENDERS, *ENGINES["cbc"], *ENGINES["cadical"]]
    parser.add_argument("--streams", nargs="+", choices=[stream.name for stream in every])
    parser.add_argument("--contenders", nargs="+", choices=contenders, default=contenders)
    parser.add_argument("--orders", type=int, default=3)
    arguments = parser.parse_args()
    (FOLDER / "results").mkdir(parents=True, exist_ok=True)
    streams = [stream for stream in every if stream.name in (arguments.streams or [stream.name])]
    for order in range(arguments.orders):
        for stream in (stream for stream in streams if order < stream.most_orders):
            for contender in contenders_of(stream):
                is_wanted = contender in ("bare", *arguments.contenders) and (order == 0 or contender in REPEATED)
                if is_wanted and not result_path(stream, contender, order).exists():
                    try:
                        outcome = run(stream, contender, order)
                    except Unavailable as reason:
                        outcome = f"skipped: {reason}"
                    print(f"{stream.name}, {contender}, order {order + 1}: {outcome}", flush=True)
    results = [json.loads(path.read_text()) for path in sorted((FOLDER / "results").iterdir())]
    (FOLDER / "report.md").write_text(text := report.tables(results))
    report.plot(results, FOLDER / "streams.svg")
    print(f"\n{text}\nThe plot is in {FOLDER / 'streams.svg'}")


if __name__ == "__main__":
    main()
