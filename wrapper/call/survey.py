"""Find out what one binary really accepts. This runs once per binary, so it may import freely."""

import contextlib
import itertools
import os
import re
import subprocess
import time
from collections.abc import Callable
from typing import Any

from ..core.shapes import Configuration, Option, Parameter, Solver, Space, Value
from ..core.space import is_forbidden
from ..engines.answer import SOLVED
from ..engines.engine import dialect
from ..engines.fitting import fitted, for_version, no_findings
from ..engines.profile import read_profile
from ..engines.request import Request
from ..instances.instance import Instance, Unreadable
from ..race.inspector import Inspector
from ..race.series import Series
from ..system import machine, process
from ..system.intake import Intake
from ..system.scratch import Scratch
from ..system.signals import Signals

ANSWER_SECONDS = 5  # A binary that takes longer over a tiny instance is taken to hang.


def survey(solver_id: str, profile_path: str, binary: list[str], environment: dict[str, str]) -> Solver:
    profile = read_profile(profile_path)
    # The binary must show its own defaults, not the ones of this call.
    prefix = (profile["grammar"].get("environment_prefix", "\0"), *profile["grammar"].get("unsupported_variables", ()))
    environment = {name: value for name, value in environment.items() if not name.startswith(prefix)}
    name = os.path.basename(profile_path).removesuffix(".toml")
    findings, has_answered = no_findings(solver_id, name), False
    # Away from any file of settings.
    with Signals() as signals, Scratch() as scratch, contextlib.chdir(scratch.path):
        with contextlib.suppress(TimeoutError):
            has_answered = _interview(findings, profile, binary, environment, scratch, signals)
        signals.raise_if_interrupted()
    if not has_answered:
        findings["failed_at"] = time.time()
    return fitted(profile, findings)


def ask(binary: list[str], arguments: list[str], environment: dict[str, str]) -> str:
    """What the binary prints, on either stream. Like a lane, it cannot outlive us, and nor can what it starts.

    Its waits for a core do not count towards its time: a busy machine must not make a solver look broken.
    """
    lifeline, ours = os.pipe()
    options: Any = {"stdin": subprocess.DEVNULL, "stdout": subprocess.PIPE, "stderr": subprocess.STDOUT}
    options |= {"env": environment, "pass_fds": [lifeline], "preexec_fn": lambda: process.die_with_parent(lifeline)}
    with open(lifeline, "rb"), open(ours, "wb"), subprocess.Popen(binary + arguments, **options) as solver:
        end = time.monotonic() + ANSWER_SECONDS
        try:
            while (left := end + machine.waited_seconds(solver.pid) - time.monotonic()) > 0:
                with contextlib.suppress(subprocess.TimeoutExpired):
                    return str(solver.communicate(timeout=left)[0], errors="replace")
        finally:
            solver.kill()
    raise TimeoutError(f"{binary[0]} gave no answer in {ANSWER_SECONDS} s")


class _Sample(Instance):
    """A survey asks only whether the solver answers, so it saves the time of a check."""

    def needs_inspector(self) -> bool:
        return False

    def check(self, solution: bytes) -> bool:
        raise Unreadable


def _interview(
    findings: Solver,
    profile: dict[str, Any],
    binary: list[str],
    environment: dict[str, str],
    scratch: Scratch,
    signals: Signals,
) -> bool:
    """Returns whether the binary solves the sample at all."""

    def matches(question: dict[str, Any]) -> list[re.Match[str]]:
        return list(re.finditer(question["pattern"], ask(binary, question["arguments"], environment), re.MULTILINE))

    if "version" in profile:
        findings["version"] = next((match["version"] for match in matches(profile["version"])), "unknown")
    if listing := for_version(profile, findings["version"]).get("listing"):
        findings["options"] = {match["name"]: _option(match.groupdict()) for match in matches(listing)}
    solver = fitted(profile, findings)
    kind = dialect(solver["dialect"])
    sample = os.path.join(scratch.path, kind.sample_name)
    with open(sample, "w") as file:
        file.write(kind.sample)
    engine = kind(solver, binary, Intake(kind.arguments_for(sample), environment))
    request = Request(frontend=engine, engines={solver["name"]: engine}, instance=_Sample())
    series, costs = Series(request, Inspector(request, signals), scratch, signals), []

    def accepts(values: Configuration) -> bool:
        if (lane := series.run(values, ANSWER_SECONDS)).answer.verdict == "lost":
            raise TimeoutError
        if is_solved := lane.answer.status == SOLVED:
            costs.append(lane.cpu_seconds)
        return is_solved

    if accepts({}):
        findings["refused"] = refused_values(solver["space"], accepts)
        findings["idle_seconds"] = round(min(costs), 4)
    return bool(costs)


def _number(text: str) -> Value:
    """Listings write `true`, `2e9` and `2^15`."""
    base, _, power = {"true": "1", "false": "0", "on": "1", "off": "0"}.get(text, text).partition("^")
    number = float(base) ** int(power or 1)
    return int(number) if number.is_integer() else number


def _option(found: dict[str, str | None]) -> Option:
    option: Any = {field: _number(text) for field in ("low", "high", "default") if (text := found.get(field))}
    if found.get("boolean"):
        option |= {"low": 0, "high": 1}
    if found.get("valued"):
        option["valued"] = True
    return option  # type: ignore[no-any-return]


def refused_values(space: Space, accepts: Callable[[Configuration], bool]) -> list[tuple[str, Value]]:
    """Try each value and each end of a range, many to a run, and halve a refused run down to its causes."""

    def refused(values: Configuration) -> list[tuple[str, Value]]:
        if not is_forbidden(space, values) and accepts(values):
            return []
        items = list(values.items())
        half = len(items) // 2
        return refused(dict(items[:half])) + refused(dict(items[half:])) if half else items

    columns = [[(name, value) for value in extremes(one)] for name, one in space["parameters"].items()]
    return [pair for row in itertools.zip_longest(*columns) for pair in refused(dict(filter(None, row)))]


def extremes(parameter: Parameter) -> list[Value]:
    return [value for value in parameter.get("values") or parameter["range"] if value != parameter.get("default")]
