"""A call's private folder. The folders of other calls show how many share these cores, and which have died."""

from __future__ import annotations

import contextlib
import fcntl
import os
import stat
import zlib

from ..core.exits import StepAside
from .machine import allowed_cpus

RESERVE_BYTES = 16 << 20
PROBE_BYTES = 1 << 16


class Scratch:
    """`$TMPDIR/solver-auto-UID/HOST-CORES-PID-RANDOM`, locked for as long as its call lives."""

    def __enter__(self) -> Scratch:
        base = os.environ.get("TMPDIR", "")
        self._root = os.path.join(
            os.path.abspath(base) if os.access(base, os.W_OK) else "/tmp", f"solver-auto-{os.geteuid()}"
        )
        self._host = f"{zlib.crc32(os.fsencode(os.uname().nodename)):x}-"
        self._cores = f"{self._host}{zlib.crc32(str(sorted(allowed_cpus())).encode()):x}-"
        self.path = os.path.join(self._root, f"{self._cores}{os.getpid()}-{os.urandom(4).hex()}")
        while not self._create():
            pass
        self._lock = os.open(self.path, os.O_RDONLY)
        with contextlib.suppress(OSError):  # Without locks, the process id still protects the folder.
            fcntl.flock(self._lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
        return self

    def _create(self) -> bool:
        with contextlib.suppress(FileExistsError):
            os.mkdir(self._root, 0o700)
        try:
            root = os.lstat(self._root)
            if not stat.S_ISDIR(root.st_mode) or root.st_uid != os.geteuid() or root.st_mode & 0o022:
                raise StepAside("scratch folder is not private")
            os.mkdir(self.path, 0o700)
        except FileNotFoundError:  # The last call to leave has just removed the root.
            return False
        return True

    def __exit__(self, *exception: object) -> None:
        remove(self.path)
        os.close(self._lock)
        with contextlib.suppress(OSError):
            os.rmdir(self._root)

    def sweep(self) -> None:
        """Remove what killed calls left behind."""
        for name in os.listdir(self._root):
            path = os.path.join(self._root, name)
            if path != self.path and name.startswith(self._host) and _is_abandoned(path):
                remove(path)

    def calls(self) -> int:
        """How many calls run on the same cores, this one included."""
        return max(1, sum(name.startswith(self._cores) for name in os.listdir(self._root)))

    def require_room(self) -> None:
        """Some solvers ignore write errors, so a file that was written on a full disk cannot be trusted."""
        disk = os.statvfs(self.path)
        if disk.f_blocks and disk.f_bavail * disk.f_frsize < RESERVE_BYTES:
            raise StepAside("scratch disk is full")

    def require_quota(self) -> None:
        """A quota that has run out does not show in the free space. Only a write finds it, and raises."""
        with open(os.path.join(self.path, "probe"), "wb") as file:
            file.write(bytes(PROBE_BYTES))


def _is_abandoned(path: str) -> bool:
    try:
        os.kill(int(path.rsplit("-", 2)[1]), 0)
    except (ProcessLookupError, PermissionError):
        pass
    except (ValueError, OverflowError):
        return False
    else:
        return False
    try:  # A call in another process namespace is invisible, but holds its lock.
        descriptor = os.open(path, os.O_RDONLY)
    except OSError:
        return False
    try:
        fcntl.flock(descriptor, fcntl.LOCK_SH | fcntl.LOCK_NB)
    except OSError as error:
        return not isinstance(error, BlockingIOError)
    finally:
        os.close(descriptor)
    return True


def remove(path: str) -> None:
    """`shutil.rmtree` without its import time. Another call may be sweeping the same folder."""
    with contextlib.suppress(OSError):
        for entry in list(os.scandir(path)):
            (remove if entry.is_dir(follow_symlinks=False) else os.unlink)(entry.path)
        os.rmdir(path)
