"""What any profile owes its solver: no value may change an answer, stop a search or write a file."""

import contextlib
import itertools
import os
import tempfile
from pathlib import Path
from random import Random
from typing import Any

from ...call.survey import extremes, survey
from ...core.exits import StepAside
from ...core.shapes import Configuration, Value
from ...core.space import is_forbidden
from ...engines.answer import ANSWERS, STOPPED, Answer
from ...engines.discovery import profile_path, user_profile_path
from ...engines.engine import can_refute, dialect
from ...engines.profile import read_profile
from ...engines.request import open_request
from ...instances.instance import Unreadable
from ...jobs.job import Job, perform
from ...race.judge import agree
from ...race.lane import Lane
from ...race.lineup import Entrant
from ...race.series import Series, open_series
from ...system.disk import remove
from ...system.intake import Intake
from .drafting import help_text, objection

LONGEST_SECONDS = 60
PIGEONS = 8  # Thousands of conflicts, so that a limit shows.


def _formulas() -> dict[str, list[list[int]]]:
    rng, holes = Random(1), PIGEONS - 1
    seats = [[pigeon * holes + hole + 1 for hole in range(holes)] for pigeon in range(PIGEONS)]
    clashes = [[-a, -b] for hole in zip(*seats, strict=True) for a, b in itertools.combinations(hole, 2)]
    loose = [[rng.choice((-v, v)) for v in rng.sample(range(1, 151), 3)] for _ in range(570)]
    tight = [[a, b, c] for a in (1, -1) for b in (2, -2) for c in (3, -3) if (a, b, c) != (1, -2, 3)]  # One model.
    return {"satisfiable.cnf": loose, "unsatisfiable.cnf": seats + clashes, "tight.cnf": tight}


class Contract:
    def __init__(self, name: str, binary: list[str], environment: dict[str, str]) -> None:
        self._name, self._binary, self._environment = name, binary, environment
        self._path = profile_path(name)
        self._wanted = read_profile(self._path)["parameters"]
        self._solver = survey(name, self._path, binary, environment)
        self._kind = dialect(self._solver["dialect"])
        self._problems: list[str] = []
        self._notes: list[str] = []
        self._runs = 0

    def check(self, instances: list[Path]) -> dict[str, Any]:
        with tempfile.TemporaryDirectory() as folder:
            self._folder = Path(folder)
            (work := self._folder / "work").mkdir()
            with contextlib.chdir(work):
                if "failed_at" in self._solver:
                    self._problems.append("the solver gave no model of a tiny instance; see files and exit_codes")
                else:
                    self._check_names()
                    for path in [*self._samples(), *instances]:
                        self._check_values(path)
        counts = {"parameters": len(self._solver["space"]["parameters"]), "runs": self._runs}
        return {"profile": self._path, **counts, "notes": self._notes, "problems": [*dict.fromkeys(self._problems)]}

    def _samples(self) -> list[Path]:
        texts = {self._kind.sample_name: self._kind.sample}
        if self._kind.instance_format == "cnf":
            texts = {
                name: f"p cnf {max(map(max, clauses))} {len(clauses)}\n"
                + "".join(f"{' '.join(map(str, clause))} 0\n" for clause in clauses)
                for name, clauses in _formulas().items()
            }
            if not can_refute(self._solver):
                del texts["unsatisfiable.cnf"]
        for name, text in texts.items():
            (self._folder / name).write_text(text)
        return [self._folder / name for name in texts]

    def _check_names(self) -> None:
        """Our own profiles serve several versions, so there it is no fault that a binary lacks a parameter."""
        is_users = self._path == user_profile_path(self._name)
        found, refused = self._problems if is_users else self._notes, dict(self._solver["refused"])
        solvers_help = help_text(self._binary) if is_users and self._kind.instance_format == "cnf" else None
        for name in self._wanted:
            if is_users and (why := objection(name, solvers_help)):
                found.append(f"{name}: {why}")
            elif name in refused:
                found.append(f"{name}={refused[name]}: the solver refuses it, or then gives no answer")
            elif name not in self._solver["space"]["parameters"]:
                found.append(f"{name}: the solver does not list it, or leaves no choice")

    def _check_values(self, path: Path) -> None:
        try:
            intake = Intake(self._kind.arguments_for(str(path)), self._environment, "")
            request = open_request(self._kind(self._solver, self._binary, intake))
            request.instance.load()
        except StepAside, Unreadable:
            self._notes.append(f"{path.name}: we cannot read it, so calls on it are not tuned")
            return
        with open_series(request) as series:
            bare = self._run(series, {}, LONGEST_SECONDS)
            if bare.answer.status not in ANSWERS or bare.answer.verdict == "lied":
                self._problems.append(f"{path.name}: the solver's defaults gave no sound answer; see exit_codes")
                return
            space = self._solver["space"]
            for name, value in ((name, value) for name, one in space["parameters"].items() for value in extremes(one)):
                if not is_forbidden(space, {name: value}):
                    self._check_value(series, name, value, bare, path)
        self._check_shim(intake.arguments, bare.answer, path)

    def _check_value(self, series: Series, name: str, value: Value, bare: Lane, path: Path) -> None:
        answer, setting = self._run(series, {name: value}, 10 * bare.net_seconds() + 1).answer, f"{name}={value}"
        if answer.verdict == "lost":
            self._notes.append(f"{setting}: over ten times slower on {path.name}")
        elif answer.status == STOPPED:
            self._problems.append(f"{setting}: the solver gave up on {path.name}, so this is a limit")
        elif answer.verdict == "lied" or not agree(series.request.frontend, answer, bare.answer):
            self._problems.append(f"{setting}: a wrong answer, or none, on {path.name}")
        for stray in os.listdir():
            self._problems.append(f"{setting}: it writes {stray}")
            remove(stray)

    def _run(self, series: Series, values: Configuration, cap_seconds: float) -> Lane:
        """Each run is checked as a tuned one would be, that of the defaults too."""
        self._runs += 1
        return series.run(Entrant(engine=self._solver["name"], configuration=values, role="tuned", why=""), cap_seconds)

    def _check_shim(self, arguments: list[str], bare: Answer, path: Path) -> None:
        settings = {"home": str(self._folder / "state"), "mode": "frozen", "keep": 0, "race_log": "", "reuse_bytes": 0}
        receipt = perform(Job(self._name, arguments, settings, str(self._folder))).receipt
        self._runs += 1
        if [record["status"] for record in receipt.get("records", ())] != [bare.status]:
            why = receipt.get("aside") or receipt.get("error") or "another answer"
            self._problems.append(f"{path.name}: the shim did not give the solver's answer by itself ({why})")
