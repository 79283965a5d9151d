"""Telling an LP from a MIP, the proof of its optimum, and carrying a basis over."""

from array import array
from random import Random

import highspy
import numpy as np
import pytest

from soak.shapes import generate
from solver_auto.instances.instance import DUALS, Unreadable
from solver_auto.instances.mip.basis import HEADER, matched
from solver_auto.instances.mip.model import Mip

HEAD = "Minimize\n obj: x + y\nSubject To\n c: x + y >= 1\n"


@pytest.mark.parametrize(
    ("ending", "is_lp"),
    [
        ("End\n", True),
        ("Bounds\n x free\nEnd", True),
        ("bounds\n x <= 4\n\nbinary\ngeneral\nend\n\\ Written by hand\n\n", True),
        ("Bounds\r\n x < 4\r\nEND\r\n", True),
        ("Bounds\n x <= 4\nGenerals\n x y\nEnd\n", False),
        ("Binaries\n x \\ x <= 1\nEnd\n", False),
    ],
)
def test_the_end_of_an_lp_file_shows_whether_it_has_integers(tmp_path, ending, is_lp):
    (path := tmp_path / "model.LP").write_bytes((HEAD + ending).encode())
    assert Mip(str(path)).looks_continuous() == is_lp


def test_the_first_look_is_right_on_generated_files(tmp_path):
    for seed in range(60):
        model = generate(seed, is_relaxed=seed % 2)
        for path, text in ((tmp_path / "m.lp", model.as_lp()), (tmp_path / "m.mps", model.as_mps())):
            path.write_text(text)
            assert Mip(str(path)).looks_continuous() != any(column.is_integer for column in model.columns)
    path.write_text("NAME\nROWS\n N obj\nCOLUMNS\n x obj 1\nBOUNDS\n BV bound x\nENDATA\n")
    assert not Mip(str(path)).looks_continuous()


def solved(path, rng=None):
    """With `rng`, under other costs: a feasible point, with the duals of another problem."""
    highs = highspy.Highs()
    highs.setOptionValue("output_flag", False)
    highs.readModel(str(path))
    names, costs = highs.getLp().col_names_, highs.getLp().col_cost_.copy()
    for column, cost in enumerate(costs) if rng else ():
        highs.changeColCost(column, cost * rng.uniform(0.5, 1.5))
    highs.run()
    if highs.getModelStatus() != highspy.HighsModelStatus.kOptimal:
        return None
    solution = highs.getSolution()
    primal = "\n".join(f"{name} {value}" for name, value in zip(names, solution.col_value, strict=True))
    return primal.encode(), array("d", solution.row_dual).tobytes(), costs @ solution.col_value


def test_duals_prove_each_optimum_and_no_worse_point(tmp_path):
    proved, refused, path = 0, 0, tmp_path / "model.lp"
    for seed in range(150):
        path.write_text((model := generate(seed, is_relaxed=True)).as_lp())
        if "," in model.about or not (best := solved(path)) or not (other := solved(path, Random(seed))):
            continue
        (instance := Mip(str(path))).is_lp = True
        content = instance.load()
        highspy.Highs.resetGlobalScheduler(True)  # The check's HiGHS has another count of threads.
        assert content.check(best[0] + DUALS + best[1])
        rough = array("d", [dual * (1 + 1e-6) for dual in array("d", best[1])])
        assert content.check(best[0] + DUALS + rough.tobytes())
        proved += 1
        if abs(other[2] - best[2]) > 1e-3 * abs(best[2]):
            for duals in (
                best[1],
                other[1],
                bytes(len(best[1])),
                array("d", [float("nan")]).tobytes() * (len(best[1]) // 8),
                b"",
            ):
                with pytest.raises(Unreadable):
                    content.check(other[0] + DUALS + duals)
            refused += 1
    assert proved > 50 and refused > 25


def test_the_checks_of_an_lp_and_of_a_mip_find_the_same_points_feasible(tmp_path):
    verdicts, path, rng = [], tmp_path / "model.lp", Random(0)
    for seed in range(60):
        path.write_text(generate(seed, is_relaxed=True).as_lp())
        if not (best := solved(path)):
            continue
        (instance := Mip(str(path))).is_lp = True
        lp, mip = instance.load(), Mip(str(path)).load()
        highspy.Highs.resetGlobalScheduler(True)
        for step in (1e-9, 1e-6, 1e-5, 1e-4, 1, float("inf")):
            pairs = map(bytes.split, best[0].splitlines())
            point = b"\n".join(b"%s %r" % (name, float(value) + step * rng.uniform(-1, 1)) for name, value in pairs)
            try:
                is_feasible = lp.check(point + DUALS)
            except Unreadable:  # It has got as far as the proof.
                is_feasible = True
            assert is_feasible == mip.check(point), (seed, step)
            verdicts.append(is_feasible)
    assert verdicts.count(True) > 50 < verdicts.count(False)


def test_only_a_point_that_is_nearly_proved_gets_a_search_for_better_duals(tmp_path, monkeypatch):
    (path := tmp_path / "model.lp").write_text("Minimize\n obj: 5 x\nSubject To\n c: x >= 1\nEnd\n")
    (instance := Mip(str(path))).is_lp = True
    content, searches = instance.load(), []
    monkeypatch.setattr(content, "_duals_near", lambda point: searches.append(point) or np.array([5.0]))
    assert content.check(b"x 1" + DUALS + array("d", [5.001]).tobytes())
    with pytest.raises(Unreadable):
        content.check(b"x 2" + DUALS + array("d", [5]).tobytes())
    assert searches == [[1.0]]


def test_a_tiny_cost_beside_a_large_one_still_counts(tmp_path):
    (path := tmp_path / "model.lp").write_text(
        "Minimize\n obj: 50 x + 5e-8 y\nSubject To\n c: x >= 1\nBounds\n y <= 9\nEnd\n"
    )
    (instance := Mip(str(path))).is_lp = True
    content, duals = instance.load(), DUALS + array("d", [50]).tobytes()
    assert content.check(b"x 1\ny 0" + duals)
    with pytest.raises(Unreadable):
        content.check(b"x 1\ny 6" + duals)


def test_a_matched_basis_has_the_new_names_and_one_basic_variable_for_each_row():
    rng = Random(0)
    for _ in range(200):
        columns, rows, new_columns, new_rows = (
            [f"n{i}" for i in rng.sample(range(9), rng.randint(1, 8))] for _ in "1234"
        )
        statuses = rng.sample(["1"] * len(rows) + rng.choices("02", k=len(columns)), len(rows) + len(columns))
        lines = [f"{name} {status}\n" for name, status in zip(columns + rows, statuses, strict=True)]
        lines.insert(len(columns), f"# Rows {len(rows)}\n")
        basis = "".join([HEADER, f"# Columns {len(columns)}\n", *lines])
        assert matched(basis, columns, rows) == basis
        pairs = [line.split() for line in matched(basis, new_columns, new_rows).splitlines() if line[0] == "n"]
        assert [name for name, _ in pairs] == new_columns + new_rows
        assert [status for _, status in pairs].count("1") == len(new_rows)
