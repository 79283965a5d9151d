"""Keep an executor's workers busy: this machine's cores, or a Dask cluster that shares no files with it."""

import contextlib
import logging
import os
import signal
from collections.abc import Callable, Iterator
from concurrent.futures import FIRST_COMPLETED, Executor, Future, ThreadPoolExecutor, wait
from dataclasses import replace
from pathlib import Path
from typing import Any

from ..core.exits import Mistake
from ..core.settings import Settings
from ..engines.discovery import PORTFOLIOS, solver_names
from ..state import snapshots
from ..state.home import Home
from ..state.waking import wake_learner
from ..system import machine
from ..system.parcel import Parcel
from .job import RETURNED, Done, Job, perform

OUT = "\0"  # In a job's arguments: the path of its stdout, without the suffix. No file has this in its name.
MOST_SENT_BYTES = 1 << 30  # A job's files pass through the scheduler's memory.
LENT_PLANS = 3  # Each goes along with every job.
CONNECT_SECONDS = 10  # A wrong address is reported soon.


class Workers:
    def __init__(self, executor: Executor, slots: Callable[[], int], settings: Settings) -> None:
        self._executor, self.slots = executor, slots
        self.home = Home(settings.home, settings.mode == "learn")
        # A width of more than one is left to the load, so that lanes take only the cores that would idle.
        self._settings: dict[str, Any] = {name: getattr(settings, name) for name in ("mode", "workload", "strategy")}
        self._settings["lanes"] = 1 if settings.lanes == 1 else None

    def run[Tag](
        self, jobs: Iterator[tuple[Tag, Job, str]], on_tick: Callable[[], None] = lambda: None
    ) -> Iterator[tuple[Tag, Done]]:
        """A job is made only when a worker is free, so that it has the latest plan. Its text stands for `OUT`."""
        running: dict[Future[Done], tuple[Tag, Job, str]] = {}
        while True:
            slots = self.slots()
            while len(running) < slots and (item := next(jobs, None)):
                try:
                    running[self._executor.submit(perform, self._sent(*item[1:]))] = item
                except OSError as error:
                    yield item[0], Done({"error": str(error)})
            if not running:
                return
            for future in wait(running, 1, FIRST_COMPLETED).done:
                tag, job, stem = running.pop(future)
                try:
                    done = self._received(future.result(), job, stem)
                except Exception as error:  # An executor passes on whatever went wrong on its worker.
                    done = Done({"error": f"{type(error).__name__}: {error}"})
                yield tag, done
            on_tick()

    def _sent(self, job: Job, stem: str) -> Job:
        arguments = [word.replace(OUT, stem) for word in job.arguments]
        return replace(job, arguments=arguments, settings=self._settings | {"home": self.home.path} | job.settings)

    def _received(self, done: Done, job: Job, stem: str) -> Done:
        return done


class ClusterWorkers(Workers):
    """Files and plans travel with each job, and records come back with its result: once, even if it ran twice."""

    def _sent(self, job: Job, stem: str) -> Job:
        arguments = [word.replace(OUT, os.path.join(RETURNED, os.path.basename(stem))) for word in job.arguments]
        parcel = Parcel(arguments, job.script(), job.folder)
        if sum(map(os.path.getsize, parcel.sources.values())) > MOST_SENT_BYTES:
            raise OSError(
                f"its files are over {MOST_SENT_BYTES >> 30} GiB, too much to send; run it without a scheduler"
            )
        inputs = {name: Path(source).read_bytes() for name, source in parcel.sources.items()}
        return Job(
            job.solver,
            parcel.arguments,
            self._settings | {"keep": 0, "race_log": "", "reuse_bytes": 0} | job.settings,
            stdin=".stdin",
            stdout=os.path.join(RETURNED, ".stdout"),
            stderr=os.path.join(RETURNED, ".stderr"),
            trial=job.trial,
            inputs=inputs | {".stdin": Path(job.folder, job.stdin).read_bytes()},
            lent=self._lent(job.solver),
        )

    def _lent(self, solver: str) -> dict[str, bytes]:
        home, lent = self.home, {}
        for name in [*solver_names(), "cpsat"] if solver in PORTFOLIOS else [solver]:
            plans = map(home.plan_path, snapshots.keys(home, name)[:LENT_PLANS])
            for path in (home.steering_path(name, self._settings["workload"]), *plans):
                with contextlib.suppress(OSError):
                    lent[os.path.relpath(path, home.path)] = Path(path).read_bytes()
        return lent

    def _received(self, done: Done, job: Job, stem: str) -> Done:
        for name, content in done.outputs.items():
            beside = os.path.join(os.path.dirname(stem), os.path.basename(name))
            Path({".stdout": job.stdout, ".stderr": job.stderr}.get(name, beside)).write_bytes(content)
        for solver in filter(None, done.receipt.get("solvers", ())):
            if not os.path.exists(path := self.home.cache_path(os.path.basename(solver["id"]))):
                self.home.store(path, solver)
        for record in done.receipt.get("records", ()):
            self.home.add_record(record)
        if "aside" in done.receipt:
            self.home.count_aside(job.solver, done.receipt["aside"])
        if not job.trial:
            wake_learner(self.home)
        return done


@contextlib.contextmanager
def start_workers(settings: Settings, scheduler: str | None, jobs: int | None) -> Iterator[Workers]:
    if not scheduler:
        slots = jobs or machine.cores()
        # It is not waited for: when we end, each job's lifeline ends that job.
        yield Workers(ThreadPoolExecutor(slots), lambda: slots, settings)
        return
    try:
        from distributed import Client
    except ImportError:
        raise Mistake("--scheduler needs Dask; install solver-auto with its 'cluster' extra") from None
    try:
        client: Any = Client(scheduler, timeout=CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError) as error:
        raise Mistake(f"no Dask scheduler answers at {scheduler} ({error}); start one with `dask scheduler`") from None
    signal.signal(signal.SIGPIPE, signal.SIG_IGN)  # A peer that has gone must not end us without a word.
    logging.disable(logging.ERROR)  # Dask logs tracebacks for what we report in a line.

    def threads() -> int:
        try:
            return max(1, sum(client.nthreads().values()))
        except OSError:
            raise Mistake(f"the Dask scheduler at {scheduler} has gone; start it again, and run this again") from None

    with client:
        yield ClusterWorkers(client.get_executor(pure=False), lambda: jobs or threads(), settings)
