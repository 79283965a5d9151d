"""Carry a basis over to another model, for solvers that do not match names themselves. It is stored as HiGHS's file."""

import re

from .highs_reader import read_with_highs

HEADER = "HiGHS_basis_file v2\nValid\n"  # Earlier versions have no names.
LOWER, BASIC, UPPER = "0", "1", "2"


def basis_for(path: str, basis: str) -> str:
    lp = read_with_highs(path).getLp()
    return matched(basis, lp.col_names_, lp.row_names_)


def matched(basis: str, column_names: list[str], row_names: list[str]) -> str:
    """HiGHS repairs a basis that has become singular."""
    return _as_text(column_names, row_names, _statuses(basis, column_names, row_names))


def glpk_basis_for(path: str, basis: str) -> list[str]:
    """The lines of a file for `glpsol --ini`. GLPK moves a variable to the bound that it has."""
    lp, letters = read_with_highs(path).getLp(), {LOWER: "l", BASIC: "b", UPPER: "u"}
    places = [f"j {at + 1}" for at in range(lp.num_col_)] + [f"i {at + 1}" for at in range(lp.num_row_)]
    statuses = _statuses(basis, lp.col_names_, lp.row_names_)
    lines = (f"{place} {letters[status]} 0 0" for place, status in zip(places, statuses, strict=True))
    return [f"s bas {lp.num_row_} {lp.num_col_} u u 0", *lines, "e o f"]


def from_glpk_report(report: str) -> str:
    """From the file of `glpsol -o`, where a long name is followed by a line break."""
    rows, _, columns = report.partition("No. Column name")
    found = [re.findall(r"(?m)^ *\d+ (\S+)\s+(B|N[LUFS]) ", part) for part in (columns, rows)]
    column_names, row_names = ([name for name, _ in part] for part in found)
    statuses = [{"B": BASIC, "NU": UPPER}.get(status, LOWER) for part in found for _, status in part]
    return _as_text(column_names, row_names, statuses) if column_names else ""


def _statuses(basis: str, column_names: list[str], row_names: list[str]) -> list[str]:
    """Of the columns, then the rows. A new column is at its bound, and a new row is slack."""
    columns, rows = (
        dict(zip(words[1::2], words[2::2], strict=True))
        for words in map(str.split, basis.removeprefix(f"{HEADER}# Columns").split("\n# Rows"))
    )
    statuses = [columns.get(name, LOWER) for name in column_names] + [rows.get(name, BASIC) for name in row_names]
    surplus, index = statuses.count(BASIC) - len(row_names), len(statuses)
    while surplus:  # There must be one basic variable for each row.
        index -= 1
        if (statuses[index] == BASIC) == (surplus > 0):
            statuses[index], surplus = (LOWER, surplus - 1) if surplus > 0 else (BASIC, surplus + 1)
    return statuses


def _as_text(column_names: list[str], row_names: list[str], statuses: list[str]) -> str:
    lines = [f"{name} {status}\n" for name, status in zip(column_names + row_names, statuses, strict=True)]
    lines.insert(len(column_names), f"# Rows {len(row_names)}\n")
    return "".join([HEADER, f"# Columns {len(column_names)}\n", *lines])
