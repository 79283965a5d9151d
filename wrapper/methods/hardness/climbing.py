"""The configuration that is fastest under given weights. Terms add up, so it can be read off parameter by parameter."""

from ...core.shapes import Configuration, Space, Value
from ...core.space import normalise
from .terms import Array, Terms, corners


class Climber:
    def __init__(self, space: Space, terms: Terms) -> None:
        self._space = space
        parameters = space["parameters"]
        self._moves = [(name, value) for name, parameter in parameters.items() for value in corners(parameter)]
        self._rows = terms([{name: value} for name, value in self._moves])
        # A parameter with several parents is charged to the last, which is usually the nearest.
        self._children: dict[str | None, list[str]] = {}
        for name, parameter in parameters.items():
            parents = [parent for parent in parameter.get("when", ()) if parent in parameters]
            self._children.setdefault(parents[-1] if parents else None, []).append(name)

    def best(self, weights: Array) -> Configuration:
        parameters = self._space["parameters"]
        costs: dict[str, dict[Value | None, float]] = {
            name: {one.get("default"): 0} for name, one in parameters.items()
        }
        for (name, value), cost in zip(self._moves, (self._rows @ weights).tolist(), strict=True):
            costs[name][value] = cost
        chosen: Configuration = {}

        def settle(name: str) -> float:
            """Choose a value, counting what it lets the parameter's children save."""
            for child in self._children.get(name, ()):
                saving = settle(child)
                for value in costs[name].keys() & {None, *parameters[child]["when"][name]}:
                    costs[name][value] += saving
            value = min(costs[name], key=costs[name].__getitem__)
            if value is not None:
                chosen[name] = value
            return costs[name][value]

        for name in self._children.get(None, ()):
            settle(name)
        return normalise(self._space, chosen)
