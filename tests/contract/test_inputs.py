"""A call answers for its files as they were when it began, as the bare solver does."""

import shutil
import subprocess

import pytest

from support.selection import any_one, each_once
from support.solvers import EVERY, MIP, SAT

CHANGES = {"overwritten": 'cp "$HOME/next" "$VICTIM"', "deleted": 'rm "$VICTIM"'}


def change_in_first_lane(shim, victim, change):
    """The first lane changes the file and fails, so the answer must come from one that starts afterwards."""
    shim.wrap(f'if mkdir "$HOME/once" 2>/dev/null; then {CHANGES[change]}; exit 3; fi')
    shim.explore(0)
    shim.env |= {"VICTIM": str(victim), "SOLVER_AUTO_LANES": "1"}


@each_once(EVERY)
@pytest.mark.parametrize("change", CHANGES)
def test_an_instance_that_changes_during_the_solve(shim, change):
    path = shim.write("infeasible" if shim.kind.suffix == ".cnf" else "feasible")
    (shim.root / "next").write_text(shim.kind.instance("feasible" if shim.kind.suffix == ".cnf" else "infeasible"))
    bare = shim.bare(*(arguments := shim.kind.arguments(path.name)))
    change_in_first_lane(shim, path, change)
    ours = shim.run(*arguments)
    assert shim.outcome(ours) == shim.outcome(bare) and (shim.root / "once").exists()
    assert "solver-auto-" not in ours.stdout or shim.kind.name == "clasp"  # clasp shows only the end of a long path.
    assert shim.status()["calls"] == 1 and not shim.left_behind()


@each_once(EVERY, "cadical", "cbc")
def test_an_instance_that_changes_during_the_first_survey(shim):
    path = shim.write("infeasible")
    (shim.root / "next").write_text(shim.kind.instance("feasible"))
    bare = shim.bare(*(arguments := shim.kind.arguments(path)))
    shim.wrap(f'case "$*" in *sample*) {CHANGES["overwritten"]};; esac')
    shutil.rmtree(shim.home / "cache")
    assert shim.outcome(shim.run(*arguments, env={"VICTIM": str(path)})) == shim.outcome(bare)
    assert path.read_text() == shim.kind.instance("feasible")


@any_one(SAT)
def test_the_real_solver_never_takes_over_on_a_changed_instance(shim):
    path = shim.write("infeasible")
    (shim.root / "next").write_text(shim.kind.instance("feasible"))
    shim.wrap(f'{CHANGES["overwritten"]}; rm -f "$TMPDIR"/*/*/lane*/stdout')
    ended = shim.run(path, env={"VICTIM": str(path)})
    assert (ended.returncode, ended.stdout) == (1, "") and "has changed" in ended.stderr


@each_once(MIP, "cbc", "highs")
@pytest.mark.parametrize("way", ["/dev/stdin", "link", "deleted"])
def test_a_start_reaches_lanes_however_it_is_given(shim, way):
    model, start = shim.write("feasible").name, shim.work / "start.sol"
    shim.bare(*shim.kind.arguments(model, solution=start.name))
    (shim.work / "link").symlink_to("/dev/stdin")
    if way == "deleted":
        change_in_first_lane(shim, start, way)
    path = start.name if way == "deleted" else way
    arguments, cue = {
        "cbc": (["-mipstart", path, "-solve"], "values read for|solution with cost"),
        "highs": (["--read_solution_file", path], "start solution is feasible"),
    }[shim.kind.name]
    with start.open() as stdin:
        log = shim.run(model, *arguments, stdin=stdin).stdout.lower()
    assert any(words in log for words in cue.split("|")) and shim.status()["calls"] == 1


@each_once(EVERY, "minisat", "cadical")
def test_an_instance_behind_a_link_to_stdin(shim):
    (shim.work / "link.cnf").symlink_to("/dev/stdin")
    with shim.write("infeasible").open() as stdin:
        assert shim.run("link.cnf", stdin=stdin).returncode == 20


@each_once(MIP, "cbc", "highs")
def test_the_command_that_repeats_a_call_spares_its_files_and_knows_when_they_have_changed(shim):
    shim.run(*shim.arguments("feasible", solution="mine.sol"))
    (shim.work / "mine.sol").write_text("edited since")

    def command():
        return shim.operator("explain").stdout.splitlines()[-1]

    repeated = shim.execute("sh", "-c", command(), stderr=subprocess.STDOUT)
    assert shim.kind.answer(repeated.stdout)[0] == "optimal" and "Its files are in" in repeated.stdout
    assert (shim.work / "mine.sol").read_text() == "edited since"
    shim.write("infeasible", "feasible.lp")
    assert "have changed" in command() and "feasible.lp" not in command()
