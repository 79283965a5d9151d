"""Once a call holds an answer, nothing of ours may lose it or hold it back."""

import os
import signal

import pytest

from benchmarks import mip_families
from solver_auto.race import inspector
from solver_auto.race.schedule import GRACE_SECONDS
from support.machines import machine
from support.proofs import refutes
from support.selection import any_one, each_once
from support.solvers import GLPSOL, MIP, SAT

pytestmark = pytest.mark.surveyed
LOGGED = {"highs": ["--options_file", "options"], "scip": ["-l", "run.log"]}


@each_once(MIP, *LOGGED)
@pytest.mark.parametrize("target", ["gone/run.log", "/dev/full"])
def test_a_log_that_cannot_be_written(shim, target):
    (shim.work / "run.log").symlink_to(target)
    (shim.work / "options").write_text("log_file = run.log\n")
    shim.agrees(*LOGGED[shim.kind.name], *(arguments := shim.arguments("feasible", solution="s.sol")))
    (shim.work / "s.sol").unlink()
    assert shim.run(*LOGGED[shim.kind.name], *arguments).returncode == 0 and (shim.work / "s.sol").stat().st_size


@each_once(MIP, "cbc")
def test_a_file_that_cannot_be_written_costs_none_of_the_others(shim):
    (shim.work / "out").mkdir()
    shim.wrap('rmdir "$HOME/work/out" 2>/dev/null')
    ended = shim.run(shim.write("feasible"), "-solve", "-solu", "out/lost", "-basisout", "kept")
    assert (ended.returncode, shim.kind.answer(ended.stdout)[0]) == (1, "optimal")
    assert "cannot write out/lost" in ended.stderr and (shim.work / "kept").exists()


@any_one(SAT)
def test_an_error_in_the_bookkeeping(shim):
    shim.wrap('echo >>"$HOME/starts"')
    env = machine(shim, broken_records=1) | {"SOLVER_AUTO_LANES": "1"}
    assert shim.run(*shim.arguments("infeasible"), env=env).returncode == 20
    assert (shim.root / "starts").read_text() == "\n"
    (reason,) = shim.status()["stepped_aside"][shim.kind.name]
    assert reason.startswith("answered, but not recorded")
    shim.forget_state()  # The fixture would take that count for a bug.


@any_one(SAT)
def test_a_race_log_that_nobody_reads(shim):
    os.mkfifo(fifo := shim.root / "fifo")
    shim.agrees(*shim.arguments("feasible"), env={"SOLVER_AUTO_RACE_LOG": str(fifo)})


@each_once(SAT, "cadical")
@pytest.mark.parametrize("lost", ["stdout", "proof"])
def test_files_that_vanish_from_the_scratch_folder(shim, lost):
    shim.wrap(f'"$real" "$@"; code=$?; sleep 0.1; rm -f "$TMPDIR"/*/*/lane*/{lost}; exit $code')
    path = shim.write("infeasible")
    ended = shim.run(path, "proof", env={"SOLVER_AUTO_LANES": "1"})
    assert (ended.returncode, shim.kind.verdict(ended.stdout)) == (20, ["s UNSATISFIABLE"])
    assert refutes((shim.work / "proof").read_bytes(), path.read_text())
    assert shim.status()["stepped_aside"] == {"cadical": {"a lane's files were deleted": 1}}


@each_once(MIP, "cbc")
@pytest.mark.parametrize("cause", ["long names", "no check"])
def test_sigint_returns_a_tuned_lanes_incumbent(shim, cause):
    text = mip_families.generate("near_split", 0, 2.5)
    (shim.work / "m.lp").write_text(text.replace(" x", " " + "x" * 120) if cause == "long names" else text)
    if cause == "no check":
        shim.wrap('for last; do :; done; trap : INT; "$real" "$@"; sed -i "2s/ x/ unknown/" "$last"; exit')
    shim.explore(0)
    call = shim.start(*shim.kind.arguments("m.lp", solution="s.sol"), env={"SOLVER_AUTO_LANES": "1"})
    shim.busy_lanes(1)
    call.send_signal(signal.SIGINT)
    assert shim.kind.answer(call.communicate()[0])[0] == "stopped" and (shim.work / "s.sol").stat().st_size
    (lane,) = shim.races()[0]["lanes"]
    assert lane["configuration"] and lane["outcome"] == ("stopped" if cause == "long names" else "doubted")


@each_once([*MIP, GLPSOL], "cbc", "glpsol")
def test_no_grace_is_left_when_your_own_settings_end_late(shim):
    shim.wrap(shim.if_tuned("exec sleep 1000") + '; "$real" "$@"; code=$?; sleep 0.7; exit $code')
    shim.run(*shim.arguments("endless", seconds=1))
    own, tuned = (race := shim.races()[0])["lanes"]
    assert (own["outcome"], tuned["outcome"]) == ("stopped", "lost")
    assert race["wall_seconds"] - (own["start_seconds"] + own["wall_seconds"]) < GRACE_SECONDS


@each_once(MIP, "scip")
@pytest.mark.parametrize("lanes", ["1", "2"])
def test_at_a_limit_your_own_incumbent_does_not_wait_for_a_large_model_to_be_read(shim, lanes):
    (shim.work / "m.lp").write_text(shim.kind.instance("endless") + f"\\ {'padding ' * 9}\n" * 40_000)
    env = machine(shim, hanging_import="solver_auto.instances.mip.highs_reader") | {"SOLVER_AUTO_LANES": lanes}
    shim.solver()
    assert shim.kind.answer(shim.run(*shim.kind.arguments("m.lp", 2), env=env).stdout)[0] == "time"
    own, *_ = (race := shim.races()[0])["lanes"]
    assert own["published"] and race["wall_seconds"] - own["wall_seconds"] < inspector.TIMEOUT_SECONDS / 2
