"""Folders and the room on their disks."""

import contextlib
import math
import os

from ..core.paths import absolute

RESERVE_BYTES = 16 << 20


def names(folder: str) -> list[str]:
    try:
        return sorted(os.listdir(folder))
    except OSError:
        return []


def remove(path: str) -> None:
    """A file or a tree, without `shutil`'s import time. Another process may be removing it too."""
    with contextlib.suppress(OSError):
        if os.path.islink(path) or not os.path.isdir(path):
            os.unlink(path)
        else:
            for name in os.listdir(path):
                remove(os.path.join(path, name))
            os.rmdir(path)


def disk_bytes(path: str) -> int:
    """The room that a file or a tree takes."""
    try:
        inner = sum(disk_bytes(os.path.join(path, name)) for name in names(path) if not os.path.islink(path))
        return os.lstat(path).st_blocks * 512 + inner
    except OSError:
        return 0


def temporary_folder() -> str:
    folder = os.environ.get("TMPDIR", "")
    return (os.access(folder, os.W_OK) and absolute(folder)) or "/tmp"


def spare_bytes(folder: str) -> float:
    """On its disk, less a reserve for others."""
    disk = os.statvfs(folder)
    return disk.f_bavail * disk.f_frsize - RESERVE_BYTES if disk.f_blocks else math.inf
