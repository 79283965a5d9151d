"""Find out what one binary really accepts. This runs once per binary, so it may import freely."""

import contextlib
import itertools
import os
import re
import subprocess
import tempfile
import time
from typing import TYPE_CHECKING, Any

from .core import process, system
from .core.intake import Intake
from .core.profile import read_profile
from .core.space import is_forbidden
from .dialects.registry import dialect
from .dialects.request import FAILED, SOLVED, STDOUT, Request, Result, Slot, read_file
from .fitting import fitted, for_version, no_findings
from .instances.instance import Unreadable
from .race.scratch import Scratch
from .race.signals import Signals

if TYPE_CHECKING:
    from collections.abc import Callable

    from .core.shapes import Configuration, Option, Parameter, Solver, Space, Value

ANSWER_SECONDS = 5


def survey(solver_id: str, profile_path: str, binary: list[str], environment: dict[str, str]) -> Solver:
    profile = read_profile(profile_path)
    # The binary must show its own defaults, not the ones of this call.
    prefix = (profile["grammar"].get("environment_prefix", "\0"), *profile["grammar"].get("unsupported_variables", ()))
    environment = {name: value for name, value in environment.items() if not name.startswith(prefix)}
    name = os.path.basename(profile_path).removesuffix(".toml")
    findings, has_answered = no_findings(solver_id, name), False
    with Signals() as signals, Scratch() as scratch:
        with contextlib.suppress(subprocess.TimeoutExpired), contextlib.chdir(scratch.path):  # Away from any settings.
            has_answered = _interview(findings, profile, binary, environment, scratch.path)
        signals.raise_if_interrupted()
    if not has_answered:
        findings["failed_at"] = time.time()
    return fitted(profile, findings)


def _run_tied(argv: list[str], seconds: float, **options: Any) -> subprocess.CompletedProcess[Any]:
    """Like a lane, it cannot outlive us, and nor can anything that it starts.

    Its waits for a core do not count towards its time: a busy machine must not make a solver look broken.
    """
    lifeline, ours = os.pipe()
    options |= {"pass_fds": [lifeline], "preexec_fn": lambda: process.die_with_parent(lifeline)}
    with open(lifeline, "rb"), open(ours, "wb"), subprocess.Popen(argv, **options) as solver:
        end = time.monotonic() + seconds
        try:
            while (left := end + system.waited_seconds(solver.pid) - time.monotonic()) > 0:
                with contextlib.suppress(subprocess.TimeoutExpired):
                    stdout, _ = solver.communicate(timeout=left)
                    return subprocess.CompletedProcess(argv, solver.returncode, stdout)
        finally:
            solver.kill()
    raise subprocess.TimeoutExpired(argv, seconds)


def ask(binary: list[str], arguments: list[str], environment: dict[str, str]) -> str:
    """What the binary prints, on either stream."""
    streams: Any = {"stdin": subprocess.DEVNULL, "stdout": subprocess.PIPE, "stderr": subprocess.STDOUT}
    answer = _run_tied(binary + arguments, ANSWER_SECONDS, env=environment, errors="replace", **streams)
    return str(answer.stdout)


def _interview(
    findings: Solver, profile: dict[str, Any], binary: list[str], environment: dict[str, str], folder: str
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
    sample = os.path.join(folder, kind.sample_name)
    with open(sample, "w") as file:
        file.write(kind.sample)
    request = kind(solver, binary, Intake(kind.arguments_for(sample), environment))
    costs = []

    def accepts(values: Configuration) -> bool:
        before = process.children_cpu_seconds()
        if is_solved := run_alone(request, values, folder, ANSWER_SECONDS).status == SOLVED:
            costs.append(process.children_cpu_seconds() - before)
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


def run_alone(
    request: Request,
    configuration: Configuration,
    scratch: str,
    timeout_seconds: float,
    holds: Callable[[bytes, float | None], bool] | None = None,
) -> Result:
    """Run one configuration to its end, outside any race. If its solution does not hold, it has failed."""
    with tempfile.TemporaryDirectory(dir=scratch) as folder, open(os.path.join(folder, STDOUT), "wb") as stdout:
        command = request.command(configuration, Slot(folder, threads=1 if request.uses_all_cores else None))
        with open(command.stdin, "rb") as stdin:
            try:
                ended = _run_tied(
                    command.argv,
                    timeout_seconds,
                    stdin=stdin,
                    stdout=stdout,
                    stderr=stdout,
                    cwd=command.cwd,
                    env=request.environment,
                )
            except OSError:
                return Result(FAILED)
        complaint = request.solver["grammar"].get("complaint")  # Some solvers only mention a bad setting, and go on.
        if complaint and re.search(complaint.encode(), read_file(stdout.name)):
            return Result(FAILED)
        result = request.result(folder, ended.returncode)
        if not holds or result.status != SOLVED:
            return result
        with contextlib.suppress(Unreadable, ValueError):
            if holds(request.solution(folder), result.objective):
                return result
        return Result(FAILED)
