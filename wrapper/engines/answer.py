"""What a lane that has ended says about the instance, and what the judge made of that."""

from ..core.shapes import Outcome
from ..core.typing import Frozen

SOLVED = "solved"  # It has a model or an optimum, which can be checked.
UNSATISFIABLE = "unsatisfiable"
NO_OPTIMUM = "infeasible or unbounded"  # Unlike UNSATISFIABLE, this rests on floating point.
STOPPED = "stopped"  # It gave up, at a limit or on a signal.
REFUSED = "refused"  # Its licence did not let it solve.
FAILED = "failed"
DECLINED = "declined"  # This engine does not take this model. Its lane ends with the following code.
DECLINED_CODE = 125
KILLED = "killed"  # Of a call: its caller gave up on it.
ANSWERS = (SOLVED, UNSATISFIABLE, NO_OPTIMUM)


class Answer(Frozen):
    """An engine reads the first four fields from a lane's files. It needs no process, so it could be stored."""

    status: str
    objective: float | None = None  # Of the incumbent, as the solver reports it.
    bound: float | None = None
    exit_code: int | None = None  # The caller's due. An engine sets it only where our additions have changed it.
    folder: str = ""  # With its logs and its copy of each output.
    verdict: Outcome = "lost"
    holds: bool | None = None  # Whether its solution passed the check; None if there was none, or it could not tell.
    is_blamed: bool = False  # It lied or failed where another lane showed that the solve was possible.
