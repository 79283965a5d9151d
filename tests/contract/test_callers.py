"""PuLP, Pyomo and linopy get from a shim what they get from the bare solver."""

import numpy as np
import pytest

from solver_auto.core.space import WARM
from solver_auto.race.progress import QUIET_SECONDS
from support.callers import KINDS, enter, skip_cbc_devel, with_linopy, with_pulp, with_pyomo
from support.selection import any_one, each
from support.solvers import GLPSOL, MIP

TUNED_LP = {"glpsol": [WARM, {"pricing": "nosteep"}], "cplex": [{"lpmethod": 4}, {"lpmethod": 1}]}
each_kind = pytest.mark.parametrize("kind", KINDS)
pytestmark = [pytest.mark.surveyed, pytest.mark.filterwarnings("ignore::DeprecationWarning")]


def compare(shim, monkeypatch, caller, kind):
    enter(shim, monkeypatch)
    expected_status, expected = caller(shim.kind.name, shim.binary, kind)
    # With nothing learned, then with random configurations. Each run to a limit takes seconds, so there is one.
    for attempt in range(1 if kind == "limited" else 2):
        if attempt and "problem" in (workload := shim.races()[-1]["workload"]):
            shim.force(TUNED_LP.get(shim.kind.name, [WARM, {"presolve": "off"}]), workload["pinned"], is_lp=True)
        elif attempt:
            shim.explore(kind, workload["pinned"])
        status, numbers = caller(shim.kind.name, shim.command, kind)
        assert status == expected_status
        if kind in ("optimal", "warm", "lp"):
            assert [number is None for number in numbers] == [number is None for number in expected]
            assert numbers[0] and np.allclose(np.array(numbers, float), np.array(expected, float), 1e-4, equal_nan=True)
    lanes = shim.races()[-1]["lanes"]
    # PuLP has CPLEX solve the fixed LP after a time-out, and that says "Optimal".
    assert (shim.races()[-1]["status"] == "stopped") == (kind == "limited")
    assert not any(lane["blamed"] for lane in lanes)
    if kind in ("optimal", "warm", "lp"):
        assert any(lane["configuration"] and lane["outcome"] == "won" for lane in lanes)


@each([*MIP, GLPSOL])
@each_kind
def test_pulp(shim, monkeypatch, kind):
    compare(shim, monkeypatch, with_pulp, kind)


@each([*MIP, GLPSOL], "cbc", "scip", "cplex", "glpsol")
@each_kind
def test_pyomo(shim, monkeypatch, kind):
    skip_cbc_devel(shim)
    compare(shim, monkeypatch, with_pyomo, kind)


@any_one([kind for kind in MIP if kind.name == "cbc"])
@each_kind
def test_linopy(shim, monkeypatch, kind):
    compare(shim, monkeypatch, with_linopy, kind)


@each(MIP, "cbc", "highs", "scip")
def test_relayed_progress_does_not_change_what_the_caller_parses(shim, monkeypatch):
    skip_cbc_devel(shim)
    enter(shim, monkeypatch)
    caller = with_pulp if shim.kind.name == "highs" else with_pyomo
    expected, _ = caller(shim.kind.name, shim.binary, "limited")
    status, (objective,) = caller(shim.kind.name, shim.command, "limited", seconds=QUIET_SECONDS + 1)
    incumbents = [lane["objective"] for lane in shim.races()[0]["lanes"] if lane["outcome"] == "stopped"]
    assert status == expected and objective == pytest.approx(min(incumbents), abs=1e-4)
