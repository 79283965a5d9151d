"""SMAC3's facade for algorithm configuration, with runs made by the process that started us."""

import json
import math
import sys

from ConfigSpace import AndConjunction, Categorical, ConfigurationSpace, Float, InCondition, Integer
from smac import AlgorithmConfigurationFacade, Scenario
from smac.runhistory import TrialValue

job, space = json.loads(input()), ConfigurationSpace(seed=0)
for name, one in job["parameters"].items():
    if "values" in one:
        space.add(Categorical(name, one["values"], default=one["default"]))
    else:
        space.add((Integer if one["is_integer"] else Float)(name, one["range"], default=one["default"], log=one["log"]))
for name, one in job["parameters"].items():
    if conditions := [InCondition(space[name], space[parent], values) for parent, values in one["when"].items()]:
        space.add(AndConjunction(*conditions) if conditions[1:] else conditions[0])

features = {path: [index] for index, path in enumerate(job["instances"])}
scenario = Scenario(space, deterministic=True, instances=job["instances"], instance_features=features, n_trials=10**5)
smac = AlgorithmConfigurationFacade(scenario, lambda config, instance, seed: 0, overwrite=True, logging_level=40)
best = {}
while True:
    trial = smac.ask()
    # SMAC3 leaves capping to its caller. This is twice the best time on the instance so far.
    cap = min(job["cutoff"], 2 * best.get(trial.instance, math.inf))
    print(
        json.dumps(
            {"values": dict(trial.config), "instance": trial.instance, "cap": cap}, default=lambda one: one.item()
        )
    )
    sys.stdout.flush()
    seconds = float(input())
    best[trial.instance] = min(seconds, best.get(trial.instance, math.inf))
    smac.tell(trial, TrialValue(math.log(seconds), seconds), save=False)
    if incumbent := smac.intensifier.get_incumbent():
        print(json.dumps({"incumbent": dict(incumbent)}, default=lambda one: one.item()))
