"""`sat-auto`: each lane is some SAT solver, and its answer is put into the competition's format."""

import os
import re
from collections.abc import Sequence

from ...core.exits import StepAside
from ...core.shapes import Configuration, Solver
from ...instances.compressed import is_compressed
from ...instances.instance import Instance
from ...system.intake import Intake
from ..answer import SOLVED, STOPPED, UNSATISFIABLE, Answer
from ..engine import STDERR, STDOUT, Engine, dialect
from .dimacs import DimacsEngine
from .sat_options import for_lane, parse

_EXIT_CODES = {SOLVED: 10, UNSATISFIABLE: 20, STOPPED: 0}
_LINE = rb"\S.{0,68}\S*"  # Much quicker than splitting a large model into its literals.


class SatEngine(DimacsEngine):
    """Only a frontend: lanes run its members."""

    def __init__(
        self, solver: Solver, binary: list[str], intake: Intake, members: Sequence[tuple[Solver, list[str]]] = ()
    ) -> None:
        self.options, paths = parse(intake.arguments)
        super().__init__(solver, binary, intake.with_arguments(paths))
        self.limit_seconds = int(self.options.get("time", 0)) or None
        self.limits_work = bool(self.options.keys() & {"conflicts", "decisions"})
        self._roles |= {"no_model"} if "no model" in self.options else set()
        self.shows_progress = False
        self._members = members
        self._declared_variables = 0

    def adapt_to(self, instance: Instance) -> None:
        self._declared_variables, instance.is_strict = int(instance.features["variables"]), True

    def serving_engines(self) -> dict[str, Engine]:
        found = {solver["name"]: self._engine(solver, binary) for solver, binary in self._members}
        if not next(iter(found.values())):
            raise StepAside("unsupported arguments")
        engines = {name: engine for name, engine in found.items() if engine}
        if self.outputs and any(engine.variables for engine in engines.values()):  # They may set a proof's format.
            raise StepAside("unsupported environment variable")
        return engines

    def _engine(self, solver: Solver, binary: list[str]) -> Engine | None:
        """None if this solver cannot read the instance, write the proof, or keep to an option."""
        kind, grammar, path = dialect(solver["dialect"]), solver["grammar"], self.instance_path()
        proofs = [output.path for output in self.outputs.values()]
        is_readable = not is_compressed(path) or path.endswith(tuple(grammar.get("compressed", ())))
        if not is_readable or (proofs and "proof" not in grammar["files"]):
            return None
        try:
            options = for_lane(self.options, solver["name"], bool(proofs))
            arguments = kind.arguments_for(path, options + ([grammar["model_flag"]] if "model_flag" in grammar else []))
            return kind(solver, binary, Intake(arguments + proofs, self.environment, ""))
        except StepAside:
            return None

    def adopt(self, engine: Engine, configuration: Configuration, answer: Answer) -> Answer:
        if answer.status not in _EXIT_CODES:
            return answer
        lines = [os.fsencode(f"c {' '.join([engine.solver['name'], *engine.flags(configuration)])}\n")]
        lines *= "quiet" not in self.options
        lines.append(self.verdicts.get(answer.status, b"s UNKNOWN\n"))
        if answer.status == SOLVED and (model := engine.solution(answer.folder).strip()):
            lines += (b"v %s\n" % line for line in re.findall(_LINE, self._completed(model)))
        with open(os.path.join(answer.folder, STDOUT), "wb") as stdout, open(os.path.join(answer.folder, STDERR), "wb"):
            stdout.writelines(lines)
        return answer.replace(exit_code=_EXIT_CODES[answer.status])

    def _completed(self, model: bytes) -> bytes:
        """Some solvers leave out the last variables if no clause has them, but callers may ask for each."""
        *_, word, _ = [b"", *model.rsplit(maxsplit=2)]
        last = abs(int(word)) if word.lstrip(b"-").isdigit() else 0
        if last >= self._declared_variables:
            return model
        literals = model.split()[:-1]
        missing = range(max(last, len(literals)) + 1, self._declared_variables + 1)
        return b" ".join([*literals, *(b"-%d" % one for one in missing), b"0"])

    def solution(self, folder: str) -> bytes:
        """Without a model, an empty one: its check still shows whether the instance can be read."""
        return super().solution(folder) or b"0"
