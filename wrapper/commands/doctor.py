"""`solver-auto doctor`."""

import os
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from ..call.config import load_settings
from ..call.solvers import load_solver
from ..core.exits import Mistake
from ..core.paths import config_path
from ..core.settings import Settings
from ..engines.discovery import PORTFOLIOS, find_binary, not_found, profile_path, solver_names
from ..engines.profile import read_profile
from ..engines.translation.members import located
from ..learner.overview import overview
from ..race.capacity import MOST_LANES
from ..state.home import Home
from ..system import disk, machine
from .lookup import home_of
from .options import json_option, subcommand
from .printing import counted, show, table
from .status import summary, title


@subcommand("solver-auto doctor")
@json_option
def command(as_json: bool) -> None:
    """Check the solvers, the settings, the state and the width.

    It exits with 1 if anything needs mending. A solver that is not installed does not.
    """
    settings = load_settings(dict(os.environ))
    solvers = [_examine(name, settings) for name in solver_names() if name not in PORTFOLIOS]
    state = summary(overview(Home(settings.home, writable=False)), settings)
    nearest = next(folder for folder in (Path(settings.home), *Path(settings.home).parents) if folder.exists())
    cores = machine.cores()
    report = {
        "solvers": solvers,
        "config": config_path() if os.path.exists(config_path()) else None,
        "mode": settings.mode,
        "state": {key: state[key] for key in ("home", "calls", "pending")}
        | {"bytes": disk.disk_bytes(settings.home), "is_writable": nearest.is_dir() and os.access(nearest, os.W_OK)},
        "width": {
            "cores": cores,
            "lanes": settings.lanes or min(cores, MOST_LANES),
            "free_bytes": machine.free_bytes(0),
        },
        "mip_engines": [name for name in settings.mip_engines if located(name, settings, dict(os.environ)) is not None],
        "notes": state["notes"] + [f"{title(one)}: {note}" for one in state["workloads"] for note in one["notes"]],
        "problems": settings.problems + [one["problem"] for one in solvers if one["problem"]] + state["problems"],
    }
    show(report, as_json, describe)
    if report["problems"]:
        raise SystemExit(1)


def _examine(name: str, settings: Settings) -> dict[str, Any]:
    found: dict[str, Any] = {"name": name, "path": None, "version": None, "fit": "not installed", "problem": None}
    try:
        wanted = read_profile(profile_path(name))["parameters"]
        if not (binary := find_binary(name, settings, environment := dict(os.environ))):
            return found | {"problem": not_found(name, settings) if settings.solver_path(name) else None}
        found["path"] = " ".join(binary)
        solver = load_solver(name, binary, home_of(settings), environment)
    except (Mistake, OSError) as error:
        return found | {"fit": "does not fit", "problem": str(error)}
    kept = solver["space"]["parameters"]
    found |= {"version": solver["version"], "fit": f"{len(kept)} of {len(wanted)} parameters"}
    if not kept:
        found["problem"] = (
            f"{found['path']} is not tuned, as the profile does not fit; `solver-auto profile check {name}`"
        )
    return found | {"left_out": [one for one in wanted if one not in kept]}


def describe(report: dict[str, Any]) -> Iterator[str]:
    state, width = report["state"], report["width"]
    rows = ([one["name"], one["version"] or "", one["fit"], one["path"] or ""] for one in report["solvers"])
    yield from table(rows, ("Solver", "Version", "Profile", "Path"))
    yield ""
    sizes = f"{counted(state['calls'], 'call')}, {state['pending']} waiting, {state['bytes'] / 1e6:.1f} MB"
    yield from table(
        [
            ("settings", f"{report['config'] or 'no config.toml'}; mode {report['mode']}"),
            ("state", f"{state['home']}: {sizes}" + "; read-only, so nothing is learned" * (not state["is_writable"])),
            ("mip-auto", f"races {', '.join(report['mip_engines'])}"),
            (
                "width",
                f"up to {width['lanes']}, with {width['cores']} cores and {width['free_bytes'] / 1e9:.1f} GB free",
            ),
        ]
    )
    yield ""
    yield from report["notes"]
    yield from (f"Problem: {problem}" for problem in report["problems"]) if report["problems"] else ["All is well."]
