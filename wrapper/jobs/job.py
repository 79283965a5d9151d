"""One solve or trial, in a form that any executor can run: `perform(job)` needs nothing else."""

import json
import os
import subprocess
import sys
import time
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from ..core.shapes import Trial
from ..system import process
from ..system.scratch import Scratch

INSTANCE = "{}"  # In the user's arguments: the path of each instance.
LOG = ".log"  # Solvers write such files unasked, so they count as neither input nor result.
RETURNED = "solver-auto-out"  # In a job's own folder: what is written here goes back with the result.


@dataclass
class Job:
    """With `inputs`, it runs in a new folder of those files, and with the state in `lent`; otherwise in `folder`."""

    solver: str
    arguments: list[str]
    settings: dict[str, Any]
    folder: str = "."
    stdin: str = os.devnull
    stdout: str = os.devnull
    stderr: str = os.devnull
    trial: Trial | None = None
    inputs: dict[str, bytes] | None = None
    lent: dict[str, bytes] = field(default_factory=dict)

    def script(self) -> str:
        """The start of stdin, where commands may name further files."""
        with open(os.path.join(self.folder, self.stdin), "rb") as file:
            return os.fsdecode(file.read(1 << 13))


@dataclass
class Done:
    """`receipt` has the `records`, and perhaps a reason for stepping `aside`, an `error`, or a `trial`'s outcome."""

    receipt: dict[str, Any]
    exit_code: int | None = None
    seconds: float = 0.0
    outputs: dict[str, bytes] = field(default_factory=dict)


def perform(job: Job) -> Done:
    with Scratch(is_call=False) as scratch:
        own, folder, lent = Path(scratch.path), Path(job.folder), None
        if job.inputs is not None:
            folder, lent = _unpack(job.inputs, own / "work"), str(_unpack(job.lent, own / "state"))
            (folder / RETURNED).mkdir(exist_ok=True)
        lifeline, ours = os.pipe()
        order = {name: getattr(job, name) for name in ("solver", "arguments", "settings", "trial")}
        order |= {"lent": lent, "lifeline": lifeline, "receipt": str(own / "receipt")}
        (own / "order").write_text(
            json.dumps(order | {"program": sys.executable if lent else os.path.abspath(sys.argv[0])})
        )
        started = time.monotonic()
        with (
            open(lifeline, "rb"),
            open(ours, "wb"),
            open(folder / job.stdin, "rb") as stdin,
            open(folder / job.stdout, "wb") as stdout,
            open(folder / job.stderr, "wb") as stderr,
        ):
            command = [*process.PYTHON, "-m", "solver_auto.jobs.job_process", str(own / "order")]
            code = subprocess.call(command, stdin=stdin, stdout=stdout, stderr=stderr, cwd=folder, pass_fds=[lifeline])
        seconds, receipt = time.monotonic() - started, own / "receipt"
        news = json.loads(receipt.read_bytes()) if receipt.exists() else {"error": f"it ended with code {code}"}
        outputs = {path.name: path.read_bytes() for path in (folder / RETURNED).iterdir()} if lent else {}
        if job.inputs is not None and not job.trial and (stray := _stray(folder, job.inputs)):
            news["error"] = (
                f"{stray} stayed on the worker; with a scheduler, start the name of each output with {{out}}"
            )
        return Done(news, code, seconds, outputs)


def _stray(folder: Path, inputs: dict[str, bytes]) -> str | None:
    """A file that the solver has written and that would not go back."""
    given = {folder / name: content for name, content in inputs.items()}
    for path in folder.rglob("*"):
        is_left = path.is_file() and path.parent != folder / RETURNED and path.suffix != LOG
        if is_left and (path not in given or path.read_bytes() != given[path]):
            return path.name
    return None


def _unpack(contents: dict[str, bytes], folder: Path) -> Path:
    folder.mkdir()
    for name, content in contents.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content)
    return folder
