"""The user's settings: the environment beats `config.toml`."""

from __future__ import annotations

import os
import sys

from . import strategies

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Mapping
    from typing import Any

PREFIX = "SOLVER_AUTO_"
NAMES = ("home", "lanes", "mode", "race_log", "strategy", "workload")
TABLES = ("solvers", "strategies")
MODES = ("learn", "frozen", "off")
MOST_LANES = 256


def _user_folder(variable: str, default: str) -> str:
    """Equal to what platformdirs gives, which takes too long to import."""
    base = os.environ.get(variable, "").strip()
    if not os.path.isabs(base):
        base = os.path.expanduser("~/Library/Application Support" if sys.platform == "darwin" else default)
    return os.path.join(base, "solver-auto")


def data_folder() -> str:
    return _user_folder("XDG_DATA_HOME", "~/.local/share")


def config_path() -> str:
    return os.path.join(_user_folder("XDG_CONFIG_HOME", "~/.config"), "config.toml")


class Settings:
    """A mistake goes into `problems` and leaves the default in place, so that it never fails a solve."""

    def __init__(self, config: Mapping[str, Any], environ: Mapping[str, str]) -> None:
        self._config = config
        self._environ = environ
        self.problems = [
            f"{config_path()}: unknown setting '{name}'; known: {', '.join(NAMES + TABLES)}"
            for name in config
            if name not in NAMES + TABLES
        ]
        for name in TABLES:
            if not isinstance(config.get(name, {}), dict):
                self.problems.append(f"{config_path()}: '{name}' must be a table")
                self._config = {**self._config, name: {}}

        self.home = os.path.abspath(os.path.expanduser(self._text("home") or data_folder()))
        self.workload = self._text("workload")
        self.race_log = os.path.expanduser(self._text("race_log"))
        self.mode = self._text("mode").strip().lower() or "learn"
        if self.mode not in MODES:
            self._reject("mode", f"one of {', '.join(MODES)}")
            self.mode = "learn"
        self.lanes: int | None = None
        if lanes := self._text("lanes").strip():
            if lanes.isdecimal() and 1 <= float(lanes) <= MOST_LANES:
                self.lanes = int(lanes)
            else:
                self._reject("lanes", f"a whole number from 1 to {MOST_LANES}")
        self.strategy_name = self._text("strategy").strip() or "default"
        self.strategy = self.strategy_named(self.strategy_name)

    def strategy_named(self, name: str) -> dict[str, Any]:
        """Its options that differ from the defaults. Where it has a fixed width, the `lanes` setting gives that."""
        try:
            options = strategies.resolve(name, self._config.get("strategies", {}))
        except ValueError as error:
            self.problems.append(f"{config_path()}: {error}")
            return {}
        return options | {"lanes": self.lanes} if self.lanes and "lanes" in options else options

    def solver_path(self, solver: str) -> str:
        path = self._environ.get(PREFIX + solver.upper()) or self._config.get("solvers", {}).get(solver, "")
        return os.path.expanduser(str(path))

    def _text(self, name: str) -> str:
        return self._environ.get(PREFIX + name.upper()) or str(self._config.get(name, ""))

    def _reject(self, name: str, expected: str) -> None:
        variable = PREFIX + name.upper()
        source = variable if self._environ.get(variable) else f"{config_path()}: {name}"
        self.problems.append(f"{source} is {self._text(name)!r}; it must be {expected}")
