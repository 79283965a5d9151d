"""Show one lane's progress while a long race runs."""

from __future__ import annotations

import os
import select
import signal

from ..core.exits import Interrupted
from ..dialects.request import STDOUT

TYPE_CHECKING = False
if TYPE_CHECKING:
    from .lane import Lane
    from .race import Race

# Until then a call's output is exactly that of one run. A person needs a sign of life sooner than a log does.
QUIET_SECONDS = 10
QUIET_SECONDS_AT_TERMINAL = 1
BLOCK_BYTES = 1 << 18


class Progress:
    def __init__(self, race: Race) -> None:
        self._race = race
        self._from_seconds = QUIET_SECONDS_AT_TERMINAL if os.isatty(1) else QUIET_SECONDS
        self._lane: Lane | None = None
        self._read_bytes = 0
        self.unsent = b""

    def shown_bytes(self, lane: Lane) -> int:
        """How much of this lane's stdout is out already, or is in `unsent`."""
        return self._read_bytes if lane is self._lane else 0

    def relay(self) -> None:
        """Pass on what the caller is ready to take: a caller that does not read must not stall the race."""
        race = self._race
        if race.seconds() < self._from_seconds or not race.request.shows_progress or not race.running:
            return
        if self._lane not in race.running:
            self._lane, self._read_bytes = race.running[0], 0
        if not self.unsent:
            self._read(self._lane)
        while self.unsent and select.select([], [1], [], 0)[1]:
            try:
                self.unsent = self.unsent[os.write(1, self.unsent[: select.PIPE_BUF]) :]
            except BrokenPipeError:
                raise Interrupted(signal.SIGPIPE) from None
            except OSError:  # A solver does not stop for a log that cannot be written.
                self.unsent = b""

    def _read(self, lane: Lane) -> None:
        request = self._race.request
        try:
            with open(os.path.join(lane.folder, STDOUT), "rb") as log:
                log.seek(self._read_bytes)
                lines = log.readlines(BLOCK_BYTES)
        except FileNotFoundError:  # The lane has only just started.
            return
        for line in lines:
            if not line.endswith(b"\n") or not request.is_progress(line):
                break
            self._read_bytes += len(line)
            self.unsent += request.present(line, lane.folder)
