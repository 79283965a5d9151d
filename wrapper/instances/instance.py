"""What every instance format provides."""

import math
from collections.abc import Iterable, Iterator

from ..core.shapes import Features, Scales

MOST_BYTES = 4 << 30  # Of text. Larger instances go to the real solver.
CHECKED_BYTES_PER_SECOND = 25 << 20
DUALS = b"\0"  # In the solution of an LP, this comes between the primal values and the duals.


def with_duals(primal: bytes, duals: Iterable[bytes]) -> bytes:
    """The solution of an LP, from the text of each row's dual."""
    from array import array

    return primal + DUALS + array("d", map(float, duals)).tobytes()


class Unreadable(Exception):
    """We cannot be sure to read the file, or a solution, as the solver meant it."""


class Content:
    """A whole instance in memory. It lives in the inspector's process, where numpy may be loaded."""

    def scales(self) -> Scales:
        return {"span": 1.0, "magnitude": 0.0, "resolution": math.inf, "has_general_integers": False, "sense": 1}

    def features(self) -> Features:
        raise NotImplementedError

    def feature_groups(self, size: str) -> Iterator[tuple[str, Features]]:
        """One of Hutter and Hamadi's sets. They define these for SAT; other formats have those of the whole model."""
        yield "structure", self.features()

    def feature_set(self, size: str) -> Features:
        return {name: value for _, group in self.feature_groups(size) for name, value in group.items()}

    def check(self, solution: bytes, objective: float | None = None) -> bool:
        """Whether it solves the instance, and has the objective value that the solver claims, if any."""
        raise NotImplementedError


class Instance:
    """What a bounded look at the file shows, with the standard library alone."""

    features: Features
    comments = b""
    is_strict = False  # Then a file that any solver might refuse is `Unreadable`.
    reads_as_cbc = False  # Whichever engine solves it.
    is_lp = False  # Then an optimum must be proved by its duals, and a model with integers is `Unreadable`.
    sense = 0  # Where the command line overrules the file: 1 to minimise, -1 to maximise.
    size = 0  # Of its text, in bytes.
    lane_bytes = 0  # A guess at the memory that one solver process will need.
    check_seconds = 0.0  # Likewise, at the time that a check takes.

    def looks_continuous(self) -> bool:
        """Whether it seems to have no integer variables."""
        return False

    def needs_inspector(self) -> bool:
        """Otherwise `check` is quick enough to run in the call's own process."""
        return True

    def check(self, solution: bytes) -> bool:
        raise NotImplementedError

    def load(self) -> Content:
        raise NotImplementedError
