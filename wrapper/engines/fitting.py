"""A profile, narrowed to what one binary was found to accept."""

import math
import re

from ..core.shapes import Option, Parameter, Solver, Space, Value
from ..core.space import is_forbidden, is_integer, normalise
from ..core.typing import Any
from .discovery import read_experience


def no_findings(solver_id: str, name: str) -> Solver:
    findings: Any = {"id": solver_id, "name": name, "version": "unknown", "options": {}, "refused": [], "stamps": []}
    return findings | {"idle_seconds": 0.0}  # type: ignore[no-any-return]


def for_version(profile: dict[str, Any], version: str) -> dict[str, Any]:
    """With the exceptions that apply to this version."""
    for exception in profile["exceptions"]:
        if re.match(exception["versions"], version):
            kept = {
                name: one for name, one in profile["parameters"].items() if name not in exception.get("without", ())
            }
            profile = profile | {"parameters": kept, "grammar": profile["grammar"] | exception.get("grammar", {})}
            profile |= {"listing": exception["listing"]} if "listing" in exception else {}
    return profile


def fitted(profile: dict[str, Any], findings: Solver) -> Solver:
    """Of the findings, only the names, the listing, the refused values and the idle time are kept."""
    solver, profile = findings.copy(), for_version(profile, findings["version"])
    solver["dialect"], solver["grammar"] = profile["dialect"], profile["grammar"]
    space: Space = {"parameters": {}, "forbidden": profile["forbidden"]}
    for name, parameter in profile["parameters"].items() if "failed_at" not in findings else ():
        is_listed = name in solver["options"] or "listing" not in profile
        if is_listed and (narrowed := fit(parameter, solver["options"].get(name, {}))):
            space["parameters"][name] = narrowed
    for name, value in solver["refused"]:
        drop(space, name, value)
    versions = profile["experience"]
    solver["experience"] = next((name for name in versions if re.match(versions[name], solver["version"])), "")
    solver["space"], solver["presets"] = space, []
    for preset in profile["presets"] + read_experience(solver["experience"])["presets"]:
        if (values := normalise(space, preset["values"])) and not is_forbidden(space, values):
            solver["presets"].append(preset | {"values": values})
    solver.pop("lp", None)
    if space["parameters"] and (lp := profile.get("lp")):
        solver["lp"] = {"space": {"parameters": lp["parameters"], "forbidden": []}, "presets": lp.get("presets", [])}
    return solver


def drop(space: Space, name: str, value: Value) -> None:
    """A choice loses that value. One that has only its default left goes, as does a range with a bad end."""
    parameters = space["parameters"]
    values = [other for other in parameters.get(name, {}).get("values", ()) if other != value]
    if any(other != parameters[name].get("default") for other in values):
        parameters[name]["values"] = values
    else:
        parameters.pop(name, None)


def fit(parameter: Parameter, option: Option) -> Parameter | None:
    """The profile's parameter within the binary's range and with its default; None if no choice is left."""
    fitted = parameter.copy()
    if "default" in option:
        fitted["default"] = option["default"]
    low, high = option.get("low", -math.inf), option.get("high", math.inf)
    if factor := fitted.pop("around", None):
        middle = fitted.get("default")
        if not isinstance(middle, int | float) or middle <= 0:
            return None
        ends = [middle / factor, middle * factor]
        fitted |= {"range": [math.ceil(end) for end in ends] if isinstance(middle, int) else ends, "log": True}
    if "values" in fitted:
        fitted["values"] = [value for value in fitted["values"] if isinstance(value, str) or low <= value <= high]
        return fitted if set(fitted["values"]) - {fitted.get("default")} else None
    number = int if is_integer(fitted) else float
    fitted["range"] = [number(max(fitted["range"][0], low)), number(min(fitted["range"][1], high))]
    return fitted if fitted["range"][0] < fitted["range"][1] else None
