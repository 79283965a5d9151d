"""A first profile, from a PCS file and the solver's own help."""

import contextlib
import json
import math
import os
import re
import warnings
from pathlib import Path
from typing import Any

from ...call.survey import ask
from ...core.exits import Mistake
from ...engines.profile import MOST_BYTES, MOST_PARAMETERS

REACH = 10  # A range is narrowed to this factor around its default: far values are where solvers crash.
_NOT_FOR_TUNING = {
    "it looks like a limit": r"^[cdpt]?lim(it)?$|^(time|mem|cpu|solve).?(out|lim|limit)?$"
    r"|^(conflicts|decisions|cutoff)$"
    r"|^max.?(time|mem|confl|sol|flips|nodes)|(time|memory|conflict|decision|propagation)s?.?limit$",
    "it looks like a tolerance": r"tol(erance)?$|(^|rel|abs|mip|[_-])gap$",
    "it looks like a seed, or a count of threads": r"seed|threads?$|^parallel",
    "it looks like an option for output or checks": r"^(verb|quiet|print|log$|report|stat(s|istics)$|profile|witness)"
    r"|^(check|proof|out(put|f)?$)|drup|[dlf]rat$|abort",
}
_HEAD = """\
# {name}. solver-auto-profile(5) describes this file.
dialect = "dimacs"

[version]
arguments = ["--version"]
pattern = '(?P<version>\\d[\\w.]*)'

[grammar]
spelling = "{spelling}"  # A name of one letter is always spelled -n VALUE, and a switch --name or --no-name.
files = ["instance"]
exit_codes = {{ 10 = "solved", 20 = "unsatisfiable", 0 = "stopped" }}

# A call with an option that is neither here nor a parameter goes to the real solver.
[grammar.roles]
# "-v" = "neutral"
# "-t " = "time_limit"

[parameters]
"""


def help_text(binary: list[str]) -> str:
    texts = []
    for flag in ("-h", "--help", "--hhelp", "--help=3", "--help-verb"):
        with contextlib.suppress(TimeoutError):
            texts.append(ask(binary, [flag], dict(os.environ)))
    return "\n".join(texts)


def objection(name: str, solvers_help: str | None) -> str | None:
    """Why this should not be tuned, as far as its name and the help tell."""
    if why := next((why for why, pattern in _NOT_FOR_TUNING.items() if re.search(pattern, name.lower())), None):
        return why
    if not solvers_help:
        return None
    if not re.search(rf"-(\[no-\]|no-)?{re.escape(name)}(?![\w-])", solvers_help):
        return "the solver's help does not have it"
    limit = rf"(?m)^\s*--?{re.escape(name)}[ =].*(?i:\b(time|memory|conflict|decision|propagation)s? limit)"
    return "it looks like a limit" if len(name) < 3 and re.search(limit, solvers_help) else None


def draft(name: str, pcs: Path | None, solvers_help: str | None) -> tuple[str, dict[str, str]]:
    """The profile's text, and why each of some parameters was left out."""
    parameters, forbidden, left_out = _read_pcs(pcs) if pcs else ({}, [], {})
    left_out |= {one: why for one in parameters if (why := objection(one, solvers_help))}
    lines = []
    for one, parameter in parameters.items():
        when = {parent: values for parent, values in parameter.pop("when").items() if parent not in left_out}
        line = f"{_key(one)} = {_toml(parameter | ({'when': when} if when else {}))}"
        lines.append(f"# {line}  # Left out: {left_out[one]}." if one in left_out else line)
    long_names = [one for one in parameters if len(one) > 1 and one not in left_out]
    is_single = solvers_help and long_names and not any(f"--{one}" in solvers_help for one in long_names)
    head = _HEAD.format(name=name, spelling="-" * (not is_single) + "-{name}={value}")
    if forbidden:
        head = head.replace("\n\n", f"\nforbidden = {_toml(forbidden)}\n\n", 1)
    return head + "\n".join(lines or ["# restarts = { values = [0, 1], default = 1 }"]) + "\n", left_out


def _read_pcs(path: Path) -> tuple[dict[str, Any], list[Any], dict[str, str]]:
    with warnings.catch_warnings(action="ignore"):  # ConfigSpace no longer develops these readers, and says so.
        from ConfigSpace.read_and_write import pcs, pcs_new

        try:
            if path.stat().st_size > MOST_BYTES:
                raise ValueError("it is over 1 MiB")
            lines = [" ".join(line.partition("#")[0].split()) for line in path.read_text("utf-8-sig").splitlines()]
            if sum(map(bool, lines)) > 4 * MOST_PARAMETERS:
                raise ValueError(f"it has over {4 * MOST_PARAMETERS} lines")
            for number, line in enumerate(lines, 1):  # ConfigSpace would pass over these in silence.
                if line and not re.search(r"[\]}]\s*\w*$|\||^(Conditionals|Forbidden):$", line):
                    raise ValueError(f"line {number} is no parameter, condition or forbidden clause")
            is_new = any(re.search(r"\s(categorical|ordinal|real|integer) ?[\[{]", line) for line in lines)
            space: Any = (pcs_new if is_new else pcs).read(lines)
        except Exception as error:  # Its errors are of many kinds.
            cause = "save it as UTF-8" if isinstance(error, UnicodeError) else " ".join(str(error).split())[:200]
            raise Mistake(f"{path} is not a PCS file that we can read: {cause}") from None
    parameters = {name.lstrip("-"): _parameter(one) for name, one in space.items()}
    if not parameters:
        raise Mistake(f"{path} has no parameters; a line is like: restarts {{0, 1}} [1]")
    left_out = {}
    for condition in space.conditions:
        for part in getattr(condition, "components", [condition]):
            child = (
                condition.get_children()[0].name.lstrip("-") if part is not condition else part.child.name.lstrip("-")
            )
            if type(part).__name__ not in ("EqualsCondition", "InCondition") or type(condition).__name__[:2] == "Or":
                left_out[child] = "a profile cannot state its condition"
            else:
                given = getattr(part, "values", None) or [part.value]
                parameters[child]["when"][part.parent.name.lstrip("-")] = [*map(_value, given)]
    forbidden = [
        {part.hyperparameter.name.lstrip("-"): _value(part.value) for part in getattr(clause, "components", [clause])}
        for clause in space.forbidden_clauses
    ]
    return parameters, forbidden, left_out


def _parameter(one: Any) -> dict[str, Any]:
    default = _value(one.default_value)
    if choices := getattr(one, "choices", None) or getattr(one, "sequence", None):
        return {"values": [*map(_value, choices)], "default": default, "when": {}}
    number = int if "Integer" in type(one).__name__ else float
    low, high = float(one.lower), float(one.upper)
    if high - low > REACH:
        low, high = (max(low, default / REACH), min(high, default * REACH)) if default > 0 else (low, min(high, 1000))
    ends = [math.ceil(low), int(high)] if number is int else [low, high]
    return {"range": ends, "log": ends[0] > 0 and high > 5 * low, "default": number(default), "when": {}}


def _value(given: Any) -> Any:
    text = str(given)
    if re.fullmatch(r"-?\d+(\.\d+)?(e[-+]?\d+)?", text):
        return int(text) if text.lstrip("-").isdecimal() else float(text)
    return {"true": True, "false": False}.get(text.lower(), text)


def _key(name: str) -> str:
    return name if re.fullmatch(r"[A-Za-z0-9_-]+", name) else json.dumps(name)


def _toml(value: Any) -> str:
    """On one line. JSON's numbers, strings and truth values are TOML's too."""
    if isinstance(value, dict):
        return f"{{ {', '.join(f'{_key(name)} = {_toml(one)}' for name, one in value.items())} }}"
    return f"[{', '.join(map(_toml, value))}]" if isinstance(value, list) else json.dumps(value)
