"""UBCSAT, where it is asked for one model. Any other call is an experiment on the algorithm, and is left alone."""

import os
import re
from collections.abc import Sequence

from ...core.exits import StepAside
from ...core.shapes import Configuration, Solver
from ...system.intake import Intake
from ..answer import FAILED, SOLVED, STOPPED, Answer
from ..engine import STDOUT, Command, Engine, Slot, read_file
from .dimacs import DimacsEngine

_MODEL = rb"(?:^s SATISFIABLE\nv|^[#c] Solution found for -target 0)([-\d\sv]*)"


class UbcsatEngine(Engine):
    instance_format = "cnf"
    sample_name, sample = DimacsEngine.sample_name, DimacsEngine.sample

    @classmethod
    def arguments_for(cls, path: str, options: Sequence[str] = ()) -> list[str]:
        return ["-alg", "saps", "-cutoff", "max", *options, "-solve", "-i", path]

    def __init__(self, solver: Solver, binary: list[str], intake: Intake) -> None:
        super().__init__(solver, binary, intake)
        self._arguments = intake.arguments
        self.shows_progress = False
        given = self._read(intake.arguments[::-1])
        algorithms = self._grammar["algorithms"]
        if given.get("alg") not in algorithms or not ("solve" in given or ("satcomp" in given and "runs" not in given)):
            raise StepAside("not one search for a model")
        if not self.instance or not self.inputs.take_instance(self.instance):
            raise StepAside("not one model file")
        self.limits_work |= given.get("cutoff") != "max"
        self._tunable = algorithms[given["alg"]]
        self.pinned |= {
            name: "unused" for name in solver["space"]["parameters"] if name not in [*self._tunable, *given]
        }

    def _read(self, words: list[str]) -> dict[str, str]:
        given = {}
        while words:
            word = words.pop()
            role = self._grammar["roles"].get(word[1:]) if word.startswith("-") else None
            if word == "-solve":
                given["solve"] = ""
            elif word == "-r" and words[-1:] == ["satcomp"]:
                given[words.pop()] = ""
            elif word == "-r" and words[-2:] in (["null", "out"], ["null", "stats"]):
                del words[-2:]
            elif role and words:
                given[word[1:]] = value = words.pop()
                self.limits_work |= role == "work_limit"
                if role == "instance":
                    self.instance = value
                elif role == "setting":
                    self.pinned[word[1:]] = value
            else:
                raise StepAside("unsupported option")
        return given

    def flags(self, configuration: Configuration) -> list[str]:
        tuned = (name for name in self._tunable if name in configuration)
        return [word for name in tuned for word in (f"-{name}", str(configuration[name]))]

    def command(self, configuration: Configuration, slot: Slot) -> Command:
        seed = ["-seed", "1"] if slot.is_repeatable and "-seed" not in self._arguments else []
        return Command([*self.binary, *map(self.inputs.source, self._arguments), *self.flags(configuration), *seed])

    def _model(self, folder: str) -> bytes | None:
        found = re.compile(_MODEL, re.MULTILINE).search(read_file(os.path.join(folder, STDOUT)))
        return found[1] if found else None

    def answer(self, folder: str, exit_code: int) -> Answer:
        """It exits with 0 whether or not it has found a model, unless it writes the competition's format."""
        if str(exit_code) not in self._grammar["exit_codes"]:
            return Answer(status=FAILED)
        return Answer(status=STOPPED if self._model(folder) is None else SOLVED)

    def solution(self, folder: str) -> bytes:
        return b" ".join([*(word for word in (self._model(folder) or b"").split() if word not in (b"v", b"0")), b"0"])
