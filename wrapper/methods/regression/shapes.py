"""What the regression method stores. Only the learner and the type checker import this."""

from typing import TypedDict

from ...core.shapes import Configuration, Features


class Sample(TypedDict):
    """An instance, and the log10 seconds of configurations on it."""

    features: Features
    runs: list[tuple[Configuration, float]]


class Fit(TypedDict):
    """One model of the regression method. `polynomial` reads it, and `bayes` updates it."""

    names: list[str]  # Of the features, each of which is normalised by its shift and its scale.
    shift: list[float]
    scale: list[float]
    functions: list[list[int]]
    centre: float  # Added to every prediction.
    prior: float  # The variance of a weight,
    noise: float  # and of a run.
    gram: list[list[float]]  # Sums over the runs so far: of the products of two basis functions,
    moment: list[float]  # of each with the target,
    squares: float  # of the target with itself,
    count: float  # and of ones.
    mean: list[float]
    covariance: list[list[float]]


class Forecast(TypedDict):
    """The plan of the regression method."""

    candidates: list[Configuration]
    fits: list[Fit | None]  # One joint model, or one for each candidate.
