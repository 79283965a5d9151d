"""The last optimal bases of each LP workload. They hold the names of the user's rows and columns, so they stay here.

A workload may mix several models. The size of a model's file tells them apart.
"""

import os

from ..system import disk
from .home import Home

LIKE_SIZE = 1.25  # Files within this factor of each other are taken for one model.
MOST_BYTES = 64 << 20  # Of all the starts. The oldest go first.


def nearest(home: Home, key: str, size: int) -> str:
    """The basis of a model of like size; empty if there is none."""
    return next(filter(None, map(home.read_or_none, _like(home, key, size))), "")


def save(home: Home, key: str, size: int, basis: str) -> None:
    path = os.path.join(home.starts, f"{key}.{size}.json")
    if 0 < len(basis) < MOST_BYTES / 2 and home.store(path, basis):
        for earlier in set(_like(home, key, size)) - {path}:
            disk.remove(earlier)


def of_workload(home: Home, key: str) -> dict[str, int]:
    """Their paths, with the sizes of their models."""
    names = (name for name in home.names(home.starts) if name.startswith(f"{key}."))
    return {os.path.join(home.starts, name): int(name.split(".")[1]) for name in names}


def _like(home: Home, key: str, size: int) -> list[str]:
    sizes = of_workload(home, key)
    like = (path for path in sizes if size / LIKE_SIZE <= sizes[path] <= size * LIKE_SIZE)
    return sorted(like, key=lambda path: abs(sizes[path] - size))
