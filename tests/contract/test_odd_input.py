"""Files as people save them, odd command lines, and input past the limits."""

import bz2
import gzip
import lzma
import resource
import subprocess

import pytest

from benchmarks import command_lines, ordinary
from support.harness import wait_until
from support.machines import machine
from support.selection import any_one, each_once
from support.solvers import EVERY, GLPSOL, MINISAT, MIP, SAT

pytestmark = pytest.mark.surveyed


@each_once([*SAT, MINISAT, *MIP, GLPSOL], "cadical", "minisat", "highs", "glpsol")
def test_saved_forms_get_the_solvers_own_answer_and_blame_nobody(shim):
    text, name = shim.kind.instance("feasible").encode(), "m" + shim.kind.suffix
    forms = enumerate(ordinary.FORMS[shim.kind.suffix])
    assert [fault for seed, form in forms if (fault := ordinary.compare(shim, name, text, form, seed))] == []
    assert shim.races() and not any(lane["blamed"] for race in shim.races() for lane in race["lanes"])


@each_once(EVERY)
def test_generated_command_lines(shim):
    shim.keep_learner_away()
    solver = shim.solver()
    assert [fault for seed in range(8) if (fault := command_lines.compare(shim, solver, seed))] == []
    assert shim.races()


@each_once(EVERY, "cadical", "kissat", "minisat", "cbc", "glpsol", "highs", "scip")
def test_a_killed_call_leaves_an_earlier_answer_only_where_the_solver_would(shim):
    is_sat, earlier, left = shim.kind.suffix == ".cnf", shim.work / "answer", []
    arguments = [*shim.arguments("endless"), "answer"] if is_sat else shim.arguments("endless", solution="answer")
    for program, lanes in ((shim.binary, 1), (shim.command, 2)):
        earlier.write_text("SAT\n1 0\n")
        call = shim.start(*arguments, program=program, stdout=subprocess.DEVNULL)
        shim.busy_lanes(lanes)
        call.kill()
        wait_until(lambda: not shim.lanes())
        left.append((earlier.exists(), earlier.exists() and earlier.read_bytes() == b"SAT\n1 0\n"))
    assert left[0] == left[1]


@each_once(MIP, "highs")
def test_the_users_own_settings_do_not_wait_for_a_slow_check(shim):
    path = shim.write("feasible")
    path.write_text("\\ padding\n" * 100_000 + path.read_text())
    shim.wrap(shim.if_tuned('"$real" "$@"; : >"$HOME/done"; exit') + '; until [ -e "$HOME/done" ]; do sleep 0.1; done')
    shim.force([shim.solver()["presets"][0]["values"], {}])
    shim.agrees(path, env=machine(shim, hanging_import="solver_auto.instances.mip.highs_reader"))
    assert [lane["outcome"] for lane in shim.races()[0]["lanes"]] == ["lost", "won"]


@each_once(SAT, "cadical")
def test_endless_stdin_that_is_no_formula_gets_the_solvers_error_at_once(shim):
    little_room = {"preexec_fn": lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (1 << 20, 1 << 20))}
    assert shim.execute("sh", "-c", 'yes | "$0"', shim.command, **little_room).returncode == 1
    assert shim.status()["stepped_aside"] == {"cadical": {"not plain CNF": 1}}


@any_one(SAT)
@pytest.mark.parametrize(
    ("header", "size", "reason"),
    [("p cnf 1000000000 1", 0, "too little memory to check an answer"), ("p cnf 1 1", 5 << 30, "instance too large")],
)
def test_past_a_limit_the_real_solver_gets_the_call(shim, header, size, reason):
    shim.wrap('echo "$@"; exit 3')
    with (shim.work / "f.cnf").open("w") as file:
        file.write(f"{header}\n1 0\n")
        file.truncate(size or None)
    assert shim.run("f.cnf", env={"SLURM_MEM_PER_NODE": "16000"}).stdout == "f.cnf\n"
    assert shim.status()["stepped_aside"][shim.kind.name][reason] == 1


@any_one(SAT)
@pytest.mark.parametrize(("suffix", "module"), [("gz", gzip), ("xz", lzma), ("bz2", bz2)])
def test_a_file_that_unpacks_past_the_limit_goes_to_the_real_solver(shim, suffix, module):
    shim.wrap('echo "$@"; exit 3')
    path = shim.work / f"f.cnf.{suffix}"
    path.write_bytes(module.compress(b"p cnf 1 1\n") + module.compress(b"\n" * (5 << 20)) * 1000)
    assert shim.run(path.name).stdout == f"{path.name}\n"
    assert shim.status()["stepped_aside"][shim.kind.name]["instance too large"] == 1


@each_once(SAT, "cadical")
def test_a_small_file_that_unpacks_to_one_long_line_is_checked_in_pieces(shim):
    (shim.work / "f.cnf.gz").write_bytes(gzip.compress(b"p cnf 1234 800000\n" + b"-1234 567 0 " * 800000, 1))
    shim.explore(0)
    shim.agrees("-q", "f.cnf.gz")
    assert [bool(lane["configuration"]) for lane in shim.races()[0]["lanes"] if lane["outcome"] == "won"] == [True]
