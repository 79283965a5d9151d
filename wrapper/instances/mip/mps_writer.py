"""Write a model so that no reader can take it for another: a minimisation, with every bound and no constant."""

import math
from collections.abc import Iterator

from .linear import Linear


def write_mps(model: Linear, path: str) -> None:
    """Column j is `cJ`. One more, which is fixed at 1, has the objective's constant as its cost."""
    with open(path, "w") as file:
        file.write("\n".join(_lines(model)))


def _lines(model: Linear) -> Iterator[str]:
    rows = {row: ends for row, ends in enumerate(model.row_bounds) if ends != (-math.inf, math.inf)}
    yield "NAME model\nROWS\n N obj"
    for row, (low, high) in rows.items():
        yield f" {'E' if low == high else 'L' if low == -math.inf else 'G'} r{row}"
    yield "COLUMNS"
    for column, (cost, is_integer) in enumerate(zip(model.costs, model.is_integer, strict=True)):
        if is_integer != (column > 0 and model.is_integer[column - 1]):
            yield f" m{column} 'MARKER' '{'INTORG' if is_integer else 'INTEND'}'"
        yield f" c{column} obj {model.sense * cost}"
        span = slice(model.starts[column], model.starts[column + 1])
        entries = zip(model.rows[span], model.values[span], strict=True)
        yield from (f" c{column} r{row} {value}" for row, value in entries if row in rows)
    yield from [" last 'MARKER' 'INTEND'"] * model.is_integer[-1]
    yield f" c{len(model.costs)} obj {model.sense * model.offset}\nRHS"
    yield from (f" rhs r{row} {high if low == -math.inf else low}" for row, (low, high) in rows.items())
    yield "RANGES"
    yield from (f" range r{row} {high - low}" for row, (low, high) in rows.items() if 0 < high - low < math.inf)
    yield "BOUNDS"
    for column, (low, high) in enumerate([*model.column_bounds, (1, 1)]):
        yield f" MI bound c{column}" if low == -math.inf else f" LO bound c{column} {low}"
        yield f" PL bound c{column}" if high == math.inf else f" UP bound c{column} {high}"
    yield "ENDATA\n"
