"""PuLP, Pyomo and linopy get from a shim what they get from the bare solver."""

import os
import warnings
from random import Random

import numpy as np
import pytest

from solver_auto.core.space import WARM
from solver_auto.race.progress import QUIET_SECONDS
from support.harness import PATIENCE_SECONDS
from support.selection import each
from support.solvers import GLPSOL, MIP

KINDS = ["optimal", "infeasible", "unbounded", "limited", "warm", "lp"]
each_kind = pytest.mark.parametrize("kind", KINDS)
pytestmark = pytest.mark.filterwarnings("ignore::DeprecationWarning")


def problem(kind):
    """(costs, rows as (coefficients, sense, side), upper bounds, which columns are integer), to minimise."""
    rng = Random(1)
    if kind == "limited":
        weights = [[rng.randint(1, 99) for _ in range(50)] for _ in range(7)]
        slack = [[(i == j) * sign for j in range(7) for sign in (1, -1)] for i in range(7)]
        rows = [(w + s, "==", sum(w) // 2) for w, s in zip(weights, slack, strict=True)]
        return [0] * 50 + [1] * 14, rows, [1] * 50 + [None] * 14, [True] * 50 + [False] * 14
    costs = [rng.randint(40, 60) for _ in range(14)]
    rows = [([rng.randint(1, 70) for _ in costs], ">=", rng.randint(400, 500)) for _ in range(5)]
    uppers = [7] * 14
    if kind == "infeasible":
        rows.append(([2] * 3 + [0] * 11, "==", 5))
    if kind == "unbounded":
        costs[-1], uppers[-1] = -1, None
    return costs, rows, uppers, [kind != "lp"] * 13 + [False] if kind != "infeasible" else [True] * 14


def constraint(row, variables):
    coefficients, sense, side = row
    total = sum(factor * variable for factor, variable in zip(coefficients, variables, strict=True) if factor)
    return total >= side if sense == ">=" else total == side


def with_pulp(name, program, kind, seconds=1):
    import pulp

    costs, rows, uppers, integers = problem(kind)
    model = pulp.LpProblem("m")
    x = [
        model.add_variable(f"x{j}", 0, upper, "Integer" if integer else "Continuous")
        for j, (upper, integer) in enumerate(zip(uppers, integers, strict=True))
    ]
    model += pulp.lpDot(costs, x)
    for row in rows:
        model += constraint(row, x)
    if kind == "warm":
        for variable in x:
            variable.setInitialValue(7)
    options = (
        {"timeLimit": seconds}
        if kind == "limited"
        else {"warmStart": True}
        if kind == "warm" and name not in ("scip", "glpsol")
        else {}
    )
    caller = {"cbc": "COIN", "highs": "HiGHS", "glpsol": "GLPK"}.get(name, name.upper())
    stats = model.solve(getattr(pulp, f"{caller}_CMD")(path=program, msg=False, **options))
    duals = [row.pi for row in model.constraints()] if kind == "lp" else []
    # cbc's development line has a gap by default, and which of the two it then ends on depends on its search.
    status = pulp.LpSolveStatus.Optimal if stats.status == pulp.LpSolveStatus.GapLimit else stats.status
    return (status, stats.has_solution), [pulp.value(model.objective), *duals]


def with_pyomo(name, program, kind, seconds=2):
    import pyomo.environ as pyo

    costs, rows, uppers, integers = problem(kind)
    model = pyo.ConcreteModel()
    model.x = pyo.Var(
        range(len(costs)),
        bounds=lambda _, j: (0, uppers[j]),
        domain=lambda _, j: pyo.Integers if integers[j] else pyo.Reals,
        initialize=7 if kind == "warm" else None,
    )
    model.cost = pyo.Objective(expr=sum(cost * model.x[j] for j, cost in enumerate(costs)))
    model.rows = pyo.Constraint(range(len(rows)), rule=lambda _, i: constraint(rows[i], model.x.values()))
    if kind == "lp":
        model.dual = pyo.Suffix(direction=pyo.Suffix.IMPORT)
    options = (
        {"timelimit": seconds}
        if kind == "limited"
        else {"warmstart": True}
        if kind == "warm" and name not in ("scip", "glpsol")
        else {}
    )
    results = pyo.SolverFactory(name.replace("glpsol", "glpk"), executable=program).solve(
        model, load_solutions=False, tee=True, **options
    )
    # What Pyomo takes from SCIP's log is lost if a single line follows the summary.
    status = str(results.solver.status), str(results.solver.termination_condition), hasattr(results.solver, "gap")
    if kind in ("infeasible", "unbounded"):
        return status, []
    model.solutions.load_from(results)
    duals = [model.dual.get(row) for row in model.rows.values()] if kind == "lp" else []
    return status, [pyo.value(model.cost), *duals]


def with_linopy(name, program, kind):
    import linopy

    costs, rows, uppers, integers = problem(kind)
    model = linopy.Model()
    x = [
        model.add_variables(0, upper or float("inf"), integer=integer, coords=[[0]]).at[0]
        for upper, integer in zip(uppers, integers, strict=True)
    ]
    added = [model.add_constraints(constraint(row, x)) for row in rows]
    model.add_objective(sum(cost * variable for cost, variable in zip(costs, x, strict=True)).to_linexpr())
    # linopy runs only a program called cbc, and warm starts only from a basis.
    folder = os.path.abspath(f"../path of {os.path.basename(program)}")
    os.makedirs(folder, exist_ok=True)
    if not os.path.exists(f"{folder}/cbc"):
        os.symlink(program, f"{folder}/cbc")
    os.environ["PATH"] = f"{folder}:{os.environ['PATH']}"
    options = {"sec": 1} if kind == "limited" else {}
    if kind == "warm":
        model.solve("cbc", basis_fn="basis")
        options = {"warmstart_fn": "basis"}
    with warnings.catch_warnings(action="ignore"):
        status = model.solve("cbc", **options)
    duals = [float(row.dual) for row in added] if kind == "lp" else []
    return status, [model.objective.value, *duals] if status[1] == "optimal" else []


def skip_cbc_devel(shim):
    if "devel" in shim.solver()["version"]:
        pytest.skip("Pyomo cannot use the development line of cbc, with or without a shim")


def enter(shim, monkeypatch):
    monkeypatch.chdir(shim.work)
    # Pyomo kills a solver one second after its limit, which a busy test machine can miss.
    monkeypatch.setattr("pyomo.opt.solver.shellcmd.SUBPROCESS_TIMEOUT_ABS_ADJUST", PATIENCE_SECONDS)
    shim.env["TMPDIR"] = str(shim.root)  # PuLP cannot take a space there.
    for name, value in shim.env.items():
        monkeypatch.setenv(name, value)


def compare(shim, monkeypatch, caller, kind):
    enter(shim, monkeypatch)
    expected_status, expected = caller(shim.kind.name, shim.binary, kind)
    for attempt in range(2):  # From empty state, then with random configurations.
        if attempt and "problem" in (workload := shim.races()[-1]["workload"]):
            shim.force([WARM, {"presolve": "off"}], workload["pinned"], is_lp=True)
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


@each(MIP, "cbc")
@each_kind
def test_linopy(shim, monkeypatch, kind):
    compare(shim, monkeypatch, with_linopy, kind)


@each(MIP)
def test_relayed_progress_does_not_change_what_the_caller_parses(shim, monkeypatch):
    skip_cbc_devel(shim)
    enter(shim, monkeypatch)
    caller = with_pulp if shim.kind.name == "highs" else with_pyomo
    expected, _ = caller(shim.kind.name, shim.binary, "limited")
    status, (objective,) = caller(shim.kind.name, shim.command, "limited", seconds=QUIET_SECONDS + 1)
    incumbents = [lane["objective"] for lane in shim.races()[0]["lanes"] if lane["outcome"] == "stopped"]
    assert status == expected and objective == pytest.approx(min(incumbents), abs=1e-4)
