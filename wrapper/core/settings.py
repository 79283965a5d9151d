"""The user's settings: the environment beats `config.toml`."""

import os
import re
from collections.abc import Callable, Mapping

from .paths import absolute, config_path, data_folder, place_in
from .typing import Any

PREFIX = "SOLVER_AUTO_"
NAMES = (
    "home",
    "keep",
    "label",
    "lanes",
    "mip_engines",
    "mode",
    "race_log",
    "reuse",
    "snapshot",
    "strategy",
    "workload",
)
TABLES = ("solvers", "strategies")
MODES = ("learn", "frozen", "off")
FREE_MIP_ENGINES = ("highs", "scip", "cpsat", "cbc", "glpsol")  # Those that are safest on a long solve come first.
MIP_ENGINES = ("cplex", *FREE_MIP_ENGINES)
MOST_LABEL_CHARACTERS = 200
MOST_LANES = 256
MOST_KEPT = 1000
PLAIN_NAME = r"[A-Za-z0-9][\w-]{0,63}"  # Of a solver or a snapshot: it becomes part of a path.


def solver_variable(solver: str) -> str:
    return PREFIX + solver.upper().replace("-", "_")


class Settings:
    """A mistake goes into `problems` and leaves the default in place, so that it never fails a solve."""

    def __init__(self, config: Mapping[str, Any], environ: Mapping[str, str], text: str = "") -> None:
        self._config, self._environ, self._config_text = config, environ, text
        self.problems: list[str] = []
        for name, value in config.items():
            if name not in NAMES + TABLES:
                self._blame_file(f"unknown setting '{name}'; known: {', '.join(NAMES + TABLES)}", name)
            elif isinstance(value, dict | list) if name in NAMES else not isinstance(value, dict):
                self._blame_file(f"'{name}' must be {'one value' if name in NAMES else 'a table'}", name)
                self._config = {other: one for other, one in self._config.items() if other != name}
        self.solver_paths: dict[str, str] = {}  # Of the file, by names in lower case.
        for name, path in self._config.get("solvers", {}).items():
            if name in NAMES:
                self._blame_file(f"'{name}' must come before [solvers], or it is taken for a solver", "solvers", name)
            elif not isinstance(path, str):
                self._blame_file(f'under [solvers], write {name} = "/path/to/the/program"', "solvers", name)
            else:
                self.solver_paths[name.lower().removesuffix("-auto")] = path

        self.home = self.live_home = absolute(os.path.expanduser(self._text("home") or data_folder()))
        if not self.home:
            self._reject("home", "absolute, since the working folder has been deleted")
        self.workload = self._text("workload")
        self.race_log = os.path.expanduser(self._text("race_log"))
        self.mode = self._text("mode").strip().lower() or "learn"
        if self.mode not in MODES:
            self._reject("mode", f"one of {', '.join(MODES)}")
            self.mode = "learn"
        self.may_write = self.mode == "learn" and bool(self.home)  # To the live state, even if calls use a snapshot.
        self.lanes = self._number("lanes", 1, MOST_LANES)
        self.keep = self._number("keep", 0, MOST_KEPT) or 0
        self.label = self._text("label")[:MOST_LABEL_CHARACTERS]
        self.reuse_bytes = self._size("reuse")
        self.mip_engines = self._mip_engines()
        self.strategy_name = self._text("strategy").strip() or "default"
        self.strategy: dict[str, Any] = {}  # Its options that differ from the defaults, once it has been chosen.
        self.lacks_snapshot = False
        if snapshot := self._text("snapshot").strip():
            self.home = self.snapshot_home(snapshot)
            self.mode = "off" if self.mode == "off" else "frozen"
            if not re.fullmatch(PLAIN_NAME, snapshot) or not os.path.isdir(self.home):
                self.lacks_snapshot = True
                self._reject("snapshot", "one that `solver-auto snapshot NAME` has made")

    def tags(self) -> dict[str, Any]:
        """By which `history` finds a call that has not raced."""
        return {"label": self.label, "workload_name": self.workload}

    def snapshot_home(self, name: str) -> str:
        return os.path.join(self.live_home, "frozen", name)

    def choose_strategy(self, name: str, resolve: Callable[[str, Mapping[str, Any]], dict[str, Any]]) -> None:
        """Where a strategy has a fixed width, the `lanes` setting gives that."""
        try:
            options = resolve(name, self._config.get("strategies", {}))
        except ValueError as error:
            message, *keys = error.args
            if keys or name == self._config.get("strategy"):
                self._blame_file(message, *keys or ["strategy"])
            else:
                self.problems.append(message)
            options = {}
        self.strategy = options | {"lanes": self.lanes} if self.lanes and "lanes" in options else options

    def solver_path(self, solver: str) -> str:
        path = self._environ.get(solver_variable(solver)) or self.solver_paths.get(solver.lower(), "")
        return os.path.expanduser(path)

    def _text(self, name: str) -> str:
        return self._environ.get(PREFIX + name.upper()) or str(self._config.get(name, ""))

    def _number(self, name: str, least: int, most: int) -> int | None:
        if (text := self._text(name).strip()).isdecimal() and least <= float(text) <= most:
            return int(text)
        if text:
            self._reject(name, f"a whole number from {least} to {most}")
        return None

    def _size(self, name: str) -> int:
        if not (text := self._text(name).strip().lower()) or text in ("0", "off", "false"):
            return 0
        if not (found := re.fullmatch(r"(\d{1,9}(?:\.\d+)?) ?([kmgt])(i?)b?", text)):
            self._reject(name, "a size with its unit, such as 100MB or 2GB")
            return 0
        return int(float(found[1]) * (1024 if found[3] else 1000) ** ("kmgt".index(found[2]) + 1))

    def _mip_engines(self) -> list[str]:
        """`free` stands for all that need no licence."""
        names = self._text("mip_engines").lower().replace(",", " ").split() or ["free"]
        if {*names} - {"free", *MIP_ENGINES}:
            self._reject("mip_engines", f"some of free, {', '.join(MIP_ENGINES)}")
        return [name for name in MIP_ENGINES if name in names or ("free" in names and name in FREE_MIP_ENGINES)]

    def _reject(self, name: str, expected: str) -> None:
        variable, cause = PREFIX + name.upper(), f"is {self._text(name)!r}; it must be {expected}"
        if self._environ.get(variable):
            self.problems.append(f"{variable} {cause}")
        else:
            self._blame_file(f"{name} {cause}", name)

    def _blame_file(self, cause: str, *keys: str) -> None:
        self.problems.append(f"{place_in(config_path(), self._config_text, *keys)}: {cause}")
