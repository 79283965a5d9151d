"""Open an instance as solvers do, by its suffix, and sample its text."""

from __future__ import annotations

import os
import zlib

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator
    from typing import BinaryIO

_MODULES = {".gz": "gzip", ".bz2": "bz2", ".xz": "lzma", ".lzma": "lzma"}
TYPICAL_RATIO = 5
SAMPLES = 8
SAMPLE_BYTES = 1024
MOST_UNPACKED_BYTES = 1 << 17  # Seeking in a compressed file unpacks all that comes before.
PRINTS = 16
PRINT_BYTES = 1 << 16


def is_compressed(path: str) -> bool:
    return path.endswith(tuple(_MODULES))


def open_instance(path: str) -> BinaryIO:
    module = _MODULES.get(os.path.splitext(path)[1])
    file: BinaryIO = (__import__(module).open if module else open)(path, "rb")
    return file


def plain_bytes(path: str) -> int:
    """The size of the text, or a guess at it."""
    return os.path.getsize(path) * (TYPICAL_RATIO if is_compressed(path) else 1)


def is_longer(path: str, count: int) -> bool:
    """Whether the text has more bytes than this. A small compressed file may hold any amount."""
    if plain_bytes(path) > count or not is_compressed(path):
        return plain_bytes(path) > count
    try:
        with open_instance(path) as file:
            return len(file.read(count + 1)) > count
    except Exception:  # Each decompressor has errors of its own.
        return True


def fingerprint(path: str) -> str:
    """A checksum of the size and of up to 1 MiB. A wrong match only means that another lane goes first."""
    size, checksum = os.path.getsize(path), 0
    with open(path, "rb", buffering=0) as file:
        for index in range(min(PRINTS, size // PRINT_BYTES + 1)):
            start = index * max(PRINT_BYTES, (size - PRINT_BYTES) // (PRINTS - 1))
            checksum = zlib.crc32(os.pread(file.fileno(), PRINT_BYTES, start), checksum)
    return f"{size:x}-{checksum:x}"


def samples(file: BinaryIO, path: str) -> Iterator[list[bytes]]:
    """Whole lines from evenly spaced places in the rest of the file, since generators write one kind after another."""
    start = file.tell()
    span = min(plain_bytes(path), MOST_UNPACKED_BYTES) if is_compressed(path) else plain_bytes(path) - start
    for index in range(SAMPLES):
        file.seek(start + index * max(SAMPLE_BYTES, span // SAMPLES))
        yield file.read(SAMPLE_BYTES).split(b"\n")[index > 0 : -1]
