"""The scales at which a tuned optimum counts."""

from types import SimpleNamespace

import pytest

from solver_auto.engines.discovery import profile_path
from solver_auto.engines.profile import read_profile
from solver_auto.race import trust


def request(solver, **given):
    grammar = read_profile(profile_path(solver))["grammar"]
    defaults = {"relative_gap": grammar["default_gap"], "absolute_gap": 0.0, "cutoff": None}
    return SimpleNamespace(solver={"grammar": grammar}, **defaults | given)


@pytest.mark.parametrize(
    ("solver", "given", "resolution", "optimum", "is_ruled_out", "is_sharp"),
    [
        ("cbc", {}, 1, 4e8, False, True),
        ("cbc", {}, 1e-9, 7e-6, True, False),  # Tiny costs.
        ("cbc", {"absolute_gap": 1e-3}, 1e-9, 7e-6, False, True),
        ("glpsol", {}, 1, 400, False, True),
        ("glpsol", {}, 1, 4e8, False, False),  # A penalty that is paid, or an offset.
        ("glpsol", {"relative_gap": 0.01}, 1, 4e8, False, True),
        ("highs", {}, 1e-9, 7e-6, False, False),
        ("highs", {}, 1e-9, 500, False, True),  # Tiny costs that only break ties, within its default gap.
        ("highs", {"cutoff": 331.3}, 1, 332, False, False),
        ("highs", {"cutoff": 331.3}, 1, 331, False, True),
    ],
)
def test_the_objectives_scale(solver, given, resolution, optimum, is_ruled_out, is_sharp):
    scales = {"span": 1.0, "magnitude": 0.0, "resolution": resolution, "has_general_integers": False, "sense": 1}
    assert trust.rules_out_tuning(request(solver, **given), scales) == is_ruled_out
    assert trust.is_sharp(request(solver, **given), scales, optimum) == is_sharp
