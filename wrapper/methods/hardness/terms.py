"""A configuration as the numbers that the hardness model multiplies with an instance's embedding."""

import math

import numpy as np
from numpy.typing import NDArray

from ...core.breeding import value_at
from ...core.shapes import Configuration, Parameter, Space, Value
from ...core.space import share_of_range

Array = NDArray[np.float64]
RAMPS = 3  # Linear pieces on each side of a number's default, so that its best can lie inside the range.


def _origin(parameter: Parameter) -> float:
    return share_of_range(parameter, parameter["default"]) if "default" in parameter else 0.0


def corners(parameter: Parameter) -> list[Value]:
    """The values other than the default at which a sum of terms can be least."""
    values = parameter.get("values")
    if values is None:
        origin = _origin(parameter)
        shares = (origin + (end - origin) * step / RAMPS for end in (0, 1) for step in range(1, RAMPS + 1))
        values = list(dict.fromkeys(value_at(parameter, share) for share in shares))
    return [value for value in values if value != parameter.get("default")]


class Terms:
    """One indicator for each categorical value, and ramps that lead away from each numeric default.

    Every term is zero at the defaults, so the model's effects are relative to the user's own settings. Ramps play the
    part of Hutter and Hamadi's parameter polynomials (section 6), but do not swing at the ends of a range.
    """

    def __init__(self, space: Space) -> None:
        self._parameters = space["parameters"]
        self._first: dict[str, int] = {}
        self.names: list[str] = []
        self._weight: dict[str, float] = {}
        for name, parameter in self._parameters.items():
            # A switch for a whole technique is expected to matter more than the settings within it.
            children = sum(name in other.get("when", ()) for other in self._parameters.values())
            self._weight[name] = math.sqrt((1 + children / 2) / 2)
            self._first[name] = len(self.names)
            ramps = [f"{side}{ramp}" for side in "<>" for ramp in range(RAMPS)]
            parts = [f"={value}" for value in parameter["values"]] if "values" in parameter else ramps
            self.names += [name, *(name + part for part in parts)]
        self.size = len(self.names)

    def __call__(self, configurations: list[Configuration]) -> Array:
        rows = np.zeros((len(configurations), self.size))
        for row, configuration in zip(rows, configurations, strict=True):
            for name, value in configuration.items():
                parameter, first, weight = self._parameters[name], self._first[name], self._weight[name]
                if "values" in parameter:
                    # The values of one parameter have in common that they leave its default.
                    row[first] = row[first + 1 + parameter["values"].index(value)] = weight
                    continue
                share, origin = share_of_range(parameter, value), _origin(parameter)
                row[first] = "default" not in parameter
                upward = share >= origin
                distance = abs(share - origin) / ((1 - origin if upward else origin) or 1)
                for ramp in range(RAMPS):
                    row[first + 1 + upward * RAMPS + ramp] = min(max(distance * RAMPS - ramp, 0), 1) * weight
        return rows
