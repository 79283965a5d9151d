"""A file that counts as plain means to us what it means to each installed cbc."""

import math
import re
from random import Random

import pytest

from soak.shapes import generate
from solver_auto.instances.instance import Unreadable
from solver_auto.instances.mip.cbc_reading import read_as_cbc
from solver_auto.instances.mip.cbc_syntax import require_plain
from solver_auto.instances.mip.highs_reader import fill
from solver_auto.instances.mip.integrality import has_integer_optimum, implied_bounds
from solver_auto.instances.mip.linear import Linear
from support.selection import each
from support.solvers import MIP

LP = """Minimize
 obj: - 2 x + 3 y - 1.5 z - w
Subject To
 a: x + 2 y + z <= 7.5
 b: - x + y >= -9.5
 c: x - z + w = 1
 y + w <= 4
Bounds
 -3 <= y <= 5
 z <= 6
 w >= -2
Generals
 x
Binaries
 w
End
"""
MPS = """NAME          model
ROWS
 N  obj
 L  a
 G  b
 E  c
COLUMNS
    m         'MARKER'                 'INTORG'
    x         obj       -2             a         1
    x         b         -1             c         1
    m         'MARKER'                 'INTEND'
    y         obj       3              a         2
    y         b         1
    z         obj       -1.5           a         1
    z         c         -1
RHS
    rhs       a         7.5            b         -9.5
    rhs       c         1              obj       10
RANGES
    rng       a         30             c         -2
BOUNDS
 UP bnd       x         9
 LO bnd       y         -3
 UP bnd       z         6
ENDATA
"""
WORDS = (
    "+ - <= >= = < -1 0 2e1 1e30 .5 -inf free x y z w q e1 2x x: a b c obj rhs bnd other UP LO FX FR MI PL BV LI UI N"
)
WORDS += " L G E \\ * FREE Bounds Generals Binary Maximize End RANGES \n \t"


def mutated(text, rng):
    """A few words are replaced, added or dropped, or a line is doubled or dropped, or the blanks are squeezed."""
    for _ in range(rng.randint(1, 3)):
        parts = text.splitlines(keepends=True) if (by_line := rng.random() < 0.3) else re.findall(r"\S+\s*", text)
        at, word = rng.randrange(len(parts)), rng.choice(WORDS.split(" "))
        others = (
            [parts[at] * 2] if by_line else [re.sub(r"\S+", lambda _, new=word: new, parts[at]), f"{word} {parts[at]}"]
        )
        parts[at] = rng.choice(["", *others, *others, re.sub(" +", " ", parts[at])])
        text = "".join(parts)
    return text.replace("\n", rng.choice(["\n", "\n", "\n", "\r\n"]))


def by_us(path):
    """The optimum and the names of the columns; None if there is no optimum."""
    require_plain(str(path))
    (highs := read_as_cbc(str(path))).run()
    is_optimal = highs.getModelStatus().name == "kOptimal"
    return (pytest.approx(highs.getObjectiveValue(), abs=1e-3), highs.getLp().col_names_) if is_optimal else None


def by_cbc(shim, path):
    (solution := shim.work / "s.sol").write_text("")
    shim.bare(path, "-preprocess", "off", "-solve", "-solu", solution, seconds=5)
    headline, *lines = solution.read_text().splitlines() or ["refused"]
    if not headline.startswith("Optimal"):
        return headline if headline == "refused" else None
    return float(headline.split()[-1]), [line.removeprefix("**").split()[1] for line in lines]


def differences(shim, seeds):
    """And how many files were compared."""
    found, compared = [], 0
    for seed in seeds:
        suffix, text = ((".lp", LP), (".mps", MPS))[seed % 2]
        (path := shim.work / f"model{suffix}").write_text(mutated(text, Random(seed)))
        try:
            ours = by_us(path)
        except Unreadable:
            continue
        compared += 1
        if ours and ours != by_cbc(shim, path):  # Without an optimum of ours, cbc itself answers.
            found.append(seed)
    return found, compared


@each(MIP, "cbc")
def test_a_mutated_file_is_refused_or_read_as_cbc_reads_it(shim):
    found, compared = differences(shim, range(500))
    assert found == [] and compared > 50


def model_of(tmp_path, text):
    (path := tmp_path / "model.lp").write_text(text)
    return fill(Linear(), read_as_cbc(str(path)))


@pytest.mark.parametrize(
    ("rows", "expected"),
    [
        ("s - t + 5 x >= 3\n m - s >= 2", True),
        ("s + t + 5 x >= 3", False),
        ("2 s + x >= 3", False),
        ("s + 0.5 x >= 3", False),
        ("s + x >= 2.5", False),
    ],
)
def test_continuous_columns_count_as_integers_only_in_a_network(tmp_path, rows, expected):
    text = f"Minimize\n obj: s + t + m + x\nSubject To\n {rows}\n 0.5 x <= 7.3\nGenerals\n x\nEnd\n"
    assert has_integer_optimum(model_of(tmp_path, text)) == expected


def test_implied_bounds_keep_the_optimum_and_replace_those_that_rows_give(tmp_path):
    compared = 0
    for model in map(generate, range(300)):
        if "," not in model.about and (points := model.enumerated()):
            for index, column in enumerate(model.columns):
                model.row({index: 3}, 3 * column.low - 1, 3 * column.high + 2)
                column.low, column.high = -math.inf, math.inf
            bounds = implied_bounds(model_of(tmp_path, model.as_lp()))
            assert all(
                -math.inf < low <= x <= high < math.inf for x, (low, high) in zip(points[0], bounds, strict=True)
            )
            compared += 1
    assert compared > 5
