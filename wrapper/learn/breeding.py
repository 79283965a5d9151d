"""New configurations, by crossover, mutation and chance (Fitzgerald, sections 4.3.3.2 and 6.2)."""

from __future__ import annotations

import math
from random import Random

from ..core.shapes import Configuration, Parameter, Space, Value
from ..core.space import is_active, is_integer, normalise


def random_value(parameter: Parameter, rng: Random) -> Value:
    if "values" in parameter:
        others = [value for value in parameter["values"] if value != parameter.get("default")]
        return rng.choice(others or parameter["values"])
    low, high = parameter["range"]
    value = math.exp(rng.uniform(math.log(low), math.log(high))) if parameter.get("log") else rng.uniform(low, high)
    return round(value) if is_integer(parameter) else min(max(float(f"{value:.3g}"), low), high)


def crossover(space: Space, mother: Configuration, father: Configuration, rng: Random) -> Configuration:
    """Each parameter from either parent, with equal chance."""
    genes = ((name, rng.choice((mother, father))) for name in sorted(mother | father))
    return normalise(space, {name: parent[name] for name, parent in genes if name in parent})


def mutate(space: Space, configuration: Configuration, changes: int, rng: Random) -> Configuration:
    """Give some active parameters another value. One that was changed before goes back to its default half the time."""
    child = dict(configuration)
    names = [name for name in space["parameters"] if is_active(space, child, name)]
    for name in rng.sample(names, min(changes, len(names))):
        if name in child and rng.random() < 0.5:
            del child[name]
        else:
            child[name] = random_value(space["parameters"][name], rng)
    return normalise(space, child)
