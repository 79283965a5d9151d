"""Carry out the schedule with real processes, and hand each lane that ends to the judge."""

import math
import os
import signal
import time
from collections.abc import Callable, Iterator

from ..core.exits import Interrupted, StepAside
from ..engines.answer import SOLVED, STOPPED
from ..engines.engine import FILES_LOST, STDERR, STDOUT, Command, Slot
from ..engines.request import Request
from ..system import disk, process
from ..system.child import Child
from ..system.scratch import Scratch
from ..system.signals import Signals
from .capacity import Capacity
from .inspector import Inspector
from .judge import Judge
from .lane import Lane
from .lineup import HEAD_START_SECONDS, Entrant, Lineup
from .schedule import Change, Finish, Room, Situation, Wait, next_action

# The machine is polled at least this often. A lane that starts within one poll keeps the time limit as it was written.
POLL_SECONDS = 0.1


class Runner:
    """With no `capacity`, there is one lane, and each race has the whole of the caller's time limit."""

    def __init__(
        self,
        request: Request,
        lineup: Lineup,
        inspector: Inspector,
        scratch: Scratch,
        signals: Signals,
        capacity: Capacity | None = None,
        basis: str = "",
    ) -> None:
        self.request, self.lineup, self._basis = request, lineup, basis
        self._inspector, self._scratch, self._signals, self._capacity = inspector, scratch, signals, capacity
        self.lanes: list[Lane] = []
        self.was_suspended = False
        self._judge = Judge(request, inspector, self.lanes)
        self._children: dict[Lane, Child] = {}  # Of the lanes that run.
        self._began, self._paused_seconds = time.monotonic(), 0.0
        # A call's limit holds for the call as a whole, so a first survey of the solver counts.
        self._limit_began = request.frontend.began if capacity else self._began

    def __enter__(self) -> Runner:
        self._signals.forward = self._forward
        return self

    def __exit__(self, *exception: object) -> None:
        self.stop(*self._children)

    def seconds(self) -> float:
        return time.monotonic() - self._began

    def seconds_left(self) -> float:
        return (self.request.frontend.limit_seconds or math.inf) - (time.monotonic() - self._limit_began)

    def running(self) -> list[Lane]:
        return [*self._children]

    def rules_out_tuning(self) -> bool:
        return self._judge.rules_out_tuning()

    def run(self, on_poll: Callable[[], None] = lambda: None) -> None:
        while not isinstance(action := next_action(self.lineup, now := self._situation()), Finish):
            if isinstance(action, Change):
                if self._change(action):
                    continue
                action = Wait()
            if not action.is_winding_up:
                self._scratch.require_room(self.running()[0].answer.folder)
                on_poll()
            if self._children:
                seconds = min(action.until - self.seconds(), max(now.seconds, HEAD_START_SECONDS), POLL_SECONDS)
                self._signals.wait(max(seconds, 0), self._inspector.descriptors)
                self._collect()

    def result(self) -> Lane:
        """The lane whose output the call returns."""
        if not (lane := self._judge.winner() or self._judge.best_without_answer(self.seconds_left() < 1)):
            raise Interrupted(self._signals.fatal or signal.SIGKILL)
        return lane

    def _situation(self) -> Situation:
        seconds = self.seconds()
        for lane in self._children:
            lane.end_seconds = seconds
        is_open = self._children and not self._judge.winner()
        pids = {lane: child.pid for lane, child in self._children.items()}
        room = self._capacity.room(pids, self._inspector.has_core) if self._capacity and is_open else None
        return Situation(
            seconds=seconds,
            lanes=self.lanes,
            room=room or Room(share=1, has_core=not pids),
            seconds_left=self.seconds_left(),
            is_interrupted=bool(self._signals.fatal),
            unread_seconds=self._inspector.unread_seconds(),
            is_being_read=bool(self._inspector.descriptors),
            rules_out_tuning=self._judge.rules_out_tuning(),
            trusted=self._judge.nearest_trusted,
        )

    def _change(self, change: Change) -> bool:
        """False if we are out of processes. The lanes that run will then do."""
        self.stop(*change.stop, why=change.why)
        try:
            if change.starts_reading:
                self._inspector.start()
            if change.start:
                self._start(change.start)
        except OSError:
            if not self._children:
                raise
            return False
        return True

    def _start(self, entrant: Entrant) -> None:
        engine, folder = self.request.engines[entrant.engine], self._scratch.new_folder("lane")
        os.close(os.open(os.path.join(folder, STDOUT), os.O_CREAT, 0o600))  # So that we can tell if it is lost.
        is_late = engine.limit_seconds and time.monotonic() - self._limit_began > POLL_SECONDS
        seconds_left = self.seconds_left() if is_late else None
        slot = Slot(folder, seconds_left, entrant.threads, self.request.is_repeatable, basis=self._basis)
        lane, command = Lane(entrant, self.seconds(), folder), engine.command(entrant.configuration, slot)
        self._children[lane] = Child(self._signals, lambda: _become_solver(lane, command, engine.environment))
        self.lanes.append(lane)

    def stop(self, *lanes: Lane, why: str = "") -> None:
        for lane in lanes:
            lane.stopped_for, lane.end_seconds = why, self.seconds()
            self._children[lane].send(signal.SIGKILL)
        for lane in lanes:
            self._children[lane].kill()
            self._retire(lane)
            disk.remove(lane.answer.folder)

    def pause_while(self, is_needed: Callable[[], bool]) -> None:
        """The pause counts as a wait for a core."""
        if is_needed():
            since = time.monotonic()
            self._send(signal.SIGSTOP)
            while is_needed() and not self._signals.fatal:
                self._signals.wait(POLL_SECONDS)
            self._send(signal.SIGCONT)
            self._paused_seconds += time.monotonic() - since

    def _collect(self) -> None:
        frontend, had_winner = self.request.frontend, self._judge.winner()
        for lane in self._ended():
            if not had_winner:
                self._scratch.require_room(lane.answer.folder)
                if frontend.outputs:
                    self._scratch.require_quota()
            lane.answer = self._judge.verdict(lane, bool(self._signals.fatal))
            if lane.answer.verdict == "won":
                self._blame(lane)
                break
        if not had_winner:
            self._inspector.listen()
            frontend.inputs.require_unchanged()

    def _blame(self, winner: Lane) -> None:
        for lane in self.lanes:
            if self._judge.is_to_blame(lane, winner, bool(self._signals.fatal)):
                lane.answer = lane.answer.replace(is_blamed=True)

    def _ended(self) -> Iterator[Lane]:
        """The caller's own settings need no check, so they may overtake a lane that has to wait long for one."""
        while lane := self._next_ended():
            ended, own = [lane], next((child for one, child in self._children.items() if one.is_own), None)
            needs_check = lane.answer.status == SOLVED or lane.answer.objective is not None
            if own and needs_check and self._inspector.is_behind() and self._inspector.is_outrun_by(own):
                ended += iter(self._next_ended, None)
            yield from sorted(ended, key=lambda one: not (one.is_own and one.answer.status in (SOLVED, STOPPED)))

    def _next_ended(self) -> Lane | None:
        for lane, child in self._children.items():
            has_ended = child.has_ended()
            lane.end_seconds, lane.waited_seconds = self.seconds(), child.waited_seconds + self._paused_seconds
            if has_ended:
                self._retire(lane)
                self._read_answer(lane, child.exit_code or 0)
                return lane
        return None

    def _read_answer(self, lane: Lane, exit_code: int) -> None:
        engine, folder = self.request.engines[lane.entrant.engine], lane.answer.folder
        if not os.path.exists(os.path.join(folder, STDOUT)):
            raise StepAside(FILES_LOST)
        if lane.net_seconds() > POLL_SECONDS:  # Logs give too few digits for a shorter run.
            lane.phase_seconds = engine.phase_seconds(folder)
        answer = engine.answer(folder, exit_code)
        answer = answer.replace(folder=folder, exit_code=exit_code if answer.exit_code is None else answer.exit_code)
        lane.answer = self.request.frontend.adopt(engine, lane.entrant.configuration, answer)

    def _retire(self, lane: Lane) -> None:
        child = self._children.pop(lane)
        lane.is_running, lane.cpu_seconds = False, child.cpu_seconds
        lane.waited_seconds = child.waited_seconds + self._paused_seconds

    def _forward(self, number: int) -> None:
        self.was_suspended |= number == signal.SIGSTOP
        self._send(number)

    def _send(self, number: int) -> None:
        for child in self._children.values():
            child.send(number)


def _become_solver(lane: Lane, command: Command, environment: dict[str, str]) -> None:
    merged = os.path.sameopenfile(1, 2)  # Then the order of lines across the two matters.
    process.redirect(0, command.stdin, os.O_RDONLY)
    for stream, name in ((1, STDOUT), (2, STDOUT if merged else STDERR)):
        process.redirect(stream, os.path.join(lane.answer.folder, name), os.O_WRONLY | os.O_CREAT | os.O_APPEND)
    if command.cwd:
        os.chdir(command.cwd)
    if not lane.is_own:
        process.forbid_core_dumps()
    command.prepare()
    os.execve(command.argv[0], command.argv, environment)
