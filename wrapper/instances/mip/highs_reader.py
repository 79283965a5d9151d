"""Read LP and MPS files with highspy."""

import sys
from importlib.machinery import PathFinder
from importlib.util import module_from_spec

from ...core.typing import Any
from ..instance import Unreadable
from .linear import Linear

CORE = "highspy._core"


def highs_core() -> Any:
    """The compiled module alone. Its package imports numpy, which takes ten times as long."""
    if CORE not in sys.modules:
        package = PathFinder.find_spec("highspy")
        spec = package and PathFinder.find_spec(CORE, package.submodule_search_locations)
        if not spec or not spec.loader:
            raise Unreadable
        sys.modules[CORE] = module_from_spec(spec)
        spec.loader.exec_module(sys.modules[CORE])
    return sys.modules[CORE]


def quiet_highs() -> Any:
    highs = highs_core()._Highs()
    highs.setOptionValue("output_flag", False)
    highs.setOptionValue("threads", 1)
    return highs


def is_mip(highs: Any) -> bool:
    return any(map(int, highs.getLp().integrality_))


def solution_at(values: list[float]) -> Any:
    solution = highs_core().HighsSolution()
    solution.col_value = values
    return solution


def read_with_highs(path: str) -> Any:
    """A HiGHS that holds the model. A warning counts as a failure, since something was dropped or guessed."""
    highs = quiet_highs()
    if highs.readModel(path) != highs_core().HighsStatus.kOk or highs.getHessianNumNz():
        raise Unreadable
    return highs


def fill(model: Linear, highs: Any) -> Linear:
    lp = highs.getLp()
    types = list(map(int, lp.integrality_)) or [0] * lp.num_col_
    integer = int(highs_core().HighsVarType.kInteger)
    if not lp.num_col_ or max(types) > integer:  # Semi-continuous columns are read differently by each solver.
        raise Unreadable
    model.names = lp.col_names_
    model.is_integer = [kind == integer for kind in types]
    model.column_bounds = list(zip(lp.col_lower_, lp.col_upper_, strict=True))
    model.row_bounds = list(zip(lp.row_lower_, lp.row_upper_, strict=True))
    model.starts, model.rows, model.values = lp.a_matrix_.start_, lp.a_matrix_.index_, lp.a_matrix_.value_
    model.costs = [highs.getCol(column)[1] for column in range(lp.num_col_)]  # `col_cost_` would import numpy.
    model.offset, model.sense = lp.offset_, int(lp.sense_)
    return model
