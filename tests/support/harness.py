"""Run an installed shim and its bare solver in a private folder, and watch what they leave."""

import contextlib
import json
import os
import shlex
import shutil
import subprocess
import sys
import sysconfig
import time
from pathlib import Path
from random import Random

import psutil

from solver_auto.core.breeding import mutate
from solver_auto.core.space import is_forbidden, normalise, without
from solver_auto.state import files, locks, snapshots
from solver_auto.state.home import LEDGER, Home, key_of
from solver_auto.system import disk

SCRIPTS = Path(sysconfig.get_path("scripts"))
SHARED = Path(__file__).parents[3] / "shared"
PATIENCE_SECONDS = 45
# A survey takes longer than most tests. So one binary's findings serve each test that only needs them in its state.
_SURVEY = """import os, sys
from solver_auto.call import config, solvers, survey
from solver_auto.engines import discovery
from solver_auto.state import files, home
name, memo = sys.argv[1], sys.argv[2] and f"{sys.argv[2]}-{files.digest(discovery.profile_path(sys.argv[1]))}.json"
if known := memo and files.read_or_none(memo):
    survey.survey = lambda solver_id, *_: known | {"id": solver_id}
settings = config.load_settings(environment := dict(os.environ))
binary = discovery.find_binary(name, settings, environment)
solver = solvers.load_solver(name, binary, home.Home(settings.home), environment)
if memo and not known and "failed_at" not in solver:
    files.write(memo, solver)"""


def wait_until(condition):
    deadline = time.monotonic() + PATIENCE_SECONDS
    while not (found := condition()):
        assert time.monotonic() < deadline, "the condition never came true"
        time.sleep(0.01)
    return found


class Call(subprocess.Popen):
    """A process for which no test waits for ever."""

    def wait(self, timeout=None):
        return super().wait(timeout or PATIENCE_SECONDS)

    def communicate(self):
        return super().communicate(timeout=PATIENCE_SECONDS)


class Shim:
    """The state folder and TMPDIR have spaces in their names in every test."""

    # For `wrap`: print the arguments, and the files that they name.
    SHOW_SETTINGS = 'echo "$@"; for word; do cat -- "${word#--options_file=}" 2>/dev/null; done'

    def __init__(self, kind, binary, root, surveys=None):
        self._memo = surveys / files.digest(str(binary)) if surveys else ""
        self.kind, self.binary, self.root = kind, str(binary), root
        self.command = str(SCRIPTS / f"{kind.name}-auto")
        self.variable = f"SOLVER_AUTO_{kind.name.upper()}"
        self.home, self.tmp, self.work = root / "state folder", root / "tmp dir", root / "work"
        self.tmp.mkdir()
        self.work.mkdir()
        self.env = {
            "PATH": os.environ["PATH"],
            "HOME": str(root),
            "TMPDIR": str(self.tmp),
            "SOLVER_AUTO_HOME": str(self.home),
            "SOLVER_AUTO_LANES": "2",
            self.variable: self.binary,
        }
        self._started = []

    def write(self, kind, name=None):
        path = self.work / (name or kind + self.kind.suffix)
        path.write_text(self.kind.instance(kind))
        return path

    def arguments(self, kind, seconds=None, **settings):
        return self.kind.arguments(self.write(kind), seconds, **settings)

    def _options(self, options):
        merged = {name: value for name, value in (self.env | options.pop("env", {})).items() if value is not None}
        defaults = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "errors": "surrogateescape", "cwd": self.work}
        return defaults | ({} if "input" in options else {"stdin": subprocess.DEVNULL}) | options | {"env": merged}

    def execute(self, *argv, seconds=PATIENCE_SECONDS, **options):
        return subprocess.run(list(map(str, argv)), timeout=seconds, **self._options(options))

    def run(self, *arguments, **options):
        return self.execute(self.command, *arguments, **options)

    def bare(self, *arguments, **options):
        return self.execute(self.binary, *arguments, **options)

    def start(self, *arguments, program=None, **options):
        argv = [program or self.command, *map(str, arguments)]
        self._started.append(Call(argv, process_group=0, **self._options(options)))
        return self._started[-1]

    def outcome(self, ended):
        """Whether clasp also shows a model to be the only one, and so exits with 30, depends on its search."""
        return 10 if ended.returncode == 30 else ended.returncode, self.kind.verdict(ended.stdout), ended.stderr

    def agrees(self, *arguments, **options):
        """Run both, and return the shim's run once its exit code, verdict and stderr are shown to be the solver's."""
        bare = self.bare(*arguments, **options)
        ours = self.run(*arguments, **options)
        assert self.outcome(ours) == self.outcome(bare)
        return ours

    def operator(self, *arguments, **options):
        return self.execute(SCRIPTS / "solver-auto", *arguments, **options)

    def status(self, **options):
        return json.loads(self.operator("status", "--json", **options).stdout)

    def races(self):
        """The records of the solves so far, oldest first."""
        home = Home(str(self.home), writable=False)
        pending, races = snapshots.pending(home), []
        for key in {*pending, *disk.names(home.workloads)} - {LEDGER}:
            seen = snapshots.view(home, key, pending[key])
            races += [*(seen.snapshot["races"] if seen.snapshot else ()), *seen.records.values()]
        return sorted(races, key=lambda race: race["id"])

    def configure(self, text, **options):
        path = self.root / ".config/solver-auto/config.toml"
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text, **options)
        return path

    def keep_learner_away(self):
        self.home.mkdir(exist_ok=True)
        if not hasattr(self, "_learner_lock"):
            self._learner_lock = wait_until(lambda: locks.try_lock(Home(str(self.home)).lock))

    def learn_from(self, calls):
        self.keep_learner_away()
        for _ in range(calls):
            self.agrees(*self.arguments("feasible"))
        assert self.operator("learn").returncode == 0

    def solver(self):
        """The profile as fitted to the binary."""
        self.execute(sys.executable, "-c", _SURVEY, self.kind.name, self._memo, env={"PROVOKE": None})
        newest = max(self.home.glob(f"cache/{self.kind.name}-*.json"), key=lambda path: path.stat().st_mtime_ns)
        return files.read(newest)

    def take_earlier_survey(self):
        """Start from a state folder that holds only the fitted profile."""
        if not (earlier := Path(f"{self._memo}-state")).exists():
            self.solver()
            shutil.copytree(self.home, earlier)
        shutil.copytree(earlier, self.home, dirs_exist_ok=True)

    def force(self, configurations, pinned=None, level=6.0, is_lp=False):
        """Write a plan that makes calls run these configurations, in this order, for e to the `level` + 2 seconds.

        Returns the key of its workload.
        """
        if not hasattr(self, "_fitted"):
            self.keep_learner_away()
            self._fitted = self.solver()
        workload = {"solver": self.kind.name, "version": self._fitted["version"], "name": "", "strategy": {}}
        workload |= {"pinned": pinned or {}} | ({"problem": "lp"} if is_lp else {})
        anywhere = {"names": [], "centres": [[]]}
        plan = {
            "basis": {"mean": [], "spread": [], "regions": anywhere},
            "level": [level, 0.0],
            "calls": 0,
            "tried": [],
            "yardstick": 0.0,
            "paces": {},
            "errors": [-1.0, 1.0],
            "idle_seconds": 0.0,
            "spread": 1.0,
            "own_races": [9.0, 0.0],
            "confirming": [-1.0, 0.0],
            "entries": [
                {"configuration": one, "effect": [rank / 100, 0.0], "draws": [[rank / 100, 0.0]]}
                for rank, one in enumerate(configurations)
            ],
            "quarantined_presets": [],
            "neighbours": [],
            "winners": {},
            "winning_configurations": [],
            "solo_cost": [1.0, 0.0],
            "safe_seconds": 0.0,
        }
        files.write(Home(str(self.home)).plan_path(key_of(workload)), plan)
        return key_of(workload)

    def explore(self, seed, pinned=None, level=6.0):
        """Make calls race two random configurations, with the user's own settings in no lane at first."""
        self.force([], pinned)
        space, rng = without(self._fitted["space"], pinned or {}), Random(seed)
        trusted = self._fitted["grammar"].get("with_general_integers", {})
        candidates = (normalise(space, mutate(space, {}, 8, rng) | trusted) for _ in range(20))
        configurations = [*{str(one): one for one in candidates if one and not is_forbidden(space, one)}.values()][:2]
        self.force(configurations, pinned, level)
        return configurations

    def wrap(self, script):
        """Put a shell script in front of the real solver, to provoke a fault. It is skipped during the survey."""
        path = self.root / "wrapped" / self.kind.name
        path.parent.mkdir(exist_ok=True)
        path.write_text(
            f"#!/bin/sh\nreal={shlex.quote(self.binary)}\n"
            f'if [ -z "$PROVOKE" ]; then exec "$real" "$@"; fi\n{script}\nexec "$real" "$@"\n'
        )
        path.chmod(0o755)
        self.env[self.variable] = str(path)
        self.solver()
        self.env["PROVOKE"] = "1"

    def if_tuned(self, fault):
        """For `wrap`: a script that runs `fault` in each lane that sets a parameter of the space."""
        names = "|".join(name.replace("/", "[/ ]") for name in self.solver()["space"]["parameters"])
        if self.kind.name == "glpsol":
            names = "|".join(v for one in self.solver()["space"]["parameters"].values() for v in one["values"])
        names = f"(no-)?({names})"
        return f"if ({self.SHOW_SETTINGS}) | grep -Eq '(^|[ -])({names})([ =]|$)'; then {fault}; fi"

    def processes(self):
        for process in psutil.process_iter():
            with contextlib.suppress(psutil.Error):
                if process.environ().get("HOME") == str(self.root) and process.status() != psutil.STATUS_ZOMBIE:
                    yield process, " ".join(process.cmdline())

    def lanes(self):
        """This test's processes, other than shims and the learner."""
        return [
            p
            for p, line in self.processes()
            if line and self.command not in line and "solver_auto.learner.background" not in line
        ]

    def busy_lanes(self, count):
        """Wait until this many lanes are well into their search."""

        def busy():
            with contextlib.suppress(psutil.Error):
                found = [lane for lane in self.lanes() if sum(lane.cpu_times()[:2]) > 0.25]
                return len(found) >= count and found

        return wait_until(busy)

    def learners(self):
        return [process for process, line in self.processes() if "solver_auto.learner.background" in line]

    def forget_state(self):
        wait_until(lambda: not self.learners())
        shutil.rmtree(self.home)

    def wait_for_learner(self):
        """Until it has written a plan."""
        wait_until(lambda: any(self.home.glob("workloads/*/plan.json")))

    def left_behind(self):
        return self.lanes() + list(self.tmp.iterdir())

    def close(self):
        for process, _ in self.processes():
            with contextlib.suppress(psutil.Error):
                process.kill()
        for call in self._started:
            call.kill()
            call.wait()
        if hasattr(self, "_learner_lock"):
            os.close(self._learner_lock)
