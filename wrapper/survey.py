"""Fit a profile to what one binary really accepts. This runs once per binary, so it may import freely."""

from __future__ import annotations

import contextlib
import itertools
import math
import os
import re
import subprocess
import tempfile
import time
from typing import TYPE_CHECKING, Any

import tomli

from .binaries import read_experience
from .core.intake import Intake
from .core.process import children_cpu_seconds
from .core.space import is_forbidden, is_integer, normalise
from .dialects.registry import dialect
from .dialects.request import FAILED, SOLVED, STDOUT, Request, Result, Slot, read_file
from .race.scratch import Scratch
from .race.signals import Signals

if TYPE_CHECKING:
    from collections.abc import Callable

    from .core.shapes import Configuration, Option, Parameter, Solver, Space, Value

ANSWER_SECONDS = 5
RETRY_SECONDS = 600


def survey(solver_id: str, profile_path: str, binary: list[str], environment: dict[str, str]) -> Solver:
    with open(profile_path, "rb") as file:
        profile = tomli.load(file)
    # The binary must show its own defaults, not the ones of this call.
    prefix = (profile["grammar"].get("environment_prefix", "\0"), *profile["grammar"].get("unsupported_variables", ()))
    environment = {name: value for name, value in environment.items() if not name.startswith(prefix)}
    solver: Solver = {
        "id": solver_id,
        "name": os.path.basename(profile_path).removesuffix(".toml"),
        "version": "",
        "dialect": profile["dialect"],
        "grammar": profile["grammar"],
        "options": {},
        "space": {"parameters": {}, "forbidden": profile.get("forbidden", [])},
        "presets": [],
        "experience": "",
        "idle_seconds": 0.0,
    }
    with Signals() as signals, Scratch() as scratch:
        try:
            _interview(solver, profile, binary, environment, scratch.path)
        except subprocess.TimeoutExpired:
            solver["space"]["parameters"] = {}
        signals.raise_if_interrupted()
    if not solver["space"]["parameters"]:
        solver["retry_after"] = time.time() + RETRY_SECONDS
    return solver


def _interview(
    solver: Solver, profile: dict[str, Any], binary: list[str], environment: dict[str, str], folder: str
) -> None:
    def ask(question: dict[str, Any]) -> list[re.Match[str]]:
        answer = subprocess.run(
            binary + question["arguments"],
            stdin=subprocess.DEVNULL,
            capture_output=True,
            cwd=folder,
            env=environment,
            timeout=ANSWER_SECONDS,
        )
        return list(re.finditer(question["pattern"], answer.stdout.decode(errors="replace"), re.MULTILINE))

    solver["version"] = next((match["version"] for match in ask(profile["version"])), "unknown")
    if "listing" in profile:
        solver["options"] = {match["name"]: _option(match.groupdict()) for match in ask(profile["listing"])}
    space = solver["space"]
    for name, parameter in profile["parameters"].items():
        is_listed = name in solver["options"] or "listing" not in profile
        if is_listed and (fitted := fit(parameter, solver["options"].get(name, {}))):
            space["parameters"][name] = fitted

    kind = dialect(solver["dialect"])
    sample = os.path.join(folder, kind.sample_name)
    with open(sample, "w") as file:
        file.write(kind.sample)
    with contextlib.chdir(folder):  # Away from the settings files of the caller's folder.
        request = kind(solver, binary, Intake(kind.sample_arguments(sample), environment))
        costs = []

        def accepts(values: Configuration) -> bool:
            before = children_cpu_seconds()
            if is_solved := run_alone(request, values, folder, ANSWER_SECONDS).status == SOLVED:
                costs.append(children_cpu_seconds() - before)
            return is_solved

        drop_refused(space, accepts)
        solver["idle_seconds"] = round(min(costs, default=0.0), 4)

    versions = profile.get("experience", {})
    solver["experience"] = next((name for name in versions if re.match(versions[name], solver["version"])), "")
    for preset in profile.get("presets", []) + read_experience(solver["experience"])["presets"]:
        if (values := normalise(space, preset["values"])) and not is_forbidden(space, values):
            solver["presets"].append(preset | {"values": values})


def _number(text: str) -> Value:
    """Listings write `true`, `2e9` and `2^15`."""
    base, _, power = {"true": "1", "false": "0"}.get(text, text).partition("^")
    number = float(base) ** int(power or 1)
    return int(number) if number.is_integer() else number


def _option(found: dict[str, str | None]) -> Option:
    option: Any = {field: _number(text) for field in ("low", "high", "default") if (text := found.get(field))}
    if found.get("boolean"):
        option |= {"low": 0, "high": 1}
    if found.get("valued"):
        option["valued"] = True
    return option  # type: ignore[no-any-return]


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


def drop_refused(space: Space, accepts: Callable[[Configuration], bool]) -> None:
    """Try each value and each end of a range, many to a run, and halve a refused run down to its causes."""

    def refused(values: Configuration) -> list[tuple[str, Value]]:
        if not is_forbidden(space, values) and accepts(values):
            return []
        items = list(values.items())
        half = len(items) // 2
        return refused(dict(items[:half])) + refused(dict(items[half:])) if half else items

    parameters = space["parameters"]
    if not accepts({}):
        parameters.clear()
    columns: list[list[tuple[str, Value]]] = [
        [(name, value) for value in parameter.get("values") or parameter["range"] if value != parameter.get("default")]
        for name, parameter in parameters.items()
    ]
    for row in itertools.zip_longest(*columns):
        for name, value in refused(dict(filter(None, row))):
            if len(parameters.get(name, {}).get("values", ())) > 1:
                parameters[name]["values"].remove(value)
            else:
                parameters.pop(name, None)


def run_alone(request: Request, configuration: Configuration, scratch: str, timeout_seconds: float) -> Result:
    """Run one configuration to its end, outside any race."""
    with tempfile.TemporaryDirectory(dir=scratch) as folder, open(os.path.join(folder, STDOUT), "wb") as stdout:
        command = request.command(configuration, Slot(folder, threads=1 if request.uses_all_cores else None))
        with open(command.stdin, "rb") as stdin:
            try:
                ended = subprocess.run(
                    command.argv,
                    stdin=stdin,
                    stdout=stdout,
                    stderr=stdout,
                    cwd=command.cwd,
                    env=request.environment,
                    timeout=timeout_seconds,
                )
            except OSError:
                return Result(FAILED)
        complaint = request.solver["grammar"].get("complaint")  # Some solvers only mention a bad setting, and go on.
        if complaint and re.search(complaint.encode(), read_file(stdout.name)):
            return Result(FAILED)
        return request.result(folder, ended.returncode)
