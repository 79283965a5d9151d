"""One model of log10 seconds: build it from samples, and carry it on as more come."""

import numpy as np

from ...core.shapes import Configuration, Space
from .bayes import Posterior
from .options import RegressionOptions
from .polynomial import Array, design, inputs
from .selection import FOLDS, cross_validated_ridge, forward_selection, functions
from .shapes import Fit, Sample

PRIOR_VARIANCE, NOISE_VARIANCE = 10.0, 1.0  # Section 9.1.
FEWEST_FOR_SELECTION = 15  # Instances. With fewer, the first functions in their order stand in.


def _runs(fit: Fit, space: Space, samples: list[Sample]) -> tuple[Array, Array]:
    configurations: list[Configuration] = [configuration for sample in samples for configuration, _ in sample["runs"]]
    features = [sample["features"] for sample in samples for _ in sample["runs"]]
    targets = np.array([target for sample in samples for _, target in sample["runs"]])
    return inputs(fit, space, features, configurations), targets


def _unfitted(samples: list[Sample], normalisation: str) -> Fit:
    """Features that are constant over the samples are dropped."""
    names = sorted({name for sample in samples for name in sample["features"]})
    table = np.array([[sample["features"].get(name, np.nan) for name in names] for sample in samples])
    low, high = np.nanmin(table, axis=0), np.nanmax(table, axis=0)
    varies = high > low
    shift, scale = {
        "standard": (np.nanmean(table, axis=0), np.nanstd(table, axis=0)),
        "unit": (low, high - low),
        "none": (np.zeros(len(names)), np.ones(len(names))),
    }[normalisation]
    return {
        "names": [name for name, is_kept in zip(names, varies, strict=True) if is_kept],
        "shift": shift[varies].tolist(),
        "scale": scale[varies].tolist(),
        "functions": [],
        "centre": float(np.mean([target for sample in samples for _, target in sample["runs"]])),
        "prior": PRIOR_VARIANCE,
        "noise": NOISE_VARIANCE,
        "gram": [],
        "moment": [],
        "squares": 0.0,
        "count": 0.0,
        "mean": [],
        "covariance": [],
    }


def build(samples: list[Sample], space: Space, options: RegressionOptions) -> Fit:
    """Normalise, select the basis functions, choose the ridge, and fit. A ridge is the ratio of noise to prior."""
    fit = _unfitted(samples, options.normalisation)
    every, most = functions(len(fit["names"]), space, options), max(options.selected, 1)
    values, targets = _runs(fit, space, samples)
    instances = np.repeat(np.arange(len(samples)), [len(sample["runs"]) for sample in samples])
    fit["functions"] = every[:most]
    if len(samples) >= FEWEST_FOR_SELECTION:
        if len(every) > most:
            chosen = forward_selection(design(values, every), targets - fit["centre"], instances % FOLDS == 0, most)
            # On the fly, a parameter whose functions were all dropped would never be tried again.
            kept = range(most // 2) if options.online else ()
            fit["functions"] = [every[index] for index in dict.fromkeys([*chosen, *kept])]
        if not options.online and not options.ridge:
            fit["prior"] = 1 / cross_validated_ridge(
                design(values, fit["functions"]), targets - fit["centre"], instances
            )
    if options.ridge:
        fit["prior"] = 1 / options.ridge
    carry_on(fit, samples, space, options)
    return fit


def carry_on(fit: Fit, samples: list[Sample], space: Space, options: RegressionOptions) -> None:
    posterior = Posterior(fit)
    for sample in samples:
        values, targets = _runs(fit, space, [sample])
        rows = design(values, fit["functions"])
        if options.widening > 1 and posterior.is_surprised(rows, targets):
            posterior.widen(options.widening)
        posterior.update(rows, targets)
    if options.evidence:
        posterior.maximise_evidence()
    posterior.store()
