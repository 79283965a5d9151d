"""CP-SAT's process. It solves `model.mps` as `order.json` says, and writes `result.json`, all in its working folder."""

import json
import os

if __name__ == "__main__":
    from ortools.linear_solver.python import model_builder_helper as ortools

    with open("order.json") as file:
        order = json.load(file)
    model, solver = ortools.ModelBuilderHelper(), ortools.ModelSolverHelper("sat")
    model.import_from_mps_file("model.mps")
    for column, value in enumerate(order["start"] or ()):
        model.add_hint(column, value)
    solver.enable_output(True)
    solver.set_solver_specific_parameters(order["parameters"])
    solver.solve(model)
    result: dict[str, object] = {"status": solver.status().name}
    if solver.has_solution():
        result["values"] = [*map(solver.variable_value, range(model.num_variables()))]
        result["bound"] = solver.best_objective_bound()
    with open("result.json", "w") as file:
        json.dump(result, file)
    os._exit(0)
