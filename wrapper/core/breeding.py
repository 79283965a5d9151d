"""New configurations, by crossover, mutation and chance (Fitzgerald, sections 4.3.3.2 and 6.2)."""

import math
from collections.abc import Iterable
from random import Random

from .shapes import Configuration, Parameter, Space, Value
from .space import is_active, is_integer, normalise


def value_at(parameter: Parameter, share: float) -> Value:
    """The number that lies this far along the range, on the parameter's own scale."""
    low, high = parameter["range"]
    value = low * math.pow(high / low, share) if parameter.get("log") else low + (high - low) * share
    return round(value) if is_integer(parameter) else min(max(float(f"{value:.3g}"), low), high)


def _other_value(parameter: Parameter, rng: Random) -> Value:
    if "values" in parameter:
        others = [value for value in parameter["values"] if value != parameter.get("default")]
        return rng.choice(others or parameter["values"])
    return value_at(parameter, rng.random())


def reroll(space: Space, configuration: Configuration, names: Iterable[str], rng: Random) -> Configuration:
    """Draw these parameters anew. A choice's default is as likely as each of its other values."""
    child = dict(configuration)
    for name in names:
        parameter = space["parameters"][name]
        child[name] = _other_value(parameter, rng)
        if "values" in parameter and rng.random() * len({*parameter["values"], parameter.get("default")}) < 1:
            del child[name]
    return normalise(space, child)


def random_configuration(space: Space, rng: Random) -> Configuration:
    return reroll(space, {}, space["parameters"], rng)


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
            child[name] = _other_value(space["parameters"][name], rng)
    return normalise(space, child)
