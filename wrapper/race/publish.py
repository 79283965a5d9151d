"""Make the winner's output the call's own."""

import contextlib
import os
import select
import signal
from collections.abc import Iterator, Mapping

from ..core.typing import BinaryIO
from ..engines.answer import Answer
from ..engines.engine import STDERR, STDOUT, Engine
from .lane import Lane
from .progress import Progress

BLOCK_BYTES = 1 << 20  # A proof may be larger than the memory.


class Publication:
    """Holds the winner's files open. The scratch folder can then go first, and a signal may end us at any point."""

    def __init__(self, frontend: Engine, answer: Answer, files: Mapping[str, BinaryIO]) -> None:
        self._frontend, self._files = frontend, files
        self._folder, self._exit_code = answer.folder, answer.exit_code or 0
        self._unsent: dict[str, bytes] = {}

    def go_on_from(self, progress: Progress, lane: Lane) -> None:
        """Leave out what the caller has seen already."""
        self._unsent = {name: feed.unsent for name, feed in progress.feeds.items()}
        for name in self._files.keys() & progress.feeds.keys():
            self._files[name].seek(progress.shown_bytes(lane, name))

    def deliver(self) -> int:
        """Files come first, so they are whole when the caller sees the verdict. Returns the exit code.

        A file that cannot be written costs the caller none of the others. Solvers do not fail for a log.
        """
        signal.signal(signal.SIGXFSZ, signal.SIG_DFL)  # These files are the solver's.
        complaints = []
        for name, output in self._frontend.outputs.items():
            if name in self._files:
                try:
                    with open(output.path, "ab" if output.is_log else "wb") as target:
                        target.writelines(self._blocks(name, output.is_text))
                except OSError as error:
                    complaints += [f"solver-auto: cannot write {output.path}: {error.strerror}\n"] * (not output.is_log)
        for stream, name in ((1, STDOUT), (2, STDERR)):
            for block in self._blocks(name, is_text=True):
                _write(stream, block)
        _write(2, os.fsencode("".join(complaints)))  # The solver's own text says that the file was written.
        return 1 if complaints else self._exit_code

    def _blocks(self, name: str, is_text: bool) -> Iterator[bytes]:
        yield self._unsent.get(name, b"")
        while (source := self._files.get(name)) and (block := source.read(BLOCK_BYTES)):
            yield self._frontend.present(block + source.readline(BLOCK_BYTES), self._folder) if is_text else block


def open_outputs(frontend: Engine, answer: Answer) -> dict[str, BinaryIO]:
    """Those that the lane has written."""
    files: dict[str, BinaryIO] = {}
    for name in (*frontend.outputs, STDOUT, STDERR):
        with contextlib.suppress(FileNotFoundError):
            files[name] = open(os.path.join(answer.folder, name), "rb")  # noqa: SIM115
    return files


def _write(stream: int, data: bytes) -> None:
    rest = memoryview(data)
    while rest:
        try:
            rest = rest[os.write(stream, rest) :]
        except BlockingIOError:
            select.select([], [stream], [])
        except OSError:  # Solvers keep their exit code when their log cannot be written.
            return
