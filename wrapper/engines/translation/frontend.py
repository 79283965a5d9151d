"""`mip-auto`: cbc's command line, served by cbc itself and by engines that answer in its words."""

import json
import os
from collections.abc import Callable, Sequence

from ...core.exits import StepAside
from ...core.shapes import Configuration, Solver
from ...core.space import START
from ...instances.compressed import is_lp_format
from ...instances.instance import Instance
from ...system.intake import Intake
from ..answer import DECLINED, DECLINED_CODE, Answer
from ..dialects.cbc import CbcEngine
from ..dialects.mip import MipEngine
from ..discovery import MIP_RUNNER
from ..engine import Command, Engine, Slot
from .call import CbcCall, portable

LP_ENGINES = ("cbc", "highs")  # They give duals and a basis.


class MipFrontend(CbcEngine):
    """The first of the `members` is the one that the caller would get without a race. `cbc` is cbc's profile."""

    def __init__(
        self, solver: Solver, cbc: Solver, intake: Intake, members: Sequence[tuple[Solver, list[str]]] = ()
    ) -> None:
        super().__init__(solver, [], intake)
        self.plain_cbc, self._intake, self._members = portable(cbc), intake, members
        self._has_cbc = members[0][0]["name"] == "cbc"
        # Cbc 2.10 minimises an MPS file whatever its OBJSENSE says. The development line follows that.
        self._minimises = self._has_cbc and cbc["version"].startswith("2.") and not is_lp_format(self.instance or "")
        self._minimises &= not self.sense

    def note(self, name: str, role: str | None, value: str) -> None:
        super().note(name, "unsupported" if role == "cbc_only" else role, value)

    def adapt_to(self, instance: Instance) -> None:
        super().adapt_to(instance)
        instance.reads_as_cbc, instance.is_strict = True, self._has_cbc
        instance.sense = self.sense or int(self._minimises)

    def lane_arguments(self, configuration: Configuration, slot: Slot) -> tuple[list[str], Callable[[], object]]:
        words, write_start = super().lane_arguments(configuration, slot)
        words[self._first : self._first] = ["-min"] * self._minimises
        return words, write_start

    def serving_engines(self) -> dict[str, Engine]:
        members = (one for one in self._members if not self.is_lp() or one[0]["name"] in LP_ENGINES)
        return {solver["name"]: self._engine(solver, binary) for solver, binary in members}

    def _engine(self, solver: Solver, binary: list[str]) -> Engine:
        if solver["name"] != "cbc":
            return TranslatedEngine(solver, binary, self._intake, self)
        try:
            return CbcEngine(solver, binary, self._intake)
        except StepAside:  # The caller's settings rule out a tuned cbc, but not the other engines.
            return CbcEngine(self.plain_cbc, binary, self._intake)


class TranslatedEngine(MipEngine):
    """Its lanes look just like cbc's, so the frontend reads them."""

    def __init__(self, solver: Solver, binary: list[str], intake: Intake, frontend: MipFrontend) -> None:
        super().__init__(solver, binary, intake)
        self.binary, self._frontend = binary, frontend
        self.relative_gap, self.absolute_gap = frontend.given_gaps()
        self.pinned = {name: value for name, value in frontend.pinned.items() if name.endswith("gap")}
        self.limit_seconds, self.takes_start, self.outputs = (
            frontend.limit_seconds,
            frontend.takes_start,
            frontend.outputs,
        )

    def export(self, configuration: Configuration) -> str:
        return " ".join([self.solver["name"], *(f"{name}={value}" for name, value in configuration.items())]) + "\n"

    def command(self, configuration: Configuration, slot: Slot) -> Command:
        """The lane has our modules loaded already, so it never gets as far as its command line."""
        start = {START: configuration[START]} if START in configuration else {}
        words, write_start = self._frontend.lane_arguments(start, slot)

        def answer() -> None:
            from .runner import answer

            write_start()
            os.mkdir(folder := os.path.join(slot.folder, "engine"))
            call = CbcCall(self._frontend.plain_cbc, [], Intake(words, self.environment, ""))
            os._exit(answer(call, self.solver, self.binary, configuration, folder))

        argv = [*MIP_RUNNER, "--engine", self.solver["name"], json.dumps(configuration), *words]
        return Command(argv, prepare=answer)

    def answer(self, folder: str, exit_code: int) -> Answer:
        return Answer(status=DECLINED) if exit_code == DECLINED_CODE else self._frontend.answer(folder, exit_code)

    def progress(self, folder: str) -> Answer:
        return self._frontend.progress(folder)
