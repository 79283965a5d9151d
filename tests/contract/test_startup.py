"""How a shim starts: whatever the caller's variables, working folder and name for it."""

import importlib.util
import shutil
import signal

import pytest

from support.harness import SCRIPTS
from support.machines import machine
from support.selection import any_one, each_once
from support.solvers import EVERY, SAT

FOREIGN = ["PYTHONHOME", "PYTHONPATH", "PYTHONINSPECT", "PYTHONVERBOSE"]


@each_once(EVERY, "clasp", "cplex")
def test_the_callers_python_variables_are_not_ours(shim):
    (theirs := shim.root / "theirs").mkdir()
    for module in ("signal", "resource", "json", "sitecustomize"):
        (theirs / f"{module}.py").write_text("raise SystemExit(99)")
    shim.agrees(*shim.arguments("feasible"), env=dict.fromkeys(FOREIGN, str(theirs)))
    shim.wait_for_learner()
    assert shim.status()["calls"] == 1


@any_one(SAT)
def test_the_solver_still_gets_those_variables(shim):
    shim.wrap('echo "$PYTHONPATH" >"$HOME/seen"')
    shim.run(*shim.arguments("feasible"), env={"PYTHONPATH": "/their/modules", "SOLVER_AUTO_LANES": "1"})
    assert (shim.root / "seen").read_text() == "/their/modules\n"


@any_one(SAT)
def test_a_link_of_any_name_and_a_copy_know_their_solver(shim):
    (link := shim.root / "my solver").symlink_to(shim.command)
    copy = shutil.copy(shim.command, shim.root / shim.kind.name)
    for program in (link, copy):
        ended = shim.execute(program, *shim.arguments("infeasible"), env={"PATH": f"{SCRIPTS}:{shim.env['PATH']}"})
        assert ended.returncode == 20
    assert shim.status()["calls"] == 2
    stranded = shim.execute(copy, env={"PATH": "/nowhere"})
    assert stranded.returncode == 127 and "make a link" in stranded.stderr


@any_one(SAT)
@pytest.mark.skipif(importlib.util.find_spec("cplex") is not None, reason="IBM's library is installed")
def test_without_ibms_library_the_message_names_the_python_that_has_it(shim):
    ended = shim.execute(SCRIPTS / "cplex-auto", "-c", "quit", env={"PATH": "/nowhere"})
    assert ended.returncode == 127 and "pipx install --python python3.14" in ended.stderr


@any_one(SAT)
@pytest.mark.parametrize("setting", ["PATH=:$PATH", "PATH=.:$PATH", "SOLVER_AUTO_HOME=state", "TMPDIR=."])
def test_a_working_folder_that_has_been_deleted(shim, setting):
    script = f'mkdir gone; cd gone; rmdir ../gone; export {setting}; exec "$@"'
    ended = shim.execute(
        "sh", "-c", script, "sh", shim.command, *shim.arguments("infeasible"), env={shim.variable: None}
    )
    assert ended.returncode == 20 and "Traceback" not in ended.stderr


@any_one(SAT)
def test_sigint_while_our_modules_load(shim):
    ended = shim.run(*shim.arguments("feasible"), env=machine(shim, interrupted_import="solver_auto.race.schedule"))
    assert (ended.returncode, ended.stderr) == (-signal.SIGINT, "")


@each_once(EVERY)
def test_a_probe_on_empty_state_starts_the_solver_once(shim):
    shim.wrap('echo >>"$HOME/starts"')
    shutil.rmtree(shim.home)
    for probe in shim.kind.probes[:2]:
        shim.run(*probe, input="")
    assert (shim.root / "starts").read_text() == "\n\n"


@any_one(SAT)
def test_mistakes_under_solvers_in_the_config_file(shim):
    name, env = shim.kind.name, {shim.variable: None}
    shim.configure(f'[solvers.{name}]\npath = "{shim.binary}"')
    shim.agrees(*shim.arguments("feasible"), env=env)
    assert f'write {name} = "' in shim.operator("status").stderr
    shim.configure(f'[solvers]\n{name.upper()} = "{shim.binary}"\ncadicle = "/x"')
    shim.agrees(*shim.arguments("feasible"), env=env | {"PATH": "/nowhere"})
    (problem,) = shim.status()["problems"]
    assert "'cadicle' under [solvers] is ignored" in problem
