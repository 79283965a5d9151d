"""Stored answers, for repeated calls. Each is one file: a checksum, a line of JSON, and the outputs."""

import contextlib
import hashlib
import json
import os

from ..core.typing import Any
from ..system import disk
from . import files
from .home import Home

MOST_BYTES = 256 << 20  # Of one answer, which is held in memory.
_CHECKSUM_BYTES = 32


def group_of(solver: str, workload_name: str) -> str:
    """The start of the names of the answers that `forget` removes together."""
    return f"{solver}-{files.digest(workload_name)}."


def _checksum(name: str, body: bytes) -> bytes:
    checksum = hashlib.sha256(name.encode())
    checksum.update(body)
    return checksum.digest()


def load(home: Home, name: str) -> tuple[dict[str, Any], dict[str, bytes]] | None:
    """What was noted about the answer, and its outputs. None if it is missing or damaged."""
    path = os.path.join(home.answers, name)
    try:
        with open(os.open(path, os.O_RDONLY | os.O_NONBLOCK), "rb") as file:
            checksum, body = file.read(_CHECKSUM_BYTES), file.read(2 * MOST_BYTES) or b""
    except OSError:
        return None
    if checksum != _checksum(name, body):
        return None
    if home.writable:
        with contextlib.suppress(OSError):
            os.utime(path)  # The least recently used go first.
    about, outputs = json.loads(body[: (start := body.index(b"\n") + 1)]), {}
    for output, size in about.pop("sizes").items():
        outputs[output], start = body[start : start + size], start + size
    return about, outputs


def save(home: Home, name: str, about: dict[str, Any], outputs: dict[str, bytes], room_bytes: int) -> None:
    """Then all answers together take at most `room_bytes`."""
    sizes = {output: len(content) for output, content in outputs.items()}
    body = b"".join([json.dumps(about | {"sizes": sizes}).encode(), b"\n", *outputs.values()])
    files.make_folder(home.answers)
    files.replace(os.path.join(home.answers, name), _checksum(name, body) + body)
    for path in sorted(home.paths(home.answers), key=files.changed_at, reverse=True):
        if (room_bytes := room_bytes - disk.disk_bytes(path)) < 0:
            disk.remove(path)
