"""The recipes in docs/callers.md and the commands in docs/guide.md, run as they are printed."""

import os
import re
import shutil
import sys
from pathlib import Path

import pytest

from support.harness import SCRIPTS
from support.portfolios import winner
from support.selection import any_one
from support.solvers import MIP, SAT

DOCS = Path(__file__).parents[2] / "docs"
# Each buys 4 units: 3 at a price of 1, and one at 2.
MODELS = {
    "PuLP": """import pulp
model = pulp.LpProblem("m")
x, y = model.add_variable("x", 0, 3), model.add_variable("y", 0, 9, "Integer")
model += x + 2 * y
model += x + y >= 4
RECIPE
print(pulp.value(model.objective))""",
    "Pyomo": """import shutil, pyomo.environ
from pyomo.environ import *
model = ConcreteModel()
model.x, model.y = Var(bounds=(0, 3)), Var(domain=NonNegativeIntegers)
model.cost, model.need = Objective(expr=model.x + 2 * model.y), Constraint(expr=model.x + model.y >= 4)
RECIPE
print(value(model.cost))""",
    "linopy": """import linopy
model = linopy.Model()
x, y = model.add_variables(0, 3), model.add_variables(0, 9, integer=True)
model.add_constraints(x + y >= 4), model.add_objective(x + 2 * y)
RECIPE
print(model.objective.value)""",
    "PyPSA": """import pypsa
model = pypsa.Network()
model.add("Bus", "bus"), model.add("Load", "load", bus="bus", p_set=4)
model.add("Generator", ["x", "y"], bus="bus", p_nom=[3, 9], marginal_cost=[1, 2])
RECIPE
assert model.buses_t.marginal_price.iloc[0, 0] == 2
print(model.objective)""",
    "oemof": """from oemof import solph
system = solph.EnergySystem(timeindex=solph.create_time_index(2027, number=1), infer_last_interval=False)
bus = solph.Bus("bus")
system.add(bus, solph.components.Sink("load", inputs={bus: solph.Flow(nominal_capacity=4, fix=[1])}))
for name, size, cost in (("x", 3, 1), ("y", 9, 2)):
    system.add(solph.components.Source(name, outputs={bus: solph.Flow(nominal_capacity=size, variable_costs=cost)}))
model = solph.Model(system)
RECIPE
print(model.objective())""",
}


def blocks(text, language):
    return re.findall(rf"(?ms)^```{language}\n(.*?)^```", text)


@any_one(MIP)
@pytest.mark.parametrize("library", MODELS)
def test_each_recipe_solves_through_mip_auto(shim, library):
    if not any(Path(folder, library.lower()).is_dir() for folder in sys.path):
        pytest.skip(f"{library} is not installed; it is in the extra 'recipes'")
    page = (DOCS / "callers.md").read_text()
    recipe = blocks(page.partition(f"**{library}.**")[2], "python")[0]
    (shim.work / "model.py").write_text(MODELS[library].replace("RECIPE", recipe))
    env = {"PATH": f"{SCRIPTS}:{os.environ['PATH']}", "TMPDIR": str(shim.root), "SOLVER_AUTO_MIP_ENGINES": "highs"}
    ended = shim.execute("sh", "-ec", f"{blocks(page, 'sh')[0]}python model.py", env=env)
    assert ended.returncode == 0, ended.stderr
    assert float(ended.stdout.split()[-1]) == 5 and winner(shim) == "highs"


@any_one(SAT)
@pytest.mark.parametrize("part", ["A PuLP job", "A SAT pipeline"])
def test_the_guide(shim, part):
    text = (DOCS / "guide.md").read_text().partition(f"\n## {part}\n")[2].partition("\n## ")[0]
    (shim.work / "schedule.py").write_text("".join(blocks(text, "python")))
    env = {"PATH": f"{os.environ['PATH']}:{SCRIPTS}", "TMPDIR": str(shim.root), "SOLVER_AUTO_LANES": None}
    commands = "".join(blocks(text, "sh")).replace("python ", f"{sys.executable} ")
    ended = shim.execute(shutil.which("bash"), "-ec", commands, env=env, seconds=300)
    assert ended.returncode == 0 and re.search(r"All \d+ answers agree", ended.stdout), ended.stderr
