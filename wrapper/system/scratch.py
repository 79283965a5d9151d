"""A call's private folder. The folders of other calls show how many share these cores, and which have died."""

import contextlib
import fcntl
import os
import stat
import zlib

from ..core.exits import StepAside
from . import disk, machine, process

PROBE_BYTES = 1 << 16


class Scratch:
    """`$TMPDIR/solver-auto-UID/HOST-CORES-PID-RANDOM`, locked for as long as its call lives.

    Work that is no call, and takes no share of the cores, has `aside` for CORES.
    """

    def __init__(self, is_call: bool = True) -> None:
        self._is_call, self._has_swept = is_call, False

    def __enter__(self) -> Scratch:
        self._root = os.path.join(disk.temporary_folder(), f"solver-auto-{os.geteuid()}")
        self.lasting = os.path.join(self._root, "lasting")  # As private, but it outlives the call.
        self._host = f"{machine.host()}-"
        self._cores = f"{self._host}{zlib.crc32(str(sorted(machine.allowed_cpus())).encode()):x}-"
        prefix = self._cores if self._is_call else f"{self._host}aside-"
        self.path = os.path.join(self._root, f"{prefix}{os.getpid()}-{os.urandom(4).hex()}")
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
        disk.remove(self.path)
        os.close(self._lock)
        with contextlib.suppress(OSError):
            os.rmdir(self._root)

    def new_folder(self, name: str) -> str:
        os.mkdir(path := os.path.join(self.path, name + os.urandom(3).hex()))
        return path

    def sweep(self) -> None:
        """Remove what killed calls left behind. Once is enough."""
        has_swept, self._has_swept = self._has_swept, True
        for name in () if has_swept else os.listdir(self._root):
            path = os.path.join(self._root, name)
            if path != self.path and name.startswith(self._host) and _is_abandoned(path):
                disk.remove(path)

    def calls(self) -> int:
        """How many calls run on the same cores, this one included."""
        return max(1, sum(name.startswith(self._cores) for name in os.listdir(self._root)))

    def has_live_calls(self) -> bool:
        """On any cores of this host."""
        names = (name for name in os.listdir(self._root) if name.startswith(self._host) and "-aside-" not in name)
        return any(not _is_abandoned(os.path.join(self._root, name)) for name in names)

    def is_filling(self) -> bool:
        """Whether lanes have written a third of what the disk had room for."""
        return disk.spare_bytes(self.path) < 2 * disk.disk_bytes(self.path)

    def require_room(self, lane_folder: str) -> None:
        """Some solvers ignore write errors, and publishing copies a lane's files, perhaps to the same disk."""
        if disk.spare_bytes(self.path) < disk.disk_bytes(lane_folder):
            raise StepAside("scratch disk is full")

    def require_quota(self) -> None:
        """A quota that has run out does not show in the free space. Only a write finds it, and raises."""
        with open(os.path.join(self.path, "probe"), "wb") as file:
            file.write(bytes(PROBE_BYTES))


def _is_abandoned(path: str) -> bool:
    pid = path.rsplit("-", 2)[1]
    if not pid.isdecimal() or len(pid) > 9 or process.is_alive(int(pid)):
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
