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
from benchmarks.bench.contenders import CONTENDERS, ENGINES, in_turns, single_engine
from benchmarks.bench.real import LONG_STREAMS, PORTFOLIO_STREAMS, REAL_STREAMS
from benchmarks.bench.streams import STREAMS, Unavailable

FOLDER = Path(".bench").absolute()
REPEATED = ("ours", "no features")  # The others run in the first order only.
IN_TURNS = ("bare", "ours", "portfolio", "one lane", "hindsight", "parallel mode")  # The others follow, one by one.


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


def one_pass(stream, contender, paths):
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        try:
            if contender in CONTENDERS:
                return (yield from CONTENDERS[contender](stream, paths, Path(folder)))
            others = [total_seconds(stream, other) for other in ("bare", *ENGINES[stream.solver])]
            most_seconds = min(report.ENGINE_PATIENCE * total_seconds(stream, "portfolio"), *others)
            return (yield from single_engine(contender, stream, paths, Path(folder), most_seconds))
        except Unavailable as reason:
            if contender == "bare":
                raise
            print(f"{stream.name}, {contender}: skipped: {reason}", flush=True)


def run(stream, contenders, order):
    positions, paths = stream.order(order), stream.write(FOLDER / "instances" / stream.name)
    results = in_turns({one: one_pass(stream, one, [paths[at] for at in positions]) for one in contenders})
    bare = results.get("bare") or json.loads(result_path(stream, "bare", 0).read_text())
    for contender, result in results.items():
        if result:
            require_agreement(stream, contender, result, bare, positions)
            bare_seconds = [bare["seconds"][at] for at in positions]
            result |= {"stream": stream.name, "contender": contender, "bare_seconds": bare_seconds}
            result_path(stream, contender, order).write_text(json.dumps(result))
            seconds = sum(result["seconds"])
            outcome = "given up" if "is_given_up" in result else f"{sum(bare_seconds) / seconds:.2f}x"
            print(f"{stream.name}, {contender}, order {order + 1}: {seconds:.1f} s, {outcome}", flush=True)


def require_agreement(stream, contender, result, bare, positions):
    for position, verdict in zip(positions, result.get("verdicts", ()), strict=False):
        is_stopped = bare["seconds"][position] >= (stream.limit_seconds or math.inf)  # Cbc may then say "infeasible".
        if not is_stopped and not agree(verdict, theirs := bare["verdicts"][position], stream.gap):
            sys.exit(f"{contender} says {verdict} on instance {position} of {stream.name}; the bare solver, {theirs}")


def contenders_of(stream):
    same_solver = ("ours", *stream.rivals) if stream in (*REAL_STREAMS, *LONG_STREAMS, *STREAMS) else ()
    return "bare", *same_solver, *(("portfolio", *ENGINES[stream.solver]) if stream in PORTFOLIO_STREAMS else ())


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    every = [*{one.name: one for one in (*REAL_STREAMS, *PORTFOLIO_STREAMS, *LONG_STREAMS, *STREAMS)}.values()]
    contenders = [*CONTENDERS, *ENGINES["cbc"], *ENGINES["cadical"]]
    parser.add_argument("--streams", nargs="+", choices=[stream.name for stream in every])
    parser.add_argument("--contenders", nargs="+", choices=contenders, default=contenders)
    parser.add_argument("--orders", type=int, default=3)
    arguments = parser.parse_args()
    (FOLDER / "results").mkdir(parents=True, exist_ok=True)
    streams = [stream for stream in every if stream.name in (arguments.streams or [stream.name])]
    for order in range(arguments.orders):
        for stream in (stream for stream in streams if order < stream.most_orders):
            due = [one for one in contenders_of(stream) if one in ("bare", *arguments.contenders)]
            due = [
                one for one in due if (not order or one in REPEATED) and not result_path(stream, one, order).exists()
            ]
            together = [one for one in due if one in IN_TURNS]
            try:
                for group in filter(None, [together, *([one] for one in due if one not in together)]):
                    run(stream, group, order)
            except Unavailable as reason:
                print(f"{stream.name}: skipped: {reason}", flush=True)
    results = [json.loads(path.read_text()) for path in sorted((FOLDER / "results").iterdir())]
    (FOLDER / "report.md").write_text(text := report.tables(results))
    report.plot(results, FOLDER / "streams.svg")
    print(f"\n{text}\nThe plot is in {FOLDER / 'streams.svg'}")


if __name__ == "__main__":
    main()
