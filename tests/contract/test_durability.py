"""Nothing that befalls the state folder fails a solve, loses a finished record or counts one twice."""

import gzip
import os
import shutil
from pathlib import Path

import pytest

from benchmarks.kills import storm
from solver_auto.methods.registry import read_plan
from solver_auto.state import files, formats, snapshots
from solver_auto.state.home import Home
from support.choosers import make_chooser
from support.machines import machine, unshare
from support.selection import any_one
from support.solvers import SAT

pytestmark = any_one(SAT)
SAMPLES = Path(__file__).parents[1] / "states"


def test_kills_on_two_hosts_with_idle_locks_and_clocks_years_apart(shim):
    count = storm(
        shim,
        24,
        [machine(shim, host=name, idle_locks=1, clock=ahead) for name, ahead in (("a", 10**8), ("b", -(10**8)))],
    )
    assert count["shims"] and count["learners"]


@pytest.mark.parametrize(
    "pattern",
    ["cache/*", "steering/*", "records/*", "workloads/*/plan.json", "workloads/*/*/snap*", "workloads/*/*/twin*"],
)
@pytest.mark.parametrize("damage", ["cut", "garbled", "folder"])
def test_a_damaged_file_is_told_of_and_costs_no_more_than_itself(shim, pattern, damage):
    shim.learn_from(2)
    shim.agrees(*shim.arguments("feasible"))
    files.write(str(shim.home / "steering" / f"{shim.kind.name}-{files.digest('')}.json"), {})
    (path,) = shim.home.glob(pattern)
    content, half = path.read_bytes(), path.stat().st_size // 2
    path.unlink()
    if damage == "folder":
        path.mkdir()
    else:
        path.write_bytes(content[:half] + (b"" if damage == "cut" else b"\xff" + content[half + 1 :]))
    assert path.name in "".join(shim.status()["problems"])
    shim.agrees(*shim.arguments("feasible"))
    shim.operator("learn")
    status = shim.status()
    assert (status["calls"], status["pending"]) == (3 if "records" in pattern else 4, 0)
    assert path.name in "".join(status["problems"])


def test_state_from_a_later_release_is_left_untouched(shim):
    shim.learn_from(1)
    shim.agrees(*shim.arguments("feasible"))
    later = {
        path: gzip.compress(b'{"format": 999}') if path.suffix == ".gz" else b'{"format": 999}'
        for path in shim.home.rglob("*.json*")
    }
    for path, content in later.items():
        path.write_bytes(content)
    shim.agrees(*shim.arguments("feasible"))
    assert "later release" in shim.operator("learn").stderr
    assert len(shim.status()["problems"]) == sum(path.parent.name != "history" for path in later)
    assert {path: path.read_bytes() for path in later} == later


@pytest.mark.parametrize("version", range(1, formats.current() + 1))
def test_the_sample_of_each_format_opens_whole(shim, version):
    shutil.copytree(SAMPLES / str(version), shim.home)
    home = Home(str(shim.home), writable=False)  # As a named snapshot is, where no plan can be made again.
    (stored,) = snapshots.of_solver(home, "minisat", "")
    plan = read_plan(home, stored["workload"])
    features = stored["races"][0]["features"]
    assert make_chooser(plan, {"parameters": {}, "forbidden": []}, features, None).forecast({})
    for _ in range(2):
        status = shim.status()
        (workload,) = status["workloads"]
        assert (status["calls"], workload["killed"], status["problems"]) == (5, 1, [])
        assert status["stepped_aside"] == {"minisat": {"unsupported option": 2}}
        assert workload["steering"]["banned"] == [{"luby": False}] and workload["pool"]
        assert shim.operator("learn").returncode == 0
    assert "f.cnf" in shim.operator("explain", "2").stdout


def test_a_disk_that_fills_loses_nothing_that_was_recorded(shim):
    shim.learn_from(1)
    shim.agrees(*shim.arguments("feasible"))
    script = """mkdir small; mount -t tmpfs -o size=1m none small; cp -r "$SOLVER_AUTO_HOME"/* small
        export SOLVER_AUTO_HOME=small; cat /dev/zero >small/fill 2>/dev/null
        "$0" "$2" >/dev/null; echo $?; "$1" learn; echo $?; rm small/fill; "$1" learn; "$1" status"""
    ended = unshare(
        shim, "-rm", script, shim.command, os.path.dirname(shim.command) + "/solver-auto", shim.write("infeasible")
    )
    assert ended.stdout.startswith("20\nLearned from 0 new calls.\n1\n") and "No space left" in ended.stderr
    assert "Calls: 2 (0 not" in ended.stdout and "Problems" not in ended.stdout


def test_a_state_folder_that_cannot_be_made(shim):
    shim.home.write_text("a file")
    shim.agrees(*shim.arguments("feasible"))
    assert shim.home.read_text() == "a file"


@pytest.mark.parametrize("env", [{"SOLVER_AUTO_HOME": "/proc/none"}, {"SOLVER_AUTO_MODE": "frozen"}])
def test_a_call_that_cannot_write_its_state_does_not_repeat_the_survey(shim, env):
    shim.wrap('echo "$@" >>"$HOME/calls"')
    shutil.rmtree(shim.home / "cache")
    surveys = []
    for _ in range(2):
        shim.agrees(*shim.arguments("feasible"), env=env)
        surveys.append((shim.root / "calls").read_text().count("sample.cnf"))
    assert surveys[0] == surveys[1] > 0


def test_state_is_private_and_holds_no_instance_or_secret(shim):
    path = shim.work / "f.cnf"
    path.write_text("c hush-comment\n" + shim.kind.instance("feasible"))
    shim.agrees(path, env={"API_TOKEN": "hush-token", "CADICAL_TOKEN": "hush-token"}, umask=0)
    shim.operator("report", "--out", shim.home / "../report.html", umask=0)
    everything = [shim.home, *shim.home.rglob("*")]
    contents = [one.read_bytes() for one in [*everything, shim.root / "report.html"] if one.is_file()]
    text = b"".join(gzip.decompress(one) if one.startswith(b"\x1f\x8b") else one for one in contents)
    assert b"f.cnf" in text and b"hush" not in text and path.read_bytes()[-60:] not in text
    assert not [one for one in everything if one.exists() and one.stat().st_mode & 0o077]
