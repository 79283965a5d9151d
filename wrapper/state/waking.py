"""See to it that records are learned from, even where a call's children end with it."""

import contextlib
import os
import sys

from ..system import disk, process
from . import files, locks
from .home import Home

MOST_ASIDES = 100  # Counts of reasons can wait for the next solve, unless they pile up.
FEWEST_OVERDUE, MOST_OVERDUE = 3, 50
WORTH_SECONDS = 5  # This much solving pays for the quarter of a second that a call then waits.


def overdue_records(learned_calls: int, call_seconds: float) -> float:
    """How many records may wait for a learner that never gets to them. Early ones teach the most."""
    return max(FEWEST_OVERDUE, min(learned_calls / 3, MOST_OVERDUE, WORTH_SECONDS / (call_seconds + 0.01)))


def wake_learner(home: Home, fewest_records: int = 1, overdue: float = float("inf")) -> None:
    """Start the learner unless one is there. It inherits the lock, so that a crowd starts only one.

    If the last one was killed, as in a container, and `overdue` records are waiting, wait for it to fold them in.
    """

    def become_learner(lock: int, *flags: str) -> None:
        os.setsid()
        os.chdir("/")
        os.dup2(lock, 0)
        os.execv(sys.executable, [*process.PYTHON, "-m", "solver_auto.learner.background", home.path, *flags])

    was_killed, waiting = files.changed_at(home.lock) > 0, len(disk.names(home.records))
    if not home.writable or not home.has_learner or waiting < fewest_records:
        return
    with contextlib.suppress(OSError):
        if (lock := locks.try_lock(home.lock)) is not None:
            try:
                if was_killed and waiting >= overdue:
                    process.run_apart(lambda: become_learner(lock, "--once"), [lock])
                else:
                    process.detach(lambda: become_learner(lock), [lock])
            finally:
                os.close(lock)
