"""The soak run of `mip-auto`: each engine's answers against those of the bare cbc."""

import contextlib
import os
import shutil
import signal
import sys
import tempfile
from pathlib import Path
from random import Random

import highspy

from soak.run import CAP_SECONDS, SOLUTION, Soak
from solver_auto.call.frontend import open_frontend
from solver_auto.core.breeding import mutate
from solver_auto.core.settings import Settings
from solver_auto.core.space import allows, is_warm
from solver_auto.engines.answer import DECLINED_CODE
from solver_auto.engines.engine import STDOUT, Slot
from solver_auto.engines.request import open_request
from solver_auto.state.home import Home
from solver_auto.system import process
from solver_auto.system.intake import Intake
from support.portfolios import MIP_AUTO, pin


class PortfolioSoak(Soak):
    """A configuration here is an engine's name and that engine's values. The empty one is still the bare cbc."""

    def __init__(self, shim, configurations, is_relaxed=False):
        super().__init__(shim, configurations, is_relaxed)
        shim.env["SOLVER_AUTO_MIP_ENGINES"] = os.environ.get("SOLVER_AUTO_MIP_ENGINES", "free")
        shim.keep_learner_away()

    def configurations(self, seed, model):
        """The engines take turns; each with its defaults, a preset, or random values."""
        self.prepare(model)
        rng, names = Random(f"configurations {seed}"), [name for name in self._engines if name != "cbc"]
        for turn in range(seed * self._count, (seed + 1) * self._count):
            solver = self._engines[name := names[turn % len(names)]].solver
            presets, space = [preset["values"] for preset in solver["presets"]], solver["space"]
            values = rng.choice([{}, rng.choice(presets), mutate(space, {}, rng.randint(1, 6), rng)])
            yield name, values if allows(space, values) and not is_warm(values) else {}

    def prepare(self, model, as_mps=False):
        super().prepare(model, as_mps)
        if self._arguments[0].endswith(".lp"):  # Versions of cbc differ on a constant, so only cbc would answer.
            Path(self._arguments[0]).write_text(model.as_lp(takes_constant=False))
        shim, self._basis = self._shim, ""
        intake, settings = Intake(self._arguments, dict(shim.env), ""), Settings({}, shim.env)
        self._engines = open_request(
            open_frontend("mip", [shim.binary], intake, settings, Home(str(shim.home)))
        ).engines

    def lane(self, configuration):
        if not configuration:
            return super().lane({})
        name, values = configuration
        highspy.Highs.resetGlobalScheduler(True)  # Another test may have left threads, which a fork would lack.
        with tempfile.TemporaryDirectory(dir=self._shim.root) as folder:

            def run():
                os.setpgid(0, 0)
                process.close_descriptors([])
                process.redirect(1, os.path.join(folder, STDOUT), os.O_WRONLY | os.O_CREAT)
                os.dup2(1, 2)
                sys.stderr = sys.__stderr__  # Not pytest's.
                signal.signal(signal.SIGALRM, signal.SIG_DFL)
                signal.alarm(CAP_SECONDS)
                self._engines[name].command(values, Slot(folder)).prepare()

            exit_code = os.waitstatus_to_exitcode(os.waitpid(pid := process.fork(run), 0)[1])
            with contextlib.suppress(ProcessLookupError):
                os.killpg(pid, signal.SIGKILL)  # The engine's own process.
            return (None, None) if exit_code in (-signal.SIGALRM, DECLINED_CODE) else self._answer(folder, exit_code)

    def call(self, configuration):
        shim, (name, values) = self._shim, configuration
        shutil.rmtree(shim.home / "records", ignore_errors=True)
        pin(shim, "mip", {"solver": name})
        pin(shim, name, values)
        (solution := shim.work / SOLUTION).unlink(missing_ok=True)
        ended = shim.execute(MIP_AUTO, *self._arguments, env={"SOLVER_AUTO_LANES": "1"})
        assert shim.races()[0]["lanes"][0]["runs"] == [name, values]
        (shim.work / self._request.solution_name).write_bytes(solution.read_bytes() if solution.exists() else b"")
        return self._answer(str(shim.work), ended.returncode)
