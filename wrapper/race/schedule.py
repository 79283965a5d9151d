"""What happens next in a race, as a pure function of the lineup and the situation. It has no process and no clock.

Calls, `tune`, `train`, `replay` and the simulator all follow it. The first rule that applies decides.
"""

import math
from collections.abc import Callable, Sequence

from ..core.shapes import Configuration
from ..core.space import allows
from ..core.typing import Frozen
from ..engines.answer import NO_OPTIMUM
from .lane import Lane
from .lineup import HEAD_START_SECONDS, QUICK_CHECK_SECONDS, Entrant, Lineup

GRACE_SECONDS = 0.5  # After a signal or the time limit has stopped one lane, how long the others may take to follow.
CHECK_COST_RATIO = 5  # On full cores, a slow check is prepared when the race has lasted this many times as long.

# Why a lane was started or stopped. `explain` shows these.
CHALLENGER = "challenger"
DELICATE = "this model needs cautious settings"
UNCHECKED = "we could not check a tuned answer"
UNTRUSTED = "a lane ended without a trusted answer"
OVERRUN = "the race outlasted its prediction"
OVERDRAWN = "the machine ran short"


class Room(Frozen):
    """What the machine has left beside the lanes that run."""

    share: int  # How many lanes are this call's.
    has_core: bool
    spare_cores: int = 0  # For any work, whether or not it is a lane.
    has_memory: bool = True
    is_overdrawn: bool = False  # A lane must go, and none may follow it.


class Situation(Frozen):
    seconds: float
    lanes: Sequence[Lane]  # All that have started, in order. Those that have ended have their verdicts.
    room: Room
    seconds_left: float = math.inf  # Of the caller's time limit.
    is_interrupted: bool = False
    unread_seconds: float = 0.0  # What it takes to read the instance for a check, while that has not been done.
    is_being_read: bool = False
    rules_out_tuning: bool = False  # No tuned answer could be returned for this instance.
    # The nearest configuration whose answer could be returned. Empty if only the caller's own settings will do.
    trusted: Callable[[Entrant], Configuration] | None = None

    def running(self) -> list[Lane]:
        return [lane for lane in self.lanes if lane.is_running]

    def has_verdicts(self) -> bool:
        """Whether any lane has ended by itself. All that is then left to learn is how the own settings do."""
        return any(lane.answer.verdict not in ("lost", "declined") for lane in self.lanes)


class Change(Frozen):
    """Stop some lanes, then start one."""

    stop: Sequence[Lane] = ()
    start: Entrant | None = None
    why: str = ""  # The lanes are stopped.
    starts_reading: bool = False  # The inspector does.


class Wait(Frozen):
    """Until this time, or any news."""

    until: float = math.inf
    is_winding_up: bool = False  # The call has its answer or must end, so nothing may send it to the real solver.


class Finish(Frozen):
    pass


def next_action(lineup: Lineup, now: Situation) -> Change | Wait | Finish:
    if ending := _await_ties(lineup, now) or _wind_up(lineup, now):
        return ending
    if not now.lanes:
        return Change(start=next(iter(lineup.entrants)))
    cap = lineup.cap_seconds + now.lanes[0].waited_seconds
    if now.seconds >= cap:
        return Finish()
    until = cap
    for rule in (_give_own_all_threads, _replace_untrusted, _fall_back, _shed, _fill, _read):
        if isinstance(action := rule(lineup, now), Change):
            return action
        until = min(until, action.until if action else math.inf)
    return Wait(until=until) if now.running() else Finish()


def _await_ties(lineup: Lineup, now: Situation) -> Wait | Finish | None:
    if not (winner := next((lane for lane in now.lanes if lane.answer.verdict == "won"), None)):
        return None
    until = min(winner.end_seconds + lineup.slack_seconds, now.seconds + now.seconds_left)
    is_open = now.running() and not now.is_interrupted and now.seconds < until
    return Wait(until=until, is_winding_up=True) if is_open else Finish()


def _wind_up(lineup: Lineup, now: Situation) -> Wait | Finish | None:
    """A lane that ignores a signal or the limit is left behind, unless it is the bare solver and none has a solution.

    Callers kill a solver soon after its limit, so only the bare solver may keep us for long beyond it.
    """
    stopped = [lane for lane in now.lanes if lane.answer.verdict == "stopped"]
    if not now.is_interrupted and not (stopped and now.seconds_left <= 0):
        return None
    if now.is_interrupted and not lineup.own:  # No caller waits for what its lanes have found.
        return Finish()
    until = min((lane.end_seconds for lane in stopped), default=math.inf) + GRACE_SECONDS
    if not any(lane.is_own for lane in now.running()):
        until = min(until, now.seconds + now.seconds_left + GRACE_SECONDS)
    elif not any(lane.answer.holds for lane in stopped):
        until = math.inf
    return Wait(until=until, is_winding_up=True) if now.running() and now.seconds < until else Finish()


def _give_own_all_threads(lineup: Lineup, now: Situation) -> Change | None:
    """Once only the caller's own settings can answer, they run as the bare solver would."""
    is_claimed = any(lane.answer.status == NO_OPTIMUM for lane in now.lanes)
    if not lineup.own or not lineup.is_parallel or not (now.rules_out_tuning or is_claimed):
        return None
    if any(lane.is_own and (lane.entrant.threads is None or lane.answer.verdict != "lost") for lane in now.lanes):
        return None
    why = UNCHECKED if now.rules_out_tuning else UNTRUSTED
    return Change(stop=now.running(), start=lineup.own.replace(threads=None, why=why), why=why)


def _replace_untrusted(lineup: Lineup, now: Situation) -> Change | None:
    """Once the instance has been read, stop a lane whose answer could not be returned."""
    for lane in now.running() if lineup.own else ():
        if (successor := _trusted(lineup, now, lane.entrant)) is not lane.entrant:
            why = UNCHECKED if now.rules_out_tuning else DELICATE
            start = successor.replace(why=why) if _is_new(now, successor) else None
            return Change(stop=[lane], start=start, why=why)
    return None


def _fall_back(lineup: Lineup, now: Situation) -> Change | Wait | None:
    """The caller's own settings step in when a lane has ended without an answer, or at the escape hatch."""
    running, own = now.running(), [lane for lane in now.lanes if lane.is_own]
    if not lineup.own or any(lane.is_running or lane.answer.verdict not in ("lost", "refused") for lane in own):
        return None
    if any(lane.answer.verdict == "refused" for lane in now.lanes):  # The licence has fewer seats than we had lanes.
        if running or any(lane.answer.verdict == "refused" and _ran_alone(now, lane) for lane in own):
            return None
    elif not now.has_verdicts() and (running or any(_is_new(now, entrant) for entrant in lineup.entrants)):
        # On a crowded machine every lane is slow, but a time limit runs on regardless.
        hatch = lineup.own.start_seconds + (now.lanes[0].waited_seconds if now.seconds_left == math.inf else 0)
        if now.seconds < hatch:
            return Wait(until=hatch)
    # Without room, they share a core with the only lane, or else take the last lane's place.
    may_share = len(running) == 1 and lineup.most_lanes > 1
    has_room = now.room.has_memory and (now.room.has_core or may_share)
    why = UNTRUSTED if now.has_verdicts() else OVERRUN
    return Change(stop=[] if has_room else running[-1:], start=lineup.own.replace(why=why), why=why)


def _shed(lineup: Lineup, now: Situation) -> Change | None:
    """Stop a lane for which there is no more room."""
    if len(running := now.running()) < 2:
        return None
    if now.room.is_overdrawn:
        return Change(stop=[lane for lane in running if not lane.is_own][-1:], why=OVERDRAWN)
    is_surplus = running[-1].entrant.why == CHALLENGER and len(running) > now.room.share
    return Change(stop=running[-1:], why="other calls needed its core") if is_surplus else None


def _fill(lineup: Lineup, now: Situation) -> Change | Wait | None:
    """Start the best entrant that has not run, when it is due and there is room."""
    if not (now.room.has_core and now.room.has_memory) or len(now.running()) >= lineup.most_lanes:
        return None
    if now.has_verdicts() or any(lane.stopped_for == OVERDRAWN for lane in now.lanes):
        return None
    for entrant in lineup.entrants:
        if _is_new(now, entrant) and _is_new(now, start := _trusted(lineup, now, entrant)):
            if now.running() and now.seconds < entrant.start_seconds:
                return Wait(until=entrant.start_seconds)
            return _read_first(lineup, now, start) or Change(start=start.replace(why=CHALLENGER))
    return None


def _read_first(lineup: Lineup, now: Situation, challenger: Entrant) -> Change | Wait | None:
    """The inspector has the last core before a tuned challenger does, so that the likely winner loses no time to it."""
    is_slow = now.unread_seconds > QUICK_CHECK_SECONDS
    if not (lineup.may_start_late and is_slow and now.running()) or now.room.spare_cores > 1:
        return None
    return None if challenger.role == "own" else Wait() if now.is_being_read else Change(starts_reading=True)


def _read(lineup: Lineup, now: Situation) -> Change | Wait | None:
    """Have the instance read for a tuned lane's answer, once that takes little from the lanes."""
    if not now.unread_seconds or now.is_being_read or all(lane.is_own for lane in now.running()):
        return None
    due = HEAD_START_SECONDS if now.room.spare_cores else CHECK_COST_RATIO * now.unread_seconds
    is_due = now.seconds >= due or now.unread_seconds <= QUICK_CHECK_SECONDS
    return Change(starts_reading=True) if is_due else Wait(until=due)


def _trusted(lineup: Lineup, now: Situation, entrant: Entrant) -> Entrant:
    """The entrant itself if its answer could be returned, and otherwise the nearest whose answer could."""
    if entrant.role == "own" or not lineup.own:
        return entrant
    if now.rules_out_tuning:
        return lineup.own
    if not now.trusted or (configuration := now.trusted(entrant)) == entrant.configuration:
        return entrant
    # The caller may have set or banned what the nearest configuration needs.
    is_possible = configuration and entrant.space and allows(entrant.space, configuration)
    return entrant.replace(configuration=configuration) if is_possible else lineup.own


def _is_new(now: Situation, entrant: Entrant) -> bool:
    return not any(entrant.repeats(lane.entrant) for lane in now.lanes)


def _ran_alone(now: Situation, lane: Lane) -> bool:
    others = (other for other in now.lanes if other is not lane)
    return all(other.end_seconds <= lane.start_seconds or other.start_seconds >= lane.end_seconds for other in others)
