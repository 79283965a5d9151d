"""Carry a HiGHS basis over to another model. HiGHS refuses a basis file unless it has just the model's names."""

from .highs_reader import read_with_highs

HEADER = "HiGHS_basis_file v2\nValid\n"  # Earlier versions have no names.
LOWER, BASIC = "0", "1"


def basis_for(path: str, basis: str) -> str:
    lp = read_with_highs(path).getLp()
    return matched(basis, lp.col_names_, lp.row_names_)


def matched(basis: str, column_names: list[str], row_names: list[str]) -> str:
    """A new column is at its bound, and a new row is slack. HiGHS repairs a basis that has become singular."""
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
    lines = [f"{name} {status}\n" for name, status in zip(column_names + row_names, statuses, strict=True)]
    lines.insert(len(column_names), f"# Rows {len(row_names)}\n")
    return "".join([HEADER, f"# Columns {len(column_names)}\n", *lines])
