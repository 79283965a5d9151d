"""The one file format of the state folder: JSON with a format version and a checksum, replaced by rename.

A file whose name ends in `.gz` is that, compressed.
"""

import contextlib
import json
import os
import zlib

from ..core.typing import Any
from ..system import disk
from . import formats

DRAFT = ".draft"
_GZIP = 31
MOST_UNPACKED_BYTES = 256 << 20


class Damaged(Exception):
    """The file is not as it was written."""


class TooNew(Exception):
    """A later release wrote the file. It must be left as it is."""


def digest(value: object) -> str:
    return f"{zlib.crc32(json.dumps(value, sort_keys=True).encode()):08x}"


def _head(body: bytes, version: int) -> bytes:
    return b'{"format":%d,"crc32":"%08x","body":' % (version, zlib.crc32(body))


def read(path: str | os.PathLike[str]) -> Any:
    # A FIFO in a file's place must not block the call.
    with open(os.open(path, os.O_RDONLY | os.O_NONBLOCK), "rb", buffering=0) as file:
        content = file.read() or b""
    if os.fspath(path).endswith(".gz"):
        with contextlib.suppress(zlib.error):
            content = zlib.decompressobj(_GZIP).decompress(content, MOST_UNPACKED_BYTES)
    for version in range(formats.current(), 0, -1):
        body = content[len(_head(b"", version)) : -2]
        if content == _head(body, version) + body + b"}\n":
            return formats.migrate(os.fspath(path), json.loads(body), version)
    with contextlib.suppress(ValueError, TypeError, KeyError):
        if json.loads(content)["format"] > formats.current():
            raise TooNew(path)
    raise Damaged(path)


def read_or_none(path: str) -> Any:
    """For files that can be made again."""
    try:
        return read(path)
    except OSError, Damaged, TooNew:
        return None


def make_folder(path: str) -> None:
    """Unlike `os.makedirs`, make the missing parents private too."""
    if path and not os.path.isdir(path):
        make_folder(os.path.dirname(path))
        with contextlib.suppress(FileExistsError):
            os.mkdir(path, 0o700)
            give_to_owner(path)


def give_to_owner(path: str) -> None:
    """What root makes in another user's folder, as under sudo, is that user's. Else it would block their learning."""
    if os.geteuid() == 0 and (folder := os.stat(os.path.dirname(path) or ".")).st_uid:
        with contextlib.suppress(OSError):
            os.chown(path, folder.st_uid, folder.st_gid, follow_symlinks=False)


def draft_of(path: str) -> str:
    return f"{path}.{os.urandom(4).hex()}{DRAFT}"


def write(path: str, value: object, durable: bool = False) -> None:
    make_folder(os.path.dirname(path))
    replace(path, encode(value, path), durable)


def encode(value: object, name: str) -> bytes:
    body = json.dumps(value, separators=(",", ":")).encode()
    content = _head(body, formats.current()) + body + b"}\n"
    return zlib.compress(content, 1, _GZIP) if name.endswith(".gz") else content


def replace(path: str, content: bytes, durable: bool = False, mode: int = 0o600) -> None:
    """A reader finds the old content or the new, whenever the writer is killed."""
    draft = draft_of(path)
    try:
        with open(os.open(draft, os.O_WRONLY | os.O_CREAT | os.O_EXCL, mode), "wb") as file:
            file.write(content)
            if durable:
                file.flush()
                os.fsync(file.fileno())
        give_to_owner(draft)
        os.replace(draft, path)
    except BaseException:
        disk.remove(draft)
        raise


def changed_at(path: str) -> float:
    """By the file system's clock, which hosts that share it have in common; 0 if it is gone."""
    try:
        return os.lstat(path).st_mtime
    except OSError:
        return 0.0
