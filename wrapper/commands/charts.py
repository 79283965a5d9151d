"""The charts of `report` and `compare`, as inline SVG."""

import contextlib
import io
import os
from collections.abc import Callable, Iterator
from random import Random
from typing import Any, NamedTuple

import matplotlib
import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import LogLocator, MaxNLocator, NullFormatter

from ..core.shapes import Snapshot
from ..core.space import tunable
from ..learner.fold import fitted_solver
from ..methods.evidence import answer_seconds
from ..methods.hardness.learner import fit_model
from ..methods.hardness.terms import corners
from ..methods.options import Options
from ..state.home import Home

BLUE, ORANGE, GREY = "#2563b0", "#d0701f", "#8a94a3"
MOST_PARAMETERS = 10
_STYLE: Any = {"svg.fonttype": "none", "font.size": 9, "text.parse_math": False, "legend.frameon": False}
_STYLE |= {"axes.spines.top": False, "axes.spines.right": False, "axes.edgecolor": GREY}


class Chart(NamedTuple):
    title: str
    note: str
    svg: str


def charts(snapshot: Snapshot, workload: dict[str, Any], home: Home) -> Iterator[Chart]:
    """Those for which there is something to draw. Each function's docstring is its title and its note."""
    for draw in (_time, _saving, _leaders, _importance, _accuracy, _drift):
        with contextlib.suppress(_TooLittle):
            yield _drawn(draw, snapshot, workload, home)


def comparison_chart(result: dict[str, Any]) -> Chart:
    return _drawn(_totals, result)


def _drawn(draw: Callable[..., None], *data: Any) -> Chart:
    with matplotlib.rc_context(_STYLE | {"svg.hashsalt": os.urandom(4).hex()}):
        figure = Figure(figsize=(4.2, 2.8))
        draw(figure.add_axes((0.2, 0.17, 0.76, 0.79)), *data)
        figure.savefig(
            text := io.StringIO(), format="svg", metadata=dict.fromkeys(["Creator", "Date", "Format", "Type"])
        )
    title, _, note = (draw.__doc__ or "").partition(". ")
    return Chart(title, note, text.getvalue()[text.getvalue().index("<svg") :])


def _totals(axes: Axes, result: dict[str, Any]) -> None:
    """Total time. After each instance, in the order in which they ran. Lower is better."""
    for side, name, colour in (("bare", result["bare"], GREY), ("ours", result["shim"], BLUE)):
        axes.plot(np.cumsum([0, *(pair[side]["seconds"] for pair in result["instances"])]), color=colour, label=name)
    axes.xaxis.set_major_locator(MaxNLocator(5, integer=True))
    axes.set(xlabel="Instances", ylabel="Seconds", xlim=(0, None), ylim=(0, None))
    axes.legend(loc="upper left")


class _TooLittle(Exception):
    pass


def _series(axes: Axes, snapshot: Snapshot, *names: str) -> list[Any]:
    """Running sums, from 0, against the number of calls."""
    if not snapshot["history"]:
        raise _TooLittle
    axes.set_xlabel("Calls")
    axes.xaxis.set_major_locator(MaxNLocator(5, integer=True))
    return [np.array([0, *(moment["tally"][name] for moment in snapshot["history"])]) for name in ("calls", *names)]


def _logarithmic(*directions: Any) -> None:
    for axis in directions:
        axis.axes.set(**{f"{axis.axis_name}scale": "log"})
        low, high = axis.get_data_interval()
        axis.set_major_locator(LogLocator(subs=(1,) if high > 300 * low else (1, 2, 5)))
        axis.set_major_formatter("{x:g}")
        axis.set_minor_formatter(NullFormatter())


def _time(axes: Axes, snapshot: Snapshot, *_: Any) -> None:
    """Time per call. Start-up included. In a long history, each point is the mean of several calls."""
    calls, seconds = _series(axes, snapshot, "seconds")
    axes.plot(calls[1:], np.diff(seconds) / np.diff(calls), ".", color=BLUE)
    axes.set(ylabel="Seconds", ylim=(0, None))


def _saving(axes: Axes, snapshot: Snapshot, workload: dict[str, Any], *_: Any) -> None:
    """Cumulative time. That of your own settings is an estimate, with its 90% interval."""
    calls, seconds = _series(axes, snapshot, "seconds")
    axes.plot(calls, seconds, color=BLUE, label=f"{workload['solver']}-auto")
    if workload["speedup"]:
        low, high = (ratio * seconds for ratio in workload["speedup_interval"])
        axes.fill_between(calls, low, high, color=GREY, alpha=0.2, linewidth=0)
        axes.plot(calls, workload["speedup"] * seconds, color=GREY, label="your own settings")
    axes.set(ylabel="Seconds")
    axes.legend(loc="best")


def _leaders(axes: Axes, snapshot: Snapshot, *_: Any) -> None:
    """Leaderboard over time. The ratings of the configurations that stayed longest among the top four."""
    (calls,), boards = _series(axes, snapshot), [moment["leaders"] for moment in snapshot["history"]]
    ids = [name for board in boards for name in board]
    if not ids:
        raise _TooLittle
    for rank, name in enumerate(sorted(set(ids), key=lambda name: (-ids.count(name), name))[:20]):
        style: Any = {"label": name[:4]} if rank < 5 else {"color": GREY, "alpha": 0.4, "zorder": 1}
        axes.plot(calls[1:], [board.get(name, np.nan) for board in boards], ".-", markersize=3, linewidth=1, **style)
    axes.set(ylabel="Rating")
    axes.margins(y=0.2)
    axes.legend(loc="upper center", ncols=5, columnspacing=0.8, handlelength=1, handletextpad=0.3)


def _importance(axes: Axes, snapshot: Snapshot, workload: dict[str, Any], home: Home) -> None:
    """Parameter importance. The model's runtime at each one's best and worst value, as a share of the default's."""
    options, solver = Options(workload["strategy"]), fitted_solver(home, snapshot)
    if options.method != "model" or not solver or not snapshot["races"]:
        raise _TooLittle
    space = tunable(solver["space"], workload["pinned"], options.parameters)
    model = fit_model(snapshot, solver, space, Random(0))
    weights, ranges = model.term_weights(model.points.mean(axis=0))[0], {}
    for name, parameter in space["parameters"].items():
        effects = np.exp(model.prior.terms([{}, *({name: value} for value in corners(parameter))]) @ weights)
        ranges[name] = effects.min(), effects.max()
    names = sorted(ranges, key=lambda name: ranges[name][1] / ranges[name][0])[-MOST_PARAMETERS:]
    for side, colour in enumerate((BLUE, ORANGE)):
        axes.barh(range(len(names)), [ranges[name][side] - 1 for name in names], left=1, color=colour)
    axes.set_yticks(range(len(names)), [name if len(name) < 27 else "…" + name[-25:] for name in names], size=8)
    axes.xaxis.set_major_locator(MaxNLocator(4))
    axes.xaxis.set_major_formatter("{x:.0%}")
    axes.set_position((0.42, 0.17, 0.53, 0.79))


def _accuracy(axes: Axes, snapshot: Snapshot, *_: Any) -> None:
    """Predicted against actual. Recent calls, each predicted before it ran. Orange ones fell outside their interval."""
    known = [
        (*race["predicted"], took)
        for race in snapshot["races"]
        if "predicted" in race and (took := answer_seconds(race))
    ]
    if not known:
        raise _TooLittle
    low, predicted, high, actual = np.maximum(np.array(known).T, 1e-4)
    ends = [min(*predicted, *actual) / 1.5, max(*predicted, *actual) * 1.5]
    axes.plot(ends, ends, color=GREY, linewidth=1)
    for colour, shown in ((BLUE, (low <= actual) & (actual <= high)), (ORANGE, (actual < low) | (high < actual))):
        axes.plot(predicted[shown], actual[shown], ".", color=colour, alpha=0.7)
    _logarithmic(axes.xaxis, axes.yaxis)
    axes.set(xlabel="Predicted seconds", ylabel="Actual seconds")


def _drift(axes: Axes, snapshot: Snapshot, *_: Any) -> None:
    """Drift. Actual over predicted time. A line that leaves 1 means that instances or hosts have changed."""
    calls, counts, errors = _series(axes, snapshot, "predictions", "error")
    if not counts[-1]:
        raise _TooLittle
    for window, style, colour in ((1, ".", GREY), (10, "-", BLUE)):
        before = np.maximum(np.arange(len(calls)) - window, 0)
        known = counts > counts[before]
        axes.plot(
            calls[known],
            np.exp((errors - errors[before])[known] / (counts - counts[before])[known]),
            style,
            color=colour,
        )
    axes.plot([0, calls[-1]], [1, 1], color=GREY, linewidth=1)
    axes.update_datalim([(0, 0.5), (0, 2)])
    _logarithmic(axes.yaxis)
    axes.autoscale_view()
