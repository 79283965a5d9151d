"""One model through some configurations, and then through the installed shim.

A call returns what one of its lanes says, and a lane costs a tenth of a call. So each configuration first runs as a
lane. One that is wrong where the bare solver is right then gets a call to itself, in which only the shim's checks can
save the answer. So does one right lane of every tenth model.

An LP's lane may start from the basis of the LP before, with which it shares only some names.
"""

import shutil
import signal
import subprocess
import tempfile
import threading
from collections import Counter
from pathlib import Path
from random import Random

import numpy as np

from soak.shapes import generate
from solver_auto.core.breeding import mutate, random_configuration
from solver_auto.core.space import allows, for_lp, is_warm
from solver_auto.engines.answer import NO_OPTIMUM, SOLVED
from solver_auto.engines.engine import STDOUT, Slot, dialect
from solver_auto.engines.request import look_at
from solver_auto.instances.instance import DUALS, Unreadable
from solver_auto.state import starts
from solver_auto.state.home import Home
from solver_auto.system.intake import Intake

CAP_SECONDS = 3
CALL_EVERY = 10
SOLUTION = "answer.sol"
RIGHT, WRONG, SILENT = "right", "wrong", "without an answer"


class Soak:
    def __init__(self, shim, configurations, is_relaxed=False):
        """`configurations` is how many each model gets: presets and random ones in turn. A relaxed model is an LP."""
        self._is_relaxed, self._basis, self._next_basis = is_relaxed, "", ""
        self._shim, self._count, self._solver = shim, configurations, shim.solver()

    def configurations(self, seed, model):
        is_lp = "lp" in self._solver and not any(column.is_integer for column in model.columns)
        solver, rng = for_lp(self._solver) if is_lp else self._solver, Random(f"configurations {seed}")
        space, presets = solver["space"], solver["presets"]
        for turn in range(seed * self._count, (seed + 1) * self._count):
            configuration = presets[turn // 2 % len(presets)]["values"] if presets and turn % 2 == 0 else {}
            while (
                not configuration
                or not allows(space, configuration)
                or (is_warm(configuration) and not self._next_basis)
            ):
                is_near = rng.random() < 0.5
                configuration = (
                    mutate(space, {}, rng.randint(1, 6), rng) if is_near else random_configuration(space, rng)
                )
            yield configuration

    def prepare(self, model, as_mps=False):
        shim, self._model = self._shim, model
        path = shim.work / ("model.mps" if as_mps and model.sense > 0 and not model.offset else "model.lp")
        path.write_text(model.as_mps() if path.suffix == ".mps" else model.as_lp(shim.kind.name != "glpsol"))
        (shim.work / SOLUTION).unlink(missing_ok=True)
        self._arguments = shim.kind.arguments(path, solution=str(shim.work / SOLUTION))
        self._request = dialect(shim.kind.dialect)(self._solver, [shim.binary], Intake(self._arguments, shim.env, ""))
        self._instance, self._basis = look_at("mip", str(path)), self._next_basis
        self._request.adapt_to(self._instance)

    def lane(self, configuration):
        """The status, and the solution if there is one and it holds."""
        with tempfile.TemporaryDirectory(dir=self._shim.root) as folder, open(Path(folder, STDOUT), "wb") as log:
            threads = 1 if configuration and self._request.uses_all_cores else None
            command = self._request.command(configuration, Slot(folder, threads=threads, basis=self._basis))
            try:
                command.prepare()
            except Unreadable:  # In a call, the lane does not start either.
                return None, None
            streams = {"stdin": subprocess.DEVNULL, "stdout": log, "stderr": subprocess.DEVNULL}
            with subprocess.Popen(command.argv, cwd=command.cwd, **streams) as solver:
                (timer := threading.Timer(CAP_SECONDS, solver.kill)).start()  # A wait with a time-out polls slowly.
                exit_code = solver.wait()
                timer.cancel()
            self._next_basis = self._request.basis(folder) if self._instance.is_lp and not exit_code else ""
            self._next_basis = self._next_basis or self._basis
            return (None, None) if exit_code == -signal.SIGKILL else self._answer(folder, exit_code)

    def _answer(self, folder, exit_code):
        if (status := self._request.answer(folder, exit_code).status) != SOLVED:
            return status, None
        values = np.zeros(len(self._model.columns) + 1)  # The last is for a column that carries the offset.
        primal = self._request.solution(folder).partition(DUALS)[0]
        for name, value in (line.split() for line in primal.splitlines() if line.strip()):
            values[-1 if name == b"one" else int(name[1:])] = float(value)
        return status, self._model.feasible(values[:-1])

    def call(self, configuration):
        """Likewise, through the installed command with one lane."""
        shim, request = self._shim, self._request
        shutil.rmtree(shim.home / "records", ignore_errors=True)
        key = shim.force([configuration], is_lp=self._instance.is_lp)
        starts.save(Home(str(shim.home)), key, self._instance.size, self._basis)
        (solution := shim.work / SOLUTION).unlink(missing_ok=True)
        ended = shim.run(*self._arguments, env={"SOLVER_AUTO_LANES": "1"})
        assert shim.races()[0]["lanes"][0]["configuration"] == configuration
        (shim.work / STDOUT).write_text(ended.stdout)
        (shim.work / request.solution_name).write_bytes(solution.read_bytes() if solution.exists() else b"")
        return self._answer(str(shim.work), ended.returncode)

    def truth(self, answers, counts):
        """The best solution by enumeration, or else of all that hold, another engine's included. None if none does."""
        model, found = self._model, [point for _, point in answers if point is not None]
        if (points := model.enumerated()) is not None:
            counts["optima by enumeration"] += 1
            return next(iter(points), None)
        theirs = model.by_highspy()
        best = min(theirs + found, key=model.cost, default=None)
        counts["optima that highspy missed"] += bool(found) and (not theirs or model.is_worse(theirs[0], best, 0))
        return best

    def grade(self, answer, best):
        status, point = answer
        if status == SOLVED:
            gap = 0 if self._instance.is_lp else self._request.relative_gap
            return WRONG if point is None or (best is not None and self._model.is_worse(point, best, gap)) else RIGHT
        return (RIGHT if best is None else WRONG) if status == NO_OPTIMUM else SILENT

    def try_out(self, model, configurations, as_mps=False, always_call=False):
        """Counts, and the configurations whose calls are worse than a right bare answer."""
        self.prepare(model, as_mps)
        lanes, counts = [*map(self.lane, configurations)], Counter(models=1, lanes=len(configurations))
        best, suspects = self.truth(lanes, counts), []
        for configuration, lane in zip(configurations, lanes, strict=True):
            counts[f"lanes {(grade := self.grade(lane, best))}"] += 1
            if lane[0] is not None and (grade != RIGHT or (always_call and not suspects)):  # Not one that is only slow.
                suspects.append(configuration)
        if not suspects:
            return counts, []
        if self.grade(self.lane({}), best) != RIGHT:
            return counts + Counter({"models on which the bare solver failed too": 1}), []
        counts["calls"] += len(suspects)
        return counts, [one for one in suspects if self.grade(self.call(one), best) != RIGHT]

    def run(self, seed):
        model = generate(seed, self._is_relaxed)
        configurations = [*self.configurations(seed, model)]
        counts, faults = self.try_out(model, configurations, seed % 3 == 0, seed % CALL_EVERY == 0)
        return counts, [{"seed": seed, "model": model.about, "configuration": one} for one in faults]
