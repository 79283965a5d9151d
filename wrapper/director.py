"""Run one race: add lanes as there is room, bring in the user's own settings when needed, and know when it is over."""

import contextlib
import math

from .core.space import allows
from .dialects.request import NO_OPTIMUM, SOLVED, STOPPED
from .referee import Referee

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterator

    from .choose.chooser import Chooser
    from .core.shapes import Configuration
    from .instances.inspector import Inspector
    from .race.lane import Lane
    from .race.progress import Progress
    from .race.race import Race
    from .race.width import Width

# The first lane runs alone for one tick, so that a trivial solve pays for one process. Ticks then grow.
FIRST_TICK_SECONDS = 0.005
LONGEST_TICK_SECONDS = 0.1
GRACE_SECONDS = 0.5  # After a signal or the time limit has stopped one lane, how long the others may take to follow.
PATIENCE = 3  # Giving up the only lane loses its work, so the hatch then waits this many times longer.
QUICK_CHECK_SECONDS = 0.02
CHECK_PATIENCE = 5  # On full cores, a slower check is prepared when the race has lasted this many times as long.
CHALLENGER = "challenger"
DELICATE = "this model needs cautious settings"
UNCHECKED = "we could not check a tuned answer"
UNTRUSTED = "a lane ended without a trusted answer"
OVERRUN = "the race outlasted its prediction"


class Director:
    """A frozen call takes no decision from the clock: its one lane gives way only if it ends without an answer."""

    def __init__(
        self, race: Race, lineup: Chooser, width: Width, inspector: Inspector, progress: Progress, frozen: bool
    ) -> None:
        self._race = race
        self._lineup = lineup
        self._width = width
        self._inspector = inspector
        self._progress = progress
        self._frozen = frozen
        self._referee = Referee(race, inspector)
        request = race.request
        self.is_solo = self._splits_threads() and lineup.prefers_solo()
        if self.is_solo:
            width.narrow_to_one("one lane had all the threads", with_all_threads=True)
        self._waiting = lineup.configurations(width.share(), request.limit_seconds, request.limits_work)
        self._asked_deep = self._used_deep = False
        self._was_refused_alone = False
        self._is_check_slow = lineup.occasion.check_seconds > QUICK_CHECK_SECONDS

    def begin(self) -> None:
        first = next(self._waiting)
        if self._splits_threads() and (self._lineup.is_alone or (self._lineup.needs_confirming and not first)):
            self._width.narrow_to_one("one lane had all the threads", with_all_threads=True)
        self._start(first, self._lineup.why or "first choice")
        if not self._lineup.occasion.strategy["late_lanes"] and not self._frozen:
            self._fit_width()

    def run(self, on_tick: Callable[[], None]) -> Lane:
        """The lane whose output the call returns."""
        race = self._race
        while True:
            tick = min(max(race.seconds(), FIRST_TICK_SECONDS), LONGEST_TICK_SECONDS)
            tick = min(tick, max(self._turn_left(), FIRST_TICK_SECONDS))
            race.signals.wait(tick, self._inspector.descriptors)
            for lane in self._ended():
                race.scratch.require_room(lane.folder)
                if race.request.outputs:
                    race.scratch.require_quota()
                is_accepted = self._referee.accepts(lane)
                race.request.inputs.require_unchanged()
                if is_accepted:
                    self._await_ties(lane)
                    return lane
                if lane.outcome == "refused":  # The licence has fewer seats than we have lanes.
                    self._was_refused_alone = lane.is_own and self._width.most_lanes == 1
                    self._width.narrow_to_one("the licence refused more")
            self._inspector.listen()
            race.request.inputs.require_unchanged()
            if self._is_winding_up():
                if self._has_waited_enough():
                    return self._referee.best_without_answer()
                continue
            self._give_own_all_threads()
            self._replace_untrusted()
            if self._needs_own():
                self._open_hatch()
            if not race.running:
                return self._referee.best_without_answer()
            if not self._frozen:
                self._fit_width()
                self._use_deep_features()
            self._prepare_check(self._width.has_spare_core(race.running))
            race.scratch.require_room(race.running[0].folder)
            race.request.clear_outputs(race.running[0].folder)
            self._progress.relay()
            on_tick()

    def _ended(self) -> Iterator[Lane]:
        """The user's own settings need no check, so they may overtake a lane that has to wait long for one."""
        race = self._race
        while lane := race.next_ended():
            ended, own = [lane], next((one for one in race.running if one.is_own), None)
            needs_check = lane.result.status == SOLVED or lane.result.objective is not None
            if own and needs_check and self._is_check_slow and self._inspector.is_outrun_by(own.child):
                ended += iter(race.next_ended, None)
            yield from sorted(ended, key=lambda one: not (one.is_own and one.result.status in (SOLVED, STOPPED)))

    def _prepare_check(self, has_core: bool) -> None:
        """Have the instance read for a tuned lane's answer, once that takes little from the lanes."""
        race = self._race
        is_cheap = not self._is_check_slow or race.seconds() > CHECK_PATIENCE * self._lineup.occasion.check_seconds
        if (has_core or is_cheap) and not all(lane.is_own for lane in race.running):
            with contextlib.suppress(OSError):
                self._inspector.prepare()

    def _await_ties(self, winner: Lane) -> None:
        """Under a strategy with slack, lanes that give the same answer soon enough rank with the winner."""
        race = self._race
        end = race.seconds() + min(self._lineup.occasion.strategy["slack_seconds"], race.seconds_left())
        while race.running and not race.signals.fatal and (seconds := end - race.seconds()) > 0:
            race.signals.wait(seconds, [])
            while lane := race.next_ended():
                lane.outcome = "tied" if lane.result.status == winner.result.status else "lost"

    def _first_stop_seconds(self) -> float:
        stopped = (lane for lane in self._race.lanes if lane.outcome == "stopped")
        return min((lane.start_seconds + lane.wall_seconds for lane in stopped), default=math.inf)

    def _is_winding_up(self) -> bool:
        race = self._race
        return bool(race.signals.fatal) or (race.seconds_left() <= 0 and self._first_stop_seconds() < math.inf)

    def _has_waited_enough(self) -> bool:
        """A lane that ignores the limit is left behind, unless it is the bare solver and no other has a solution.

        Callers kill a solver soon after its limit. So only while the bare solver runs on may the grace start later.
        """
        race = self._race
        is_past_grace = race.seconds() > self._first_stop_seconds() + GRACE_SECONDS
        if any(lane.is_own for lane in race.running):
            return is_past_grace and self._referee.has_incumbent()
        return not race.running or is_past_grace or race.seconds_left() < -GRACE_SECONDS

    def _splits_threads(self) -> bool:
        """Whether a lane is slower than the bare solver would be, for having only its share of the threads."""
        return self._race.request.searches_in_parallel and self._width.threads is not None

    def _give_own_all_threads(self) -> None:
        """Once only the user's own settings can answer, they run as the bare solver would."""
        race, is_ruled_out = self._race, self._referee.rules_out_tuning()
        is_claimed = any(lane.result.status == NO_OPTIMUM for lane in race.lanes)
        has_own_ended = any(lane.is_own and lane.outcome != "lost" for lane in race.lanes)
        if self._splits_threads() and (is_ruled_out or is_claimed) and not has_own_ended:
            race.drop(*race.running)
            self._width.narrow_to_one("only your own settings could answer", with_all_threads=True)
            self._start({}, UNCHECKED if is_ruled_out else UNTRUSTED)

    def _replace_untrusted(self) -> None:
        """Once the inspector has read the instance, stop the lanes whose answers could not be returned."""
        if untrusted := [lane for lane in self._race.running if not self._referee.may_win(lane)]:
            self._race.drop(*untrusted)
            why = UNCHECKED if self._referee.rules_out_tuning() else DELICATE
            for lane in untrusted:
                # Had the lane ended first, the user's own settings would have followed; a frozen call cannot differ.
                self._start_new({} if self._frozen else lane.configuration, why)

    def _needs_own(self) -> bool:
        """The escape hatch: a lane ended without an answer, or the race has overrun its prediction."""
        race = self._race
        own = [lane for lane in race.lanes if lane.is_own]
        if any(lane.outcome not in ("lost", "refused") or lane in race.running for lane in own):
            return False
        if any(lane.outcome == "refused" for lane in race.lanes):
            return not race.running and not self._was_refused_alone
        if not race.running or not self._all_ended_by_us():
            return True
        patience = PATIENCE if self._width.most_lanes == 1 and not race.request.limit_seconds else 1
        # On a crowded machine every lane is slow, but a time limit runs on regardless.
        waited = 0 if race.request.limit_seconds else race.running[0].child.waited_seconds()
        return not self._frozen and race.seconds() - waited > patience * self._lineup.hatch_seconds

    def _open_hatch(self) -> None:
        """Take the last lane's place if there is no room, or share a core with the only one."""
        running = self._race.running
        has_memory = self._width.has_memory(running)
        if running and not (has_memory and self._width.has_core(running)):
            may_share = has_memory and len(running) == 1 and self._width.most_lanes > 1
            if not may_share:
                self._race.drop(running[-1])
        self._start({}, OVERRUN if self._all_ended_by_us() else UNTRUSTED)

    def _start_new(self, configuration: Configuration, why: str) -> None:
        """Start the nearest configuration that can be trusted, unless a lane has run just that."""
        configuration = self._referee.nearest_trusted(configuration)
        if not allows(self._lineup.occasion.space, configuration):  # The user has set or banned what it needs.
            configuration = {}
        if all(lane.configuration != configuration for lane in self._race.lanes):
            self._start(configuration, why)

    def _start(self, configuration: Configuration, why: str) -> None:
        try:
            self._race.start(configuration, self._width.threads, why)
            self._prepare_check(has_core=False)
        except OSError:
            if not self._race.running:  # Otherwise we are out of processes, and the lanes that run will do.
                raise

    def _fit_width(self) -> None:
        race, width = self._race, self._width
        if len(race.running) > 1:
            tuned = [lane for lane in race.running if not lane.is_own]
            last = race.running[-1]
            if width.is_overdrawn(race.running, race.seconds()):
                race.drop(tuned[-1])
                self._waiting = iter(())
            elif self._turn_left() <= 0 or (len(race.running) > width.share() and last.why == CHALLENGER):
                race.drop(last)
        if race.seconds() < self._lineup.late_seconds:
            return
        # After a lane has ended, all that can be learned is whether the user's own settings do better.
        while self._all_ended_by_us() and width.has_core(race.running) and width.has_memory(race.running):
            if (configuration := next(self._waiting, None)) is None:
                break
            self._start_new(configuration, CHALLENGER)

    def _turn_left(self) -> float:
        """Until the last lane gives way to the next in line."""
        race = self._race
        if len(race.running) < 2 or race.running[-1].why != CHALLENGER or not self._all_ended_by_us():
            return math.inf
        last = race.running[-1]
        return last.start_seconds + self._lineup.turn_seconds(last.configuration) - race.seconds()

    def _all_ended_by_us(self) -> bool:
        return all(lane.outcome == "lost" for lane in self._race.lanes)

    def _use_deep_features(self) -> None:
        race = self._race
        if not self._asked_deep and race.seconds() >= self._lineup.deep_seconds:
            self._asked_deep = True
            if self._width.has_memory(race.running):
                with contextlib.suppress(OSError):
                    self._inspector.ask_for_features()
        if not self._used_deep and (deep := self._inspector.features()):
            self._used_deep = True
            better = self._lineup.revise(deep[0], [lane.configuration for lane in race.lanes])
            is_trusted = better and self._referee.nearest_trusted(better) == better
            if better and is_trusted and not race.running[-1].is_own and self._all_ended_by_us():
                if not self._width.has_core(race.running):
                    race.drop(race.running[-1])
                self._start_new(better, "the deep features favoured it")
