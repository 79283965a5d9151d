"""The process in which `batch` and `tune` run one job: a shim that reads an order, and leaves a receipt."""

import json
import os
import sys

from ..call.config import load_settings
from ..call.frontend import open_frontend
from ..core.exits import Mistake, StepAside
from ..core.shapes import Record
from ..core.typing import Any
from ..engines.discovery import find_binary, not_found
from ..shim import answer
from ..state import files
from ..state.home import Home
from ..system import machine, process
from ..system.inputs import InputChanged
from ..system.intake import Intake


class Reporting(Home):
    """On a worker of a cluster, `lent` holds the plans that came with the job, and records go back in the receipt."""

    def __init__(self, path: str, writable: bool, lent: str | None, receipt_path: str) -> None:
        super().__init__(lent or path, writable or bool(lent))
        self.cache, self._is_lent, self._receipt_path = Home(path).cache, bool(lent), receipt_path
        self._receipt: dict[str, Any] = {"records": [], "solvers": []}

    def report(self, **news: object) -> None:
        self._receipt |= news
        files.replace(self._receipt_path, json.dumps(self._receipt).encode())

    def add_record(self, record: Record) -> None:
        if self._is_lent:
            self._receipt["solvers"].append(files.read_or_none(self.cache_path(record["solver_id"])))
        else:
            super().add_record(record)
        self.report(records=[*self._receipt["records"], record])

    def count_aside(self, solver: str, reason: str, about: dict[str, Any] | None = None) -> None:
        super().count_aside(solver, reason, about)
        self.report(aside=reason)

    def count_reuse(self, solver: str, about: dict[str, Any]) -> None:
        super().count_reuse(solver, about)
        self.report(reused=about)


def main() -> None:
    process.restore_signals()
    with open(sys.argv[1], "rb") as file:
        order = json.load(file)
    process.die_with_parent(order["lifeline"])
    sys.argv[0] = order["program"]  # A solver may be installed beside it.
    name, intake = order["solver"], Intake(order["arguments"], machine.caller_environment())
    settings = load_settings(intake.environment)
    vars(settings).update(order["settings"])
    home = Reporting(settings.home, settings.mode == "learn", order["lent"], order["receipt"])
    home.has_learner = not order["lent"] and not order["trial"]
    if not (binary := find_binary(name, settings, dict(intake.environment))):
        home.report(error=not_found(name, settings))
    elif not order["trial"]:
        answer(name, intake, settings, home)
    else:
        from .trial import try_out

        try:
            frontend = open_frontend(name, binary, intake, settings, home)
            home.report(trial=try_out(frontend, intake, settings, home, order["trial"]))
        except InputChanged:
            home.report(error="it has changed")
        except (StepAside, Mistake, OSError) as error:
            home.report(error=str(error))
    os._exit(0)


if __name__ == "__main__":
    main()
