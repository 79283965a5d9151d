"""Wrong MIP answers must not get out, even from a lane that is made to run a known bad setting."""

import pytest

from benchmarks import differential, mip_families
from solver_auto.core.space import allows, cautious
from solver_auto.state import files
from support.selection import SHARED, each, needs_shared
from support.solvers import GLPSOL, MIP

# Settings that are known to give a wrong answer or a crash, each with a model that shows it.
HAZARDS = {
    "cbc": [
        ("bigm9", {"preprocess": "off"}),
        ("knap", {"fixondj": 0.1}),
        ("genint", {"maxiterations": 6, "trustpseudocosts": -3}),
        ("bigm5", {"cutoff": 1000}),
        ("setpack", {"strategy": 2}),
        ("facloc", {"rens": "djbefore"}),
        ("facloc", {"pfi": "on"}),
        ("facloc", {"dualpivot": "PEdantzig"}),
        ("facloc", {"primalpivot": "sprint"}),
        ("facloc", {"coststrategy": "general"}),
        ("knap", {"divingcoefficient": "off", "feasibilitypump": "before", "localtreesearch": "on"}),
        ("setpack", {"combine2solutions": "both", "feasibilitypump": "off", "preprocess": "strategy"}),
        ("genint", {"depthminibab": 3772}),
    ],
    "cplex": [
        *(("bigm7", {f"preprocessing/{name}": 0}) for name in ("presolve", "coeffreduce", "reduce", "numpass")),
        ("bigm7", {"preprocessing/boundstrength": 0}),
        ("bigm5", {"mip/tolerances/objdifference": 100}),
        ("knap", {"mip/strategy/subalgorithm": 1, "simplex/limits/lowerobj": 75.9}),
    ],
    "highs": [
        ("bigm9", {"presolve": "off"}),
        ("bigm5", {"mip_lifting_for_probing": 1}),
        ("knap", {"objective_bound": -600}),
        ("genint", {"mip_rel_gap": 0.05}),
    ],
    "scip": [
        ("bigm9", {"presolving/maxrounds": 0}),
        ("bigm9", {"heuristics/dualval/freq": 5}),
        ("setpack", {"numerics/epsilon": 0.000724, "randomization/permutevars": "TRUE"}),
        ("genint", {"conflict/restartnum": 10, "constraints/linear/propfreq": 0}),
        ("infeas", {"heuristics/dualval/freq": 1, "heuristics/dualval/maxcalls": 2147483647}),
        ("knap", {"branching/relpscost/pscostweight": -1e300}),
        ("knap", {"heuristics/farkasdiving/lpsolvefreq": 2147483647}),
    ],
}


def smuggle(shim, configuration, risky=False):
    """Widen the fitted space by hand, as no profile does, and make one lane run the configuration."""
    shim.force([configuration])
    (path,) = shim.home.glob(f"cache/{shim.kind.name}-*.json")
    solver = files.read(path)
    solver["space"]["parameters"] |= {
        name: {"values": [value], "risky": risky} for name, value in configuration.items()
    }
    files.write(str(path), solver)
    shim.env["SOLVER_AUTO_LANES"] = "1"


@each(MIP)
def test_no_known_hazard_lies_in_the_space(shim):
    space = shim.solver()["space"]
    assert not [hazard for _, hazard in HAZARDS[shim.kind.name] if allows(space, hazard)]


@needs_shared
@each(MIP)
def test_a_plan_that_names_a_hazard_is_not_followed(shim):
    for seed, (model, hazard) in enumerate(HAZARDS[shim.kind.name]):
        shim.force([hazard, *shim.explore(seed)])
        shim.agrees(*shim.kind.arguments(SHARED / "hazards" / f"{model}.lp"))
        assert all(lane["configuration"] != hazard for lane in shim.races()[-1]["lanes"])


@needs_shared
@each(MIP)
def test_with_presolve_off_the_checks_alone_keep_the_answer_right(shim):
    model, hazard = HAZARDS[shim.kind.name][0]
    smuggle(shim, hazard)
    ours = shim.run(*shim.kind.arguments(SHARED / "hazards" / f"{model}.lp"))
    assert shim.kind.verdict(ours.stdout) == ["optimal", 1081]
    first = shim.races()[0]["lanes"][0]
    assert first["configuration"] == hazard
    assert (first["outcome"] == "won") == (first["objective"] == pytest.approx(1081) and shim.kind.name != "cbc")


@each(MIP, "cbc", "cplex")
def test_a_wrong_infeasible_is_overruled_and_quarantined(shim):
    cutoff = {"cbc": {"cutoff": 1}, "cplex": {"mip/tolerances/uppercutoff": 1}}[shim.kind.name]
    smuggle(shim, cutoff)
    shim.agrees(*shim.arguments("longer"))
    shim.operator("learn")
    assert shim.status()["workloads"][0]["quarantined"] == [cutoff]


@each(MIP)
def test_a_right_infeasible_is_confirmed_by_the_users_settings(shim):
    shim.explore(0)
    shim.agrees(*shim.arguments("infeasible"), env={"SOLVER_AUTO_LANES": "1"})
    assert [(lane["outcome"], lane["blamed"]) for lane in shim.races()[0]["lanes"]] == [
        ("doubted", False),
        ("won", False),
    ]


@each(MIP)
def test_a_lane_that_stops_early_does_not_beat_one_that_runs(shim):
    limit = {"cbc": "maxsolutions", "cplex": "mip/limits/solutions", "highs": "mip_max_improving_sols"}
    smuggle(shim, {limit.get(shim.kind.name, "limits/solutions"): 1})
    shim.agrees(*shim.arguments("longer"), env={"SOLVER_AUTO_LANES": "2"})
    assert [lane["outcome"] for lane in shim.races()[0]["lanes"]] == ["stopped", "won"]


@each(MIP, "cbc")
def test_a_checked_incumbent_beats_an_infeasible_from_the_users_settings(shim):
    shim.wrap('case "$*" in *maxsolutions*) ;; *) model=$1; shift; exec "$real" "$model" -cutoff 1 "$@";; esac')
    smuggle(shim, {"maxsolutions": 1})
    status, objective = shim.kind.answer(shim.run(*shim.arguments("longer")).stdout)
    assert status == "stopped" and objective > 1


@each(MIP)
def test_only_cautious_lanes_win_on_big_m_models(shim):
    configuration, _ = shim.explore(0)
    smuggle(shim, dict([*configuration.items()][:1]), risky=True)
    shim.force([configuration])
    (shim.work / "m.lp").write_text(mip_families.generate("depots", 0, big=2e5))
    shim.agrees(*shim.kind.arguments("m.lp"))
    first, *_, last = shim.races()[0]["lanes"]
    assert first["configuration"] == configuration and first["outcome"] != "won"
    assert last["configuration"] == cautious(shim.solver()["space"], last["configuration"])


@each(MIP, "cbc")
@pytest.mark.parametrize("seed", [107, 280, 288])
def test_cbc_is_not_tuned_where_it_calls_poor_solutions_optimal(shim, seed):
    assert differential.compare(shim, seed) == differential.SAME
    assert [lane["configuration"] for lane in shim.races()[0]["lanes"] if lane["outcome"] == "won"] == [{}]


@each(MIP, "scip", "cplex")
def test_a_model_that_highspy_cannot_read_gets_the_users_settings(shim):
    rows = " c: x + y <= 9\n d: b = 1 -> x <= 2\n e: y - 5 b <= 1\nBounds\n x <= 4\nBinaries\n b\n"
    (shim.work / "m.lp").write_text(f"Maximize\n o: x + y\nSubject To\n{rows}End\n")
    shim.explore(0)
    assert shim.kind.verdict(shim.agrees(*shim.kind.arguments("m.lp")).stdout) == ["optimal", 8]
    assert [lane["configuration"] for lane in shim.races()[0]["lanes"] if lane["outcome"] == "won"] == [{}]


@each([*MIP, GLPSOL])
def test_generated_models_get_the_solvers_answer(shim):
    assert {differential.compare(shim, seed) for seed in range(12)} <= {differential.SAME, differential.RIGHT}
