"""Keep the runs that were measured, and one joint model of them or one for each configuration (section 5)."""

import itertools
import math
from random import Random

from ...core.breeding import random_configuration, value_at
from ...core.shapes import Configuration, Record, Snapshot, Solver, Space, Value
from ...core.space import allows, normalise
from ...state.files import digest
from ..evidence import observations
from .fitting import build, carry_on
from .options import RegressionOptions
from .shapes import Fit, Forecast, Sample

MOST_SAMPLES = 1000  # They are stored, and fitted anew.
MOST_CANDIDATES = 64  # Every call scores them all.
FLOOR_SECONDS = 0.001  # A time of 0 has no logarithm.


def candidates(space: Space, points: int) -> list[Configuration]:
    """A grid with this many points to a range. Where that is too large: the defaults, and a fixed random sample."""
    axes: list[list[Value]] = [
        parameter.get("values") or [value_at(parameter, step / max(points - 1, 1)) for step in range(points)]
        for parameter in space["parameters"].values()
    ]
    rng = Random(0)
    if math.prod(map(len, axes)) <= MOST_CANDIDATES or len(axes) == 1:
        found = [normalise(space, dict(zip(space["parameters"], one, strict=True))) for one in itertools.product(*axes)]
    else:
        found = [random_configuration(space, rng) for _ in range(MOST_CANDIDATES - 1)]
    return list({str(one): one for one in [{}, *found] if allows(space, one)}.values())


def absorb(snapshot: Snapshot, record: Record) -> None:
    """The report has no censored runs. One that nothing beat counts at its cut-off; a race's losers are left out."""
    if record.get("training") or RegressionOptions(snapshot["workload"]["strategy"]).online:
        seen = observations(record)
        if not record.get("training") and not all(one.is_bound for one in seen):
            seen = [one for one in seen if not one.is_bound]
        if runs := [(one.configuration, math.log10(one.seconds + FLOOR_SECONDS)) for one in seen]:
            memory = snapshot["memory"]
            memory["samples"] = [*memory.get("samples", ()), {"features": record["features"], "runs": runs}][
                -MOST_SAMPLES:
            ]
            memory["unseen"] = min(memory.get("unseen", 0) + 1, MOST_SAMPLES)


def _of(samples: list[Sample], configuration: Configuration | None) -> list[Sample]:
    """The samples' runs of one configuration, or of all."""
    return [
        {"features": sample["features"], "runs": runs}
        for sample in samples
        if (runs := [run for run in sample["runs"] if configuration in (None, run[0])])
    ]


def replan(snapshot: Snapshot, solver: Solver, space: Space, rng: Random) -> Forecast | None:
    """On the fly, the basis is chosen anew each time the samples have doubled. In between, updates are sequential."""
    options = RegressionOptions(snapshot["workload"]["strategy"])
    memory = snapshot["memory"]
    grid = [one for one in candidates(space, options.grid) if one not in snapshot["quarantine"]]
    snapshot["pool"] = [member for member in snapshot["pool"] if member["configuration"] in grid]
    if not (samples := memory.get("samples")):
        return None
    unseen = samples[len(samples) - memory["unseen"] :]
    models, fits = memory.setdefault("models", {}), list[Fit | None]()
    subjects: list[Configuration | None] = [None] if options.joint else [*grid]
    for subject in subjects:
        model, own = models.get(digest(subject)), _of(samples, subject)
        is_stale = model and (len(own) >= 2 * model["samples"] or (unseen and not options.online))
        if own and (not model or is_stale or model["space"] != digest(space)):
            model = models[digest(subject)] = {
                "fit": build(own, space, options),
                "samples": len(own),
                "space": digest(space),
            }
        elif model and (news := _of(unseen, subject)):
            carry_on(model["fit"], news, space, options)
        fits.append(model and model["fit"])
    memory["unseen"] = 0
    return {"candidates": grid, "fits": fits}
