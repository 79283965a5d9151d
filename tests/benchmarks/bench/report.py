"""The benchmark's tables, as Markdown, and its plot."""

from statistics import geometric_mean

import numpy as np

from benchmarks.bench.contenders import CONTENDERS, ENGINES
from benchmarks.bench.real import LEARNED_CALLS, LONG_STREAMS, PORTFOLIO_STREAMS, REAL_STREAMS
from benchmarks.bench.streams import STREAMS
from solver_auto.jobs.stopwatch import interval, resampled_speedups

ENGINE_PATIENCE = 1.2  # The target against the best single engine.


def _passes(results, stream, contender):
    return [one for one in results if (one["stream"], one["contender"]) == (stream.name, contender)]


def _title(stream):
    return f"{getattr(stream, 'source', stream.name)}, {stream.solver}"


def _calls(passes, first=0):
    """The bare seconds and the contender's, by [pass, call]."""
    return (np.array([one[key][first:] for one in passes]) for key in ("bare_seconds", "seconds"))


def speedup(passes, first=0):
    bare, ours = _calls(passes, first)
    return bare.sum() / ours.sum()


def learned_speedup(passes, first):
    """From this call on, had our start-up been free."""
    bare, ours = _calls(passes, first)
    return bare.sum() / (ours - [[one["startup_seconds"]] for one in passes]).sum()


def resampled(passes):
    """Speed-ups under a bootstrap over the instances, each with its mean over the passes."""
    bare, ours = _calls(passes)
    return resampled_speedups(np.sort(bare[0]), np.take_along_axis(ours, bare.argsort(axis=1), axis=1).mean(axis=0))


def _interval(samples):
    return "{:.2f} to {:.2f}".format(*interval(samples))


def table(head, rows):
    lines = [head, ["---", *["--:"] * (len(head) - 1)], *rows]
    return "".join(f"| {' | '.join(line)} |\n" for line in lines)


def _streams(results, ours, samples):
    rows = []
    for stream, passes in ours:
        (bare,), (bare_seconds, seconds) = _passes(results, stream, "bare"), _calls(passes)
        rows.append(
            [
                _title(stream),
                f"{sum(bare['seconds']):.0f}",
                f"{speedup(passes):.2f}",
                _interval(samples[stream.name]),
                str(len(passes)),
                f"{speedup(passes, stream.count // 2):.2f}",
                f"{np.mean([one['cpu_seconds'] for one in passes]) / bare['cpu_seconds']:.2f}",
                f"{np.mean([one['learner_share'] for one in passes]):.1%}",
                f"{(seconds - bare_seconds).max():+.1f}",
            ]
        )
    head = "Stream", "Bare, s", "Speed-up", "95% interval", "Orders", "Second half", "CPU, of bare", "Learner"
    return table([*head, "Worst call, s"], rows)


def _rivals(results, among):
    streams = [stream for stream in among if stream.rivals and _passes(results, stream, "bare")]

    def cell(stream, contender):
        if not (passes := _passes(results, stream, contender)):
            return ""
        cpu_share = np.mean([one["cpu_seconds"] for one in passes]) / _passes(results, stream, "bare")[0]["cpu_seconds"]
        return f"{speedup(passes):.2f} ({cpu_share:.1f})"

    rows = [[contender, *(cell(stream, contender) for stream in streams)] for contender in list(CONTENDERS)[1:]]
    return table(
        ["Speed-up (CPU, of bare)", *(stream.name for stream in streams)], [row for row in rows if any(row[1:])]
    )


def _summary(results, ours, samples):
    def mean(streams):
        logs = np.mean([np.log(samples[stream.name]) for stream, _ in streams], axis=0)
        return f"{geometric_mean(speedup(passes) for _, passes in streams):.2f}x ({_interval(np.exp(logs))})"

    def against(*rivals, half=False):
        ratios = [
            speedup(passes, first) / max(speedup(one, first) for one in theirs)
            for stream, passes in ours
            for first in [half * stream.count // 2]
            if all(theirs := [_passes(results, stream, rival) for rival in rivals])
        ]
        return ratios and f"{geometric_mean(ratios):.2f}x"

    def ceiling(streams):
        return f"{geometric_mean(learned_speedup(passes, stream.count // 2) for stream, passes in streams):.2f}x"

    scored = [(stream, passes) for stream, passes in ours if stream.is_scored]
    mips = [
        (stream, passes)
        for stream, passes in scored
        if stream.kind.suffix == ".lp" and not getattr(stream, "is_lp", False)
    ]
    lps, held_out = ([pair for pair in scored if getattr(pair[0], key, False)] for key in ("is_lp", "is_held_out"))
    lone = [speedup(passes) for stream, _ in ours if (passes := _passes(results, stream, "one lane"))]
    within = [
        own <= 2 * bare + 1 for _, passes in scored for bare, own in zip(*map(np.ravel, _calls(passes)), strict=True)
    ]
    timeouts = [
        f"{sum('time' in verdict for verdict in _passes(results, stream, contender)[0]['verdicts'])} {contender}"
        for stream, _ in ours
        for contender in ("ours", "bare")
        if stream.limit_seconds
    ]
    predictions = [one for _, passes in ours for run in passes for one in run["predictions"]]
    held, made = (sum(one[key] for one in predictions) for key in ("held", "made"))
    rows = {
        "Against bare, geometric mean": scored and mean(scored),
        "MIP alone": mips and mean(mips),
        "LPs alone": lps and mean(lps),
        "Held-out streams alone": held_out and mean(held_out),
        "Second halves, without start-up": scored and ceiling(scored),
        "Likewise, MIP alone": mips and ceiling(mips),
        "Worst stream": scored and f"{min(speedup(passes) for _, passes in scored):.2f}x",
        "Against rtac's better method": against("rtac ReACTR", "rtac CPPL"),
        "Second half, against offline-tuned": against("offline-tuned", half=True),
        "With features, against without": against("no features"),
        "One lane, against bare": lone and f"{geometric_mean(lone):.2f}x",
        "Calls within 2x + 1 s of bare": within and f"{np.mean(within):.1%} of {len(within)}",
        "Calls within their 90% interval": made and f"{held / made:.1%} of {made}",
        "Time-outs under a limit": ", ".join(timeouts),
    }
    return table(["Summary", "Measured"], [row for row in rows.items() if row[1]])


def tables(results):
    sections = {"Portfolios": "\n".join(_portfolio(results, solver) for solver in ENGINES)}
    sections |= {"Real streams": _tables(results, REAL_STREAMS), "Long streams": _long_streams(results)}
    sections |= {"Status": _status(results), "Generated streams": _tables(results, STREAMS)}
    return "\n".join(f"## {title}\n\n{text}" for title, text in sections.items())


def _long_streams(results):
    rows = []
    for stream in LONG_STREAMS:
        if passes := _passes(results, stream, "ours"):
            first = LEARNED_CALLS * (stream.count > LEARNED_CALLS)
            cpu_share = sum(passes[0]["call_cpu_seconds"][first:]) / sum(passes[0]["bare_seconds"][first:])
            rivals = (_passes(results, stream, name) for name in ("hindsight", "portfolio"))
            figures = speedup(passes, first), cpu_share, *(speedup(one, first) if one else None for one in rivals)
            rows.append([_title(stream), str(first + 1), *("" if one is None else f"{one:.2f}" for one in figures)])
    head = "Stream", "From call", "Speed-up", "The lanes' CPU, of bare", "Best fixed settings", "The portfolio"
    return table(head, rows)


def _status(results):
    """What it said at the end of each pass, against the stopwatch."""
    passes = [one for one in results if one["contender"] in ("ours", "portfolio")]
    rows = [[one["stream"], one["verdict"], f"{speedup([one]):.2f}"] for one in passes]
    gains = [one for one in passes if one["stream"] not in (stream.name for stream in STREAMS) and speedup([one]) > 1.1]
    samples = [[str(count), *_sampled_whole_runs(gains, count)] for count in (2, 4, 8, 16) if gains]
    head = f"Whole runs of the own settings, on {len(gains)} passes that gain", "Within 25%", "Added to 40 calls"
    return "\n".join([table(["Stream", "Verdict", "Speed-up"], rows), table(head, samples)])


def _sampled_whole_runs(passes, count):
    """Had so many calls, taken at random, let the own settings finish: how true their ratio is, and what that costs."""
    rng, hits, costs = np.random.default_rng(0), [], []
    for one in passes:
        (bare,), (ours,) = _calls([one])
        chosen = rng.permuted(np.tile(np.arange(len(bare)), (1000, 1)), axis=1)[:, :count]
        hits.append(abs(bare[chosen].sum(axis=1) / ours[chosen].sum(axis=1) / speedup([one]) - 1) <= 0.25)
        costs.append(1 + count * np.maximum(bare - ours, 0).mean() / (40 * ours.mean()))
    return f"{np.mean(hits):.0%}", f"{geometric_mean(costs) - 1:.0%}"


def _tables(results, streams):
    ours = [(stream, passes) for stream in streams if (passes := _passes(results, stream, "ours"))]
    samples = {stream.name: resampled(passes) for stream, passes in ours}
    return "\n".join([_summary(results, ours, samples), _streams(results, ours, samples), _rivals(results, streams)])


def _portfolio_speedups(results, solver):
    """For each stream: its portfolio's pass, and the seconds of each single engine that finished."""
    for stream in PORTFOLIO_STREAMS:
        if stream.solver == solver and (passes := _passes(results, stream, "portfolio")):
            singles = {name: _passes(results, stream, name) for name in ENGINES[solver]} | {
                solver: _passes(results, stream, "bare")
            }
            finished = {name: one[0] for name, one in singles.items() if one and "is_given_up" not in one[0]}
            yield stream, passes, {name: sum(one["seconds"]) for name, one in finished.items()}


def _portfolio(results, solver):
    """An engine was given up once it was slower than another, or than `ENGINE_PATIENCE` times the portfolio."""
    rows = []
    for stream, passes, singles in _portfolio_speedups(results, solver):
        best, seconds = min(singles, key=singles.get), sum(passes[0]["seconds"])
        is_beyond = singles[best] >= ENGINE_PATIENCE * seconds
        against = f"over {ENGINE_PATIENCE}" if is_beyond else f"{singles[best] / seconds:.2f} ({best})"
        title = stream.source + " (held out)" * stream.is_held_out
        rows.append([title, f"{singles[solver]:.0f}", f"{speedup(passes):.2f}", _interval(resampled(passes)), against])
    return table([f"Against {solver}", "Bare, s", "Speed-up", "95% interval", "Against the best engine"], rows)


def plot(results, path):
    """A dot for each real stream."""
    import matplotlib
    from matplotlib.figure import Figure

    rows = {
        "the same solver": [speedup(one) for stream in REAL_STREAMS if (one := _passes(results, stream, "ours"))],
        "sat-auto, against CaDiCaL": [speedup(passes) for _, passes, _ in _portfolio_speedups(results, "cadical")],
        "mip-auto, against cbc": [speedup(passes) for _, passes, _ in _portfolio_speedups(results, "cbc")],
    }
    axes = Figure(figsize=(6.5, 1.7), layout="constrained").add_subplot(xscale="log", ylim=(-0.5, 2.5))
    axes.axvline(1, color="grey", linewidth=1)
    for row, speedups in enumerate(rows.values()):
        axes.plot(speedups, [row] * len(speedups), "o", color="#2563b0", alpha=0.6)
    axes.set_yticks(range(len(rows)), rows)
    axes.set_xticks(ticks := [1, 2, 5, 10, 20], [f"{tick}x" for tick in ticks])
    axes.minorticks_off()
    axes.spines[["top", "right", "left"]].set_visible(False)
    with matplotlib.rc_context({"svg.fonttype": "none"}):
        axes.figure.savefig(path, metadata={"Date": None, "Creator": None, "Format": None, "Type": None})
