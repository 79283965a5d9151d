"""`mip-auto`: whichever engine answers, callers get what cbc would have given them."""

import json
import os
import re
import signal

import numpy as np
import psutil
import pytest

from solver_auto.engines.discovery import library_version
from support.callers import KINDS, enter, skip_cbc_devel, with_linopy, with_pulp, with_pyomo
from support.harness import wait_until
from support.portfolios import MIP_AUTO, engines, only, pin, winner
from support.selection import any_one, each
from support.solvers import MIP

pytestmark = pytest.mark.filterwarnings("ignore::DeprecationWarning")
one_cbc = any_one([kind for kind in MIP if kind.name == "cbc"])
NO_CBC = {"PATH": "/nowhere", "SOLVER_AUTO_CBC": None, "SOLVER_AUTO_MIP_ENGINES": "highs"}
LONG = "a_name_that_is_much_longer_than_the_eight_characters_of_mps"
MAXIMUM = f"""Maximize
 profit: 5 x + 4 y + 3 z + 2 {LONG}
Subject To
 wood: 2 x + 3 y + z + {LONG} <= 5.5
 4 x + y + 2 z <= 6.5
Bounds
 z <= 3
End
"""


def mps(head="", cost=-1, is_integer=False, tail=""):
    start, end = (f" m 'MARKER' '{word}'\n" * is_integer for word in ("INTORG", "INTEND"))
    columns = f"{start} x obj {cost} r 1\n x s 1\n{end} m 'MARKER' 'INTORG'\n k obj -1 r 1\n m 'MARKER' 'INTEND'\n"
    return f"NAME t FREE\n{head}ROWS\n N obj\n L r\n G s\nCOLUMNS\n{columns}RHS\n rhs r 7.5 s -9.5\n{tail}ENDATA\n"


def solved(shim, program, *arguments, env=()):
    """The solution file's headline and numbers, and the names in it."""
    (solution := shim.work / "s.sol").unlink(missing_ok=True)
    ended = shim.execute(program, *arguments, "-solve", "-printingOptions", "all", "-solu", "s.sol", env=dict(env))
    assert ended.returncode == 0, ended.stderr
    headline, *lines = solution.read_text().replace(" (within gap tolerance)", "").splitlines()
    return headline, [line.split()[:2] for line in lines], np.array([line.split()[2:] for line in lines], float)


@one_cbc
def test_once_general_integers_are_usual_a_tuned_cbc_starts_with_their_cure(shim):
    shim.env["SOLVER_AUTO_MIP_ENGINES"] = "cbc highs"
    shim.keep_learner_away()
    pin(shim, "mip", {"solver": "cbc"})
    (shim.work / "m.lp").write_text(MAXIMUM.replace("End", "Generals\n x y z\nEnd"))
    solved(shim, MIP_AUTO, "m.lp")
    for record in shim.home.glob("records/cbc-*"):  # Cbc's own model is to know nothing yet.
        record.unlink()
    assert shim.operator("learn").returncode == 0
    solved(shim, MIP_AUTO, "m.lp")
    (lane,) = shim.races()[-1]["lanes"]
    assert lane["runs"][1]["strongbranching"] == 0 and lane["outcome"] == "won"


@one_cbc
@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("caller", [with_pulp, with_pyomo, with_linopy])
def test_with_no_solver_installed_callers_get_what_cbc_gives(shim, monkeypatch, caller, kind):
    if caller is with_pyomo:
        skip_cbc_devel(shim)
    shim.env["SOLVER_AUTO_MIP_ENGINES"] = "highs"
    shim.keep_learner_away()
    enter(shim, monkeypatch)
    (expected_status, expected), (status, numbers) = (caller("cbc", one, kind) for one in (shim.binary, MIP_AUTO))
    assert status == expected_status and winner(shim) == "highs"
    if kind in ("optimal", "warm", "lp"):
        assert numbers[0] and np.allclose(np.array(numbers, float), np.array(expected, float), 1e-4, equal_nan=True)


@one_cbc
@engines()
def test_each_engine_answers_in_cbcs_words_and_keeps_the_limit(shim, engine):
    only(shim, engine)
    ours = shim.execute(MIP_AUTO, *(arguments := shim.arguments("feasible", solution="s.sol")))
    assert shim.outcome(ours) == shim.outcome(shim.bare(*arguments)) and winner(shim) == engine
    assert f"\nEngine: {engine} " in ours.stdout and re.search(r"took \d+ iterations and \d+ nodes", ours.stdout)
    again = shim.execute("sh", "-c", json.loads(shim.operator("explain", "--json").stdout)["command"], cwd=shim.root)
    assert shim.outcome(again)[:2] == shim.outcome(ours)[:2] and f"\nEngine: {engine} " in again.stdout
    stopped = shim.execute(MIP_AUTO, *shim.arguments("endless", seconds=1, solution="s.sol"))
    assert "Result - Stopped on time" in stopped.stdout and winner(shim) == engine
    assert (shim.work / "s.sol").read_text().startswith("Stopped on time")


@one_cbc
@pytest.mark.skipif(not library_version("pyscipopt"), reason="pyscipopt is not installed")
def test_scip_without_its_command(shim):
    only(shim, "scip")
    ours = shim.execute(MIP_AUTO, *shim.arguments("feasible"), env={"SOLVER_AUTO_SCIP": "/nowhere/scip"})
    assert shim.outcome(ours) == shim.outcome(shim.bare(*shim.arguments("feasible")))
    assert f"Engine: scip {library_version('pyscipopt')}" in ours.stdout


@each(MIP, "cbc")
def test_duals_reduced_costs_and_names_of_a_maximum(shim):
    only(shim, "highs")
    (shim.work / "m.lp").write_text(MAXIMUM)
    expected, ours = solved(shim, shim.binary, "m.lp"), solved(shim, MIP_AUTO, "m.lp")
    assert ours[:2] == expected[:2] and np.allclose(ours[2], expected[2]) and winner(shim) == "highs"


READINGS = {
    "an integer without bounds": ("m.mps", mps(is_integer=True), []),
    "an integer with a lower bound": ("m.mps", mps(is_integer=True, tail="BOUNDS\n LO b x 2\n"), []),
    "a negative upper bound": ("m.mps", mps(cost=1, tail="BOUNDS\n UP b x -2\n"), []),
    "a negative range": ("m.mps", mps(cost=1, tail="RANGES\n g r -2\n"), []),
    "a constant": ("m.mps", mps(tail=" rhs obj 100\n"), []),
    "a constant in a maximum": ("m.mps", mps(cost=1, tail=" rhs obj 100\n"), ["-max"]),
    "OBJSENSE": ("m.mps", mps("OBJSENSE\n    MAX\n"), []),
    "OBJSENSE and -max": ("m.mps", mps("OBJSENSE\n    MAX\n", cost=1), ["-max"]),
    "a binary with wider bounds": ("m.lp", MAXIMUM.replace("End", "Binaries\n z\nEnd"), []),
    "a maximum that is to be minimised": ("m.lp", MAXIMUM.replace("End", "Generals\n z\nEnd"), ["-min"]),
}


@each(MIP, "cbc")
def test_another_engine_solves_the_model_that_cbc_reads(shim):
    only(shim, "highs")
    for name, (path, text, options) in READINGS.items():
        (shim.work / path).write_text(text)
        expected, ours = solved(shim, shim.binary, path, *options), solved(shim, MIP_AUTO, path, *options)
        assert (name, *ours[:2], winner(shim)) == (name, *expected[:2], "highs")


@each(MIP, "cbc")
@pytest.mark.parametrize(
    ("path", "text", "options", "cause"),
    [
        ("m.mps", mps(tail="BOUNDS\n UP b x 5\n LO c x 6\n"), [], "several sets of BOUNDS"),
        ("m.lp", MAXIMUM.replace("x", "x[1]").replace("Max[1]", "Max"), [], "HiGHS says"),
        ("m.lp", MAXIMUM, ["-maxNodes", "5"], "only cbc has maxnodes"),
    ],
    ids=["two sets", "brackets", "nodes"],
)
def test_what_cannot_be_carried_over_goes_to_cbc_or_is_refused(shim, path, text, options, cause):
    only(shim, "highs")
    (shim.work / path).write_text(text)
    assert solved(shim, MIP_AUTO, path, *options)[:2] == solved(shim, shim.binary, path, *options)[:2]
    (shim.work / "s.sol").unlink()
    pin(shim, "mip", None)
    refused = shim.execute(MIP_AUTO, path, *options, "-solve", "-solu", "s.sol", env=NO_CBC)
    assert refused.returncode == 1 and cause in refused.stderr and not (shim.work / "s.sol").exists()


@one_cbc
def test_no_gap_holds_unless_the_caller_gives_one(shim):
    """With HiGHS's default gap, any solution of this model would do."""
    text = shim.kind.instance("feasible").replace("Subject To", " + 1e7 one\nSubject To\n fixed: one = 1")
    (shim.work / "m.lp").write_text(text)
    exact = solved(shim, shim.binary, "m.lp", "-ratio", "0")[0]
    assert solved(shim, MIP_AUTO, "m.lp", env=NO_CBC)[0] == exact
    loose = shim.execute(MIP_AUTO, *shim.arguments("endless", gap=1), env=NO_CBC)
    assert "Result - Optimal solution found (within gap tolerance)" in loose.stdout


@one_cbc
@engines("cpsat")
def test_an_engine_that_cannot_be_exact_leaves_its_lane(shim, engine):
    only(shim, engine)
    huge = "Maximize\n obj: x\nSubject To\n a: x - 30000 y <= 0\n b: y - 30000 z <= 0\n c: x - y - z - w <= 0\n"
    for text in (MAXIMUM.replace("End", "Generals\n x\nEnd"), f"{huge}Binaries\n z\nGenerals\n x y w\nEnd\n"):
        (shim.work / "m.lp").write_text(text)
        assert solved(shim, MIP_AUTO, "m.lp")[0] == solved(shim, shim.binary, "m.lp")[0]
        assert [lane["outcome"] for lane in shim.races()[-1]["lanes"]] == ["declined", "won"]


@one_cbc
def test_an_lp_starts_from_the_basis_that_another_engine_has_left(shim):
    (shim.work / "m.lp").write_text(MAXIMUM)
    expected = solved(shim, shim.binary, "m.lp")[0]
    for engine in ("cbc", "highs", "cbc"):
        only(shim, "highs"), pin(shim, "mip", {"solver": engine})
        ours = shim.execute(MIP_AUTO, "m.lp", "-solve", "-solu", "s.sol")
        assert (shim.work / "s.sol").read_text().startswith(expected) and winner(shim) == engine
        assert engine != "highs" or ("start=basis" in ours.stdout and " - 0 iterations" in ours.stdout)
    assert shim.races()[-1]["lanes"][0]["runs"][1]["start"] == "basis"


@one_cbc
def test_sigint_gives_the_incumbent(shim):
    shim.env |= {"SOLVER_AUTO_MIP_ENGINES": "highs", "SOLVER_AUTO_LANES": "1"}
    call = shim.start(*shim.arguments("endless", solution="s.sol"), program=MIP_AUTO)
    wait_until(lambda: any(sum(one.cpu_times()[:2]) > 0.5 for one in psutil.Process(call.pid).children()))
    call.send_signal(signal.SIGINT)
    assert call.wait() == 0 and (shim.work / "s.sol").read_text().startswith("Stopped on ctrl-c - objective value")


@one_cbc
def test_a_licence_is_used_only_on_request_and_a_link_stands_in_for_cbc(shim):
    (shim.work / "m.lp").write_text(MAXIMUM)
    assert shim.operator("link", "shims", "mip").returncode == 0
    env = {"PATH": f"{shim.work}/shims:{os.environ['PATH']}", "SOLVER_AUTO_CBC": None, "SOLVER_AUTO_CPLEX": shim.binary}
    assert shim.execute("env", "cbc", "m.lp", "-solve", env=env).returncode == 0
    assert (workload := shim.races()[0]["workload"])["solver"] == "mip" and "cplex" not in workload["version"]
    named = shim.operator("doctor", "--json", env=env | {"SOLVER_AUTO_MIP_ENGINES": "free, cplex"})
    assert "cplex" in json.loads(named.stdout)["mip_engines"]


@one_cbc
def test_batch_and_tune(shim):
    shim.env["SOLVER_AUTO_MIP_ENGINES"] = "cbc highs"
    paths = [shim.write(kind) for kind in ("feasible", "infeasible")]
    assert shim.operator("batch", "mip", "--out", "out", *paths).returncode == 0
    rows = json.loads((shim.work / "out/summary.json").read_text())
    assert sorted(row["status"] for row in rows) == ["infeasible or unbounded", "optimal"]
    tuned = json.loads(shim.operator("tune", "mip", "--json", "--budget", "1h", "-j1", paths[0]).stdout)
    assert tuned["runs"] >= 4 and shim.operator("export", "mip").stdout.split()[0] in ("cbc", "highs")
    assert shim.status()["verdict"].startswith("mip-auto: too early")
