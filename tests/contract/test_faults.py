"""Lanes and state that go wrong. The faults come from a script in front of a real solver."""

import os
import resource
import shlex
import signal

import pytest

from solver_auto.call.solve import RERUN_SECONDS
from solver_auto.state import files
from support.harness import wait_until
from support.machines import unshare
from support.proofs import refutes, satisfies
from support.selection import any_one, each_once
from support.solvers import EVERY, MIP, SAT

FAULTS = {
    "lies": "echo 's SATISFIABLE'; echo 'v 1 0'; exit 10",
    "crashes": "kill -SEGV $$",
    "gives up unasked": "echo 's UNKNOWN'; exit 0",
    "claims without a verdict": "exit 20",
}


@each_once(SAT)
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
@pytest.mark.parametrize(
    "script",
    # A failure that comes sooner is left to the real solver, and no race is recorded.
    ["echo 's SATISFIABLE'; echo 'v 1 0'; exit 10", f"sleep {RERUN_SECONDS / 2 + 0.1}; echo no licence >&2; exit 3"],
)
def test_a_fault_that_the_users_settings_share_blames_nobody(shim, script):
    shim.wrap(script)
    shim.explore(0)
    ours, wrapped = shim.run(*shim.arguments("feasible")), shim.execute(shim.env[shim.variable])
    assert (ours.returncode, ours.stdout, ours.stderr) == (wrapped.returncode, wrapped.stdout, wrapped.stderr)
    (race,) = shim.races()
    assert race["lanes"][0]["configuration"] and not any(lane["blamed"] for lane in race["lanes"])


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


@each_once(EVERY)
def test_a_lane_that_ignores_the_time_limit_does_not_hold_the_call(shim):
    shim.wrap(shim.if_tuned("exec sleep 1000"))
    shim.agrees(*shim.arguments("endless", seconds=1))
    assert [lane["outcome"] for lane in shim.races()[0]["lanes"]] == ["stopped", "lost"]


@any_one(SAT)
@pytest.mark.parametrize("by", ["file", "stdin"])
def test_a_disk_that_takes_no_more_bytes(shim, by):
    shim.learn_from(1)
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
    script = 'mount -t tmpfs -o size=8k none "$0" && { cat /dev/zero >"$0/fill"; } 2>/dev/null; exec "$1"'
    ended = unshare(shim, "-rm", script, path, shim.command, input=(text := shim.kind.instance("feasible")))
    assert satisfies(ended.stdout, text) and not ended.stderr


@each_once(SAT, "cadical", "kissat")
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


@each_once([*SAT, *MIP], "cadical", "highs")
def test_head_ends_a_long_solve_after_showing_progress(shim):
    line = shlex.join([shim.command, *shim.arguments("endless")])
    shim.wrap('(while sleep 0.2; do echo "c more"; done) &')
    ended = shim.execute("bash", "-c", line + " | head -n 2; exit ${PIPESTATUS[0]}")
    assert (ended.returncode, len(ended.stdout.splitlines()), ended.stderr) == (128 + signal.SIGPIPE, 2, "")
    wait_until(lambda: not shim.left_behind())


@each_once(MIP, "cbc")
def test_a_slow_survey_does_not_use_up_the_time_limit(shim):
    slow = shim.root / "cbc"
    slow.write_text(
        f'#!/bin/sh\n[ -e "$0.woke" ] || {{ sleep 2; : >"$0.woke"; }}\nexec {shlex.quote(shim.binary)} "$@"\n'
    )
    slow.chmod(0o755)
    ended = shim.run(*shim.arguments("endless", seconds=2), env={shim.variable: str(slow), "SOLVER_AUTO_LANES": "1"})
    assert shim.kind.answer(ended.stdout)[0] == "time" and shim.races()[0]["lanes"][0]["cpu_seconds"] > 0.4
