"""The files that a call reads.

The bare solver reads each once, at its start, and the caller may then overwrite or delete it. Our lanes and the check
read it later. They go by its name, which solvers print, for as long as it is unchanged, and after that by a copy.
"""

import os

from ..core.exits import StepAside
from . import disk

BLOCK_BYTES = 1 << 20
MOST_LINKS = 40


class InputChanged(Exception):
    """A lane or the check may have read another file than the caller gave us."""


def stamp(path: str) -> list[int]:
    """It changes whenever the file does. Empty if there is no file."""
    try:
        found = os.stat(path)
    except OSError:
        return []
    return [found.st_ino, found.st_size, found.st_mtime_ns, found.st_ctime_ns]


def names_descriptor(path: str) -> bool:
    """Whether the path is, or links to, one such as /dev/stdin, which means another file in a lane."""
    for _ in range(MOST_LINKS):
        if os.path.normpath(path).startswith(("/dev/fd/", "/dev/stdin", "/proc/")):
            return True
        if not os.path.islink(path):
            break
        path = os.path.join(os.path.dirname(path), os.readlink(path))
    return False


class Inputs:
    def __init__(self) -> None:
        self.stamps: dict[str, list[int]] = {}  # By the caller's paths.
        self.stand_ins: dict[str, str] = {}  # Likewise, the paths that lanes must read instead.
        self._copies: dict[str, int] = {}  # Descriptors of files without a name, which vanish however we end.

    def take(self, path: str) -> bool:
        """Note a file that the solver will read. Returns whether it was a regular file when we first looked."""
        if path not in self.stamps and os.path.isfile(path):
            self.stamps[path] = stamp(path)
        return path in self.stamps

    def take_instance(self, path: str) -> bool:
        """Solvers tell an instance's format by its name, so one behind a descriptor counts as a stream."""
        return not names_descriptor(path) and self.take(path)

    def source(self, path: str) -> str:
        return self.stand_ins.get(path, path)

    def read(self, path: str) -> bytes:
        """A small file that has been taken."""
        if path in self._copies:
            return os.pread(self._copies[path], self.size(path), 0)
        with open(path, "rb") as file:
            return file.read()

    def size(self, path: str) -> int:
        return self.stamps[path][1]

    def copy(self) -> None:
        """Before any solver starts: once one has read a file, the caller is free to change it."""
        for path in self.stamps.keys() - self._copies.keys():
            folder = disk.temporary_folder()
            if disk.spare_bytes(folder) < 2 * self.size(path):
                raise StepAside("scratch disk is full")
            name = os.path.join(folder, f"solver-auto-input-{os.urandom(6).hex()}")
            copy = os.open(name, os.O_RDWR | os.O_CREAT | os.O_EXCL, 0o600)
            os.unlink(name)
            with open(path, "rb") as file:
                _pour(file.fileno(), copy)
            if stamp(path) != self.stamps[path]:
                raise StepAside("input is still being written")
            self._copies[path] = copy

    def changed(self) -> list[str]:
        """Those of which only our copy is left."""
        return [path for path in self._copies if stamp(path) != self.stamps[path]]

    def require_unchanged(self) -> None:
        if any(path not in self.stand_ins for path in self.changed()):
            raise InputChanged

    def provide(self, folder: str) -> None:
        """Give a stand-in, under the same base name, to each file that lanes cannot read where it is."""
        for path in {*self.changed(), *filter(names_descriptor, self.stamps)} - self.stand_ins.keys():
            self.copy()
            os.mkdir(own := os.path.join(folder, f"input{len(self.stand_ins)}"))
            self.stand_ins[path] = os.path.join(own, os.path.basename(path))
            with open(self.stand_ins[path], "wb") as file:
                _pour(self._copies[path], file.fileno())


def _pour(source: int, target: int) -> None:
    offset = 0
    while block := os.pread(source, BLOCK_BYTES, offset):
        offset += os.write(target, block)
