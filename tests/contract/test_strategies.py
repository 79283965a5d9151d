"""The papers' strategies and local search, through the installed commands."""

import csv
import json
import signal

import pytest

from benchmarks import sat_families
from support.harness import SCRIPTS, wait_until
from support.selection import any_one, each_once
from support.solvers import LOCAL_SEARCH, MIP, SAT

pytestmark = pytest.mark.surveyed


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


@each_once(LOCAL_SEARCH, "probSAT")
@pytest.mark.parametrize(("before", "after"), [([], []), (["-a"], []), (["--caching", "0", "--printSolution"], ["7"])])
def test_local_search_prints_a_model_only_when_asked(shim, before, after):
    path = shim.write("feasible")
    ours, bare = shim.agrees(*before, path, *after), shim.bare(*before, path, *after)
    assert ours.returncode == 10
    assert ours.stdout.count("\nv ") == bare.stdout.count("\nv ") and ours.stdout[-1] == bare.stdout[-1]
    assert [lane["outcome"] for lane in shim.races()[0]["lanes"]].count("won") == 1


@each_once(LOCAL_SEARCH, "probSAT")
def test_local_search_that_gives_up_is_not_blamed(shim):
    assert shim.agrees("--runs", 1, "--maxflips", 1000, shim.write("infeasible")).returncode == 0
    assert not any(lane["blamed"] for lane in shim.races()[0]["lanes"])
    for arguments in shim.kind.probes:
        shim.agrees(*arguments)


@each_once(LOCAL_SEARCH, "ubcsat")
@pytest.mark.parametrize(
    ("options", "tuned"),
    [
        ("-alg saps -cutoff max -solve", {"rho"}),
        ("-alg novelty+ -cutoff max -r satcomp -r out null -r stats null", {"novnoise"}),
        ("-alg saps -solve -runs 100 -seed 3 -alpha 1.2", {"rho"}),
    ],
)
def test_ubcsat_tunes_the_parameters_of_its_algorithm(shim, options, tuned):
    shim.agrees(*options.split(), "-i", shim.write("feasible"))
    shim.env["SOLVER_AUTO_STRATEGY"] = "react-cold"
    ours = shim.agrees(*options.split(), "-i", shim.write("feasible"))
    assert "Solution found" in ours.stdout or ours.returncode == 10
    lanes = [lane for race in shim.races() for lane in race["lanes"]]
    names = {name for lane in lanes for name in lane["configuration"]}
    assert tuned <= names and ("alpha" in names, "wp" in names) == ("max -solve" in options, "novelty" in options)
    assert [lane["outcome"] for lane in lanes].count("won") == 2 and not any(lane["blamed"] for lane in lanes)


@each_once(LOCAL_SEARCH, "ubcsat")
def test_ubcsat_gives_up_as_it_would_and_its_experiments_are_left_alone(shim):
    ours = shim.agrees("-alg", "saps", "-solve", "-cutoff", 500, "-i", shim.write("infeasible"))
    assert "No Solution found" in ours.stdout and shim.races()[0]["status"] == "stopped"
    shim.agrees("-alg", "saps", "-runs", 3, "-i", shim.write("feasible"))
    assert shim.status()["stepped_aside"] == {"ubcsat": {"not one search for a model": 1}}


def small_formulas(shim, count):
    for seed in range(count):
        (shim.work / f"{seed}.cnf").write_text(sat_families.generate("uniform", seed, 0.4))
    return sorted(shim.work.glob("*.cnf"))


@any_one(SAT)
@pytest.mark.parametrize("like", ["hutter", "reactr"])
def test_a_training_pass_is_what_later_calls_start_from(shim, like):
    names = json.dumps([*shim.solver()["space"]["parameters"]][:1])
    shim.configure(f"strategy = 'x'\n[strategies.x]\nlike = '{like}'\nfeatures = 'basic'\nparameters = {names}")
    first, _ = small_formulas(shim, 2)
    assert shim.operator("train", shim.kind.name, shim.work, "--", "{}").stdout == "Trained on 2 instances.\n"
    (path,) = shim.home.glob("workloads/*/plan.json")
    shim.agrees(first)
    races = shim.races()
    assert [len(race["features"]) for race in races] == [46] * 3 and path.parent.name.startswith(shim.kind.name)
    assert [race.get("training", False) for race in races] == [like == "hutter"] * 2 + [False]
    assert {name for race in races for lane in race["lanes"] for name in lane["configuration"]} == {*json.loads(names)}
    assert shim.operator("train", shim.kind.name, "missing").returncode == 2


@any_one(SAT)
def test_the_regression_learns_on_the_fly_at_one_lane(shim):
    shim.env |= {"SOLVER_AUTO_STRATEGY": "hutter-adaptive", "SOLVER_AUTO_LANES": None}
    first, second = learned_races(shim, 2, small_formulas(shim, 1))
    assert len(first["features"]) == 58 and shim.status()["problems"] == []
    assert [[bool(lane["configuration"]) for lane in race["lanes"]] for race in (first, second)] == [[False], [True]]


@any_one(SAT)
def test_every_race_can_be_logged_as_csv(shim):
    shim.env |= {"SOLVER_AUTO_STRATEGY": "reactr", "SOLVER_AUTO_RACE_LOG": "races.csv"}
    for name in ('=1+1 "two".cnf', "plain.cnf"):  # clasp would split a name at a comma.
        shim.agrees(shim.write("infeasible", name).name)
    with open(shim.work / "races.csv", newline="") as file:
        rows = list(csv.DictReader(file))
    assert [row["instance"] for row in rows] == ['\'=1+1 "two".cnf'] * 2 + ["plain.cnf"] * 2
    lanes = [lane for race in shim.races() for lane in race["lanes"]]
    assert [json.loads(row["configuration"]) for row in rows] == [lane["configuration"] for lane in lanes]
    assert "needed" in shim.operator("reduce", shim.kind.name).stderr


@any_one(SAT)
@pytest.mark.parametrize("lie", ["printf 's SATISFIABLE\\nv 1 0\\n'; exit 10", "echo 's UNSATISFIABLE'; exit 20"])
def test_a_training_pass_believes_no_wrong_answer(shim, lie):
    names = json.dumps([*shim.solver()["space"]["parameters"]][:1])
    shim.configure(f"strategy = 'x'\n[strategies.x]\nlike = 'hutter'\nfeatures = 'basic'\nparameters = {names}")
    shim.wrap(shim.if_tuned(lie))
    assert shim.operator("train", shim.kind.name, shim.write("feasible")).returncode == 0
    own, *tuned = shim.races()[0]["lanes"]
    assert own["outcome"] == "won" and tuned and all(lane["blamed"] and lane["outcome"] == "lost" for lane in tuned)


@any_one(SAT)
@pytest.mark.parametrize("command", ["train", "profile check"])
@pytest.mark.parametrize("number", [signal.SIGKILL, signal.SIGINT])
def test_a_command_that_is_killed_takes_its_solver_along(shim, command, number):
    shim.wrap('case "$*" in *ble.cnf*) sleep 1000 & : >"$HOME/begun"; exec sleep 1000;; esac')
    words, env = [*command.split(), shim.kind.name, shim.write("feasible")], {"SOLVER_AUTO_STRATEGY": "hutter"}
    call = shim.start(*words, program=SCRIPTS / "solver-auto", env=env)
    wait_until((shim.root / "begun").exists)
    call.send_signal(number)
    wait_until(lambda: not shim.lanes())
    assert call.wait() == -number
