import math

import pytest

from benchmarks import mip_families
from solver_auto.instances.instance import Unreadable
from solver_auto.instances.mip.model import Mip
from solver_auto.methods.embedding import position

BIG_M = (
    "Minimize\n o: x + 100 y\nSubject To\n need: x >= 50\n link: x - 1e9 y <= 0\nBounds\n x <= 80\nBinaries\n y\nEnd\n"
)
NL = (
    "g3 1 1 0\n 2 2 1 0 0\n 0 0\n 0 0\n 0 0 0\n 0 0 0 1\n 1 0 0 0 0\n 3 2\n 0 0\n 0 0 0 0 0\n"
    "C0\nn0\nC1\nn0\nO0 0\nn0\nx1\n0 3\nr\n2 50\n1 0\nb\n0 0 80\n0 0 1\nk1\n2\n"
    "J0 1\n0 1\nJ1 2\n0 1\n1 -1e9\nG0 2\n0 1\n1 100\n"
)


def load(tmp_path, text, name="m.lp"):
    (tmp_path / name).write_text(text)
    return Mip(str(tmp_path / name)).load()


@pytest.mark.parametrize(("text", "name", "x", "y"), [(BIG_M, "m.lp", "x", "y"), (NL, "m.nl", "0", "1")])
def test_the_check_rounds_integers_first(tmp_path, text, name, x, y):
    model = load(tmp_path, text, name)
    points = [(50, 1), (49.999999, 0.9999999), (50, 5e-8), (49.9, 1), (81, 1), (50, 0.5), (50, 2), ("nan", 1)]
    assert [model.check(f"{x} {a}\n{y} {b}".encode()) for a, b in points] == [True, True] + [False] * 6
    assert not model.check(b"")
    assert model.scales() == {"span": 1e9, "magnitude": 50, "resolution": 1, "has_general_integers": False, "sense": 1}
    with pytest.raises(Unreadable):
        model.check(b"z 1")


@pytest.mark.parametrize(
    ("text", "name"),
    [
        (BIG_M.replace("100 y", "[ x ^ 2 ] / 2"), "m.lp"),
        (BIG_M.replace("End", "Semi-Continuous\n x\nEnd"), "m.lp"),
        (BIG_M.replace("1e9", "1e-12"), "m.lp"),
        (BIG_M, "m.txt"),
        (NL.replace("C1\nn0", "C1\no2\nv0\nv1"), "m.nl"),
        (NL + "S0 1 sosno\n0 1\n", "m.nl"),
    ],
)
def test_a_model_that_is_not_plainly_linear_is_unreadable(tmp_path, text, name):
    with pytest.raises(Unreadable):
        load(tmp_path, text, name)


def test_features_of_a_hand_worked_model(tmp_path):
    model = load(tmp_path, BIG_M.replace("1e9", "100"))
    expected = {
        "columns": 2,
        "nonzeros": 3,
        "density_share": 0.75,
        "binary_share": 0.5,
        "greater_share": 0.5,
        "matrix_span": 100,
        "column_degree_max": 2,
        "row_degree_mean": 1.5,
        "fractional_share": 1,
    }
    assert {name: model.features()[name] for name in expected} == expected
    assert model.scales()["span"] == 100


def test_sampled_features_tell_families_apart_better_than_their_instances(tmp_path):
    def place(family, seed):
        (tmp_path / "m.lp").write_text(mip_families.generate(family, seed))
        features = Mip(str(tmp_path / "m.lp")).features
        return position(sorted(features), features)

    for family in mip_families.FAMILIES:
        nearest = min(mip_families.FAMILIES, key=lambda other: math.dist(place(family, 0), place(other, 1)))
        assert nearest == family


@pytest.mark.parametrize("scale", [1e-7, 1e-4, 0.5, 1, 1e3])
def test_a_row_of_integers_is_checked_exactly_at_any_scale(tmp_path, scale):
    row = f"{5000000 * scale} x + {5000001 * scale} y = {5000000 * scale}"
    model = load(tmp_path, f"Minimize\n o: x\nSubject To\n r: {row}\nBinaries\n x y\nEnd\n")
    assert model.check(b"x 1") and not model.check(b"y 1")


def test_tiny_rows_are_neither_waved_through_nor_taken_for_well_scaled(tmp_path):
    model = load(tmp_path, "Minimize\n o: x\nSubject To\n r: 1e-7 x >= 5e-7\nGenerals\n x\nEnd\n")
    assert model.check(b"x 5") and not model.check(b"x 4")
    assert model.scales()["span"] == pytest.approx(1e7)


def test_a_claimed_objective_must_be_the_solutions(tmp_path):
    model = load(tmp_path, BIG_M.replace("100 y", "100 y + 7"))
    claims = {157: True, 150: True, 143: True, 156: False, 57: False}
    assert {claim: model.check(b"x 50\ny 1", claim) for claim in claims} == claims


@pytest.mark.parametrize(
    ("costs", "resolution"), [("30 x + 1e8 y", 10), ("0.25 x - 1.1 y", 0.05), ("3.14159265 x + 9 y", 0.00314159265)]
)
def test_the_resolution_of_an_objective(tmp_path, costs, resolution):
    assert load(tmp_path, BIG_M.replace("x + 100 y", costs)).scales()["resolution"] == pytest.approx(resolution)


@pytest.mark.parametrize(("bound", "magnitude"), [("x <= 1e12", 50), ("x >= 2e8", 2e8), ("-inf <= x <= -3e8", 3e8)])
def test_only_bounds_that_keep_a_value_large_count_towards_the_magnitude(tmp_path, bound, magnitude):
    assert load(tmp_path, BIG_M.replace("x <= 80", bound)).scales()["magnitude"] == magnitude
