"""Give a call the answer of an earlier one that had the same files, arguments and solver, as ccache does."""

import contextlib
import hashlib
import io
import json
import os

from ..core.settings import Settings
from ..engines.answer import ANSWERS, Answer
from ..engines.engine import Engine
from ..race.publish import Publication, open_outputs
from ..state import answers
from ..state.home import Home
from ..system.inputs import stamp
from ..system.intake import Intake


class Reuse:
    """An instance from a stream must have been spooled by now."""

    def __init__(self, frontend: Engine, binary: list[str], intake: Intake, settings: Settings, home: Home) -> None:
        self._frontend, self._settings, self._home = frontend, settings, home
        inputs, solver = frontend.inputs.stamps, frontend.solver
        call = [intake.arguments, intake.script, frontend.variables, frontend.pinned, [*inputs]]
        # Solvers colour their output on a terminal, and a lane has one file for two streams that are the same.
        streams = [os.isatty(1), os.isatty(2), os.path.sameopenfile(1, 2)]
        key = hashlib.sha256(json.dumps([solver["id"], solver["version"], binary, call, streams]).encode())
        for path in filter(None, (binary[0], frontend.spool, *inputs)):
            with open(path, "rb") as file:
                key.update(hashlib.file_digest(file, "sha256").digest())
        self._is_sound = all(stamp(path) == taken for path, taken in inputs.items())  # Or else we hashed another file.
        self._name = answers.group_of(solver["name"], settings.workload) + key.hexdigest()

    def replay(self) -> Publication | None:
        if not self._is_sound or not (stored := answers.load(self._home, self._name)):
            return None
        about, outputs = stored
        answer, frontend = Answer(**about), self._frontend
        found = {"status": answer.status, "objective": answer.objective, "instance": frontend.instance or "-"}
        self._home.count_reuse(frontend.solver["name"], self._settings.tags() | found)
        return Publication(frontend, answer, {name: io.BytesIO(content) for name, content in outputs.items()})

    def keep(self, answer: Answer) -> None:
        """Unless it was stopped, or has read a copy of a file that changed meanwhile, whose path is in its output."""
        frontend, room_bytes = self._frontend, self._settings.reuse_bytes
        is_finished = answer.verdict == "won" and answer.status in ANSWERS
        if not (is_finished and self._is_sound and self._home.writable) or frontend.inputs.stand_ins:
            return
        with contextlib.ExitStack() as stack:
            opened = {name: stack.enter_context(file) for name, file in open_outputs(frontend, answer).items()}
            if sum(os.fstat(file.fileno()).st_size for file in opened.values()) < min(room_bytes, answers.MOST_BYTES):
                about = {name: getattr(answer, name) for name in ("status", "objective", "exit_code", "folder")}
                outputs = {name: file.read() for name, file in opened.items()}
                answers.save(self._home, self._name, about, outputs, room_bytes)
