"""The learner, the settings and the operator command, through the installed commands."""

import os
import sys

import pytest

from support.harness import SCRIPTS, wait_until
from support.selection import any_one, each_once
from support.solvers import EVERY, SAT


@each_once(EVERY)
def test_the_learner_works_unasked_and_then_leaves(shim):
    shim.run(*shim.arguments("longer"))
    wait_until(lambda: list(shim.home.glob("workloads/*/plan.json")))
    (workload,) = shim.status()["workloads"]
    assert (workload["calls"], workload["pending"]) == (1, 0)
    assert sum(member["wins"] for member in workload["pool"]) == 1
    assert "champion" in shim.operator("status").stdout
    wait_until(lambda: not shim.learners())


@each_once(EVERY, "cbc", "highs", "scip", "cadical", "kissat")
def test_a_record_has_the_phases_that_the_winners_log_has_timed(shim):
    shim.keep_learner_away()
    shim.wrap("sleep 0.15")
    shim.run(*shim.arguments("longer"), env={"SOLVER_AUTO_LANES": "1"})
    (lane,) = (lane for lane in shim.races()[-1]["lanes"] if lane["published"])
    assert lane["phase_seconds"].keys() <= shim.solver()["space"]["parameters"].keys()
    assert all(0 <= seconds < lane["wall_seconds"] for seconds in lane["phase_seconds"].values())


@any_one(SAT)
def test_an_instance_seen_before_starts_with_its_winner(shim):
    shim.wrap('if [ -n "$SLOW" ]; then sleep 0.06; fi')
    winner, _ = shim.explore(0)
    arguments, env = shim.arguments("feasible"), {"SOLVER_AUTO_LANES": "1", "SLOW": "1"}
    shim.run(*arguments, env=env)
    shim.operator("learn")
    shim.agrees(*arguments, env={"SOLVER_AUTO_LANES": "2"})
    shim.run(*shim.arguments("infeasible"))
    assert [race["lanes"][0]["configuration"] == winner for race in shim.races()] == [True, True, False]


@any_one(SAT)
def test_workloads_are_kept_apart(shim):
    for name in ("", "../night \x1b[31mjob"):
        shim.run(*shim.arguments("feasible"), env={"SOLVER_AUTO_WORKLOAD": name})
    shim.operator("learn")
    assert sorted(workload["name"] for workload in shim.status()["workloads"]) == ["", "../night \x1b[31mjob"]
    assert "\x1b" not in shim.operator("status").stdout


@any_one(SAT)
@pytest.mark.parametrize("lanes", [1, 3])
def test_the_lanes_setting(shim, lanes):
    call = shim.start(*shim.arguments("endless"), env={"SOLVER_AUTO_LANES": str(lanes)})
    assert len(shim.busy_lanes(lanes)) == lanes
    call.terminate()
    call.communicate()
    (race,) = shim.races()
    spans = [(lane["start_seconds"], lane["start_seconds"] + lane["wall_seconds"] - 0.001) for lane in race["lanes"]]
    assert max(sum(start <= moment < end for start, end in spans) for moment, _ in spans) == lanes


@any_one(SAT)
def test_one_core_gets_one_lane(shim):
    shim.explore(0)
    core = {min(os.sched_getaffinity(0))}
    options = {"env": {"SOLVER_AUTO_LANES": None}, "preexec_fn": lambda: os.sched_setaffinity(0, core)}
    shim.agrees(*shim.arguments("longer"), **options)
    assert len(shim.races()[0]["lanes"]) == 1


@any_one(SAT)
def test_the_environment_beats_the_config_file(shim):
    text = f'workload = "filed"\r\nhome = "~/elsewhere"\r\n[solvers]\r\n{shim.kind.name} = "{shim.binary}"'
    shim.configure(text, encoding="utf-8-sig")
    env = {shim.variable: None, "SOLVER_AUTO_HOME": None, "PATH": "/nowhere"}
    for name in (None, None, "given"):
        shim.agrees(*shim.arguments("feasible"), env=env | {"SOLVER_AUTO_WORKLOAD": name})
    status = shim.status(env=env)
    assert status["home"] == str(shim.root / "elsewhere")
    assert {workload["name"]: workload["calls"] for workload in status["workloads"]} == {"filed": 2, "given": 1}


@any_one(SAT)
@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("mode = frozen", "line 1"),
        ("# Mine.\nlanes = 0", "line 2: lanes"),
        ("[solvers]\nlanes = 2", "line 2: 'lanes' must come before"),
        ("lane = 2", "lane'"),
        ("strategy = 'reacter'", "known: default,"),
        ("strategy = 'mine'\n[strategies.mine]\nselection = '2TS2LV'", "line 3: strategies.mine: selection"),
    ],
)
def test_a_mistake_in_the_settings_is_reported_but_fails_no_solve(shim, text, cause):
    config = shim.configure(text)
    del shim.env["SOLVER_AUTO_LANES"]
    shim.agrees(*shim.arguments("feasible"))
    ended = shim.operator("status")
    assert ended.returncode == 2 and str(config) in ended.stderr and cause in ended.stderr


# Each of these is cheap, or comes with `re`. Adding one costs every call its import time.
ALLOWED_IMPORTS = {"contextlib", "fcntl", "io", "json", "math", "mmap", "os", "re", "resource", "select"}
ALLOWED_IMPORTS |= {"gc", "signal", "zlib"}


@each_once(EVERY)
def test_a_call_imports_only_light_modules(shim):
    def imported(*argv):
        trace = shim.execute(sys.executable, "-X", "importtime", *argv).stderr
        return {line.split("|")[-1].strip() for line in trace.splitlines() if line.startswith("import time")}

    shim.run(*shim.arguments("feasible"))
    shim.operator("learn")
    ours = imported(shim.command, *shim.arguments("feasible"))
    assert "solver_auto.race.schedule" in ours
    extra = ours - imported("-c", "import " + ", ".join(ALLOWED_IMPORTS))
    assert {name for name in extra if not name.startswith("solver_auto")} == set()


@any_one(SAT)
def test_status_does_not_wait_for_numpy(shim):
    shim.learn_from(1)
    ended = shim.execute(sys.executable, "-X", "importtime", SCRIPTS / "solver-auto", "status")
    assert (
        "too early" in ended.stdout and "solver_auto.learner.overview" in ended.stderr and "numpy" not in ended.stderr
    )
