"""What the caller handed us. Input that can be read only once is kept, so that the real solver can still have it."""

import os
import select
import stat
import time
from collections.abc import Callable

from ..core.exits import StepAside
from . import process
from .inputs import Inputs

BLOCK_BYTES = 1 << 20
SCRIPT_SILENCE_SECONDS = 0.25


class Intake:
    """With a `script`, which stands for all of stdin, the call is only being looked at."""

    def __init__(self, arguments: list[str], environment: dict[str, str], script: str | None = None) -> None:
        self.arguments = arguments
        self.environment = environment
        self.began = time.monotonic()
        self.is_live = script is None
        self.inputs = Inputs()
        self.script = ""  # The commands that came on stdin.
        # What was taken is the content of `_copy`, then `_held`. The rest is still in `_source`.
        self._path: str | None = None
        self._source = 0
        self._copy: int | None = None
        self._held = os.fsencode(script or "")
        self._exhausted = script is not None

    def with_arguments(self, arguments: list[str]) -> Intake:
        """A part of this call, for a dialect to parse."""
        part = Intake(arguments, self.environment, "")
        part.began, part.inputs = self.began, self.inputs
        return part

    def read_script(self, is_whole: Callable[[bytes], bool]) -> list[str]:
        """The lines on stdin. A caller that falls silent before the end is waiting for a prompt."""
        if not self._exhausted and os.isatty(0):
            raise StepAside("interactive")
        while not self._exhausted and not is_whole(self._held):
            if len(self._held) > BLOCK_BYTES or not select.select([0], [], [], SCRIPT_SILENCE_SECONDS)[0]:
                raise StepAside("interactive")
            block = os.read(0, BLOCK_BYTES)
            self._held += block
            self._exhausted = not block
        self.script = os.fsdecode(self._held)
        return self.script.split("\n")

    def spool(
        self, path: str | None, target: str, await_readable: Callable[[int], None], check: Callable[[int, bytes], None]
    ) -> None:
        """Copy the stream at `path`, or stdin, to the file `target`. `check` sees each block, after how many bytes."""
        if path is None:
            if os.isatty(0):
                raise StepAside("interactive")
        elif not os.path.exists(path) or stat.S_IFMT(os.stat(path).st_mode) not in (stat.S_IFIFO, stat.S_IFREG):
            raise StepAside("missing instance")
        self._copy = os.open(target, os.O_RDWR | os.O_CREAT | os.O_EXCL, 0o600)
        if path is not None:
            self._source = os.open(path, os.O_RDONLY | os.O_NONBLOCK)
            self._path = path
        while not self._exhausted:
            await_readable(self._source)
            self._held = os.read(self._source, BLOCK_BYTES)
            self._exhausted = not self._held
            check(os.lseek(self._copy, 0, os.SEEK_CUR), self._held)
            while self._held:
                self._held = self._held[os.write(self._copy, self._held) :]
        if path is not None:
            os.close(self._source)

    def replay(self) -> list[str]:
        """Put back what was taken, and return the arguments under which the real solver finds it."""
        if self._copy is None and not self._held:
            return self.arguments
        if self._copy is not None:
            os.lseek(self._copy, 0, os.SEEK_SET)
        if self._copy is not None and self._exhausted:
            whole = self._copy
        else:
            whole, sink = os.pipe()
            process.detach(lambda: self._feed(sink), {sink, self._source, self._copy or sink})
            os.close(sink)
        if self._path is None:
            os.dup2(whole, 0)
            return self.arguments
        if self._path == "/dev/stdin" or self._path.startswith("/dev/fd/"):
            os.dup2(whole, 0 if self._path == "/dev/stdin" else int(os.path.basename(self._path)))
            return self.arguments
        os.set_inheritable(whole, True)
        return [f"/dev/fd/{whole}" if word == self._path else word for word in self.arguments]

    def _feed(self, sink: int) -> None:
        with open(sink, "wb", buffering=0) as pipe:
            while self._copy is not None and (block := os.read(self._copy, BLOCK_BYTES)):
                pipe.write(block)
            pipe.write(self._held)
            # The sink turns readable only as an error: the solver has gone, and so must we.
            while not self._exhausted and sink not in select.select([self._source, sink], [], [])[0]:
                block = os.read(self._source, BLOCK_BYTES)
                self._exhausted = not block
                pipe.write(block)
