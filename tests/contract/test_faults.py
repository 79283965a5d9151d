"""Lanes and state that go wrong. The faults come from a script in front of a real solver."""

import os
import resource
import shutil

import pytest

from solver_auto.state import files
from support.harness import wait_until
from support.proofs import refutes, satisfies
from support.selection import any_one, each
from support.solvers import EVERY, SAT

FAULTS = {
    "lies": "echo 's SATISFIABLE'; echo 'v 1 0'; exit 10",
    "crashes": "kill -SEGV $$",
    "gives up unasked": "echo 's UNKNOWN'; exit 0",
    "claims without a verdict": "exit 20",
}


@each(SAT)
@pytest.mark.parametrize("fault", FAULTS)
@pytest.mark.parametrize("kind", ["feasible", "infeasible"])
def test_a_faulty_configuration_loses_and_is_quarantined(shim, fault, kind):
    shim.wrap(shim.if_tuned(FAULTS[fault]))
    faulty, _ = shim.explore(0)
    ours = shim.agrees(*shim.arguments(kind), env={"SOLVER_AUTO_LANES": "1"})
    assert kind == "infeasible" or satisfies(ours.stdout, shim.kind.instance(kind))
    assert shim.operator("learn").returncode == 0
    (workload,) = shim.status()["workloads"]
    assert workload["quarantined"] == [faulty]
    (plan,) = shim.home.glob(f"workloads/{shim.kind.name}-*/plan.json")
    assert faulty not in [entry["configuration"] for entry in files.read(plan)["entries"]]


@any_one(SAT)
@pytest.mark.parametrize("script", ["echo 's SATISFIABLE'; echo 'v 1 0'; exit 10", "echo no licence >&2; exit 3"])
def test_a_fault_that_the_users_settings_share_blames_nobody(shim, script):
    shim.wrap(script)
    shim.explore(0)
    ours, wrapped = shim.run(*shim.arguments("feasible")), shim.execute(shim.env[shim.variable])
    assert (ours.returncode, ours.stdout, ours.stderr) == (wrapped.returncode, wrapped.stdout, wrapped.stderr)
    assert not any(lane["blamed"] for race in shim.races() for lane in race["lanes"])


@any_one(SAT)
def test_a_lane_that_cannot_start_only_loses(shim):
    shim.wrap(shim.if_tuned("exec /no/such/program"))
    shim.explore(0)
    shim.agrees(*shim.arguments("feasible"))
    assert not any(lane["blamed"] for lane in shim.races()[0]["lanes"])


@any_one(SAT)
@pytest.mark.parametrize("lanes", ["1", "2"])
def test_the_users_settings_rescue_a_race_that_overruns(shim, lanes):
    shim.wrap(shim.if_tuned("exec sleep 1000"))
    shim.explore(0)
    (path,) = shim.home.glob("workloads/*/plan.json")
    files.write(str(path), files.read(path) | {"level": [-2.0, 0.0]})
    shim.agrees(*shim.arguments("feasible"), env={"SOLVER_AUTO_LANES": lanes})
    *tuned, own = shim.races()[0]["lanes"]
    assert (len(tuned), own["configuration"], own["outcome"]) == (int(lanes), {}, "won")
    assert tuned[-1]["start_seconds"] + tuned[-1]["wall_seconds"] <= own["start_seconds"] + 0.001


@each(EVERY)
def test_a_lane_that_ignores_the_time_limit_does_not_hold_the_call(shim):
    shim.wrap(shim.if_tuned("exec sleep 1000"))
    shim.agrees(*shim.arguments("endless", seconds=1))
    assert [lane["outcome"] for lane in shim.races()[0]["lanes"]] == ["stopped", "lost"]


def learn_from(shim, calls):
    shim.keep_learner_away()
    for _ in range(calls):
        shim.agrees(*shim.arguments("feasible"))
    assert shim.operator("learn").returncode == 0


@any_one(SAT)
@pytest.mark.parametrize("pattern", ["cache/*", "workloads/*/plan.json", "workloads/*/snapshot.json"])
@pytest.mark.parametrize("damage", ["emptied", "garbled", "folder"])
def test_a_damaged_file_costs_neither_the_solve_nor_the_learning(shim, pattern, damage):
    learn_from(shim, 2)
    (path,) = shim.home.glob(pattern)
    content = path.read_bytes()
    path.unlink()
    if damage == "folder":
        path.mkdir()
    else:
        path.write_bytes(b"" if damage == "emptied" else content.replace(b"1", b"2", 40).replace(b":2,", b":1,", 1))
    shim.agrees(*shim.arguments("feasible"))
    shim.operator("learn")
    status = shim.status()
    assert (status["calls"], status["pending"]) == (3, 0)
    assert bool(status["problems"]) == ("snapshot" in pattern)


@any_one(SAT)
def test_state_from_a_later_release_is_left_untouched(shim):
    learn_from(shim, 1)
    paths = list(shim.home.glob("workloads/*/*.json"))
    for path in paths:
        path.write_text('{"format": 999}')
    shim.agrees(*shim.arguments("feasible"))
    assert "later release" in shim.operator("learn").stderr
    assert all(path.read_text() == '{"format": 999}' for path in paths)


@any_one(SAT)
def test_locked_state_does_not_hold_up_a_solve(shim):
    learn_from(shim, 1)
    with shim.no_folding():
        shim.agrees(*shim.arguments("feasible"))
    assert shim.status()["calls"] == 2


@any_one(SAT)
def test_a_state_folder_that_cannot_be_made(shim):
    shim.home.write_text("a file")
    shim.agrees(*shim.arguments("feasible"))
    assert shim.home.read_text() == "a file"


@any_one(SAT)
@pytest.mark.parametrize("by", ["file", "stdin"])
def test_a_disk_that_takes_no_more_bytes(shim, by):
    learn_from(shim, 1)
    text = shim.kind.instance("feasible")
    arguments, options = (shim.arguments("feasible"), {}) if by == "file" else ([], {"input": text})
    full = {"preexec_fn": lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (100, 100))}
    assert satisfies(shim.agrees(*arguments, **options, **full).stdout, text)
    shim.operator("learn", **full)
    assert shim.status()["calls"] == 1
    assert not shim.left_behind()


@any_one(SAT)
@pytest.mark.parametrize("folder", ["home", "tmp"])
def test_a_full_file_system(shim, folder):
    path = getattr(shim, folder)
    path.mkdir(exist_ok=True)
    mount = 'mount -t tmpfs -o size=8k none "$0" && { cat /dev/zero >"$0/fill"; } 2>/dev/null; test -s "$0/fill" && '
    if not shutil.which("unshare") or shim.execute("unshare", "-rm", "sh", "-c", mount + "true", path).returncode:
        pytest.skip("cannot mount a small file system")
    text = shim.kind.instance("feasible")
    ended = shim.execute("unshare", "-rm", "sh", "-c", mount + 'exec "$1"', path, shim.command, input=text)
    assert satisfies(ended.stdout, text) and not ended.stderr


@each(SAT, "cadical", "kissat")
def test_a_proof_cut_by_a_quota_is_not_published(shim):
    # As under a quota, the lane's proof is cut without an error, and the next write in the scratch folder fails.
    cut = 'for last; do :; done; "$real" "$@"; : >"$last"; ln -sf /dev/full "${last%/*}/../probe"; exit 20'
    shim.wrap(f'case "$*" in *solver-auto-*) {cut};; esac')
    path = shim.write("infeasible")
    assert shim.run(path, "proof", env={"SOLVER_AUTO_LANES": "1"}).returncode == 20
    assert refutes((shim.work / "proof").read_bytes(), path.read_text())


@any_one(SAT)
def test_closed_stdout(shim):
    shim.agrees(*shim.arguments("feasible"), preexec_fn=lambda: os.close(1))


@any_one(SAT)
@pytest.mark.parametrize("alias", ["symlink", "script"])
def test_a_shim_under_the_solvers_name_does_not_find_itself(shim, alias):
    path = shim.root / "alias" / shim.kind.name
    path.parent.mkdir()
    if alias == "symlink":
        path.symlink_to(shim.command)
    else:
        path.write_text(f'#!/bin/sh\nexec "{shim.command}" "$@"\n')
        path.chmod(0o755)
    env = {"PATH": f"{path.parent}:{os.environ['PATH']}", shim.variable: None}
    assert shim.execute(path, *shim.arguments("infeasible"), env=env).returncode == 20
    assert shim.status()["calls"] == 1
    wait_until(lambda: not shim.left_behind())
