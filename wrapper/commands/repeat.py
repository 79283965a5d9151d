"""A shell command that runs one lane of a past call with the real solver alone."""

import contextlib
import os
import shlex
import tempfile
from pathlib import Path

from ..core.exits import Mistake, StepAside
from ..core.settings import Settings
from ..core.shapes import Configuration, LaneRecord, Record
from ..core.space import for_lp, is_warm
from ..engines.engine import LINE_BUFFERED, Engine, Slot
from ..instances.compressed import fingerprint
from ..system.inputs import InputChanged, stamp
from ..system.intake import Intake
from .lookup import dialect_of, frontend_for, sample_configurator


def command_line(record: Record, lane: LaneRecord, settings: Settings) -> str:
    call, here = record["call"], os.getcwd()
    solver, configuration = lane.get("runs") or (record["workload"]["solver"], lane["configuration"])
    arguments, is_lp = call["arguments"], "problem" in record["workload"]
    if "runs" in lane:
        arguments = dialect_of(solver).arguments_for(
            call["instance"].replace("-", "/dev/stdin", call["instance"] == "-")
        )
        arguments += call["arguments"][1:]
    try:
        with contextlib.chdir(call["folder"]):
            _require_same_inputs(record)
            frontend = frontend_for(solver, Intake(arguments, dict(os.environ), call["script"]), settings)
            if is_lp and "lp" in frontend.solver:
                frontend.solver = for_lp(frontend.solver)
            steps = _steps(frontend, configuration, call["threads"], call["variables"])
    except InputChanged, StepAside, OSError:  # As when a modelling library has deleted its files.
        with contextlib.suppress(Mistake), sample_configurator(solver, settings, is_lp=is_lp) as configurator:
            steps = _steps(configurator.request.frontend, configuration, call["threads"], call["variables"])
            advice = "put in your instance, and add your own options"
            return f"{_joined(steps)}  # The call's files are gone or have changed: {advice}."
        return ""
    except Mistake:  # The solver is not on this machine.
        return ""
    line = _joined([f"cd {shlex.quote(call['folder'])}"] * (call["folder"] != here) + steps)
    line += "  # This starts cold; the lane started from the last basis." * is_warm(configuration)
    return line + "  # With the instance on stdin." * (call["instance"] == "-")


def _require_same_inputs(record: Record) -> None:
    """Otherwise the command would solve another problem. A fingerprint only samples a file; a stamp is exact."""
    call = record["call"]
    if call["instance"] != "-" and (
        not os.path.isfile(call["instance"]) or fingerprint(call["instance"]) != record["fingerprint"]
    ):
        raise InputChanged
    if any(stamp(path) != taken for path, taken in call.get("inputs", {}).items()):
        raise InputChanged


def _joined(steps: list[str]) -> str:
    return steps[0] if len(steps) == 1 else f"({' && '.join(steps)})"


def _steps(frontend: Engine, configuration: Configuration, threads: int | None, variables: dict[str, str]) -> list[str]:
    """Files that the lane needs, such as its options, go to a new folder `$d`. So do those that it writes."""
    with tempfile.TemporaryDirectory() as folder:
        command = frontend.command(configuration, Slot(folder, threads=threads, wants_solution=False))

        def quote(word: str) -> str:
            return '"$d"'.join(part and shlex.quote(part) for part in word.split(folder)) or "''"

        steps = []
        for path in sorted(Path(folder).iterdir()):
            lines = [] if path.is_symlink() else os.fsdecode(path.read_bytes()).splitlines()
            making = f"printf '%s\\n' {' '.join(map(quote, lines))} >"
            steps.append((f"ln -s {quote(os.readlink(path))} " if path.is_symlink() else making) + quote(str(path)))
        argv = command.argv[len(LINE_BUFFERED) :] if command.argv[0] == LINE_BUFFERED[0] else command.argv
        words = [f"{name}={quote(value)}" for name, value in variables.items()] + [*map(quote, argv)]
        steps += ['echo "Its files are in $d" >&2'] * bool(frontend.outputs)
        steps += ['cd "$d"'] * bool(command.cwd)
        steps.append(" ".join(words + [f"<{quote(command.stdin)}"] * (command.stdin != os.devnull)))
    return ["d=$(mktemp -d)"] * any('$d"' in step for step in steps) + steps
