"""`solver-auto compare`, the verdict of `status`, and the reasons that it gives where nothing is tuned."""

import json
import re

import pytest

from benchmarks import sat_families
from support.harness import SCRIPTS
from support.pages import Page
from support.selection import any_one, each_once
from support.solvers import MIP, SAT

pytestmark = pytest.mark.surveyed


def compare(shim, *arguments, **options):
    ended = shim.operator("compare", "--json", *arguments, **options)
    return ended.returncode, json.loads(ended.stdout or "{}") | {"stderr": ended.stderr}


def formulas(shim, count, family="uniform"):
    (shim.work / "in").mkdir()
    for seed in range(count):
        (shim.work / f"in/<b>{seed}.cnf").write_text(sat_families.generate(family, seed, 0.5))


@any_one(SAT)
def test_compare_runs_both_in_turn_and_leaves_the_users_state_alone(shim):
    formulas(shim, 5)
    shim.wrap('case "$*" in *in/*) [ "$SOLVER_AUTO_MODE" ] && echo ours || echo bare;; esac >>"$HOME/order"')
    code, result = compare(shim, shim.kind.name, "in", "--out", "gain.html", env={"SOLVER_AUTO_LANES": "1"})
    assert (shim.root / "order").read_text().split() == ["bare", "ours", "ours", "bare"] * 2 + ["bare", "ours"]
    bare, ours = (sum(one[side]["seconds"] for one in result["instances"]) for side in ("bare", "ours"))
    assert result["interval"][0] <= result["speedup"] == pytest.approx(bare / ours, abs=1e-3)
    assert (code, result["agree"], result["cpu_seconds"] > 0) == (0, True, True)
    assert "All 5 answers agree." in result["verdict"] and shim.status()["calls"] == 0 and not shim.left_behind()
    page = Page(shim.work / "gain.html")
    assert result["verdict"] in page.text and "in/<b>0.cnf" in page.text and page.tags.count("svg") == 1


@any_one(SAT)
def test_compare_names_an_answer_that_differs(shim):
    formulas(shim, 1, "latin")
    shim.wrap('[ "$SOLVER_AUTO_MODE" ] && echo "s UNSATISFIABLE" && exit 20')
    ended = shim.operator("compare", shim.kind.name, "in")
    assert ended.returncode == 1 and "The answers DIFFER on in/<b>0.cnf" in ended.stdout


@each_once(MIP, "cbc", "highs")
def test_compare_takes_the_users_options_and_weighs_answers_at_a_limit(shim):
    (solution := shim.work / "mine.sol").write_text("mine")
    paths = [shim.write(kind) for kind in ("feasible", "infeasible", "endless")]
    code, result = compare(shim, shim.kind.name, *paths, "--", *shim.kind.arguments("{}", 0.5, solution=solution))
    assert code == 0 and sum(result["at_limit"].values()) >= 1 and "A limit stopped" in result["verdict"]
    assert all(one["objective"] for one in (result["instances"][2]["bare"], result["instances"][2]["ours"]))
    assert solution.read_text() == "mine" and not [*shim.work.glob("*.log")]


@any_one(SAT)
def test_compare_keeps_to_its_budget_and_says_what_it_lacks(shim):
    ended = shim.operator("compare", shim.kind.name, shim.write("endless"), "--budget", "1s")
    assert ended.returncode == 2 and "raise it" in ended.stderr and not shim.left_behind()
    assert "SOLVER_AUTO_KEEP" in shim.operator("compare", shim.kind.name).stderr


@any_one(SAT)
@pytest.mark.parametrize("name", ["sat", "mip"])
def test_compare_on_the_kept_calls_of_a_portfolio(shim, name):
    shim.env |= {"SOLVER_AUTO_KEEP": "5", "SOLVER_AUTO_MIP_ENGINES": "highs", "PATH": "/nowhere"}
    if name == "sat":
        shim.execute(SCRIPTS / "sat-auto", input=shim.kind.instance("infeasible"))
    else:
        (shim.work / "m.lp").write_text(MIP[0].instance("feasible"))
        shim.execute(SCRIPTS / "mip-auto", "m.lp", "-solve", "-solu", "s.sol")
        (shim.work / "m.lp").unlink()
    code, result = compare(shim, name)
    assert (code, result["answers"]) == (0, {"same": 1}) and (result["bare"] == "HiGHS") == (name == "mip")


@any_one(SAT)
def test_status_leads_with_a_verdict_and_the_report_opens_with_it(shim):
    shim.keep_learner_away()
    shim.wrap(shim.if_tuned("sleep 1000"))  # The own settings always finish, so the interval is narrow.
    verdicts = []
    for calls in (2, 8):
        for _ in range(calls):
            shim.run(*shim.arguments("infeasible"))
        shim.operator("learn")
        verdicts.append(shim.operator("status").stdout.splitlines()[0])
    assert verdicts[0] == f"{shim.kind.name}-auto: too early to tell: run `solver-auto compare {shim.kind.name} FILES`."
    assert re.search(r"about [\d.]+x.* \([\d.]+ to [\d.]+\)\.$", verdicts[1])
    shim.operator("report", "--out", "r.html")
    assert re.search(f"report\\s+{re.escape(verdicts[1])}", Page(shim.work / "r.html").text)


@each_once(MIP, "cbc")
def test_status_and_doctor_say_why_nothing_is_tuned(shim):
    for _ in range(3):
        shim.run(*shim.arguments("feasible", seconds=60), env={"SOLVER_AUTO_LANES": "1"})
    shim.operator("learn")
    for command in ("status", "doctor"):
        ended = shim.operator(command, env={"PATH": "/nowhere"})
        assert ended.returncode == 0 and "might reach their time limit. Give them two cores" in ended.stdout
    assert shim.status()["workloads"][0]["champion"] in ({}, None)
    assert "mode is 'frozen'" in shim.operator("status", env={"SOLVER_AUTO_MODE": "frozen"}).stdout


@any_one(SAT)
def test_a_job_that_finds_no_solver_shows_up_until_it_does(shim):
    cron = {"PATH": "/cron/bin", shim.variable: "/nowhere/solver"}
    assert shim.run(*shim.arguments("feasible"), env=cron).returncode == 127
    doctor = shim.operator("doctor", env={"PATH": "/nowhere"})
    assert doctor.returncode == 1 and f"found no {shim.kind.name}, with PATH=/cron/bin" in doctor.stdout
    shim.run(*shim.arguments("feasible"))
    assert shim.status()["problems"] == []


@any_one(SAT)
def test_a_solver_beside_the_calling_python_is_found(shim):
    """That is where `pulp[cbc]` puts its cbc, and cron does not activate a virtual environment."""
    (folder := shim.root / "venv/bin").mkdir(parents=True)
    (folder / shim.kind.name).symlink_to(shim.binary)
    (folder / "python").symlink_to((SCRIPTS / "python").resolve())
    script = "import subprocess, sys; sys.exit(subprocess.call(sys.argv[1:]))"
    arguments, env = shim.arguments("infeasible"), {"PATH": "/nowhere", shim.variable: None}
    assert shim.execute(folder / "python", "-c", script, shim.command, *arguments, env=env).returncode == 20
