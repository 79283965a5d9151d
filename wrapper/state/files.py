"""The one file format of the state folder: JSON with a format version and a checksum, replaced by rename."""

from __future__ import annotations

import contextlib
import json
import os
import zlib

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

FORMAT = 1


class Damaged(Exception):
    """The file is not as it was written."""


class TooNew(Exception):
    """A later release wrote the file. It must be left as it is."""


def digest(value: object) -> str:
    return f"{zlib.crc32(json.dumps(value, sort_keys=True).encode()):08x}"


def _head(body: bytes) -> bytes:
    return b'{"format":%d,"crc32":"%08x","body":' % (FORMAT, zlib.crc32(body))


def read(path: str) -> Any:
    # A FIFO in a file's place must not block the call.
    with open(os.open(path, os.O_RDONLY | os.O_NONBLOCK), "rb", buffering=0) as file:
        content = file.read() or b""
    body = content[len(_head(b"")) : -2]
    if content == _head(body) + body + b"}\n":
        return json.loads(body)
    with contextlib.suppress(ValueError, TypeError, KeyError):
        if json.loads(content)["format"] > FORMAT:
            raise TooNew(path)
    raise Damaged(path)


def read_or_none(path: str) -> Any:
    """For files that can be made again."""
    try:
        return read(path)
    except (OSError, Damaged, TooNew):
        return None


def make_folder(path: str) -> None:
    """Unlike `os.makedirs`, make the missing parents private too."""
    if not os.path.isdir(path):
        make_folder(os.path.dirname(path))
        with contextlib.suppress(FileExistsError):
            os.mkdir(path, 0o700)


def write(path: str, value: object, durable: bool = False) -> None:
    body = json.dumps(value, separators=(",", ":")).encode()
    make_folder(os.path.dirname(path))
    draft = f"{path}.{os.urandom(4).hex()}.draft"
    try:
        with open(os.open(draft, os.O_WRONLY | os.O_CREAT | os.O_EXCL, 0o600), "wb") as file:
            file.write(_head(body) + body + b"}\n")
            if durable:
                file.flush()
                os.fsync(file.fileno())
        os.replace(draft, path)
    except BaseException:
        with contextlib.suppress(OSError):
            os.unlink(draft)
        raise


def names(folder: str) -> list[str]:
    try:
        return sorted(os.listdir(folder))
    except OSError:
        return []
