"""Hutter and Hamadi's basis functions (sections 3.2 and 6.1): products of normalised features and parameter values."""

import numpy as np
from numpy.typing import NDArray

from ...core.shapes import Configuration, Features, Space
from ...core.space import share_of_range
from .shapes import Fit

Array = NDArray[np.float64]


def inputs(fit: Fit, space: Space, features: list[Features], configurations: list[Configuration]) -> Array:
    """By [run, input]: the features, then a column for each number and each choice. A missing feature is average."""
    raw = [[one.get(name, shift) for name, shift in zip(fit["names"], fit["shift"], strict=True)] for one in features]
    normalised = (np.array(raw).reshape(len(features), -1) - fit["shift"]) / fit["scale"]
    columns = []
    for name, parameter in space["parameters"].items():
        if "values" in parameter:
            others = (value for value in parameter["values"] if value != parameter.get("default"))
            columns += [[float(one.get(name) == value) for one in configurations] for value in others]
        else:
            default = parameter.get("default", parameter["range"][1])
            columns.append([2 * share_of_range(parameter, one.get(name, default)) - 1 for one in configurations])
    return np.column_stack([np.broadcast_to(normalised, (len(configurations), normalised.shape[1])), *columns])


def design(values: Array, functions: list[list[int]]) -> Array:
    """Each basis function lists the inputs that it multiplies."""
    return np.column_stack([values[:, factors].prod(axis=1) for factors in functions])


def predict(fit: Fit, space: Space, features: Features, configurations: list[Configuration]) -> tuple[Array, Array]:
    """The mean of log10 seconds, and the variance of that mean. One run varies by the fit's `noise` more."""
    rows = design(inputs(fit, space, [features], configurations), fit["functions"])
    return fit["centre"] + rows @ fit["mean"], np.sum(rows @ np.array(fit["covariance"]) * rows, axis=1)
