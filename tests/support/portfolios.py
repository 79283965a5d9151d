"""Have `mip-auto` run one engine."""

import shutil

import pytest

from solver_auto.engines.discovery import library_version
from solver_auto.state import files
from solver_auto.state.home import Home
from support.harness import SCRIPTS

MIP_AUTO = str(SCRIPTS / "mip-auto")
IS_INSTALLED = {
    "highs": True,
    "scip": shutil.which("scip") or library_version("pyscipopt"),
    "cpsat": library_version("ortools"),
    "glpsol": shutil.which("glpsol"),
    "cplex": shutil.which("cplex") or library_version("cplex"),
}


def engines(*names):
    marks = {
        name: pytest.mark.skipif(not IS_INSTALLED[name], reason=f"{name} is not installed") for name in IS_INSTALLED
    }
    return pytest.mark.parametrize("engine", [pytest.param(name, marks=marks[name]) for name in names or marks])


def pin(shim, solver, configuration):
    steering = {"solver": solver, "name": "", "pinned": configuration, "banned": [], "added": []}
    files.write(Home(str(shim.home)).steering_path(solver, ""), steering)


def only(shim, engine):
    """Beside the shim's cbc, which steps in if the engine gives no answer that counts."""
    shim.env["SOLVER_AUTO_MIP_ENGINES"] = f"cbc {engine}"
    shim.keep_learner_away()
    pin(shim, "mip", {"solver": engine})


def winner(shim):
    race = [race for race in shim.races() if race["workload"]["solver"] == "mip"][-1]
    return next(lane["runs"][0] for lane in race["lanes"] if lane["published"])
