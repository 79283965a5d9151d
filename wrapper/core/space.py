"""Parameter spaces: which configurations a lane may run."""

import math
from collections.abc import Collection, Sequence

from .shapes import Configuration, Parameter, Solver, Space, Value

SOLVER, PICK = "solver", "pick"  # The parameters of a portfolio.
PICKS = [1, 2]
START = "start"  # In an LP's space, this parameter is ours and not the solver's.
WARM: Configuration = {START: "basis"}  # The lane starts from the last optimal basis.


def for_lp(solver: Solver) -> Solver:
    """As it is tuned on a model without integers. The experience is of MIPs."""
    lp = solver["lp"]
    return solver | {"problem": "lp", "space": lp["space"], "presets": lp["presets"], "experience": ""}


def is_warm(configuration: Configuration) -> bool:
    return WARM.items() <= configuration.items()


def is_integer(parameter: Parameter) -> bool:
    return all(isinstance(end, int) for end in parameter["range"])


def share_of_range(parameter: Parameter, value: Value) -> float:
    """Where a number lies between the ends of its range, from 0 to 1, on the parameter's own scale."""
    low, high = parameter["range"]
    scale = math.log if parameter.get("log") else float
    return (scale(min(max(float(value), low), high)) - scale(low)) / (scale(high) - scale(low))


def admits(parameter: Parameter, value: Value) -> bool:
    if "values" in parameter:
        return value in parameter["values"]
    low, high = parameter["range"]
    return isinstance(value, int if is_integer(parameter) else (int, float)) and low <= value <= high


def _value(space: Space, configuration: Configuration, name: str) -> Value | None:
    return configuration.get(name, space["parameters"].get(name, {}).get("default"))


def is_active(space: Space, configuration: Configuration, name: str) -> bool:
    """A condition on a parameter outside the space holds: `without` drops those that might not."""
    return all(
        _value(space, configuration, parent) in [None, *values] and is_active(space, configuration, parent)
        for parent, values in space["parameters"][name].get("when", {}).items()
        if parent in space["parameters"]
    )


def normalise(space: Space, configuration: Configuration) -> Configuration:
    """The part of a configuration that lies in the space and changes something, in name order."""
    parameters = space["parameters"]
    inside = {
        name: value
        for name, value in sorted(configuration.items())
        if name in parameters and admits(parameters[name], value) and value != parameters[name].get("default")
    }
    return {name: value for name, value in inside.items() if is_active(space, inside, name)}


def is_forbidden(space: Space, configuration: Configuration) -> bool:
    return any(
        all(_value(space, configuration, name) == value for name, value in clause.items())
        for clause in space["forbidden"]
    )


def allows(space: Space, configuration: Configuration) -> bool:
    return normalise(space, configuration) == configuration and not is_forbidden(space, configuration)


def permitted(space: Space, configuration: Configuration) -> Configuration:
    """The part of a configuration that lies in the space, less one value of each forbidden combination in it."""
    for clause in space["forbidden"]:
        if clause.items() <= configuration.items():
            configuration = {name: value for name, value in configuration.items() if name != max(clause, default="")}
    return normalise(space, configuration)


def every_configuration(space: Space) -> list[Configuration]:
    """All there are, if the space is one choice with no default, as between the algorithms of an ASlib scenario."""
    (name, parameter), *others = space["parameters"].items()
    return [] if others or allows(space, {}) else [{name: value} for value in parameter.get("values", ())]


def contenders(space: Space) -> list[Configuration]:
    """Of a portfolio's space: each solver with its first pick, then each with its second. Of any other, none."""
    choice = space["parameters"].get(SOLVER, {})
    firsts: list[Configuration] = [{SOLVER: name} for name in choice["values"]] if "incomplete" in choice else []
    return firsts + [{**first, PICK: pick} for pick in PICKS[1:] for first in firsts if PICK in space["parameters"]]


def cautious(space: Space, configuration: Configuration) -> Configuration:
    """The part of a configuration that keeps to branching, node order, and fewer cuts or heuristics."""

    def is_risky(name: str, value: Value) -> bool:
        risky = space["parameters"][name].get("risky", False)
        return value in risky if isinstance(risky, list) else risky

    return normalise(space, {name: value for name, value in configuration.items() if not is_risky(name, value)})


def spell_out(space: Space, configuration: Configuration) -> Configuration:
    """The settings that a solver is given. A switch for a whole group comes before the settings within it."""
    parameters = space["parameters"]
    return {
        setting: configuration[name]
        for name in parameters
        if name in configuration
        for setting in (name, *parameters[name].get("also", ()))
    }


def _may_begin(start: str, setting: str) -> bool:
    """The user may have cut each word of a path short."""
    pairs = zip(start.split("/"), setting.split("/"), strict=False)
    return all(word.startswith(typed) or typed.startswith(word) for word, typed in pairs)


def without(space: Space, pinned: Collection[str]) -> Space:
    """What is left to tune beside the user's own settings.

    A pinned setting also holds every parameter that could undo it or clash with it: its parents, its children, its
    partners in forbidden pairs, a switch whose name begins its own (`elim` for `elimocclim`), and one that governs it.
    """
    if not pinned:
        return space
    parameters = space["parameters"]
    held = {name for name in parameters for setting in pinned if setting.startswith(name)}
    held.update(
        name
        for name, parameter in parameters.items()
        if any(other in pinned for other in (*parameter.get("when", ()), *parameter.get("also", ())))
    )
    held.update(
        name
        for name, parameter in parameters.items()
        for start in parameter.get("governs", ())
        if any(setting not in parameters if start == "*" else _may_begin(start, setting) for setting in pinned)
    )
    held.update(name for clause in space["forbidden"] if any(p in pinned for p in clause) for name in clause)
    unvisited = [*held]
    while unvisited:
        parents = set(parameters.get(unvisited.pop(), {}).get("when", ())) - held
        held |= parents
        unvisited += parents
    return {
        "parameters": {name: parameter for name, parameter in parameters.items() if name not in held},
        # A held parameter stays at its default, which either is its part of a pair or rules the pair out.
        "forbidden": [
            {name: value for name, value in clause.items() if name not in held}
            for clause in space["forbidden"]
            if all(_value(space, {}, name) == value for name, value in clause.items() if name in held)
        ],
    }


def tunable(
    space: Space, pinned: Collection[str], wanted: Collection[str], banned: Sequence[Configuration] = ()
) -> Space:
    """What is left beside the user's own settings, among the `wanted` parameters if there are any."""
    space = without(space, pinned)
    parameters = {name: one for name, one in space["parameters"].items() if name in wanted or not wanted}
    return {"parameters": parameters, "forbidden": [*space["forbidden"], *banned]}
