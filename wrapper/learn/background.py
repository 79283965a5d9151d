"""The detached learner. A call starts it with the learner's lock as its stdin; it stays while calls keep coming."""

import contextlib
import os
import sys
import time
from collections import Counter
from random import Random

import psutil

from ..core import process
from ..state import files, locks, upkeep
from ..state.home import Home, key_of
from .evidence import cpu_seconds
from .fold import fold, log_failure

# Of the solvers' CPU time. A fold waits until the calls since the last have paid for it.
EARLY_SHARE, LATE_SHARE = 0.03, 0.01
EARLY_CALLS = 40  # Of each workload. The first races teach the most.
HEAD_START_SECONDS = 0.25
MOST_WAITING = 200
POLL_SECONDS = 0.05
TIDY_SECONDS = 10
# It outwaits two more calls like the last, within these bounds, so that its imports are paid once.
SHORTEST_LINGER_SECONDS = 3
LONGEST_LINGER_SECONDS = 30


def linger(home: Home, lock: int) -> list[str]:
    """Fold records as the budget allows, and once more when calls stop coming. Returns the files that are stuck."""
    rng = Random()
    stuck: list[str] = []
    seen: list[str] = []
    calls: Counter[str] = Counter()
    allowance, per_call = time.process_time() + HEAD_START_SECONDS, 0.0
    linger_seconds = float(SHORTEST_LINGER_SECONDS)
    leave, tidy = time.monotonic() + linger_seconds, time.monotonic()
    while os.path.isdir(home.records):
        locks.renew(lock)
        if (waiting := files.names(home.records)) != seen:
            seen, leave = waiting, time.monotonic() + linger_seconds
        is_leaving = time.monotonic() > leave
        is_paid = (
            time.process_time() < allowance + per_call * (len(waiting) - len(stuck)) or len(waiting) > MOST_WAITING
        )
        if waiting and waiting != stuck and (is_paid or is_leaving):
            solves, _ = fold(home, rng)
            if time.monotonic() > tidy:
                upkeep.tidy(home)
                tidy = time.monotonic() + TIDY_SECONDS
            seen = stuck = [name for name in waiting if os.path.exists(os.path.join(home.records, name))]
            earned = 0.0
            for record in solves:
                calls[key := key_of(record["workload"])] += 1
                earned += (EARLY_SHARE if calls[key] <= EARLY_CALLS else LATE_SHARE) * cpu_seconds(record)
            allowance, per_call = allowance + earned, earned / (len(solves) or 1)
            linger_seconds = min(
                max([linger_seconds, *(2 * one["wall_seconds"] for one in solves)]), LONGEST_LINGER_SECONDS
            )
        if is_leaving:
            break
        time.sleep(POLL_SECONDS)
    return stuck


def main(home: Home, once: bool) -> None:
    """`once` is for a call that waits for us, since we would not outlive it."""
    process.use_one_thread()
    if once:
        try:
            fold(home, Random())
            upkeep.tidy(home)
        finally:
            locks.release(0)
        return
    with contextlib.suppress(psutil.Error):
        # Any lower, and lanes that fill every core would keep it from learning at all.
        psutil.Process().nice(max(10, psutil.Process().nice()))
    lock: int | None = os.dup(0)
    process.redirect(0, os.devnull, os.O_RDONLY)
    while lock is not None:
        try:
            stuck = linger(home, lock)
        finally:
            locks.release(lock)
        # A call that recorded just before we let go has seen the lock held, and left its record to us.
        lock = locks.try_lock(home.lock) if set(files.names(home.records)) - set(stuck) else None


if __name__ == "__main__":
    state = Home(sys.argv[1])
    try:
        main(state, "--once" in sys.argv[2:])
    except Exception:
        log_failure(state)
