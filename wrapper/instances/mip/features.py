"""Features of a whole linear model: sizes, types, density, ranges, degrees, and a probe of its LP relaxation."""

import numpy as np
from numpy.typing import NDArray

from ...core.shapes import Features
from ..statistics import summarise
from .highs_reader import highs_core, quiet_highs
from .linear import INTEGRALITY, Linear

PROBE_SECONDS = 0.2
MOST_PROBED_NONZEROS = 200_000


def describe(model: Linear) -> Features:
    integer = np.array(model.is_integer, bool)
    lower, upper = np.array(model.column_bounds).reshape(-1, 2).T
    low, high = np.array(model.row_bounds).reshape(-1, 2).T
    values, costs, sides = np.array(model.values), model.sense * np.array(model.costs), np.concatenate([low, high])
    binary = integer & (lower == 0) & (upper == 1)
    return {
        "columns": integer.size,
        "rows": low.size,
        "nonzeros": values.size,
        "density_share": values.size / (integer.size * low.size or 1),
        "binary_share": _share(binary),
        "general_share": _share(integer & ~binary),
        "equal_share": _share(low == high),
        "less_share": _share(np.isinf(low)),
        "greater_share": _share(np.isinf(high)),
        "unit_share": _share(np.abs(values) == 1),
        "costed_share": _share(costs != 0),
        "matrix_span": _span(values),
        "cost_span": _span(costs),
        "side_span": _span(sides),
        **summarise("column_degree", np.diff(model.starts)),
        **summarise("row_degree", np.bincount(np.array(model.rows, int), minlength=low.size)),
        **_probe(model, costs, (lower, upper, low, high), integer),
    }


def _share(flags: NDArray[np.bool_]) -> float:
    return float(flags.mean()) if flags.size else 0.0


def _span(values: NDArray[np.float64]) -> float:
    sizes = np.abs(values[np.isfinite(values) & (values != 0)])
    return float(sizes.max() / sizes.min()) if sizes.size else 1.0


def _probe(
    model: Linear, costs: NDArray[np.float64], bounds: tuple[NDArray[np.float64], ...], integer: NDArray[np.bool_]
) -> Features:
    """How fractional the relaxation is, and how hard. All zero where it does not solve at once."""
    core, highs = highs_core(), quiet_highs()
    if len(model.values) <= MOST_PROBED_NONZEROS:
        lp = core.HighsLp()
        lp.num_col_, lp.num_row_, lp.col_cost_ = costs.size, len(model.row_bounds), costs
        lp.col_lower_, lp.col_upper_, lp.row_lower_, lp.row_upper_ = (side.tolist() for side in bounds)
        lp.a_matrix_.start_, lp.a_matrix_.index_, lp.a_matrix_.value_ = model.starts, model.rows, model.values
        highs.setOptionValue("time_limit", PROBE_SECONDS)
        highs.passModel(lp)
        highs.run()
    if highs.getModelStatus() != core.HighsModelStatus.kOptimal:
        return {"fractional_share": 0.0, "probe_iterations": 0}
    point = np.array(highs.getSolution().col_value)[integer]
    return {
        "fractional_share": _share(np.abs(point - np.rint(point)) > INTEGRALITY),
        "probe_iterations": highs.getInfo().simplex_iteration_count,
    }
