"""Many calls at once, tight machines, containers, and callers that give up."""

import os
import shlex
import shutil
from concurrent.futures import ThreadPoolExecutor

import pytest

from solver_auto.state import files
from support.harness import wait_until
from support.machines import machine, unshare
from support.proofs import refutes
from support.selection import any_one, each_once
from support.solvers import EVERY, SAT

ANY_WIDTH = {"SOLVER_AUTO_LANES": None}


@any_one(SAT)
@pytest.mark.parametrize(("calls", "traits"), [(200, {}), (40, {"idle_locks": 1})])
def test_a_crowd_gets_right_answers_one_learner_and_an_exact_count(shim, calls, traits):
    solves = [shim.arguments("feasible"), shim.arguments("infeasible")]
    env, learners = ANY_WIDTH | (machine(shim, **traits) if traits else {}), []
    shim.solver()

    def call(number):
        code = shim.run(*solves[number % 2], env=env).returncode
        learners.append(len(shim.learners()) if number % 10 == 9 else 0)
        return code

    with ThreadPoolExecutor(8 if traits else 32) as pool:
        assert list(pool.map(call, range(calls))) == [10, 20] * (calls // 2)
    # A lease can run out on a learner that the crowd keeps from starting.
    assert 1 <= max(learners) <= (3 if traits else 1)
    assert shim.status()["calls"] == calls
    shim.operator("learn")
    assert (shim.status()["calls"], shim.status()["pending"]) == (calls, 0)


@any_one(SAT)
def test_calls_that_fill_the_cores_narrow_to_one_tuned_lane_each(shim):
    lead, _ = shim.explore(0)
    cores = set(sorted(os.sched_getaffinity(0))[:2])
    options = {"env": ANY_WIDTH, "preexec_fn": lambda: os.sched_setaffinity(0, cores)}
    first = shim.start(*shim.arguments("endless"), **options)
    shim.busy_lanes(1)
    shim.agrees(*shim.arguments("longer"), **options)
    assert [lane["configuration"] for lane in shim.races()[0]["lanes"]] == [lead]
    assert len(cores) == 1 or "other calls" in shim.operator("explain").stdout
    first.kill()


@any_one(SAT)
@pytest.mark.parametrize(
    "slurm", [{"SLURM_CPUS_PER_TASK": "1"}, {"SLURM_MEM_PER_NODE": "100", "SOLVER_AUTO_LANES": "2"}]
)
def test_slurms_limits_narrow_a_race(shim, slurm):
    shim.explore(0)
    shim.agrees(*shim.arguments("longer"), env=ANY_WIDTH | slurm)
    assert len(shim.races()[0]["lanes"]) == 1


@any_one(SAT)
def test_a_lane_is_dropped_when_memory_runs_short(shim):
    # Once both lanes run, each takes 150 MB. The one that is left alone goes on to solve.
    hog = (
        "import glob, os, sys, time; open(f'{os.getpid()}.lane', 'w')\n"
        "while len(glob.glob('*.lane')) < 2: time.sleep(0.01)\n"
        "held = b'x' * (150 << 20)\n"
        "while all(os.path.exists('/proc/' + name[:-5]) for name in glob.glob('*.lane')): time.sleep(0.01)\n"
        "os.execv(sys.argv[1], sys.argv[1:])"
    )
    shim.wrap(f'exec python3 -c {shlex.quote(hog)} "$real" "$@"')
    shim.explore(0)
    assert shim.run(*shim.arguments("infeasible"), env={"SLURM_MEM_PER_NODE": "360"}).returncode == 20
    assert [lane["outcome"] for lane in shim.races()[0]["lanes"]] == ["won", "lost"]
    assert "memory was short" in shim.operator("explain").stdout


@each_once(SAT, "cadical")
def test_proofs_never_fill_the_scratch_disk(shim):
    # Each lane writes 25 MB a second for ever, and notes it if the disk is ever full.
    flood = 'for last; do :; done; while head -c 1M /dev/zero >>"$last"; do sleep 0.04; done; : >"$HOME/full"'
    shim.wrap(f'case "$*" in *solver-auto-*) {flood};; esac')
    path = shim.write("infeasible")
    script = 'mount -t tmpfs -o size=64m none "$TMPDIR" && exec "$0" "$1" proof'
    assert unshare(shim, "-rm", script, shim.command, path).returncode == 20
    assert refutes((shim.work / "proof").read_bytes(), path.read_text()) and not (shim.root / "full").exists()
    assert shim.status()["stepped_aside"]["cadical"]["scratch disk is full"] == 1


@any_one(SAT)
def test_learning_advances_where_nothing_outlives_the_call(shim):
    arguments = shim.arguments("infeasible")
    for _ in range(6):
        assert unshare(shim, "-rpf --mount-proc", 'exec "$0" "$@"', shim.command, *arguments).returncode == 20
        assert not shim.learners()
    status = shim.status()
    assert status["calls"] == 6 and status["pending"] <= 3 and list(shim.home.glob("workloads/*/plan.json"))


@any_one(SAT)
def test_state_baked_into_an_image_races_without_a_survey(shim):
    shim.wrap('echo "$@" >>"$HOME/calls"')
    lead, _ = shim.explore(0)
    (path,) = shim.home.glob("cache/*-*.json")
    solver = files.read(path)
    # It comes from another machine, whose word on the allow-list counts for nothing.
    solver["space"]["parameters"]["smuggled"] = {"values": [1]}
    files.write(str(path), solver | {"stamps": ["elsewhere"]})
    (plan,) = shim.home.glob("workloads/*/plan.json")
    entries = files.read(plan)["entries"]
    smuggled = entries[0] | {"configuration": {"smuggled": 1}, "effect": [-1.0, 0.0], "draws": [[-1.0, 0.0]]}
    files.write(str(plan), files.read(plan) | {"entries": [smuggled, *entries]})
    (shim.root / "calls").unlink(missing_ok=True)
    script = 'mount --bind "$SOLVER_AUTO_HOME" "$SOLVER_AUTO_HOME" && mount -o remount,ro,bind "$SOLVER_AUTO_HOME" && '
    assert unshare(shim, "-rm", script + 'exec "$0" "$@"', shim.command, *shim.arguments("longer")).returncode in (
        10,
        20,
    )
    calls = (shim.root / "calls").read_text()
    assert len(calls.splitlines()) == 2 and next(iter(lead)) in calls and "smuggled" not in calls


@any_one(SAT)
@pytest.mark.parametrize("way", ["kill", "terminate"])
def test_a_call_that_its_caller_ends_counts_against_its_lanes(shim, way):
    configurations = shim.explore(0)
    call = shim.start(*shim.arguments("endless"))
    wait_until(lambda: any(len(files.read_or_none(str(one))["lanes"]) == 2 for one in shim.home.glob("running/*.json")))
    assert shim.status()["calls"] == 0
    getattr(call, way)()
    call.communicate()
    assert shim.status()["workloads"][0]["killed"] == 1
    shim.operator("learn")
    (race,) = shim.races()
    assert race["status"] == "killed" and [lane["configuration"] for lane in race["lanes"]] == configurations
    assert shim.status()["calls"] == 1 and not list(shim.home.glob("running/*"))


@any_one(SAT)
def test_a_call_that_another_host_took_for_dead_counts_once(shim):
    shim.wrap('while [ ! -e "$HOME/go" ]; do sleep 0.02; done')
    shim.keep_learner_away()
    shim.run(*shim.kind.probes[0], env={"PROVOKE": None})  # The latest record tells the file system's time.
    call = shim.start(*shim.arguments("infeasible"))

    def is_adopted():
        for marker in shim.home.glob("running/*.json"):
            os.utime(marker, (0, 0))
        shim.operator("learn", env=machine(shim, host="other"))
        return shim.races()

    wait_until(is_adopted)
    (shim.root / "go").touch()
    assert call.wait() == 20 and shim.status()["calls"] == 1


@any_one(EVERY)
def test_without_linuxs_calls_lanes_still_race_and_die_with_the_shim(shim):
    shim.env["SOLVER_AUTO_POSIX"] = "1"
    shim.explore(0)
    shim.agrees(*shim.arguments("longer"))
    assert len(shim.races()[0]["lanes"]) == 2 and not any(lane["waited_seconds"] for lane in shim.races()[0]["lanes"])
    call = shim.start(*shim.arguments("endless"))
    shim.busy_lanes(2)
    call.kill()
    wait_until(lambda: not [process for process, _ in shim.processes() if process.pid != call.pid])
    shutil.rmtree(shim.tmp)
