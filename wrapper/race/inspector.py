"""The child that reads the whole instance once, beside the lanes, for the check and for the paper's features."""

import gc
import json
import math
import os
import time

from ..core.shapes import Features, Scales
from ..core.typing import Any
from ..engines.request import Request
from ..instances.instance import Unreadable
from ..system import machine, process
from ..system.child import Child
from ..system.signals import Signals
from .lineup import QUICK_CHECK_SECONDS

# A reader that has hung on a strange file must not hang the call.
TIMEOUT_SECONDS = 10
SLOWEST_BYTES_PER_SECOND = 20 << 20
LONGEST_FEATURE_SECONDS = 600  # For one of the paper's feature sets, which a call waits for.
LEAST_BYTES = 400 << 20  # numpy reserves much more than it uses.


class Inspector:
    """Questions and answers are lines of JSON. Whatever goes wrong in the child ends it, and we see only that."""

    def __init__(self, request: Request, signals: Signals) -> None:
        self._instance, self._frontend = request.instance, request.frontend
        self._signals = signals
        self._child: Child | None = None
        self._unread = b""
        self._answers: dict[str, Any] = {}
        self.descriptors: list[int] = []  # Readable when there is news.

    def __enter__(self) -> Inspector:
        return self

    def __exit__(self, *exception: object) -> None:
        if self._child:
            self._child.kill()
            for descriptor in (self._questions, *self.descriptors):
                os.close(descriptor)

    def is_outrun_by(self, rival: Child) -> bool:
        """Wait until the instance has been read, or the rival has ended first."""
        self.start()
        deadline = self._deadline()
        while not rival.has_ended() and self._is_awaited("scales", deadline):
            pass
        return rival.has_ended() and bool(self.descriptors) and "scales" not in self._answers

    def read(self) -> None:
        """Wait until the instance has been read, if a check needs that."""
        if self._instance.needs_inspector():
            self.start()
            deadline = self._deadline()
            while self._is_awaited("scales", deadline):
                self._signals.raise_if_interrupted()

    def _deadline(self) -> float:
        return time.monotonic() + TIMEOUT_SECONDS + self._instance.lane_bytes / SLOWEST_BYTES_PER_SECOND

    def start(self) -> None:
        if self._child is None:
            questions, self._questions = os.pipe()
            news, answers = os.pipe()
            self._child = Child(self._signals, lambda: self._serve(questions, answers), [questions, answers])
            self.descriptors = [news]
            os.set_blocking(news, False)
            os.close(questions)
            os.close(answers)

    def scales(self) -> Scales | None:
        """They are the child's first news, so they are known once a check has been answered."""
        return self._answers.get("scales")

    def is_behind(self) -> bool:
        """Whether a check would have to wait long for the instance to be read."""
        self.listen()
        return self.unread_seconds() > QUICK_CHECK_SECONDS

    def unread_seconds(self) -> float:
        """What a reading of the instance takes, while that is still to come or under way."""
        is_unread = self._instance.needs_inspector() and self.scales() is None and not self.has_failed()
        return self._instance.check_seconds if is_unread else 0.0

    def has_core(self) -> bool:
        """At this instant."""
        return self._child is not None and machine.is_runnable(self._child.pid)

    def has_failed(self) -> bool:
        """Whether the instance is known to be unreadable."""
        return self._instance.needs_inspector() and self._child is not None and not self.descriptors

    def check(self, folder: str, objective: float | None) -> bool | None:
        """Whether the solution of the lane in `folder` holds, and has that objective; None if we cannot tell."""
        if not self._instance.needs_inspector():
            try:
                return self._instance.check(self._frontend.solution(folder))
            except Unreadable:
                return None
        self._ask(folder, objective)
        deadline = self._deadline()
        while self._is_awaited(folder, deadline):
            pass
        return self._answers.get(folder)

    def feature_set(self, size: str) -> Features:
        """One of the paper's sets. Empty if it cannot be had within a tenth of the user's time limit."""
        self._ask(size)
        deadline = time.monotonic() + min((self._frontend.limit_seconds or math.inf) / 10, LONGEST_FEATURE_SECONDS)
        while self._is_awaited(size, deadline):
            self._signals.raise_if_interrupted()
        features: Features = self._answers.get(size, {})
        return features

    def _is_awaited(self, question: str, deadline: float) -> bool:
        """Wait for news. Returns whether the answer is still to come."""
        if question in self._answers or not self.descriptors or (seconds := deadline - time.monotonic()) <= 0:
            return False
        self._signals.wait(seconds, self.descriptors)
        self.listen()
        return True

    def _ask(self, question: str, objective: float | None = None) -> None:
        self.start()
        try:
            os.write(self._questions, json.dumps([question, objective]).encode() + b"\n")
        except BrokenPipeError:
            self.listen()

    def listen(self) -> None:
        """Take in the news."""
        while self.descriptors:
            try:
                news = os.read(self.descriptors[0], 1 << 16)
            except BlockingIOError:
                return
            if not news:
                os.close(self.descriptors.pop())
            *lines, self._unread = (self._unread + news).split(b"\n")
            for line in lines:
                self._answers |= json.loads(line)

    def _serve(self, questions: int, answers: int) -> None:
        for stream in (0, 1, 2):
            process.redirect(stream, os.devnull, os.O_RDWR)
        process.use_one_thread()
        gc.disable()  # A model is many objects, and none of them garbage.
        # Whatever a compressed file holds, we must fail before the solver runs short of memory.
        process.limit_memory(max(machine.free_bytes(0) / 2, LEAST_BYTES))
        content = self._instance.load()
        with open(questions) as asked, open(answers, "w", buffering=1) as told:
            print(json.dumps({"scales": content.scales()}), file=told)
            for question, objective in map(json.loads, asked):
                answer: object
                if not os.path.isabs(question):  # Not a lane's folder.
                    answer = {name: float(f"{value:.4g}") for name, value in content.feature_set(question).items()}
                else:
                    try:
                        answer = content.check(self._frontend.solution(question), objective)
                    except Unreadable, ValueError, IndexError:
                        answer = None
                print(json.dumps({question: answer}), file=told)
