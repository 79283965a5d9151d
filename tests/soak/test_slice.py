"""A quick slice of the soak run, the models on which shims have been wrong, and proof that the run can fail."""

from collections import Counter

import pytest

from soak.model import Model
from soak.portfolio import PortfolioSoak
from soak.run import Soak
from soak.shapes import generate
from solver_auto.engines.profile import LP_DIALECTS
from solver_auto.state import files
from support.portfolios import engines
from support.selection import any_one, each
from support.solvers import GLPSOL, MIP

SLICE = {"cbc": 40, "cplex": 10}


def six_columns():
    """With MIR cuts, some of cbc's presets call 1499 optimal. The optimum is 1468."""
    model = Model()
    for cost, high in zip((1045, 779, 348, 130, 106, 689), (float("inf"),) * 2 + (1,) * 4, strict=True):
        model.column(cost, 0, high)
    model.row(dict(enumerate((84, 29, 42, 11, 10, 84))), low=113)
    model.row(dict(enumerate((62, 89, 31, 5, 7, 16))), low=94)
    return model


@each([*MIP, GLPSOL])
def test_no_call_is_worse_than_a_right_bare_answer(shim):
    counts, faults = zip(*map(Soak(shim, 2).run, range(SLICE.get(shim.kind.name, 20))), strict=True)
    total = sum(counts, Counter())
    assert not any(faults) and total["calls"] and total["lanes right"] > 0.8 * total["lanes"]


@each([*MIP, GLPSOL], *LP_DIALECTS)
def test_no_call_on_an_lp_is_worse_than_a_right_bare_answer(shim):
    counts, faults = zip(*map(Soak(shim, 2, is_relaxed=True).run, range(12)), strict=True)
    total = sum(counts, Counter())
    least_share = 0.4 if shim.kind is GLPSOL else 0.8  # It refuses most bases of other models.
    assert not any(faults) and total["calls"] and total["lanes right"] > least_share * total["lanes"]


@any_one(MIP)
@pytest.mark.filterwarnings("ignore:.*use of fork")
def test_no_call_of_mip_auto_is_worse_than_a_right_answer_of_cbc(shim):
    counts, faults = zip(*map(PortfolioSoak(shim, 2).run, range(20)), strict=True)
    total = sum(counts, Counter())
    assert not any(faults) and total["calls"] and total["lanes right"] > 0.6 * total["lanes"]


@any_one(MIP)
@pytest.mark.filterwarnings("ignore:.*use of fork")
@engines("highs", "scip", "cpsat")
def test_integers_that_are_not_quite_whole_and_costs_that_are_far_apart_do_not_get_out(shim, engine):
    soak = PortfolioSoak(shim, 0)
    assert [soak.try_out(generate(seed), [(engine, {})], always_call=True)[1] for seed in (897, 978, 1776)] == [[]] * 3


@any_one(MIP)
@pytest.mark.filterwarnings("ignore:.*use of fork")
def test_highspy_loses_no_lot_sizing_optimum(shim):
    """Without its cure, HiGHS 1.16.1 misses the first with a small pool of cuts, and the others with its defaults."""
    lanes = [("highs", {}), ("highs", {"mip_pool_soft_limit": 1})]
    for seed in (4746, 310, 8819, 11099):
        counts, faults = PortfolioSoak(shim, 0).try_out(generate(seed), lanes)
        assert faults == [] and counts["lanes right"] == len(lanes)


@each(MIP, "cbc")
def test_the_run_finds_what_cbcs_cure_prevents(shim):
    if not (solver := shim.solver())["version"].startswith("2.10"):
        pytest.skip("this fault is known in Cbc 2.10")
    presets = [preset["values"] for preset in solver["presets"]]
    assert Soak(shim, 0).try_out(six_columns(), presets)[1] == []
    (path,) = shim.home.glob("cache/cbc-*.json")
    files.write(str(path), solver | {"grammar": solver["grammar"] | {"cure": {}}})
    assert Soak(shim, 0).try_out(six_columns(), presets[:6])[1]


@each(MIP, "highs")
def test_a_step_that_is_lost_in_huge_costs_does_not_get_out(shim):
    """This lane calls 2.866e12 optimal in HiGHS 1.15. The optimum is 2.865e12."""
    configuration = {"mip_heuristic_run_feasibility_jump": False, "presolve": "off"}
    counts, faults = Soak(shim, 0).try_out(generate(103148), [configuration], always_call=True)
    assert counts["calls"] == 1 and faults == []


def test_enumeration_and_another_engine_agree_on_the_models():
    compared = 0
    for model in map(generate, range(400)):
        if "," not in model.about and (points := model.enumerated()) is not None:
            assert [*map(model.cost, points)] == pytest.approx([*map(model.cost, model.by_highspy())])
            compared += 1
    assert compared > 15


@each([*MIP, GLPSOL], "cbc", "glpsol")
def test_the_run_finds_what_the_guard_on_the_objectives_scale_prevents(shim):
    """Tiny costs for cbc, and a large offset for glpsol."""
    if (solver := shim.solver())["grammar"]["default_gap"]:
        pytest.skip("its default gap covers this")
    models = map(generate, {"cbc": (101, 1357, 2302), "glpsol": (23, 1203, 1765)}[shim.kind.name])
    presets = [preset["values"] for preset in solver["presets"]][:2]
    (path,) = shim.home.glob(f"cache/{shim.kind.name}-*.json")
    files.write(str(path), solver | {"grammar": solver["grammar"] | {"pruning_tolerance": [0, 0]}})
    soak = Soak(shim, 0)
    model, faults = next((model, faults) for model in models if (faults := soak.try_out(model, presets)[1]))
    files.write(str(path), solver)
    assert soak.try_out(model, faults)[1] == []
