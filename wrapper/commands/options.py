"""The parts of a command line that several commands have."""

import codecs
import os
import re
import sys
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import click

from ..call.config import load_settings
from ..core.exits import Mistake
from ..core.settings import Settings
from ..engines.discovery import solver_names
from .printing import complain

SUFFIXES = {"cnf": r"\.(cnf|dimacs)(\.(gz|bz2|xz|lzma))?$", "mip": r"\.(lp|mps|sav|cip)(\.(gz|bz2))?$"}
MOST_LIST_BYTES = 64 << 20
_UNITS = {"": 1, "s": 1, "sec": 1, "m": 60, "min": 60, "h": 3600, "d": 86400}


class Passing(click.Command):
    """What follows `--` is the solver's, and reaches the command as `passed`."""

    def parse_args(self, context: click.Context, words: list[str]) -> list[str]:
        end = words.index("--") if "--" in words else len(words)
        rest = super().parse_args(context, words[:end])
        context.params["passed"] = words[end + 1 :]
        return rest

    def collect_usage_pieces(self, context: click.Context) -> list[str]:
        return [*super().collect_usage_pieces(context), "[-- SOLVER ARGUMENTS]"]


def subcommand(example: str, is_passing: bool = False) -> Callable[[Callable[..., Any]], click.Command]:
    return click.command(cls=Passing if is_passing else click.Command, epilog=f"\b\nExample: {example}")


class SolverName(click.ParamType):  # type: ignore[type-arg, unused-ignore]
    name = "solver"

    def convert(self, value: Any, parameter: click.Parameter | None, context: click.Context | None) -> str:
        known = {name.lower(): name for name in solver_names()}
        if (name := known.get(value.lower().removesuffix("-auto"))) is None:
            self.fail(f"{value!r} is none of {', '.join(known.values())}; `solver-auto profile new` adds a solver")
        return name

    def shell_complete(self, context: click.Context, parameter: click.Parameter, start: str) -> list[Any]:
        from click.shell_completion import CompletionItem

        return [CompletionItem(name) for name in solver_names() if name.startswith(start)]


solver_argument = click.argument("solver", type=SolverName())
files_argument = click.argument("files", nargs=-1, type=click.Path(path_type=Path, allow_dash=True, readable=False))
json_option = click.option("--json", "as_json", is_flag=True, help="Print JSON.")
workload_option = click.option("--workload", metavar="NAME", help="Instead of the workload name in the settings.")
only_workload_option = click.option("--workload", metavar="NAME", help="Only the calls with this workload name.")
jobs_option = click.option("-j", "--jobs", type=click.IntRange(1, 4096), help="Solves at once. Default: one a core.")
scheduler_option = click.option("--scheduler", metavar="ADDRESS", help="Run on the workers of this Dask scheduler.")


def budget(context: click.Context, parameter: click.Parameter, text: str | None) -> float | None:
    if text is None:
        return None
    part = r"(\d{1,7}(?:\.\d+)?) ?(sec|min|[smhd]?) ?"
    parts = re.findall(part, text.lower()) if re.fullmatch(f"(?:{part}){{1,4}}", text.strip().lower()) else []
    if (seconds := sum(float(number) * _UNITS[unit] for number, unit in parts)) < 1:
        raise click.BadParameter("give a second or more, as in 90s, 10m or 1h30m")
    return seconds


def settings_now(workload: str | None = None, to_write: bool = False) -> Settings:
    settings = load_settings(dict(os.environ))
    for problem in settings.problems:
        complain(problem)
    if settings.problems:
        raise Mistake("until this is mended, every call goes straight to the real solver")
    if to_write and settings.home != settings.live_home:
        raise Mistake("a snapshot does not change; unset SOLVER_AUTO_SNAPSHOT")
    settings.workload = settings.workload if workload is None else workload
    return settings


def instances(given: Sequence[Path], instance_format: str, skipping: Path | None = None) -> list[Path]:
    """Each file once. A folder stands for the instances below it, and `-` for a list on stdin."""
    listed = [one for path in given for one in (_listed_on_stdin() if str(path) == "-" else [path])]
    found, skipped = [], skipping and skipping.resolve()
    for path in listed:
        if not path.is_dir():
            found.append(path)
            continue
        for inner in sorted(path.rglob("*")):
            is_hidden = any(part.startswith(".") for part in inner.relative_to(path).parts)
            is_instance = re.search(SUFFIXES[instance_format], inner.name, re.IGNORECASE) and inner.is_file()
            if is_instance and not is_hidden and not (skipped != path.resolve() and skipped in inner.resolve().parents):
                found.append(inner)
    return [*{path.resolve(): path for path in reversed(found)}.values()][::-1]


def _listed_on_stdin() -> list[Path]:
    if len(content := sys.stdin.buffer.read(MOST_LIST_BYTES + 1)) > MOST_LIST_BYTES:
        raise Mistake(f"the list on stdin is over {MOST_LIST_BYTES >> 20} MiB; give it in parts")
    is_utf16 = content.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))  # As PowerShell and Notepad save it.
    text = content.decode("utf-16", "replace") if is_utf16 else content.decode("utf-8-sig", "surrogateescape")
    lines = text.split("\0") if "\0" in text else re.split(r"\r\n|\r|\n", text)
    # Wide text without a mark falls into single characters, among them `.` and `/`.
    if "\0" in text and sum(len(line) < 2 for line in lines[:-1]) > len(lines) / 2:
        raise Mistake("the list on stdin is not plain text; save it as UTF-8")
    return [Path(line if os.path.lexists(line) else line.strip()) for line in lines if line.strip()]
