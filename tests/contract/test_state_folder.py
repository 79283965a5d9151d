"""The state folder among the user's own files, other users and other releases, and what a dump takes from it."""

import gzip
import json
import os
import shutil
import tarfile

import pytest

from solver_auto.state import files, upkeep
from solver_auto.state.home import MOST_WAITING, Home
from support.harness import SCRIPTS, wait_until
from support.selection import SHARED, any_one, each_once, needs_shared
from support.solvers import MIP, SAT

NOBODY = 65534
needs_root = pytest.mark.skipif(os.geteuid() != 0 or not shutil.which("setpriv"), reason="it takes root and setpriv")


@any_one(SAT)
def test_the_users_own_files_in_the_state_folder_stay_as_they_are(shim, monkeypatch):
    folders = ["cache", "records", "running", "steering", "damaged", "kept/a", "frozen/peas", "workloads/run-20240101"]
    names = ["config.json", "plan.json", "essay.draft", *(f"order{n}.json" for n in range(30))]
    names += [f"tile-{20240101 + n}.json" for n in range(110)]
    theirs = [shim.home / folder / name for folder in folders for name in names]
    for path in theirs:
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text("mine")
        os.utime(path, (1, 1))
    shim.configure("lanes = 2")
    shim.learn_from(2)
    assert shim.operator("snapshot", "peas", "--delete").returncode == 2
    assert shim.operator("snapshot", "v1").returncode == 0 and shim.operator("snapshot").stdout == "v1\n"
    assert shim.status()["calls"] == 2
    monkeypatch.setattr(upkeep, "MOST_WORKLOAD_BYTES", 0)
    upkeep.tidy(Home(str(shim.home)))
    assert not any(shim.home.glob(f"workloads/{shim.kind.name}-*"))
    assert [path for path in theirs if not path.exists() or path.read_text() != "mine"] == []


@each_once(MIP, "scip")
def test_neither_a_dump_nor_a_report_holds_free_text_from_settings(shim):
    lines = 'concurrent/paramsetprefix = "/home/hush/set"', "heuristics/rins/freq = 5\t# hush", "/hush/path = 1#hush"
    (shim.work / "my.set").write_text("\n".join(lines))
    shim.run("-s", "my.set", "-f", shim.write("feasible"))
    shim.operator("dump", "dump.json"), shim.operator("report", "--out", "report.html")
    assert not [name for name in ("dump.json", "report.html") if "hush" in (shim.work / name).read_text()]
    (snapshot,) = files.read(shim.work / "dump.json")["snapshots"]
    assert snapshot["workload"]["pinned"]["heuristics/rins/freq"] == "5" and len(snapshot["workload"]["pinned"]) == 3


@each_once(MIP, "cbc")
def test_a_dump_holds_no_command_line_of_a_call_with_all_threads_in_one_lane(shim):
    shim.explore(0, {"threads": "2"})
    (path,) = shim.home.glob("workloads/*/plan.json")
    files.write(str(path), files.read(path) | {"solo_cost": [-1.0, 0.0]})
    shim.run(*shim.kind.arguments(shim.write("feasible", "hush.lp"), threads=2))
    assert shim.races()[0]["solo"] and shim.operator("dump", "dump.json").returncode == 0
    text = (shim.work / "dump.json").read_text()
    assert '"threads":"2"' in text and "hush" not in text and str(shim.root) not in text


@any_one(SAT)
@pytest.mark.parametrize("where", ["top", "entry"])
def test_a_plan_of_another_shape_is_made_again(shim, where):
    shim.learn_from(2)
    (path,) = shim.home.glob("workloads/*/plan.json")
    plan = files.read(path)
    del (plan if where == "top" else plan["entries"][0])["paces" if where == "top" else "effect"]
    files.write(str(path), plan)
    if where == "entry":  # Only a call finds that out.
        shim.agrees(*shim.arguments("feasible"))
    assert shim.operator("learn").returncode == 0
    assert "paces" in files.read(path) and "effect" in files.read(path)["entries"][0]
    shim.agrees(*shim.arguments("feasible"))
    assert shim.status()["calls"] == 3
    shim.forget_state()


@any_one(SAT)
def test_records_stop_piling_up_while_the_learner_is_stuck(shim):
    shim.keep_learner_away()
    shim.agrees(*(arguments := shim.arguments("feasible")))
    (record,) = (shim.home / "records").iterdir()
    for number in range(MOST_WAITING - 1):
        os.link(record, f"{str(record)[:-13]}{number:08x}.json")
    shim.agrees(*arguments)
    assert len(os.listdir(record.parent)) == MOST_WAITING
    shim.agrees(*arguments, env={"SOLVER_AUTO_WORKLOAD": "another"})
    assert len(os.listdir(record.parent)) == MOST_WAITING + 1
    shutil.rmtree(record.parent)


@any_one(SAT)
def test_a_new_workload_does_not_wait_for_the_budget_that_another_has_spent(shim):
    def has_plans(count, name):
        shim.run(*arguments, env={"SOLVER_AUTO_WORKLOAD": name})  # Calls keep coming, so the learner never leaves.
        return len([*shim.home.glob(f"workloads/{shim.kind.name}-*/plan.json")]) == count

    arguments = shim.arguments("feasible")
    wait_until(lambda: has_plans(1, "first"))
    wait_until(lambda: has_plans(2, "second"))
    assert shim.status()["calls"] < 200  # At which any learner folds what is waiting.


@any_one(SAT)
@needs_root
def test_what_root_writes_in_another_users_state_is_that_users(shim):
    shim.home.mkdir()
    os.chown(shim.home, NOBODY, NOBODY)
    shim.agrees(*shim.arguments("feasible"), env={"SOLVER_AUTO_KEEP": "1"})
    shim.wait_for_learner()
    wait_until(lambda: not shim.learners())
    assert {path.stat().st_uid for path in shim.home.rglob("*")} == {NOBODY}


@any_one(SAT)
@pytest.mark.parametrize("pattern", ["state folder", "*/workloads", "*/workloads/*-*", "*/records"])
def test_status_names_what_it_may_not_read(shim, pattern):
    shim.learn_from(1)
    (folder,) = shim.root.glob(pattern)
    plain = ["setpriv", "--bounding-set=-all", "--inh-caps=-all"] * (os.geteuid() == 0)  # So that modes count.
    folder.chmod(0)
    ended = shim.execute(*plain, SCRIPTS / "solver-auto", "status", "--json")
    folder.chmod(0o700)
    assert any(problem.endswith(f"its mode: {folder}") for problem in json.loads(ended.stdout)["problems"])


@any_one(SAT)
def test_status_shows_that_calls_named_a_missing_snapshot(shim):
    shim.agrees(*shim.arguments("feasible"), env={"SOLVER_AUTO_SNAPSHOT": "typo"})
    assert shim.status()["stepped_aside"] == {shim.kind.name: {"missing snapshot": 1}}


@needs_shared
@each_once(MIP, "cbc")
def test_a_whole_state_of_the_first_release_opens_and_goes_on(shim):
    with tarfile.open(SHARED / "states/1.tar.gz") as archive:
        archive.extractall(shim.root / "released")
    (old,) = (path.parent for path in (shim.root / "released").rglob("frozen"))
    (dump,) = (path for path in (shim.root / "released").rglob("*dump*"))
    shutil.copytree(old, shim.home)
    before = shim.status()
    assert (before["calls"], len(before["workloads"]), before["problems"]) == (60, 5, [])
    shim.keep_learner_away()
    for env in ({}, {"SOLVER_AUTO_SNAPSHOT": "v1"}):
        shim.agrees(*shim.arguments("feasible"), env=env)
    for command in (["learn"], ["merge", dump], ["dump", "again.json.gz"], ["report", "--out", "r.html"], ["explain"]):
        assert shim.operator(*command).returncode == 0, command
    after = shim.status()
    assert (after["calls"], after["problems"], after["stepped_aside"]) == (61, [], before["stepped_aside"])
    assert all(one["steering"] in [other["steering"] for other in after["workloads"]] for one in before["workloads"])
    assert b'"call"' not in gzip.decompress((shim.work / "again.json.gz").read_bytes())
