"""A stand-in for the CPLEX Interactive Optimizer, on IBM's Python API, which has the engine but no command line.

It runs what PuLP and Pyomo send, with the summary lines that they parse. Any other command ends it, by name: going on
without it could solve another problem than the one that was asked.
"""

import sys
import time
from collections.abc import Iterator

import cplex

from ...core.exits import StepAside
from ...system import process
from .cplex_script import MODELS, SOLVES, Step, steps
from .script import keyword

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any, TextIO

PROMPT = "CPLEX> "
_STOPS = {105: "Node limit exceeded", 107: "Time limit exceeded", 111: "Memory limit exceeded", 113: "Aborted"}
_METHODS = {1: "Primal simplex", 2: "Dual simplex", 3: "Network", 4: "Barrier"}
_FORCED_METHODS = {"primopt": 1, "tranopt": 2, "baropt": 4}


class Unsupported(Exception):
    """The command is beyond this runner."""


class Screen:
    """Writes to stdout and to the log file."""

    def __init__(self) -> None:
        self._log: TextIO | None = None

    def log_to(self, path: str) -> None:
        try:
            self._log = None if path == "*" else open(path, "a", errors="surrogateescape")  # noqa: SIM115
        except OSError:
            self._log = None
            print(f"Warning:  Can't open file '{path}' for logging.")

    def write(self, text: str) -> None:
        for stream in filter(None, (sys.stdout, self._log)):
            stream.write(text)
            stream.flush()

    def flush(self) -> None:
        """The API calls this; `write` has done it."""


class Runner:
    def __init__(self) -> None:
        self._screen = Screen()
        self._model = model = cplex.Cplex()
        for channel in (model.set_log_stream, model.set_results_stream, model.set_warning_stream):
            channel(self._screen)
        model.set_error_stream(None)  # Each error also comes as an exception.
        self._has_problem = False
        self._screen.log_to("cplex.log")
        print(f"solver-auto's command runner on the IBM(R) ILOG(R) CPLEX(R) library {model.get_version()}\n")

    def _say(self, text: str) -> None:
        self._screen.write(text + "\n")

    def run(self, step: Step) -> None:
        try:
            if step.verb == "read":
                self._read(step.words[1], step.kind())
            elif step.sets_log():
                self._screen.log_to(step.words[2])
                self._say(f"Logfile '{step.words[2]}' open.")
            elif step.verb == "set":
                self._set(step.words[1:-1], step.words[-1])
            elif step.verb is None:
                raise Unsupported
            elif step.verb in ("quit", "yes"):  # We overwrite without asking.
                pass
            elif not self._has_problem:
                self._say("No problem exists.")
            elif step.verb in SOLVES and not step.words[1:]:
                self._solve(step.verb)
            elif step.verb == "write":
                self._write(step.words[1], step.kind())
            elif step.verb == "change" and keyword(step.words[1], "Problem"):
                self._change(keyword(step.words[2], "Fixed Lp"))
            elif step.verb == "display" and len(step.words) > 2:
                self._display(keyword(step.words[1], "Problem SOlution"), step.words[2:])
            else:
                raise Unsupported
        except cplex.exceptions.CplexError as error:
            self._say(str(error).strip())

    def _read(self, path: str, kind: str) -> None:
        model, began = self._model, time.monotonic()
        if kind in MODELS:
            self._has_problem = False
            model.read(path, kind)
            self._has_problem = True
            self._say(f"Problem '{path}' read.\nRead time = {time.monotonic() - began:.2f} sec.")
            return
        readers = {
            "mst": model.MIP_starts.read,
            "sol": model.start.read_start,
            "bas": model.start.read_basis,
            "ord": model.order.read,
            "prm": model.parameters.read_file,
        }
        if kind not in readers:
            raise Unsupported
        readers[kind](path)
        self._say(f"File '{path}' read.")

    def _set(self, path: list[str], text: str) -> None:
        node: Any = self._model.parameters
        for word in map(str.lower, path):
            names = [name for name in vars(node) if name.startswith(word) and not name.startswith("_")]
            if word not in names and len(names) != 1:
                raise Unsupported
            node = getattr(node, word if word in names else names[0])
        if not hasattr(node, "default"):
            raise Unsupported
        try:
            node.set(node.type()(float({"y": "1", "n": "0"}.get(text[:1].lower(), text))))
        except ValueError, TypeError, cplex.exceptions.CplexError:
            raise Unsupported from None
        self._say(f"New value for {node.help()}: {text}")

    def _is_mip(self) -> bool:
        return self._model.problem_type[self._model.get_problem_type()] in ("MILP", "MIQP", "MIQCP")

    def _solve(self, verb: str) -> None:
        model, began = self._model, time.monotonic()
        if verb != "optimize" and self._is_mip() != (verb == "mipopt"):
            self._say("Not available for this type of problem. Use 'optimize'.")
            return
        if verb in _FORCED_METHODS:
            model.parameters.lpmethod.set(_FORCED_METHODS[verb])
        model.solve()
        progress = model.solution.progress
        self._say("\n" + (self._mip_summary() if self._is_mip() else self._lp_summary()))
        nodes = f"  Nodes = {progress.get_num_nodes_processed()}" if self._is_mip() else ""
        iterations = progress.get_num_iterations() if model.solution.get_solution_type() or self._is_mip() else 0
        self._say(f"Solution time = {time.monotonic() - began:7.2f} sec.  Iterations = {iterations}{nodes}\n")

    def _mip_summary(self) -> str:
        solution = self._model.solution
        status, text = solution.get_status(), solution.get_status_string().capitalize()
        if not solution.is_primal_feasible():
            return f"MIP - {text}" + (":" if status == solution.status.MIP_unbounded else ".")
        if status in _STOPS or "limit" in text:
            text = f"{_STOPS.get(status, text)}, integer feasible"
        objective, bound = solution.get_objective_value(), solution.MIP.get_best_objective()
        summary = f"MIP - {text}:  Objective = {objective: .10e}"
        if status != solution.status.MIP_optimal:
            gap = f"{abs(bound - objective):g}, {100 * solution.MIP.get_mip_relative_gap():.2f}%"
            summary += f"\nCurrent MIP best bound = {bound: .10e} (gap = {gap})"
        return summary

    def _lp_summary(self) -> str:
        solution = self._model.solution
        text = solution.get_status_string().capitalize()
        if not solution.get_solution_type():
            # Presolve knows only that the dual is infeasible, whatever status the library settles on.
            return f"Presolve - {'Unbounded or infeasible' if text == 'Unbounded' else text}."
        method = _METHODS.get(solution.get_method(), "Dual simplex")
        return f"{method} - {text}:  Objective = {solution.get_objective_value(): .10e}"

    def _write(self, path: str, kind: str) -> None:
        model = self._model
        if kind in MODELS:
            model.write(path, kind)
            what = "Problem"
        elif kind == "sol":
            model.solution.write(path)
            what = "Incumbent solution" if self._is_mip() else "Solution"
        elif kind in ("mst", "prm"):
            (model.MIP_starts.write if kind == "mst" else model.parameters.write_file)(path)
            what = "MIP start" if kind == "mst" else "Parameters"
        else:
            raise Unsupported
        self._say(f"{what} written to file '{path}'.")

    def _change(self, kind: str | None) -> None:
        model = self._model
        if kind is None:
            raise Unsupported
        fixed = "fixed_MIQP" if model.get_problem_type() == model.problem_type.MIQP else "fixed_MILP"
        model.set_problem_type(getattr(model.problem_type, fixed if kind == "fixed" else "LP"))
        self._say(f"Problem is now {'a fixed problem' if kind == 'fixed' else 'a linear program'}.")

    def _display(self, subject: str | None, words: list[str]) -> None:
        model, what = self._model, keyword(words[0], "STats Objective Variables")
        if (subject, what) == ("problem", "stats"):
            self._say(str(model.get_stats()))
        elif (subject, what) == ("solution", "objective"):
            self._say(self._mip_summary() if self._is_mip() else self._lp_summary())
        elif (subject, what) == ("solution", "variables") and words[1:] in (["-"], ["*"]):
            pairs = zip(model.variables.get_names(), model.solution.get_values(), strict=True)
            rows = (f"{name:<24}{value:14.6f}" for name, value in pairs if value)
            self._say("\n".join(["Variable Name           Solution Value", *rows, "All other variables are 0."]))
        else:
            raise Unsupported


def _prompted(lines: Iterator[str]) -> Iterator[str]:
    while True:
        print(PROMPT, end="", flush=True)
        if (line := next(lines, None)) is None:
            return
        yield line


def main(arguments: list[str]) -> str | None:
    """Returns the complaint to exit with, if there is one."""
    process.restore_signals()
    if arguments[:1] == ["-c"]:
        lines: Iterator[str] = iter(arguments[1:])
    elif arguments[:1] == ["-f"] and len(arguments) == 2:
        try:
            with open(arguments[1], errors="surrogateescape") as file:
                lines = iter(file.readlines())
        except OSError as error:
            return f"cplex-auto: {error}"
    elif not arguments:
        lines = sys.stdin
    else:
        return 'usage: cplex-auto [-c "COMMAND"... | -f FILE]; without either, commands are read from stdin'
    runner = Runner()
    try:
        for step in steps(_prompted(lines)):
            runner.run(step)
    except StepAside as error:
        return f"cplex-auto: the {error}"
    except Unsupported:
        return f"cplex-auto: cannot run '{' '.join(step.words)}' without IBM's Interactive Optimizer"
    print()
    return None


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
