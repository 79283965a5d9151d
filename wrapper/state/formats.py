"""The versions of the state's format, and how a file of an earlier one is brought up to date.

To change what is stored, add a step to `MIGRATIONS`, and a sample of the new format to `tests/states`. A plan needs no
step, as it is derived: one of another shape is ignored, and made again.
"""

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any

# Step N takes a file's path and its content in format N + 1, and gives its content in the next.
MIGRATIONS: list[Callable[[str, Any], Any]] = []

_BRIEFING = "calls tried yardstick"
PLAN_FIELDS = {
    "model": f"{_BRIEFING} basis level paces errors idle_seconds spread own_races confirming entries neighbours"
    " quarantined_presets standings winners winning_configurations deep_seconds deep_saving solo_cost safe_seconds",
    "leaderboard": f"{_BRIEFING} pool",
    "regression": f"{_BRIEFING} candidates fits",
}


def current() -> int:
    return len(MIGRATIONS) + 1


def migrate(path: str, content: Any, version: int) -> Any:
    for step in MIGRATIONS[version - 1 :]:
        content = step(path, content)
    return content


def is_plan(content: Any, method: str) -> bool:
    return isinstance(content, dict) and content.keys() >= {*PLAN_FIELDS[method].split()}
