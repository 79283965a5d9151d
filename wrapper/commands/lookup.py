"""From a solver's name to its binary, its configurator, and what has been learned about it."""

import contextlib
import os
import tempfile
from collections.abc import Iterator, Sequence
from pathlib import Path
from random import Random

from ..call.configurator import Configurator
from ..call.frontend import open_frontend
from ..core.exits import Mistake, StepAside
from ..core.settings import Settings
from ..core.shapes import Snapshot
from ..engines.discovery import PORTFOLIOS, find_binary, not_found, profile_path
from ..engines.engine import Engine, dialect
from ..engines.profile import read_profile
from ..engines.request import open_request
from ..jobs.job import INSTANCE, Job
from ..state import kept, snapshots
from ..state.home import Home
from ..system.intake import Intake
from .options import instances


def home_of(settings: Settings) -> Home:
    return Home(settings.home, settings.mode == "learn")


def dialect_of(solver: str) -> type[Engine]:
    return dialect(PORTFOLIOS.get(solver) or read_profile(profile_path(solver))["dialect"])


def arguments_for(kind: type[Engine], path: Path, passed: Sequence[str]) -> list[str]:
    """The user's arguments are the whole command line if they say where the instance goes, and otherwise options."""
    name = os.path.join(".", path) if str(path).startswith("-") else str(path)
    try:
        if any(INSTANCE in word for word in passed):
            return [word.replace(INSTANCE, name) for word in passed]
        return kind.arguments_for(name, passed)
    except StepAside as reason:
        raise Mistake(f"{path}: {reason}; rename it") from None


def jobs_for(solver: str, files: Sequence[Path], passed: list[str], settings: Settings) -> list[tuple[str, Job]]:
    """With their names. Without files, the calls that have been kept."""
    kind, jobs = dialect_of(solver), []
    for path in instances(files, kind.instance_format):
        if not path.is_file():
            raise Mistake(f"{path} is not a file or a folder")
        jobs.append((str(path), Job(solver, arguments_for(kind, path, passed), {})))
    if not files:
        calls = kept.calls(kept.folder_of(home_of(settings), solver, settings.workload))
        jobs = [
            (os.path.basename(folder), Job(solver, words, {}, folder, kept.STDIN)) for folder, words in calls.items()
        ]
    if not jobs:
        raise Mistake("there are no instances; name some, or have calls keep theirs with SOLVER_AUTO_KEEP=20")
    return jobs


def frontend_for(solver: str, intake: Intake, settings: Settings) -> Engine:
    if not (binary := find_binary(solver, settings, intake.environment)):
        raise Mistake(not_found(solver, settings))
    return open_frontend(solver, binary, intake, settings, home_of(settings))


def configurator_for(
    solver: str, path: Path, passed: Sequence[str], settings: Settings, may_start_warm: bool = False
) -> Configurator:
    if not path.is_file():
        raise Mistake(f"{path} is not a file")
    intake = Intake(arguments_for(dialect_of(solver), path, passed), dict(os.environ), "")
    try:
        frontend = frontend_for(solver, intake, settings)
        if not frontend.instance:
            raise StepAside("unsupported arguments")
        return Configurator(open_request(frontend), settings, home_of(settings), may_start_warm=may_start_warm)
    except StepAside as reason:
        raise Mistake(
            f"such a call goes straight to the real {solver} ({reason}); check the file and options"
        ) from None


@contextlib.contextmanager
def sample_configurator(
    solver: str, settings: Settings, options: Sequence[str] = (), is_lp: bool = False
) -> Iterator[Configurator]:
    """For what does not depend on an instance. Paths in the options must be absolute."""
    kind = dialect_of(solver)
    with tempfile.TemporaryDirectory() as folder, contextlib.chdir(folder):
        (sample := Path(kind.sample_name)).write_text(kind.lp_sample if is_lp else kind.sample)
        yield configurator_for(solver, sample, options, settings)


def catch_up(settings: Settings) -> Home:
    """Learn from the records that are waiting, where we may."""
    if (home := home_of(settings)).writable and snapshots.pending(home):
        from ..learner.fold import fold

        fold(home, Random())
    return home


def main_workload(solver: str, settings: Settings, home: Home, latest: bool = False) -> Snapshot | None:
    """Among those with the workload name and the strategy of the settings: the one with most records, or the latest."""
    found: list[Snapshot] = snapshots.of_solver(home, solver, settings.workload)
    ours = (one for one in found if one["workload"]["strategy"] == settings.strategy and one["best"])
    return max(ours, key=lambda one: 0 if latest else one["calls"], default=None)


def learned(solver: str, settings: Settings) -> Snapshot:
    if not (snapshot := main_workload(solver, settings, catch_up(settings))):
        home = home_of(settings)
        found = filter(None, (snapshots.view(home, key).snapshot for key in snapshots.keys(home, solver)))
        if names := sorted({repr(one["workload"]["name"]) for one in found} - {repr(settings.workload)}):
            raise Mistake(f"{solver} has the workloads {', '.join(names)}; name one with --workload")
        raise Mistake(f"nothing has been learned about {solver} yet; run {solver}-auto, or `solver-auto tune {solver}`")
    return snapshot
