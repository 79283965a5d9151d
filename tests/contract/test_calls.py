"""What every shim owes any caller, each time against the bare solver."""

import itertools
import os
import pty
import re
import select
import signal
import subprocess

import psutil
import pytest

from solver_auto.engines.engine import dialect
from solver_auto.system.intake import Intake
from support.harness import wait_until
from support.selection import each_once
from support.solvers import EVERY

pytestmark = [pytest.mark.surveyed(with_learner=True), each_once(EVERY)]


@pytest.mark.parametrize("kind", ["feasible", "infeasible"])
def test_a_solve_gives_the_solvers_answer_and_is_recorded(shim, kind):
    ours = shim.agrees(*shim.arguments(kind))
    assert shim.kind.verdict(ours.stdout)
    assert str(shim.tmp) not in ours.stdout
    assert shim.status()["calls"] == 1
    assert not shim.left_behind()


def test_exploring_lanes_give_the_solvers_answer(shim):
    for seed, kind in enumerate(["feasible", "infeasible", "longer"] * 2):
        configurations = shim.explore(seed)
        shim.agrees(*shim.arguments(kind))
        lanes = shim.races()[-1]["lanes"]
        assert lanes[0]["configuration"] == configurations[0]
        assert not any(lane["blamed"] for lane in lanes)


def test_a_path_with_spaces_and_accents(shim):
    shim.agrees(*shim.kind.arguments(shim.write("feasible", "my problème 1" + shim.kind.suffix)))
    assert shim.status()["calls"] == 1


def test_probes_and_mistakes_get_the_solvers_own_text(shim):
    broken = shim.work / ("broken" + shim.kind.suffix)
    broken.write_text(shim.kind.malformed)
    for arguments in [*shim.kind.probes, shim.kind.arguments(broken.name)]:
        ours, bare = shim.run(*arguments), shim.bare(*arguments)
        assert ours.returncode == bare.returncode
        assert without_numbers(ours.stdout + ours.stderr) == without_numbers(bare.stdout + bare.stderr)
    assert not shim.left_behind()


def without_numbers(text):
    return re.sub(r"0x\w+|[\d. ]|e-", "", text)


def test_crons_empty_environment(shim):
    cleared = dict.fromkeys(["PATH", "TMPDIR", "SOLVER_AUTO_HOME", "SOLVER_AUTO_LANES"])
    shim.agrees(*shim.arguments("feasible"), env=cleared, start_new_session=True)
    assert shim.status(env=cleared)["calls"] == 1
    assert (shim.root / ".local/share/solver-auto").stat().st_mode & 0o777 == 0o700


def test_the_solver_gets_the_callers_environment_and_signals(shim):
    shim.wrap('env >"$HOME/env"; grep -E "^Sig(Ign|Blk)" /proc/$$/status >"$HOME/signals"')
    for mode in ("learn", "off"):
        shim.run(*shim.arguments("feasible"), env={"SOLVER_AUTO_MODE": mode, "SOLVER_AUTO_LANES": "1"})
        assert "LC_CTYPE" not in (shim.root / "env").read_text()
        ignored = int((shim.root / "signals").read_text().split("SigIgn:")[1], 16)
        assert not ignored & (1 << signal.SIGPIPE - 1 | 1 << signal.SIGXFSZ - 1)


def test_a_closed_pipe_ends_the_call_as_it_ends_the_solver(shim):
    reader, writer = os.pipe()
    os.close(reader)
    arguments = shim.arguments("feasible")
    ours, bare = shim.run(*arguments, stdout=writer), shim.bare(*arguments, stdout=writer)
    os.close(writer)
    assert (ours.returncode, ours.stderr) == (bare.returncode, bare.stderr)
    assert not shim.left_behind()


def test_a_terminal_shows_progress_while_the_solve_runs(shim):
    keyboard, terminal = pty.openpty()
    call = shim.start(*shim.arguments("endless"), stdout=terminal, stderr=terminal)
    wait_until(lambda: select.select([keyboard], [], [], 0)[0])
    assert call.poll() is None
    assert not shim.kind.verdict(os.read(keyboard, 1 << 16).decode(errors="replace").replace("\r", ""))
    os.close(keyboard)
    os.close(terminal)


def test_all_of_a_log_is_progress_up_to_its_result(shim):
    arguments = shim.arguments("longer")
    request = dialect(shim.kind.dialect)(shim.solver(), [shim.binary], Intake(arguments, {}))
    log = shim.bare(*arguments).stdout
    lines = log.splitlines(keepends=True)
    shown = "".join(itertools.takewhile(lambda line: request.is_progress(line.encode()), lines))
    assert not shim.kind.verdict(shown)
    assert shim.kind.verdict("".join(lines[: shown.count("\n") + 30]))


def test_giving_up_at_the_time_limit_looks_the_same(shim):
    shim.agrees(*shim.arguments("endless", seconds=1))
    assert shim.races()[0]["lanes"][0]["configuration"] == {}
    assert not shim.left_behind()


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM], ids=["SIGINT", "SIGTERM"])
def test_a_signal_ends_the_call_as_it_ends_the_solver(shim, number):
    outcomes = []
    for program, lanes in ((shim.binary, 1), (shim.command, 2)):
        call = shim.start(*shim.arguments("endless"), program=program)
        shim.busy_lanes(lanes)
        call.send_signal(number)
        stdout, stderr = call.communicate()
        outcomes.append(shim.outcome(subprocess.CompletedProcess([], call.returncode, stdout, stderr)))
    assert outcomes[0] == outcomes[1]
    assert not shim.left_behind()


def test_ctrl_z_stops_the_lanes_too(shim):
    call = shim.start(*shim.arguments("endless"))
    everyone = [*shim.busy_lanes(2), psutil.Process(call.pid)]
    os.killpg(call.pid, signal.SIGTSTP)
    wait_until(lambda: all(process.status() == psutil.STATUS_STOPPED for process in everyone))
    os.killpg(call.pid, signal.SIGCONT)
    wait_until(lambda: all(process.status() != psutil.STATUS_STOPPED for process in everyone))


def test_after_sigkill_lanes_die_and_the_next_call_clears_the_files(shim):
    shim.wrap("sleep 1000 &")
    call = shim.start(*shim.arguments("endless"))
    shim.busy_lanes(2)
    call.kill()
    call.wait()
    wait_until(lambda: not shim.lanes())
    assert list(shim.tmp.iterdir())
    shim.run(*shim.arguments("feasible"))
    wait_until(lambda: not shim.left_behind())


def test_megabytes_of_output_never_block(shim):
    noise = "yes 'c noise' | head -n 400000"
    shim.wrap(f'{noise}; {noise} >&2; "$real" "$@"; code=$?; {noise}; exit $code')
    ours = shim.agrees(*shim.arguments("feasible"), env={"PROVOKE": ""})
    noisy = shim.run(*shim.arguments("feasible"))
    assert shim.outcome(noisy)[:2] == shim.outcome(ours)[:2]
    assert (noisy.stdout.count("c noise\n"), noisy.stderr.count("c noise\n")) == (800000, 400000)


def test_a_leftover_child_does_not_hold_the_callers_pipe(shim):
    shim.wrap("setsid sleep 1000 &")
    reader, writer = os.pipe()
    shim.agrees(*shim.arguments("longer"), pass_fds=[writer])
    os.close(writer)
    assert select.select([reader], [], [], 0)[0]
    os.close(reader)


def test_off_is_the_real_solver_and_keeps_no_state(shim):
    shim.forget_state()
    shim.agrees(*shim.arguments("feasible"), env={"SOLVER_AUTO_MODE": "off"})
    assert not shim.home.exists()


def test_frozen_repeats_itself_and_writes_nothing(shim):
    shim.explore(0)
    shim.wrap('echo "$@" >>"$HOME/calls"')
    before = {path: path.stat().st_mtime_ns for path in shim.home.rglob("*")}
    for _ in range(2):
        shim.agrees(*shim.arguments("longer"), env={"SOLVER_AUTO_MODE": "frozen"})
    first, second = re.sub(r"/solver-auto-\d+/\S*/", "", (shim.root / "calls").read_text()).splitlines()
    assert first == second
    assert before == {path: path.stat().st_mtime_ns for path in shim.home.rglob("*")}


def test_without_a_real_solver_one_line_says_what_to_set(shim):
    ended = shim.run(*shim.arguments("feasible"), env={shim.variable: "/nowhere/solver"})
    assert (ended.returncode, ended.stdout, len(ended.stderr.splitlines())) == (127, "", 1)
    assert shim.variable in ended.stderr
