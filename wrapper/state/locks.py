"""Locks that only save work: no record depends on one, and none outlives its holder.

Where file locks do nothing, a lock is a lease instead: it is held while its file was touched in the last seconds.
"""

import contextlib
import fcntl
import os
import time

from .files import give_to_owner

LEASE_SECONDS = 5


def _is_refused(descriptor: int) -> bool:
    try:
        fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except OSError as error:
        return isinstance(error, BlockingIOError)
    return False


def try_lock(path: str) -> int | None:
    """A descriptor that holds the lock until it is closed, or None if another process has it."""
    try:
        descriptor, is_new = os.open(path, os.O_RDWR | os.O_CREAT | os.O_EXCL, 0o600), True
        give_to_owner(path)
    except FileExistsError:
        descriptor, is_new = os.open(path, os.O_RDWR | os.O_CREAT, 0o600), False
    is_leased = not is_new and abs(time.time() - os.fstat(descriptor).st_mtime) < LEASE_SECONDS
    if _is_refused(descriptor) or (is_leased and not _excludes_others(path)):
        os.close(descriptor)
        return None
    renew(descriptor)
    return descriptor


def _excludes_others(path: str) -> bool:
    with open(path, "ab") as again:
        return _is_refused(again.fileno())


def renew(descriptor: int) -> None:
    with contextlib.suppress(OSError):
        os.utime(descriptor)


def release(descriptor: int) -> None:
    with contextlib.suppress(OSError):
        os.utime(descriptor, (0, 0))
    os.close(descriptor)
