"""The detached learner. A call starts it with the learner's lock as its stdin; it stays while calls keep coming."""

from __future__ import annotations

import contextlib
import os
import sys
import time
import traceback
from random import Random

import psutil

from ..core import process
from ..state import files
from ..state.home import Home

CPU_SHARE = 0.05  # Of one core: after a fold the learner rests until it is back under this.
POLL_SECONDS = 0.05
LONGEST_REST_SECONDS = 5
# It outwaits two more calls like the last, within these bounds, so that its imports are paid once.
SHORTEST_LINGER_SECONDS = 3
LONGEST_LINGER_SECONDS = 30


def linger(home: Home) -> list[str]:
    """Fold records as they come. Returns the files that were there at the last look."""
    from .fold import fold

    rng = Random()
    stuck: list[str] = []
    due = 0.0
    linger_seconds = float(SHORTEST_LINGER_SECONDS)
    leave = time.monotonic() + linger_seconds
    while time.monotonic() < leave and os.path.isdir(home.records):
        if time.monotonic() >= due and (waiting := files.names(home.records)) and waiting != stuck:
            cpu_seconds = time.process_time()
            solves, _ = fold(home, rng, LONGEST_REST_SECONDS)
            stuck = [name for name in waiting if os.path.exists(os.path.join(home.records, name))]
            due = time.monotonic() + min((time.process_time() - cpu_seconds) / CPU_SHARE, LONGEST_REST_SECONDS)
            linger_seconds = max([linger_seconds, *(2 * solve["wall_seconds"] for solve in solves)])
            leave = max(due + 1, time.monotonic() + min(linger_seconds, LONGEST_LINGER_SECONDS))
        time.sleep(POLL_SECONDS)
    return stuck


def main(home: Home) -> None:
    process.use_one_thread()
    with contextlib.suppress(psutil.Error):
        # Any lower, and lanes that fill every core would keep it from learning at all.
        psutil.Process().nice(max(10, psutil.Process().nice()))
    lock: int | None = 0
    while lock is not None:
        stuck = linger(home)
        os.close(lock)
        # A call that recorded just before we let go has seen the lock held, and left its record to us.
        lock = home.try_lock("learner") if set(files.names(home.records)) - set(stuck) else None


if __name__ == "__main__":
    state = Home(sys.argv[1])
    try:
        main(state)
    except Exception:
        with open(os.open(state.log, os.O_WRONLY | os.O_CREAT | os.O_TRUNC, 0o600), "w") as log:
            traceback.print_exc(file=log)
