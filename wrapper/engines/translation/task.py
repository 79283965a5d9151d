"""What an engine is asked to solve, and what it gives back."""

from ...core.shapes import Configuration, Solver
from ...core.typing import Any, Frozen

OPTIMAL, INFEASIBLE, UNBOUNDED, STOPPED = "optimal", "infeasible", "unbounded", "stopped"
INTEGER_INFEASIBLE = "integer infeasible"  # But the relaxation has a solution.
SAME_OBJECTIVE = 1e-9  # Relative.


class Declined(Exception):
    """This engine cannot solve this model exactly. That is no fault, and another takes its lane."""


class Task(Frozen):
    highs: Any  # It holds the model, as cbc reads it.
    solver: Solver
    binary: list[str]  # Empty for a library.
    configuration: Configuration
    folder: str  # For the engine's own files.
    deadline: float  # On the monotonic clock.
    relative_gap: float
    absolute_gap: float
    threads: int
    start: list[float] | None  # The caller's solution to start from.
    is_interrupted: Any  # Call it to ask whether SIGINT has come.


class Result(Frozen):
    status: str
    values: list[float] | None = None  # Of the columns, if there is a solution.
    bound: float | None = None  # In the model's own sense, with its constant.
    effort: tuple[int, int] | None = None  # Iterations and nodes, if the engine tells them.
