"""With `SOLVER_AUTO_REUSE`, a call that is repeated exactly gets the stored answer, and no other call does."""

import json
import shutil

import pytest

from solver_auto.system import disk
from support.harness import SCRIPTS
from support.selection import any_one, each_once
from support.solvers import EVERY, MIP, SAT

pytestmark = pytest.mark.surveyed


def counting(shim, room="10MB"):
    """Returns a function that gives how many calls have started the solver."""
    shim.wrap('echo >>"$HOME/starts"')
    shim.keep_learner_away()
    shim.env |= {"SOLVER_AUTO_REUSE": room, "SOLVER_AUTO_LANES": "1"}
    return lambda: len(shim.races())


def whole(ended):
    return ended.returncode, ended.stdout, ended.stderr


@each_once(EVERY, "cadical", "clasp", "cbc", "highs", "scip", "glpsol")
def test_a_repeated_call_gets_the_same_output_and_files_without_the_solver(shim):
    counting(shim)
    is_mip = shim.kind.suffix == ".lp"
    arguments = shim.arguments("feasible", **{"solution": "s.sol"} if is_mip else {})
    first = shim.run(*arguments)
    written, starts = [path.read_bytes() for path in shim.work.glob("*.sol")], (shim.root / "starts").read_text()
    (shim.work / "s.sol").unlink(missing_ok=True)
    assert whole(shim.run(*arguments)) == whole(first) and (shim.root / "starts").read_text() == starts
    assert [path.read_bytes() for path in shim.work.glob("*.sol")] == written and len(written) == is_mip
    assert (shim.status()["reused"], shim.status()["calls"]) == ({shim.kind.name: 1}, 1)


@any_one(SAT)
def test_it_is_off_by_default_and_any_difference_is_a_miss(shim):
    solves, path = counting(shim), shim.write("feasible")
    for _ in range(2):
        shim.run(path, env={"SOLVER_AUTO_REUSE": None})
    assert solves() == 2 and not (shim.home / "answers").exists()
    # These differ in one byte, which a sample of the file would miss.
    filler = "1 2 0\n" * 200_000
    texts = [f"p cnf 2 600002\n1 0\n{filler}{filler[:300_000]}{sign}1 0\n{filler[300_000:]}{filler}" for sign in " -"]
    codes = [shim.run(input=text).returncode for text in (*texts, *texts)]
    assert [code == 20 for code in codes] == [False, True, False, True] and solves() == 4
    shim.run(path), shim.run(path), shim.run(shim.kind.quiet, path)
    assert solves() == 6
    with open(shim.env[shim.variable], "a") as binary:
        binary.write("# Another build.\n")
    shim.run(path)
    assert solves() == 7


@each_once(MIP, "cbc")
def test_an_input_file_counts_and_a_stopped_solve_is_not_stored(shim):
    solves, path = counting(shim), shim.write("feasible")
    for value in (0, 0, 1):
        (shim.work / "start").write_text(f"Optimal - objective value 0\n0 x0 {value} 0\n")
        shim.run(path, "-mipstart", "start", "-solve")
    assert solves() == 2
    for _ in range(2):
        shim.run(*shim.arguments("endless", seconds=0.2))
    assert solves() == 4


@any_one(SAT)
def test_damage_is_a_miss_and_forget_clears_the_answers(shim):
    solves, path = counting(shim), shim.write("infeasible")
    shim.run(path)
    (entry,) = (shim.home / "answers").iterdir()
    for damaged in (entry.read_bytes().replace(b"UNSAT", b"  SAT"), entry.read_bytes()[:-1], b""):
        entry.write_bytes(damaged)
        shim.agrees(path)
    assert solves() == 4
    (shim.home / "answers/notes.txt").write_text("mine")
    assert shim.operator("forget", shim.kind.name).returncode == 0
    assert [one.name for one in (shim.home / "answers").iterdir()] == ["notes.txt"]


@any_one(SAT)
def test_the_least_recently_used_answer_goes_first(shim):
    solves, paths = counting(shim), [shim.write("feasible", f"{name}.cnf") for name in "abc"]
    shim.run(paths[0])
    shim.env["SOLVER_AUTO_REUSE"] = f"{2.5 * disk.disk_bytes(str(next((shim.home / 'answers').iterdir()))) / 1000}kB"
    for path in (paths[1], paths[0], paths[2], paths[0]):
        shim.run(path)
    assert solves() == 3
    shim.run(paths[1])
    assert solves() == 4 and len([*(shim.home / "answers").iterdir()]) == 2


@any_one(SAT)
def test_calls_at_the_same_time_and_a_batch(shim):
    counting(shim)
    calls = [shim.start(shim.work / "infeasible.cnf") for _ in [shim.write("infeasible")] * 6]
    assert [call.wait() for call in calls] == [20] * 6 and len([*(shim.home / "answers").iterdir()]) == 1
    assert shim.operator("batch", shim.kind.name, "--out", "out", shim.work / "infeasible.cnf").returncode == 0
    shutil.rmtree(shim.work / "out")
    shim.operator("batch", shim.kind.name, "--out", "out", shim.work / "infeasible.cnf")
    (row,) = json.loads((shim.work / "out/summary.json").read_text())
    assert (row["status"], row["note"]) == ("unsatisfiable", "a stored answer")


@any_one(SAT)
@pytest.mark.parametrize("room", ["100", "lots"])
def test_a_size_needs_its_unit(shim, room):
    refused = shim.execute(SCRIPTS / "solver-auto", "status", env={"SOLVER_AUTO_REUSE": room})
    assert refused.returncode == 2 and "such as 100MB" in refused.stderr
