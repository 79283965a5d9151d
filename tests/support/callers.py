"""One small problem of each kind, solved through PuLP, Pyomo and linopy. Each gives a status and some numbers."""

import os
import warnings
from random import Random

import pytest

from support.harness import PATIENCE_SECONDS

KINDS = ["optimal", "infeasible", "unbounded", "limited", "warm", "lp"]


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


def solve_options(name, kind, limit, warm_start):
    """Each library spells the two in its own way."""
    if kind == "limited":
        return limit
    return warm_start if kind == "warm" and name not in ("scip", "glpsol") else {}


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
    options = solve_options(name, kind, {"timeLimit": seconds}, {"warmStart": True})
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
    options = solve_options(name, kind, {"timelimit": seconds}, {"warmstart": True})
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
