"""Show one lane's progress while a long race runs."""

import os
import select
import signal

from ..core.exits import Interrupted
from ..engines.engine import STDOUT
from .lane import Lane
from .runner import Runner

# Until then a call's output is exactly that of one run. A person needs a sign of life sooner than a log does.
QUIET_SECONDS = 10
QUIET_SECONDS_AT_TERMINAL = 1
BLOCK_BYTES = 1 << 18  # For one poll, so that a long log cannot hold up the race.


class Feed:
    """One log of the lane that is followed, on its way to the caller's stdout or log file."""

    def __init__(self) -> None:
        self.descriptor: int | None = None  # Set once something is to be shown.
        self.read_bytes = 0
        self.unsent = b""


class Progress:
    def __init__(self, runner: Runner) -> None:
        self._runner, self._frontend = runner, runner.request.frontend
        self._from_seconds = QUIET_SECONDS_AT_TERMINAL if os.isatty(1) else QUIET_SECONDS
        self._lane: Lane | None = None
        logs = (name for name, output in self._frontend.outputs.items() if output.is_log)
        self.feeds = {name: Feed() for name in (*logs, STDOUT)}  # A terminal may block, so it comes last.

    def shown_bytes(self, lane: Lane, name: str) -> int:
        """How much of this lane's log is out already, or is in its feed's `unsent`."""
        return self.feeds[name].read_bytes if lane is self._lane else 0

    def relay(self) -> None:
        if self._runner.seconds() < self._from_seconds or not self._frontend.shows_progress:
            return
        if self._lane not in (running := self._runner.running()):
            self._lane = running[0]
            for feed in self.feeds.values():
                feed.read_bytes = 0
        for name, feed in self.feeds.items():
            if not feed.unsent:
                self._read(self._lane, name, feed)
            try:
                self._send(name, feed)
            except BrokenPipeError:
                raise Interrupted(signal.SIGPIPE) from None
            except OSError:  # A solver does not stop for a log that cannot be written.
                feed.unsent = b""

    def _read(self, lane: Lane, name: str, feed: Feed) -> None:
        try:
            with open(os.path.join(lane.answer.folder, name), "rb") as log:
                log.seek(feed.read_bytes)
                lines = log.readlines(BLOCK_BYTES)
        except FileNotFoundError:
            return
        for line in lines:
            if not line.endswith(b"\n") or not self._frontend.is_progress(line):
                break
            feed.read_bytes += len(line)
            feed.unsent += self._frontend.present(line, lane.answer.folder)

    def _send(self, name: str, feed: Feed) -> None:
        """Pass on what the caller is ready to take: a caller that does not read must not stall the race."""
        if feed.descriptor is None and feed.unsent:
            flags = os.O_WRONLY | os.O_CREAT | os.O_APPEND | os.O_NONBLOCK
            feed.descriptor = 1 if name == STDOUT else os.open(self._frontend.outputs[name].path, flags, 0o666)
        while feed.descriptor and feed.unsent and select.select([], [feed.descriptor], [], 0)[1]:
            feed.unsent = feed.unsent[os.write(feed.descriptor, feed.unsent[: select.PIPE_BUF]) :]
