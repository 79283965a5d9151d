"""One run for the peer rtac, whose own Python is too old for our code. It prints the solver's seconds, if it answers.

A number's value is a share of its range, so that log scales are sampled as ours are.
"""

import json
import os
import sys
import tempfile
from pathlib import Path

from solver_auto.core.breeding import value_at
from solver_auto.core.exits import Interrupted
from solver_auto.core.space import normalise, share_of_range
from solver_auto.engines.answer import ANSWERS
from solver_auto.engines.engine import Slot, dialect
from solver_auto.jobs.stopwatch import timed
from solver_auto.system.intake import Intake

UNSET = "unset"


def definitions(space):
    def definition(parameter):
        if "values" not in parameter:
            default = share_of_range(parameter, parameter.get("default", parameter["range"][0]))
            return {"paramtype": "continuous", "minval": 0.0, "maxval": 1.0, "default": default}
        others = [json.dumps(value) for value in parameter["values"] if value != parameter.get("default")]
        return {"paramtype": "categorical", "valtype": "str", "values": [UNSET, *others], "default": UNSET}

    found = {name: definition(parameter) for name, parameter in space["parameters"].items()}
    if all("values" in one for one in found.values()):  # CPPL fails without a numeric parameter.
        found["idle"] = {"paramtype": "continuous", "minval": 0.0, "maxval": 1.0, "default": 0.5}
    return found


if __name__ == "__main__":
    job, path, chosen = json.loads(Path("job.json").read_text()), sys.argv[1], json.loads(sys.argv[2])
    space, kind = job["solver"]["space"], dialect(job["solver"]["dialect"])
    values = {
        name: json.loads(value) if isinstance(value, str) else value_at(space["parameters"][name], value)
        for name, value in chosen.items()
        if name in space["parameters"] and value != job["definitions"][name]["default"]
    }
    engine = kind(job["solver"], job["binary"], Intake(kind.arguments_for(path), dict(os.environ)))
    slot = Slot(os.path.abspath(tempfile.mkdtemp(dir=".")), threads=1 if engine.uses_all_cores else None)
    try:
        timing = timed(engine.command(normalise(space, values), slot), slot.folder, os.environ)
    except Interrupted:  # The other lane has won.
        sys.exit(1)
    if engine.answer(slot.folder, timing.exit_code).status in ANSWERS:
        print(timing.seconds)
