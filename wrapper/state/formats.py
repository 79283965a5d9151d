"""The versions of the state's format, and how a file of an earlier one is brought up to date.

To change what is stored, add a step to `MIGRATIONS`, and a sample of the new format to `tests/states`. That goes for
a new field in a plan too: a live plan can be made again, but one in a named snapshot cannot.
"""

from collections.abc import Callable

from ..core.typing import Any

# Step N takes a file's path and its content in format N + 1, and gives its content in the next.
MIGRATIONS: list[Callable[[str, Any], Any]] = []


def current() -> int:
    return len(MIGRATIONS) + 1


def migrate(path: str, content: Any, version: int) -> Any:
    for step in MIGRATIONS[version - 1 :]:
        content = step(path, content)
    return content
