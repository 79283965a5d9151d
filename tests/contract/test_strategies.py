"""The papers' strategies and local search, through the installed commands."""

import pytest

from support.selection import any_one, each
from support.solvers import LOCAL_SEARCH, MIP, SAT


def learned_races(shim, calls, arguments):
    shim.keep_learner_away()
    for _ in range(calls):
        shim.agrees(*arguments)
        shim.operator("learn")
    return shim.races()


@any_one(SAT)
@pytest.mark.parametrize(("name", "size"), [("react", 3), ("react-cold", 3), ("reactr", 30)])
def test_a_thesis_preset_races_its_pool_at_a_fixed_width(shim, name, size):
    shim.env |= {"SOLVER_AUTO_STRATEGY": name, "SOLVER_AUTO_LANES": "3"}
    first, second = learned_races(shim, 2, shim.arguments("infeasible"))
    assert [len(race["lanes"]) for race in (first, second)] == [3, 3]
    assert ({} in [lane["configuration"] for lane in first["lanes"]]) == (name != "react-cold")
    assert first["features"] == {} and len(shim.status()["workloads"][0]["pool"]) == size


@any_one(MIP)
def test_a_thesis_preset_keeps_the_answer_checks(shim):
    shim.env["SOLVER_AUTO_STRATEGY"] = "react-cold"
    (race,) = learned_races(shim, 1, shim.arguments("infeasible"))
    assert [lane["configuration"] for lane in race["lanes"] if lane["outcome"] == "won"] == [{}]


@any_one(SAT)
def test_with_slack_a_close_second_ties(shim):
    shim.configure("strategy = 'mine'\n[strategies.mine]\nlike = 'reactr'\nslack_seconds = 30\nranking = 'glicko'")
    (race,) = learned_races(shim, 1, shim.arguments("infeasible"))
    assert sorted(lane["outcome"] for lane in race["lanes"]) == ["tied", "won"]
    assert sum(member["wins"] for member in shim.status()["workloads"][0]["pool"]) == 2


@each(LOCAL_SEARCH)
@pytest.mark.parametrize(("before", "after"), [([], []), (["-a"], []), (["--caching", "0", "--printSolution"], ["7"])])
def test_local_search_prints_a_model_only_when_asked(shim, before, after):
    path = shim.write("feasible")
    ours, bare = shim.agrees(*before, path, *after), shim.bare(*before, path, *after)
    assert ours.returncode == 10
    assert ours.stdout.count("\nv ") == bare.stdout.count("\nv ") and ours.stdout[-1] == bare.stdout[-1]
    assert [lane["outcome"] for lane in shim.races()[0]["lanes"]].count("won") == 1


@each(LOCAL_SEARCH)
def test_local_search_that_gives_up_is_not_blamed(shim):
    assert shim.agrees("--runs", 1, "--maxflips", 1000, shim.write("infeasible")).returncode == 0
    assert not any(lane["blamed"] for lane in shim.races()[0]["lanes"])
    for arguments in shim.kind.probes:
        shim.agrees(*arguments)
