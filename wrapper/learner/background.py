"""The detached learner. A call starts it with the learner's lock as its stdin; it stays while calls keep coming."""

import contextlib
import os
import sys
import time
from collections import defaultdict
from random import Random

import psutil

from ..core.shapes import Record
from ..methods.evidence import cpu_seconds
from ..state import locks, snapshots, upkeep
from ..state.home import Home
from ..system import process
from .fold import fold, log_failure

# Of the solvers' CPU time. A fold waits until the calls since the last have paid for it.
EARLY_SHARE, LATE_SHARE = 0.03, 0.01
EARLY_CALLS = 40  # Of each workload. The first races teach the most.
HEAD_START_SECONDS = 0.25  # What a new workload may spend before any call has paid.
MOST_WAITING = 200  # This many records are folded in, paid for or not.
POLL_SECONDS = 0.05  # Less than a call takes, so that the next one has the new plan.
TIDY_SECONDS = 10  # Tidying lists the whole state folder.
# It outwaits two more calls like the last, within these bounds, so that its imports are paid once.
SHORTEST_LINGER_SECONDS = 3
LONGEST_LINGER_SECONDS = 30


class Budget:
    """The CPU seconds that the learner may spend on one workload. Each has its own, so that none waits for another."""

    def __init__(self) -> None:
        self._seconds, self._per_call, self._calls = HEAD_START_SECONDS, 0.0, 0

    def covers(self, waiting: int) -> bool:
        return self._seconds + self._per_call * waiting > 0 or waiting > MOST_WAITING

    def settle(self, solves: list[Record], spent_seconds: float) -> None:
        earned = 0.0
        for record in solves:
            self._calls += 1
            earned += (EARLY_SHARE if self._calls <= EARLY_CALLS else LATE_SHARE) * cpu_seconds(record)
        self._seconds += earned - spent_seconds
        self._per_call = earned / (len(solves) or 1)


def linger(home: Home, lock: int) -> set[str]:
    """Fold records as the budgets allow, and once more when calls stop coming. Returns the files that are stuck."""
    rng = Random()
    stuck: set[str] = set()
    seen: set[str] = set()
    budgets: defaultdict[str, Budget] = defaultdict(Budget)
    linger_seconds = float(SHORTEST_LINGER_SECONDS)
    leave, tidy = time.monotonic() + linger_seconds, time.monotonic()
    upkeep.adopt_killed_calls(home)
    while os.path.isdir(home.records):
        locks.renew(lock)
        pending = snapshots.pending(home)
        if (waiting := {name for names in pending.values() for name in names}) - seen:
            seen, leave = waiting, time.monotonic() + linger_seconds
        is_leaving = time.monotonic() > leave
        for key, names in pending.items():
            if (new := len(set(names) - stuck)) and (is_leaving or budgets[key].covers(new)):
                started = time.process_time()
                solves, _ = fold(home, rng, [key])
                if time.monotonic() > tidy:
                    upkeep.tidy(home)
                    tidy = time.monotonic() + TIDY_SECONDS
                budgets[key].settle(solves, time.process_time() - started)
                stuck.update(name for name in names if os.path.exists(os.path.join(home.records, name)))
                longest = max((one["wall_seconds"] for one in solves), default=0)
                linger_seconds = min(max(linger_seconds, 2 * longest), LONGEST_LINGER_SECONDS)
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
        lock = locks.try_lock(home.lock) if set(home.names(home.records)) - stuck else None


if __name__ == "__main__":
    state = Home(sys.argv[1])
    try:
        main(state, "--once" in sys.argv[2:])
    except Exception:
        log_failure(state)
