"""Wrong MIP answers must not get out, even from a lane that is made to run a known bad setting."""

import re

import pytest

from benchmarks import differential, mip_families
from soak import shapes
from solver_auto.core.space import allows, cautious
from solver_auto.engines.engine import dialect
from solver_auto.state import files
from solver_auto.system.intake import Intake
from support.selection import each
from support.solvers import GLPSOL, MIP

pytestmark = pytest.mark.surveyed
# Settings that are known to give a wrong answer or a crash on some model. The first of each switches presolve off.
HAZARDS = {
    "cbc": [
        {"preprocess": "off"},
        {"fixondj": 0.1},
        {"maxiterations": 6, "trustpseudocosts": -3},
        {"cutoff": 1000},
        {"strategy": 2},
        {"rens": "djbefore"},
        {"pfi": "on"},
        {"dualpivot": "PEdantzig"},
        {"primalpivot": "sprint"},
        {"coststrategy": "general"},
        {"divingcoefficient": "off", "feasibilitypump": "before", "localtreesearch": "on"},
        {"combine2solutions": "both", "feasibilitypump": "off", "preprocess": "strategy"},
        {"depthminibab": 3772},
    ],
    "cplex": [
        *({f"preprocessing/{name}": 0} for name in ("presolve", "coeffreduce", "reduce", "numpass")),
        {"preprocessing/boundstrength": 0},
        {"mip/tolerances/objdifference": 100},
        {"mip/strategy/subalgorithm": 1, "simplex/limits/lowerobj": 75.9},
    ],
    "highs": [
        {"presolve": "off"},
        {"mip_lifting_for_probing": 1},
        {"objective_bound": -600},
        {"mip_rel_gap": 0.05},
    ],
    "scip": [
        {"presolving/maxrounds": 0},
        {"heuristics/dualval/freq": 5},
        {"numerics/epsilon": 0.000724, "randomization/permutevars": "TRUE"},
        {"conflict/restartnum": 10, "constraints/linear/propfreq": 0},
        {"heuristics/dualval/freq": 1, "heuristics/dualval/maxcalls": 2147483647},
        {"branching/relpscost/pscostweight": -1e300},
        {"heuristics/farkasdiving/lpsolvefreq": 2147483647},
    ],
}


def smuggle(shim, configuration, risky=False):
    """Widen the fitted space by hand, as no profile does, and make one lane run the configuration."""
    shim.force([configuration])
    solver = shim.solver()
    solver["space"]["parameters"] |= {
        name: {"values": [value], "risky": risky} for name, value in configuration.items()
    }
    files.write(str(shim.home / f"cache/{solver['id']}.json"), solver)
    shim.env["SOLVER_AUTO_LANES"] = "1"


@each(MIP)
def test_no_known_hazard_lies_in_the_space(shim):
    space = shim.solver()["space"]
    without_presolve, *others = HAZARDS[shim.kind.name]
    assert not [hazard for hazard in others if allows(space, hazard)]
    assert not allows(space, without_presolve) or not cautious(space, without_presolve)  # It harms big-M models alone.


@each(MIP)
def test_a_plan_that_names_a_hazard_is_not_followed(shim):
    allowed = shim.explore(0)
    shim.force([*HAZARDS[shim.kind.name][1:], *allowed])
    shim.agrees(*shim.arguments("feasible"))
    assert shim.races()[0]["lanes"][0]["configuration"] == allowed[0]


@each(MIP)
def test_with_presolve_off_the_checks_alone_keep_the_answer_right(shim):
    smuggle(shim, hazard := HAZARDS[shim.kind.name][0])
    for name, big in (("tame.lp", 1e3), ("m.lp", 1e9)):
        (shim.work / name).write_text(mip_families.generate("depots", 0, 0.6, big=big))
    truth, bare = (shim.kind.verdict(shim.bare(*shim.kind.arguments(name)).stdout) for name in ("tame.lp", "m.lp"))
    assert shim.kind.verdict(shim.run(*shim.kind.arguments("m.lp")).stdout) in (truth, bare)  # Bare HiGHS is wrong too.
    first = shim.races()[0]["lanes"][0]
    assert first["configuration"] == hazard
    assert (first["outcome"] == "won") == (first["objective"] == pytest.approx(truth[1]) and shim.kind.name != "cbc")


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
    assert {differential.compare(shim, seed) for seed in range(8)} <= {differential.SAME, differential.RIGHT}


@each(MIP, "cbc")
def test_a_better_incumbent_in_another_lanes_log_overrules_an_optimum(shim):
    """The first lane solves a model that lacks its best column, once the second has logged the true optimum."""
    text = "Minimize\n o: 10 x + 14 y\nSubject To\n a: 2 x + 2 y >= 1\n b: x <= {}\nBinaries\n x y\nEnd\n"
    for name, most in (("m.lp", 9), ("worse.lp", 0)):
        (shim.work / name).write_text(text.format(most))
    shim.wrap(
        """case "$*" in
        *"-rins off"*) until [ -e logged ]; do sleep 0.01; done; shift; exec "$real" worse.lp "$@" ;;
        *"-hotstartmaxits 5"*) echo "Cbc0012I Integer solution of 10 found by rounding"; : >logged; exec sleep 1000 ;;
        esac"""
    )
    shim.force([{"rins": "off"}, {"hotstartmaxits": 5}])
    assert shim.kind.verdict(shim.run("m.lp", "-solve").stdout) == ["optimal", 10]
    first = shim.races()[0]["lanes"][0]
    assert (first["objective"], first["outcome"], first["blamed"]) == (14, "doubted", True)


@each([*MIP, GLPSOL])
@pytest.mark.parametrize("family", ["guards", "stable"])
def test_a_log_shows_incumbents_in_the_models_own_sense(shim, family):
    (shim.work / "m.lp").write_text(text := mip_families.generate(family, 0, 0.8))
    arguments = shim.kind.arguments(shim.work / "m.lp")
    (shim.work / "stdout").write_text(log := shim.bare(*arguments).stdout)
    request = dialect(shim.kind.dialect)(shim.solver(), [shim.binary], Intake(arguments, {}, ""))
    request.log_name, sense = "stdout", -1 if text.lower().startswith("max") else 1
    progress, (_, optimum) = request.progress(str(shim.work)), shim.kind.answer(log)
    assert sense * progress.bound - 1e-4 <= sense * optimum <= sense * progress.objective + 1e-4
    assert progress.objective == pytest.approx(optimum, rel=0.5)


@each(MIP, "cbc")
def test_an_objective_that_is_not_the_solutions_is_a_lie(shim):
    forge = 'for last; do :; done; "$real" "$@"; sed -i "1s/value .*/value 1/" "$last"; exit'
    shim.wrap(shim.if_tuned(forge))
    shim.explore(0)
    shim.agrees(*shim.arguments("longer", solution="s.sol"), env={"SOLVER_AUTO_LANES": "1"})
    assert [(lane["outcome"], lane["blamed"]) for lane in shim.races()[0]["lanes"]] == [("lied", True), ("won", False)]


@each(MIP, "highs")
@pytest.mark.parametrize(("margin", "is_tuned"), [(-0.5, False), (9, True)])
def test_a_tuned_optimum_counts_only_if_it_beats_the_users_cutoff(shim, margin, is_tuned):
    _, optimum = shim.kind.answer(shim.bare(path := shim.write("longer")).stdout)
    (shim.work / "o").write_text(f"objective_bound = {optimum + margin}\n")
    shim.explore(0)
    shim.agrees(path, "--options_file", "o", env={"SOLVER_AUTO_LANES": "1"})
    assert [bool(lane["configuration"]) for lane in shim.races()[0]["lanes"] if lane["outcome"] == "won"] == [is_tuned]


@each(MIP, "cbc")
def test_tuned_lanes_get_the_cure_and_a_call_that_undoes_it_is_not_tuned(shim):
    shim.explore(0)
    assert "-mixedintegerroundingcuts off" in shim.run(*shim.arguments("feasible")).stdout
    shim.agrees(shim.write("feasible"), "-cuts", "on", "-solve")
    assert shim.status()["stepped_aside"] == {"cbc": {"unsupported option": 1}}


@each(MIP, "cbc")
@pytest.mark.parametrize(
    ("options", "expected"), [([], {"rins": "off", "strongbranching": 0}), (["-strongbranching", "3"], {})]
)
def test_with_general_integers_tuned_cbc_does_no_strong_branching(shim, options, expected):
    (shim.work / "m.lp").write_text(shapes.generate(16565).as_lp())
    shim.wrap('case "$*" in *"-strongbranching 0"*) ;; *-rins*) exec sleep 1000;; esac')
    shim.force([{"rins": "off"}], {"strongbranching": "3"} if options else None)
    shim.agrees("m.lp", *options, "-solve", env={"SOLVER_AUTO_LANES": "1"})
    assert [lane["configuration"] for lane in shim.races()[0]["lanes"] if lane["outcome"] == "won"] == [expected]


@each(MIP, "cbc")
def test_a_model_whose_values_are_in_the_billions_is_not_tuned(shim):
    (shim.work / "m.lp").write_text(shapes.generate(37015).as_lp())
    shim.explore(0)
    shim.agrees("m.lp", "-solve")
    assert [lane["configuration"] for lane in shim.races()[0]["lanes"] if lane["outcome"] == "won"] == [{}]


@each(MIP, "cbc")
@pytest.mark.parametrize(
    ("configuration", "last"),
    [({"dualpivot": "dantzig"}, "root"), ({"knapsackcuts": "off"}, "off"), ({"cutsonoff": "off"}, "off")],
)
def test_no_tuned_lane_separates_knapsack_covers_below_the_root(shim, configuration, last):
    shim.wrap('echo "$@" > "$HOME/call"')
    shim.force([configuration])
    shim.agrees(*shim.arguments("feasible"), env={"SOLVER_AUTO_LANES": "1"})
    assert re.findall(r"-(?:knapsackcuts|cutsonoff) (\w+)", (shim.root / "call").read_text())[-1] == last
