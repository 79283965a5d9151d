"""Open an instance as solvers do, by its suffix, and sample its text."""

import contextlib
import io
import os
import zlib
from collections.abc import Iterator

from .instance import MOST_BYTES

_MODULES = {".gz": "gzip", ".bz2": "bz2", ".xz": "lzma", ".lzma": "lzma", ".zst": "compression.zstd"}
HEAD_BYTES = 16 << 10
TYPICAL_RATIO = 5  # bzip2 unpacks nothing before the end of its first block.
MOST_HEAD_BYTES = 32 << 20  # No real instance packs 2,000 to 1, and counting on would take long.
SAMPLES = 8
SAMPLE_BYTES = 1024
MOST_UNPACKED_BYTES = 1 << 17  # Seeking in a compressed file unpacks all that comes before.
PRINTS = 16
PRINT_BYTES = 1 << 16


def is_compressed(path: str) -> bool:
    return path.endswith(tuple(_MODULES))


def is_lp_format(path: str) -> bool:
    return path.removesuffix(".gz").endswith(".lp")


def open_instance(path: str, head: bytes | None = None) -> io.BufferedIOBase:
    """With `head`, as if a compressed file ended there."""
    if not (module := _MODULES.get(os.path.splitext(path)[1])):
        return open(path, "rb")
    file: io.BufferedIOBase = __import__(module, fromlist=["*"]).open(io.BytesIO(head) if head else path, "rb")
    return file


def plain_bytes(path: str) -> int:
    """The size of the text, or a guess from how far its start unpacks."""
    size, unpacked = os.path.getsize(path), 0
    if not is_compressed(path):
        return size
    with open(path, "rb") as file:
        head = file.read(HEAD_BYTES)
    with contextlib.suppress(Exception), open_instance(path, head) as text:  # Each decompressor has errors of its own.
        while block := text.read1(HEAD_BYTES):
            unpacked += len(block)
            if unpacked > MOST_HEAD_BYTES:
                return MOST_BYTES + 1
    return size * unpacked // len(head) if unpacked else size * TYPICAL_RATIO


def is_longer(path: str, count: int) -> bool:
    """Whether the text has more bytes than this. A small compressed file may hold any amount."""
    if (size := plain_bytes(path)) > count or not is_compressed(path):
        return size > count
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


def samples(file: io.BufferedIOBase, path: str) -> Iterator[list[bytes]]:
    """Whole lines from evenly spaced places in the rest of the file, since generators write one kind after another."""
    start = file.tell()
    span = min(plain_bytes(path), MOST_UNPACKED_BYTES) if is_compressed(path) else plain_bytes(path) - start
    for index in range(SAMPLES):
        file.seek(start + index * max(SAMPLE_BYTES, span // SAMPLES))
        yield file.read(SAMPLE_BYTES).split(b"\n")[index > 0 : -1]
