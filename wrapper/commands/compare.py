"""`solver-auto compare`."""

import math
import os
import time
from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import click

from ..core.exits import Mistake, StepAside
from ..engines.answer import STOPPED
from ..engines.discovery import MIP_RUNNER, find_binary, not_found
from . import options
from .lookup import catch_up, jobs_for
from .printing import complain, counted, duration, progress, show, times_as_fast, write_page

FEWEST_FOR_INTERVAL = 5


@options.subcommand("solver-auto compare cbc models --out gain.html -- -sec 60 -ratio 0.01", is_passing=True)
@options.solver_argument
@options.files_argument
@click.option("--budget", metavar="TIME", callback=options.budget, help="Stop after this long, as in 90s or 10m.")
@click.option("--fresh", is_flag=True, help="Start the shim from empty state.")
@click.option("--out", type=click.Path(dir_okay=False, path_type=Path), help="Also write a page with a plot.")
@options.workload_option
@options.json_option
def command(solver: str, files: Sequence[Path], passed: list[str], out: Path | None, **how: Any) -> None:
    """Time the shim against the bare solver on your own files.

    FILES are files or folders, or - for a list on stdin. Without any it uses the calls that the `keep` setting has
    kept. After -- give the options that your calls have. Leave the machine idle meanwhile.

    The shim starts from a copy of what has been learned, and your state stays as it is. It exits with 1 if an answer
    differs.
    """
    from ..jobs.comparison import DIFFERENT, open_comparison

    settings, started = options.settings_now(how["workload"], to_write=True), time.monotonic()
    if not (binary := find_binary(solver, settings, dict(os.environ))):
        raise Mistake(not_found(solver, settings))
    if out and not os.access(out.absolute().parent, os.W_OK):
        raise Mistake(f"cannot write {out}; take another folder")
    jobs, pairs, deadline = jobs_for(solver, files, passed, settings), [], started + (how["budget"] or math.inf)
    catch_up(settings)
    with open_comparison(solver, binary, settings, how["fresh"]) as comparison, progress("Comparing", len(jobs)) as bar:
        for number, (name, job) in enumerate(jobs, 1):
            try:
                if not (pair := comparison.run(job, deadline)):
                    break
                pairs.append({"instance": name} | pair)
            except StepAside as reason:
                complain(f"left out {name}, as such a call goes straight to the real solver ({reason})")
            bar(number)
        learner_seconds = comparison.learner.end()
    if not pairs:
        is_late = time.monotonic() > deadline
        raise Mistake("the budget ended before the first instance did; raise it" if is_late else "nothing was compared")
    bare = "HiGHS" if binary == MIP_RUNNER else solver if binary[1:] else os.path.basename(binary[0])
    result: dict[str, Any] = {"shim": f"{solver}-auto", "bare": bare, "given": len(jobs)} | _summary(
        pairs, learner_seconds
    )
    result["verdict"] = " ".join(_verdict(result))
    if out:
        from .charts import comparison_chart

        write_page(out, "comparison.html", result=result, chart=comparison_chart(result))
    show(result, how["as_json"], _verdict)
    if result["answers"].get(DIFFERENT):
        raise SystemExit(1)


def _summary(pairs: list[dict[str, Any]], learner_seconds: float) -> dict[str, Any]:
    from ..jobs.comparison import DIFFERENT
    from ..jobs.stopwatch import interval, resampled_speedups

    bare, ours = ([pair[side]["seconds"] for pair in pairs] for side in ("bare", "ours"))
    limited = [pair["answers"] for pair in pairs if STOPPED in (pair["bare"]["status"], pair["ours"]["status"])]
    answers = Counter(pair["answers"] for pair in pairs)
    return {
        "speedup": round(sum(bare) / sum(ours), 3),
        "interval": interval(resampled_speedups(bare, ours)) if len(pairs) >= FEWEST_FOR_INTERVAL else None,
        "bare_seconds": round(sum(bare), 3),
        "seconds": round(sum(ours), 3),
        "bare_cpu_seconds": round(sum(pair["bare"]["cpu_seconds"] for pair in pairs), 3),
        "cpu_seconds": round(sum(pair["ours"]["cpu_seconds"] for pair in pairs) + learner_seconds, 3),
        "agree": not answers[DIFFERENT],
        "answers": answers,
        "at_limit": Counter(limited),
        "instances": pairs,
    }


def _verdict(result: dict[str, Any]) -> Iterator[str]:
    from ..jobs.comparison import BETTER, DIFFERENT, SAME, UNKNOWN, WORSE

    count, answers, limited = len(result["instances"]), result["answers"], result["at_limit"]
    among = counted(count, "instance") + f" of {result['given']:,}" * (count < result["given"])
    speed = times_as_fast(result["speedup"], result["interval"], f" {result['bare']}")
    yield f"{result['shim']} was {speed} on {among}."
    times, cpu = ([duration(result[side + key]) for side in ("", "bare_")] for key in ("seconds", "cpu_seconds"))
    yield "It took {} against {}, and {} of CPU time against {}.".format(*times, *cpu)
    if different := [pair["instance"] for pair in result["instances"] if pair["answers"] == DIFFERENT]:
        yield f"The answers DIFFER on {', '.join(different)}."
    elif finished := answers[SAME] - limited[SAME]:
        yield f"{'All ' * (finished == count > 1)}{counted(finished, 'answer')} agree{'s' * (finished == 1)}."
    if limited:
        qualities = f"better in {limited[BETTER]}, the same in {limited[SAME]} and worse in {limited[WORSE]}"
        yield f"A limit stopped {counted(limited.total(), 'instance')}; {result['shim']}'s answer was {qualities}."
    if answers[UNKNOWN]:
        yield f"{counted(answers[UNKNOWN], 'call')} went to the real solver."
