"""The lines of cbc's log and solution file that its callers read. Each figure is the engine's own, or is left out."""

import os
import time
from collections.abc import Iterator

from ...core.typing import Any, Frozen
from .task import INFEASIBLE, INTEGER_INFEASIBLE, OPTIMAL, SAME_OBJECTIVE, STOPPED, UNBOUNDED, Result

NO_OBJECTIVE = 1e50  # Cbc's stand-in while it has no solution.


class Report(Frozen):
    result: Result
    objective: float | None
    sense: int
    is_mip: bool
    has_gap: bool  # The caller has allowed one.
    is_interrupted: bool
    began: float  # On the monotonic clock.

    def is_within_gap(self) -> bool:
        """Rather than optimal."""
        bound, objective = self.result.bound, self.objective or 0.0
        is_open = bound is not None and abs(objective - bound) > SAME_OBJECTIVE * max(1, abs(objective))
        return self.has_gap and self.result.status == OPTIMAL and is_open

    def headline(self) -> str:
        """Of the solution file."""
        words = self.result.status.capitalize()
        if self.result.status == STOPPED:
            words = "Stopped on ctrl-c" if self.is_interrupted else "Stopped on time"
            words += " (no integer solution - continuous used)" * (self.objective is None)
        missing = NO_OBJECTIVE if self.result.status == STOPPED else 0.0
        objective = missing if self.objective is None else self.objective + 0.0
        return f"{words}{' (within gap tolerance)' * self.is_within_gap()} - objective value {objective:.8f}"

    def lines(self) -> Iterator[str]:
        cpu_seconds, seconds = sum(os.times()[:4]), time.monotonic() - self.began
        if self.result.status == INTEGER_INFEASIBLE:
            yield "\nResult - Problem proven infeasible\n\nNo feasible solution found"
        elif self.result.status in (INFEASIBLE, UNBOUNDED):
            yield f"Problem is {self.result.status} - {seconds:.2f} seconds"
            yield f"\nResult - Linear relaxation {self.result.status}\n"
        elif not self.is_mip and self.result.status == OPTIMAL:
            iterations = self.result.effort[0] if self.result.effort else 0
            yield f"Optimal - objective value {self.objective:.8g}"
            yield f"Optimal objective {self.objective:.10g} - {iterations} iterations time {seconds:.3f}"
        else:
            yield from self._search_lines(seconds)
            yield from self._result_lines()
            yield f"Time (CPU seconds):             {cpu_seconds:.2f}\nTime (Wallclock seconds):       {seconds:.2f}\n"
        yield f"Total time (CPU seconds):       {cpu_seconds:.2f}   (Wallclock seconds):       {seconds:.2f}\n"

    def _search_lines(self, seconds: float) -> Iterator[str]:
        """Here cbc gives a maximum negated."""
        result, objective = self.result, NO_OBJECTIVE if self.objective is None else self.sense * self.objective
        if result.status == STOPPED and not self.is_interrupted:
            yield "Cbc0020I Exiting on maximum time"
        if result.effort:
            took = "took {} iterations and {} nodes ({:.2f} seconds)".format(*result.effort, seconds)
            if result.status == OPTIMAL:
                yield f"Cbc0001I Search completed - best objective {objective:.16g}, {took}"
            elif result.bound is not None:
                bound = self.sense * result.bound
                yield f"Cbc0005I Partial search - best objective {objective:.8g} (best possible {bound:.8g}), {took}"

    def _result_lines(self) -> Iterator[str]:
        result, objective = self.result, self.objective
        stop = "User ctrl-c" if self.is_interrupted else "Stopped on time limit"
        found = f"Optimal solution found{' (within gap tolerance)' * self.is_within_gap()}"
        yield f"\nResult - {found if result.status == OPTIMAL else stop}\n"
        yield "No feasible solution found" if objective is None else f"Objective value:                {objective:.8f}"
        if result.bound is not None and (result.status == STOPPED or self.is_within_gap()):
            yield f"{'Lower' if self.sense > 0 else 'Upper'} bound:                    {result.bound:.3f}"
            if objective is not None and result.bound:
                yield f"Gap:                            {(objective - result.bound) / abs(result.bound):.2f}"
        if result.effort:
            yield "Enumerated nodes:               {1}\nTotal iterations:               {0}".format(*result.effort)


def model_lines(highs: Any, is_lp_format: bool, has_statistics: bool) -> Iterator[str]:
    lp, elements = highs.getLp(), highs.getNumNz()
    if not is_lp_format:
        yield f"Problem {lp.model_name_} has {lp.num_row_} rows, {lp.num_col_} columns and {elements} elements"
    elif int(lp.sense_) < 0:
        yield " CoinLpIO::readLp(): Maximization problem reformulated as minimization"
    if has_statistics:
        kinds = zip(map(int, lp.integrality_), lp.col_lower_, lp.col_upper_, strict=False)
        integers = [(low, high) for is_integer, low, high in kinds if is_integer]
        costs = sum(bool(highs.getCol(column)[1]) for column in range(lp.num_col_))
        yield f"Original problem has {len(integers)} integers ({integers.count((0, 1))} of which binary)"
        yield f"Problem has {lp.num_row_} rows, {lp.num_col_} columns ({costs} with objective) and {elements} elements"
