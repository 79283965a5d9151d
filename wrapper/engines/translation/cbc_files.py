"""Cbc's files: solutions, starts and bases."""

import struct

from ...core.typing import Any
from ...instances.mip.highs_reader import highs_core

MOST_LISTED_ZEROS = 50  # From this many columns, a normal solution file leaves out those at zero.
ZERO = 1e-8


def solution_text(headline: str, lp: Any, solution: Any, lists_all: bool) -> str:
    width = max(8, *map(len, lp.col_names_), *map(len, lp.row_names_))

    def lines(names: list[str], values: list[float], duals: list[float], lists_zeros: bool) -> list[str]:
        return [
            f"{index:7} {name:{width}} {value + 0.0:15.8g} {dual + 0.0:23.8g}\n"
            for index, (name, value, dual) in enumerate(zip(names, values, duals, strict=True))
            if lists_zeros or abs(value) > ZERO
        ]

    rows = lines(lp.row_names_, solution.row_value, solution.row_dual, True) if lists_all else []
    columns = lines(lp.col_names_, solution.col_value, solution.col_dual, lists_all or lp.num_col_ < MOST_LISTED_ZEROS)
    return "".join([f"{headline}\n", *rows, *columns])


def solution_bytes(objective: float, solution: Any) -> bytes:
    """What `-saveSolution` writes."""
    numbers = [objective, *solution.row_value, *solution.row_dual, *solution.col_value, *solution.col_dual]
    return struct.pack(f"=2i{len(numbers)}d", len(solution.row_value), len(solution.col_value), *numbers)


def read_start(text: str, lp: Any) -> list[float]:
    """A start has the form of a solution. A column that it leaves out is as near zero as its bounds allow."""
    lines = (line.removeprefix("**").split() for line in text.splitlines())
    given = {words[1]: float(words[2]) for words in lines if words[2:] and words[0].isdecimal()}
    columns = zip(lp.col_names_, lp.col_lower_, lp.col_upper_, strict=True)
    return [min(max(given.get(name, 0.0), low), high) for name, low, high in columns]


def basis_text(lp: Any, basis: Any) -> str:
    """Each basic column is paired with a row that is not basic, which is at its upper or lower bound."""
    basic, upper = int(highs_core().HighsBasisStatus.kBasic), int(highs_core().HighsBasisStatus.kUpper)
    rows = (pair for pair in zip(lp.row_names_, map(int, basis.row_status), strict=False) if pair[1] != basic)
    lines = ["NAME          BLANK"]
    for name, status in zip(lp.col_names_, map(int, basis.col_status), strict=False):
        if status == basic and (row := next(rows, None)):
            lines.append(f" {'XU' if row[1] == upper else 'XL'} {name:8}       {row[0]}")
        elif status == upper:
            lines.append(f" UL {name:8}      _dummy_")
    return "\n".join([*lines, "ENDATA\n"])


def read_basis(text: str, lp: Any) -> Any:
    """By names, so that rows and columns may have come and gone. HiGHS repairs what no longer fits."""
    core, columns, rows = highs_core(), {}, {}
    basic, lower, upper = (getattr(core.HighsBasisStatus, name) for name in ("kBasic", "kLower", "kUpper"))
    for kind, *names in filter(None, map(str.split, text.splitlines())):
        if kind in ("XU", "XL") and names[1:]:
            columns[names[0]], rows[names[1]] = basic, upper if kind == "XU" else lower
        elif kind == "UL" and names:
            columns[names[0]] = upper
    basis = core.HighsBasis()
    basis.col_status = [columns.get(name, lower) for name in lp.col_names_]
    basis.row_status = [rows.get(name, basic) for name in lp.row_names_]
    return basis
