"""Open an instance as solvers do: by its suffix."""

from __future__ import annotations

import os

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import BinaryIO

_MODULES = {".gz": "gzip", ".bz2": "bz2", ".xz": "lzma", ".lzma": "lzma"}
TYPICAL_RATIO = 5


def is_compressed(path: str) -> bool:
    return path.endswith(tuple(_MODULES))


def open_instance(path: str) -> BinaryIO:
    module = _MODULES.get(os.path.splitext(path)[1])
    file: BinaryIO = (__import__(module).open if module else open)(path, "rb")
    return file


def plain_bytes(path: str) -> int:
    """The size of the text, or a guess at it."""
    return os.path.getsize(path) * (TYPICAL_RATIO if is_compressed(path) else 1)
