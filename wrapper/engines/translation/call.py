"""A command line of cbc, as far as it means the same to any engine."""

import os
from collections.abc import Iterator

from ...core.exits import StepAside
from ...core.shapes import Solver
from ..dialects.cbc import CbcEngine

# They stop a search in cbc's own terms, change the question, or ask for a file that only cbc can write.
_CBC_ONLY = ("maxnodes", "maxsolutions", "maxiterations", "cutoff", "gsolution")


def portable(cbc: Solver) -> Solver:
    """With nothing to tune. A setting that only steers cbc's search is accepted, and no other engine needs it."""
    roles = {name: "setting" if role == "only_off" else role for name, role in cbc["grammar"]["roles"].items()}
    roles = dict.fromkeys(cbc["space"]["parameters"], "setting") | roles | dict.fromkeys(_CBC_ONLY, "cbc_only")
    solver = cbc.copy()
    solver["grammar"], solver["space"] = cbc["grammar"] | {"roles": roles}, {"parameters": {}, "forbidden": []}
    solver.pop("lp", None)
    return solver


class CbcCall(CbcEngine):
    """For the runner, which writes the files where the command line names them."""

    holds_back_log = False

    def resolve(self, words: list[str], abbreviated: bool) -> tuple[str, str | None]:
        if "initialsolve".startswith(words[0]) and len(words[0]) >= len("initials"):
            return "initialsolve", "solve"
        name, role = super().resolve(words, abbreviated)
        if role in (None, "cbc_only"):
            raise StepAside(f"only cbc has {name}")
        return name, role

    def add_file(self, path: str, is_log: bool = False, is_text: bool = True) -> str:
        return path

    def text_of(self, name: str) -> str:
        return os.fsdecode(self.inputs.read(self.given[name]))

    def is_verbose(self) -> bool:
        return self.given.get("loglevel") != "0"

    def files(self) -> Iterator[tuple[str, str, bool]]:
        """Each that is asked for: its action, its path, and whether it is to list all rows and columns."""
        lists_all = False
        for name, value in self.commands:
            lists_all = value == "all" if name == "printingoptions" else lists_all
            if name in ("solution", "basisout", "savesolution"):
                yield name, value, lists_all
