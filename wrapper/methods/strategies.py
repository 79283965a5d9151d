"""Named strategies: which method learns and chooses, and with which options. docs/strategies.md explains each."""

import re
from collections.abc import Mapping
from typing import Any

from .leaderboard.options import SELECTOR, LeaderboardOptions
from .options import Options
from .regression.options import RegressionOptions

_KINDS = Options, LeaderboardOptions, RegressionOptions
DEFAULTS = {name: value for kind in _KINDS for name, value in vars(kind).items() if re.fullmatch(r"[a-z]\w*", name)}
CHOICES = {name: choices for kind in _KINDS for name, choices in kind.CHOICES.items()}
LARGEST = {name: largest for kind in _KINDS for name, largest in kind.LARGEST.items()}
_PAPER = {"priors": False, "hatch": False, "late_lanes": False}
_HUTTER = _PAPER | {"method": "regression", "features": "small", "lanes": 1}
_THESIS = _PAPER | {"method": "leaderboard", "features": "none", "lanes": 6}
_REACT = _THESIS | {"pool": 0, "removal": "pairwise", "threshold": 2.0, "exploration": 1.0}
BUILT_IN: dict[str, Mapping[str, Any]] = {
    "default": {},
    "hutter": _HUTTER,
    "hutter-online": _HUTTER | {"online": True},
    "hutter-adaptive": _HUTTER | {"online": True, "continuous": True, "evidence": True, "widening": 4.0},
    "react": _REACT,
    "react-cold": _REACT | {"warm_start": False},
    "reactr": _THESIS,
}


def resolve(name: str, tables: Mapping[str, Any]) -> dict[str, Any]:
    """The options in which a strategy differs from the defaults. Raises `ValueError(cause, *keys)` for a mistake."""
    known = ", ".join(dict.fromkeys([*BUILT_IN, *tables]))
    if name not in BUILT_IN and name not in tables:
        raise ValueError(f"there is no strategy {name!r}; known: {known}")
    if not isinstance(table := tables.get(name, {}), dict):
        raise ValueError(f"strategies.{name} must be a table", "strategies", name)
    like = table.get("like", name if name in BUILT_IN else "default")
    if not isinstance(like, str) or like not in BUILT_IN:
        raise ValueError(f"strategies.{name}: like is {like!r}; it must be one of {', '.join(BUILT_IN)}", name, "like")
    options = {**BUILT_IN[like], **{option: value for option, value in table.items() if option != "like"}}
    for option, value in options.items():
        if expected := _expected(option, value):
            raise ValueError(f"strategies.{name}: {option} is {value!r}; {expected}", name, option)
    return {option: value for option, value in options.items() if value not in (DEFAULTS[option], [])}


def _expected(option: str, value: Any) -> str | None:
    default = DEFAULTS.get(option)
    if default is None:
        return f"there is no such option; known: like, {', '.join(DEFAULTS)}"
    if option in CHOICES:
        return None if value in CHOICES[option] else f"it must be one of {', '.join(CHOICES[option])}"
    if option == "selection":
        is_mix = isinstance(value, str) and re.fullmatch(f"(?:{SELECTOR})*", value)
        return None if is_mix else "it must be a mix such as 2TS2LW2RAND, of TS, LW, WIN#, WIN%, DEF and RAND"
    if isinstance(default, tuple):
        is_names = isinstance(value, list) and all(isinstance(name, str) for name in value)
        return None if is_names else "it must be a list of names"
    if isinstance(default, bool):
        return None if isinstance(value, bool) else "it must be true or false"
    is_whole, largest = isinstance(default, int), LARGEST.get(option, 10**6)
    if type(value) in (int, type(default)) and 0 <= value <= largest:
        return None
    return f"it must be a {'whole ' * is_whole}number from 0 to {largest}"
