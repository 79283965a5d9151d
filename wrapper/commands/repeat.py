"""A shell command that runs one lane of a past call with the real solver alone."""

import contextlib
import os
import shlex
import tempfile
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from ..core.exits import Mistake, StepAside
from ..core.settings import Settings
from ..core.shapes import Configuration, LaneRecord, Record
from ..core.space import is_warm
from ..engines.dialects.sat_options import respelled
from ..engines.engine import LINE_BUFFERED, SPOOL_ALIAS, Engine, Slot
from ..engines.request import open_request
from ..instances.compressed import fingerprint
from ..state import files, kept
from ..system.inputs import InputChanged, stamp
from ..system.intake import Intake
from .lookup import dialect_of, frontend_for, home_of, sample_configurator


def command_line(record: Record, lane: LaneRecord, settings: Settings) -> str:
    """On the call's own files if they are unchanged; else on our copy, if we have kept one; else as a pattern."""
    cold = "  # This starts cold; the lane started from the last basis." * is_warm(_runs(record, lane)[1])
    for attempt in (_on_own_files, _on_kept_files, _as_pattern):
        with contextlib.suppress(InputChanged, StepAside, Mistake, OSError):
            return attempt(record, lane, settings) + cold
    return ""  # The solver is not on this machine.


def _runs(record: Record, lane: LaneRecord) -> tuple[str, Configuration]:
    return lane.get("runs") or (record["workload"]["solver"], lane["configuration"])


def _on_own_files(record: Record, lane: LaneRecord, settings: Settings) -> str:
    """A fingerprint only samples a file; a stamp is exact."""
    call = record["call"]
    with contextlib.chdir(call["folder"]):
        if any(stamp(path) != taken for path, taken in call.get("inputs", {}).items()):
            raise InputChanged
        is_piped = call["instance"] == "-"
        if "kept" in call if is_piped else fingerprint(call["instance"]) != record["fingerprint"]:
            raise InputChanged
        line = _in_folder(record, lane, settings, call["arguments"], call["script"], SPOOL_ALIAS)
    return line + "  # With the instance on stdin." * is_piped


def _on_kept_files(record: Record, lane: LaneRecord, settings: Settings) -> str:
    workload = record["workload"]
    folder = os.path.join(
        kept.folder_of(home_of(settings), workload["solver"], workload["name"]), record["fingerprint"]
    )
    with contextlib.chdir(folder):
        if stamp(kept.CALL) != record["call"].get("kept"):
            raise InputChanged
        script = os.fsdecode(Path(kept.STDIN).read_bytes()) if record["call"]["script"] else ""
        return _in_folder(record, lane, settings, files.read(kept.CALL), script, kept.STDIN)


def _in_folder(record: Record, lane: LaneRecord, settings: Settings, words: list[str], script: str, piped: str) -> str:
    frontend = frontend_for(record["workload"]["solver"], Intake(words, dict(os.environ), script), settings)
    frontend.spool = None if frontend.instance else piped
    engines = frontend.serving_engines() if frontend.spool else open_request(frontend).engines
    return _joined([f"cd {shlex.quote(os.getcwd())}", *_steps(record, lane, engines)])


def _as_pattern(record: Record, lane: LaneRecord, settings: Settings) -> str:
    """As when a modelling library has deleted its files."""
    solver, limit = record["workload"]["solver"], record.get("limit_seconds")
    is_sat = dialect_of(solver).instance_format == "cnf"
    options = [f"--time={round(limit)}"] if limit and is_sat else []
    options = options if solver == "sat" else respelled(options, solver)
    with sample_configurator(solver, settings, options, is_lp="problem" in record["workload"]) as configurator:
        request = configurator.request
        steps = _steps(record, lane, request.engines, seconds_left=limit, gaps=record["call"].get("gaps", ()))
    advice = f"put your instance in the place of {request.frontend.instance}, and add any other options of yours"
    return f"{_joined(steps)}  # The call's files are gone or have changed: {advice}."


def _joined(steps: list[str]) -> str:
    return steps[0] if len(steps) == 1 else f"({' && '.join(steps)})"


def _steps(record: Record, lane: LaneRecord, engines: Mapping[str, Engine], **limits: Any) -> list[str]:
    """Files that the lane needs, such as its options, go to a new folder `$d`. So do those that it writes."""
    call = record["call"]
    name, configuration = _runs(record, lane)
    if name not in engines:
        raise StepAside("not installed")
    with tempfile.TemporaryDirectory() as folder:
        slot = Slot(folder, threads=call["threads"], wants_solution=False, **limits)
        command = engines[name].command(configuration, slot)

        def quote(word: str) -> str:
            return '"$d"'.join(part and shlex.quote(part) for part in word.split(folder)) or "''"

        steps = []
        for path in sorted(Path(folder).iterdir()):
            lines = [] if path.is_symlink() else os.fsdecode(path.read_bytes()).splitlines()
            making = f"printf '%s\\n' {' '.join(map(quote, lines))} >"
            steps.append((f"ln -s {quote(os.readlink(path))} " if path.is_symlink() else making) + quote(str(path)))
        argv = command.argv[len(LINE_BUFFERED) :] if command.argv[0] == LINE_BUFFERED[0] else command.argv
        words = [f"{name}={quote(value)}" for name, value in call["variables"].items()] + [*map(quote, argv)]
        steps += ['echo "Its files are in $d" >&2'] * bool(engines[name].outputs)
        steps += ['cd "$d"'] * bool(command.cwd)
        steps.append(" ".join(words + [f"<{quote(command.stdin)}"] * (command.stdin not in (os.devnull, SPOOL_ALIAS))))
    return ["d=$(mktemp -d)"] * any('$d"' in step for step in steps) + steps
