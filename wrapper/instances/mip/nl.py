"""Read linear models in AMPL's text format, which Pyomo gives to SCIP and highspy does not read.

The format is that of Gay, "Writing .nl Files". Columns are named by their indices.
"""

import itertools
import math

from ..instance import Unreadable
from .linear import Linear


def read_nl(path: str, model: Linear) -> Linear:
    with open(path, errors="replace") as file:
        lines = (line.partition("#")[0].split() for line in file)
        header = [next(lines) for _ in range(10)]
        columns, rows = map(int, header[1][:2])
        binary, integer, *nonlinear = map(int, header[6])
        if not header[0][0].startswith("g") or header[1][2] != "1" or any(nonlinear):
            raise Unreadable

        entries: list[list[tuple[int, float]]] = [[] for _ in range(columns)]
        model.row_bounds, model.costs = [], [0.0] * columns
        for head, *rest in lines:
            kind, index = head[0], int(head[1:] or 0)
            if kind in "CO":  # The nonlinear part: nothing but a constant, and for a row not even that.
                (term,) = next(lines)
                if not term.startswith("n") or (kind == "C" and float(term[1:])):
                    raise Unreadable
                if kind == "O":
                    model.offset, model.sense = float(term[1:]), -1 if rest == ["1"] else 1
            elif kind == "r":
                model.row_bounds = list(map(_bounds, itertools.islice(lines, rows)))
            elif kind == "b":
                model.column_bounds = list(map(_bounds, itertools.islice(lines, columns)))
            elif kind in "JG":
                for column, value in itertools.islice(lines, int(rest[0])):
                    if kind == "J":
                        entries[int(column)].append((index, float(value)))
                    else:
                        model.costs[int(column)] = float(value)
            elif kind in "xdk":  # Starting values and column counts.
                list(itertools.islice(lines, index))
            else:
                raise Unreadable

    model.names = list(map(str, range(columns)))
    model.is_integer = [column >= columns - binary - integer for column in range(columns)]
    model.starts = [0, *itertools.accumulate(map(len, entries))]
    model.rows = [row for column in entries for row, _ in column]
    model.values = [value for column in entries for _, value in column]
    return model


def _bounds(words: list[str]) -> tuple[float, float]:
    kind, *ends = map(float, words)
    if kind not in range(5):
        raise Unreadable
    return (ends[0] if kind in (0, 2, 4) else -math.inf, ends[-1] if kind in (0, 1, 4) else math.inf)
