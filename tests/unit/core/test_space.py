from random import Random

import pytest
import tomli

from solver_auto.call.survey import refused_values
from solver_auto.core.breeding import crossover, mutate
from solver_auto.core.space import allows, is_forbidden, normalise, without
from solver_auto.engines.discovery import profile_path, read_experience
from solver_auto.engines.fitting import drop, fit
from solver_auto.engines.profile import read_profile


def space():
    return {
        "parameters": {
            "restart": {"values": [0, 1], "default": 1},
            "interval": {"range": [1, 1000], "log": True, "default": 10, "when": {"restart": [1]}},
            "margin": {"range": [0.0, 0.5], "default": 0.1, "when": {"restart": [1]}},
            "order": {"values": ["a", "b", "c"], "default": "a"},
            "elim": {"values": [0, 1], "default": 1},
        },
        "forbidden": [{"order": "b", "elim": 1}],
    }


def test_normalise_keeps_only_active_changes_within_range():
    assert normalise(space(), {"restart": 0, "interval": 50, "elim": 1, "quiet": 1}) == {"restart": 0}
    assert normalise(space(), {"interval": 2.5, "margin": 0.6, "order": "z"}) == {}
    assert normalise(space(), {"interval": "5 --quiet"}) == {}


def test_a_forbidden_pair_counts_defaults():
    assert not allows(space(), {"order": "b"})
    assert allows(space(), {"order": "b", "elim": 0})


@pytest.mark.parametrize(
    ("pinned", "left"),
    [
        ("interval", {"margin", "order", "elim"}),
        ("restart", {"order", "elim"}),
        ("order", {"restart", "interval", "margin"}),
        ("elimbound", {"restart", "interval", "margin", "order"}),
    ],
)
def test_a_pinned_setting_holds_what_could_undo_it(pinned, left):
    assert set(without(space(), [pinned])["parameters"]) == left


@pytest.mark.parametrize(
    ("solver", "setting", "held", "free"),
    [
        ("cadical", "block", "elim", "restart"),
        ("cadical", "restartint", "restart", "elim"),
        ("cryptominisat5", "preschedule", "presimp", "polar"),
        ("scip", "branching/mostinf/priority", "branching/pscost/priority", "conflict/enable"),
        ("scip", "sep/gom/maxroundsroot", "separating/maxroundsroot", "separating/zerohalf/freq"),
        ("cplex", "mip/cuts/disjunctive", "mip/limits/cutpasses", "mip/strategy/branch"),
    ],
)
def test_a_setting_holds_the_switches_that_govern_it(solver, setting, held, free):
    left = without(read_profile(profile_path(solver)), [setting])["parameters"]
    assert held not in left and free in left


def test_a_forbidden_pair_still_holds_when_one_side_is_held_at_its_default():
    assert not allows(without(space(), ["elimbound"]), {"order": "b"})


def test_breeding_stays_in_the_space_and_reaches_all_of_it():
    rng, parents, seen = Random(0), [{}, {}], set()
    for _ in range(500):
        child = mutate(space(), crossover(space(), *parents, rng), 2, rng)
        assert allows(space(), child) or is_forbidden(space(), child)
        parents = [parents[1], child]
        seen |= set(child)
    assert seen == set(space()["parameters"])


def test_fitting_takes_the_binarys_default_and_range():
    assert fit({"around": 10}, {"low": 10, "high": 1000, "default": 300})["range"] == [30, 1000]
    assert fit({"values": [0, 1, 2]}, {"low": 0, "high": 1, "default": 1}) == {"values": [0, 1], "default": 1}
    assert fit({"values": [0]}, {"low": 0, "high": 1, "default": 0}) is None
    assert fit({"range": [5, 9]}, {"low": 0, "high": 3}) is None


def test_values_that_the_binary_refuses_are_dropped():
    tried = space()
    for pair in refused_values(tried, lambda values: values.get("order") != "c" and values.get("interval") != 1000):
        drop(tried, *pair)
    assert tried["parameters"]["order"]["values"] == ["a", "b"]
    assert set(tried["parameters"]) == {"restart", "margin", "order", "elim"}


# Options that change a solver's meaning, limits or output.
NEVER = {
    "cadical": "verbose binary lrat frat veripb idrup lidrup quiet report stats profile check",
    "clasp": "parse- models enum-mode project opt- compute solve-limit time-limit out quiet lemma- verbose stats",
    "cryptominisat5": "verb max random threads printsol dump nonstop",
    "glpsol": "tmlim memlim mipgap nointopt nopresol binarize proxy",
    "minisat": "verb cpu-lim mem-lim dimacs",
    "kissat": "relaxed strict incremental conflicts decisions time quiet verbose statistics profile flushproof",
    "lingeling": "clim dlim plim memlim witness verbose log check druplig profile sleeponabort exitonabort",
    "cbc": "direction cutoff ratio fixondj dualt primal objective allow increment max seconds cpp print output log "
    "presolve threads special more mipo testosi tighten strategy rens pfi local combine2",
    "cplex": "mip/tolerances simplex/l simplex/t optimality benders mip/pool mip/limits/nodes "
    "mip/limits/sol mip/limits/tree timelimit mip/polish record read output work threads mip/strategy/file "
    "mip/strategy/sub tune preprocessing",
    "highs": "mip_rel mip_abs objective small large user mip_feas dual infinite time mip_max write output log threads "
    "parallel mip_lifting",
    "scip": "numerics exact reopt reading lp/check limits lp/iterlim display table write memory parallel concurrent "
    "lp/threads heuristics/dualval randomization conflict/restartnum branching/relpscost/pscost",
}


@pytest.mark.parametrize("name", NEVER)
def test_profiles_tune_only_search_parameters(name):
    with open(profile_path(name), "rb") as file:
        profile = tomli.load(file)
    parameters = profile["parameters"]
    assert not [parameter for parameter in parameters if parameter.startswith(tuple(NEVER[name].split()))]
    if "default_gap" in profile.get("grammar", {}):  # A MIP solver needs its whole presolve on a big-M model.
        assert all(one["risky"] for key, one in parameters.items() if "presol" in key or "prepro" in key)
    assert all(parent in parameters for parameter in parameters.values() for parent in parameter.get("when", ()))
    for experience in map(read_experience, profile["experience"]):
        assert len({str(preset["values"]) for preset in experience["presets"]}) >= 3
        assert all(parameter in parameters for preset in experience["presets"] for parameter in preset["values"])
        assert {len(family["weights"]) for family in experience["families"]} == {len(experience["terms"])}


def test_the_values_that_crash_cbc_are_left_out():
    with open(profile_path("cbc"), "rb") as file:
        parameters = tomli.load(file)["parameters"]
    assert max(parameters["depthminibab"]["values"]) < 0
    assert "general" not in parameters["coststrategy"]["values"] and parameters["dualpivot"]["values"] == ["dantzig"]
