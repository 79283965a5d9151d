"""Read a solver's profile, and name its mistakes. solver-auto-profile(5) describes the format."""

import re
from collections.abc import Iterator

import tomli

from ..core.exits import Mistake
from ..core.paths import place_in
from ..core.typing import Any

DIALECTS = ("dimacs", "minisat", "ubcsat", "cbc", "cplex", "glpsol", "highs", "scip")
LP_DIALECTS = ("cbc", "cplex", "glpsol", "highs")  # They read duals, which SCIP does not give after presolve.
MOST_BYTES = 1 << 20
MOST_PARAMETERS = 500
_TOP = {"dialect": str, "forbidden": list, "presets": list, "exceptions": list}
_TOP |= dict.fromkeys(["version", "listing", "grammar", "parameters", "experience", "lp"], dict)
_PARAMETER: dict[str, Any] = {"values": list, "range": list, "around": int | float, "log": bool, "when": dict}
_PARAMETER |= {"default": int | float | str, "risky": bool | list, "also": list, "governs": list}
_EXCEPTION = {"versions": str, "without": list, "grammar": dict, "listing": dict}
_DIMACS = {
    **dict.fromkeys(["files", "dash", "compressed", "unsupported_variables"], list),
    **dict.fromkeys(["exit_codes", "roles", "phases"], dict),
    **dict.fromkeys(["spelling", "environment_prefix", "model_flag", "colour_flag", "complaint"], str),
    **dict.fromkeys(["abbreviations", "attached_values", "number_is_option"], bool),
    **dict.fromkeys(["header_options", "model_is_unterminated", "limit_is_cpu_time"], bool),
}
_ROLES = ["setting", "time_limit", "work_limit", "result", "model", "no_model", "colour", "neutral", "unsupported"]
_KINDS = {str: "text", list: "a list", dict: "a table", bool: "true or false", int | float: "a number"}


def read_profile(path: str) -> dict[str, Any]:
    """With its defaults filled in. Raises `Mistake` with the file, the line and the cause."""
    try:
        with open(path, "rb") as file:
            text = file.read(MOST_BYTES).decode("utf-8-sig")
        profile: dict[str, Any] = {"dialect": "dimacs", "grammar": {}, "parameters": {}} | tomli.loads(text)
    except ValueError as error:
        raise Mistake(f"{path}: {'save this file as UTF-8' if isinstance(error, UnicodeError) else error}") from None
    for cause, *keys in _mistakes(profile):
        raise Mistake(f"{place_in(path, text, *keys)}: {cause}")
    exit_codes = {"0": "stopped", "10": "solved", "20": "unsatisfiable"}
    profile["grammar"] = {"files": ["instance"], "exit_codes": exit_codes, "roles": {}} | profile["grammar"]
    return {"forbidden": [], "presets": [], "exceptions": [], "experience": {}} | profile


def _wrong_keys(table: dict[str, Any], kinds: dict[str, Any], *keys: str) -> Iterator[tuple[str, ...]]:
    for key, value in table.items():
        if key not in kinds:
            yield f"unknown key '{key}'; known: {', '.join(kinds)}", *keys, key
        elif not isinstance(value, kinds[key]):
            yield f"'{key}' must be {_KINDS.get(kinds[key], 'one value')}", *keys, key


def _mistakes(profile: dict[str, Any]) -> Iterator[tuple[str, ...]]:
    """Each with the keys that lead to it. Only the first is to be taken, as the rest assume that there is none."""
    yield from _wrong_keys(profile, _TOP)
    if profile["dialect"] not in DIALECTS:
        yield f"the dialect must be one of {', '.join(DIALECTS)}", "dialect"
    yield from _question_mistakes(profile)
    yield from _phase_mistakes(profile)
    for exception in profile.get("exceptions", ()):
        yield from _exception_mistakes(exception, profile)
    if profile["dialect"] == "dimacs":
        yield from _grammar_mistakes(profile["grammar"])
    elif profile["dialect"] not in ("minisat", "ubcsat") and not {"default_gap", "roles"} <= profile["grammar"].keys():
        yield "a MIP dialect needs default_gap and roles under [grammar]", "dialect"
    if not all(isinstance(pattern, str) for pattern in profile.get("experience", {}).values()):
        yield "each experience needs a pattern for its versions", "experience"
    yield from _space_mistakes(profile)
    if "lp" in profile:
        if profile["dialect"] not in LP_DIALECTS:
            yield f"only these dialects can have [lp]: {', '.join(LP_DIALECTS)}", "lp"
        yield from _wrong_keys(profile["lp"], {"parameters": dict, "presets": list}, "lp")
        yield from _space_mistakes({"parameters": {}} | profile["lp"])


def _space_mistakes(profile: dict[str, Any]) -> Iterator[tuple[str, ...]]:
    if not 0 < len(parameters := profile["parameters"]) <= MOST_PARAMETERS:
        yield f"[parameters] must name from 1 to {MOST_PARAMETERS} options to tune", "parameters"
    for name, parameter in parameters.items():
        if not isinstance(parameter, dict) or not re.fullmatch(r"\w[\w/.:-]*", name):
            yield f"write it as {name.strip('-')} = {{ values = [0, 1], default = 1 }}", "parameters", name
        yield from _wrong_keys(parameter, _PARAMETER, "parameters", name)
        if cause := _parameter_mistake(parameter, parameters):
            yield f"{name}: {cause}", "parameters", name
    if not all(isinstance(clause, dict) and clause for clause in profile.get("forbidden", ())):
        yield "'forbidden' must be a list of tables, each with some values", "forbidden"
    for preset in profile.get("presets", ()):
        yield from _wrong_keys(preset, {"values": dict, "speedup": int | float}) if isinstance(preset, dict) else ()
        if not isinstance(preset, dict) or len(preset) < 2 or preset["speedup"] <= 0:
            yield "each of [[presets]] needs values, and a speedup above 0", "presets"


def _question_mistakes(tables: dict[str, Any]) -> Iterator[tuple[str, ...]]:
    for table, group in (("version", "version"), ("listing", "name")):
        if table in tables:
            yield from _wrong_keys(question := tables[table], {"arguments": list, "pattern": str}, table)
            if len(question) < 2 or not all(isinstance(word, str) for word in question["arguments"]):
                yield f"[{table}] needs a list of text as its arguments, and a pattern", table
            try:
                re.compile(question["pattern"]).groupindex[group]
            except re.error, KeyError:
                yield f"the pattern must be a regular expression with a group (?P<{group}>...)", table, "pattern"


def _phase_mistakes(profile: dict[str, Any]) -> Iterator[tuple[str, ...]]:
    try:
        for pattern in profile["grammar"].get("phases", {}).values():
            re.compile(pattern).groupindex["seconds"]
    except re.error, AttributeError, KeyError, TypeError:
        yield "each phase needs a regular expression with a group (?P<seconds>...)", "phases"


def _exception_mistakes(exception: Any, profile: dict[str, Any]) -> Iterator[tuple[str, ...]]:
    try:
        re.compile(exception["versions"])
    except re.error, KeyError, TypeError:
        yield "each of [[exceptions]] needs a regular expression as its versions", "exceptions"
    yield from _wrong_keys(exception, _EXCEPTION, "exceptions")
    yield from _question_mistakes(exception)
    if profile["dialect"] == "dimacs":
        yield from _grammar_mistakes(exception.get("grammar", {}))
    if not all(isinstance(name, str) and name in profile["parameters"] for name in exception.get("without", ())):
        yield "'without' must be a list of this profile's parameters", "exceptions", "without"


def _grammar_mistakes(grammar: dict[str, Any]) -> Iterator[tuple[str, ...]]:
    yield from _wrong_keys(grammar, _DIMACS, "grammar")
    if not re.fullmatch(r"--?\{name\}[ =]\{value\}", grammar.get("spelling", "--{name}={value}")):
        yield "the spelling must be like --{name}={value} or -{name} {value}", "spelling"
    if grammar.get("files", ["instance"]) not in (["instance"], ["instance", "proof"], ["instance", "seed"]):
        yield 'files must be ["instance"], perhaps followed by "proof" or "seed"', "grammar", "files"
    if any(status not in ("solved", "unsatisfiable", "stopped") for status in grammar.get("exit_codes", {}).values()):
        yield "an exit code must stand for solved, unsatisfiable or stopped", "exit_codes"
    for flag, role in grammar.get("roles", {}).items():
        if not isinstance(role, list) and role not in _ROLES:
            yield f"the role must be a list of parameters, or one of {', '.join(_ROLES)}", "roles", flag


def _parameter_mistake(parameter: Any, parameters: dict[str, Any]) -> str | None:
    if len(parameter.keys() & {"values", "range", "around"}) != 1:
        return "it needs just one of values, range and around"
    if not all(isinstance(value, int | float | str) for value in parameter.get("values", [0]) or [None]):
        return "its values must be some numbers, words, or true and false"
    if not all(isinstance(name, str) for name in parameter.get("governs", ())):
        return "'governs' must be a list of names"
    ends = parameter.get("range", [1, 2])
    if len(ends) != 2 or not all(type(end) in (int, float) and abs(end) < 1e18 for end in ends) or ends[0] >= ends[1]:
        return "its range must be two numbers, the lower first"
    if parameter.get("log") and ends[0] <= 0:
        return "a log scale needs a range above 0"
    if "range" in parameter and isinstance(parameter.get("default"), str):
        return "its default must be a number"
    for parent, values in parameter.get("when", {}).items():
        if parent not in parameters or not isinstance(values, list):
            return f"'when' must give a list of values for another parameter, which '{parent}' does not have"
    return "its conditions lead in a circle" if _is_circular(parameter, parameters, 0) else None


def _is_circular(parameter: Any, parameters: dict[str, Any], depth: int) -> bool:
    when = parameter.get("when") if isinstance(parameter, dict) else None
    parents = when if isinstance(when, dict) else {}
    return depth > 12 or any(_is_circular(parameters.get(name), parameters, depth + 1) for name in parents)
