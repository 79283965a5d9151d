"""`solver-auto predict`."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

import click

from ..core.exits import Mistake, StepAside
from ..instances.instance import Unreadable
from ..methods.chooser import features_for
from ..methods.registry import read_plan
from .lookup import catch_up, configurator_for, main_workload
from .options import json_option, settings_now, solver_argument, subcommand, workload_option
from .printing import duration, show, table, values


@subcommand("solver-auto predict cbc model.lp -- -ratio 0.01", is_passing=True)
@solver_argument
@click.argument("file", type=click.Path(path_type=Path))
@workload_option
@json_option
def command(solver: str, file: Path, workload: str | None, as_json: bool, passed: list[str]) -> None:
    """Predict the runtime and the best parameters.

    Nothing is solved. The interval is meant to hold nine times in ten; `status` shows how often it has.
    """
    settings = settings_now(workload)
    home = catch_up(settings)
    configurator = configurator_for(solver, file, passed, settings, may_start_warm=True)
    pinned = configurator.workload["pinned"]
    usual = None if configurator.plan or passed else main_workload(solver, settings, home)
    if usual and usual["workload"].get("problem") == configurator.workload.get("problem"):
        configurator.plan, pinned = read_plan(home, usual["workload"]), usual["workload"]["pinned"]
    instance = configurator.request.instance
    try:
        features = features_for(configurator.options, instance.features, lambda size: instance.load().feature_set(size))
        chooser = configurator.chooser(features)
    except Unreadable, StepAside:
        raise Mistake(f"we cannot read {file}; see whether {solver} can") from None
    best = next(chooser.picks(1)).configuration
    own = chooser.forecast({})
    forecast = chooser.forecast(best) or own  # The model knows only the pool, and a preset may not be in it.
    prediction = {
        "seconds": forecast and forecast[1],
        "interval": forecast and [forecast[0], forecast[2]],
        "own_seconds": own and own[1],
        "is_familiar": bool(forecast) and chooser.is_familiar(),
        "your_settings": pinned,
        "configuration": best,
        "exported": configurator.export(best, features),
        "features": features,
    }
    show(prediction, as_json, describe)


def describe(prediction: dict[str, Any]) -> Iterator[str]:
    if prediction["seconds"] is None:
        yield "Too little is known to predict a runtime. Solve some like instances first."
    else:
        low, high = map(duration, prediction["interval"])
        yield f"About {duration(prediction['seconds'])} (90%: {low} to {high})"
        if not prediction["is_familiar"]:
            yield "No instance like this one has been seen, so that is little more than a guess."
    facts = {
        "your settings": values(prediction["your_settings"], ""),
        "untuned": prediction["own_seconds"] and f"about {duration(prediction['own_seconds'])}",
        "best parameters": values(prediction["configuration"]),
    }
    yield from table((name, text) for name, text in facts.items() if text)
