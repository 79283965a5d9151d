"""The schedule, with no process and no clock. Each row is a situation, and the action that it calls for."""

import math
from random import Random

import pytest

from solver_auto.engines.answer import FAILED, NO_OPTIMUM, REFUSED, SOLVED, STOPPED, Answer
from solver_auto.learner.simulator import simulate
from solver_auto.race.lane import Lane
from solver_auto.race.lineup import HEAD_START_SECONDS, Entrant, LazyEntrants, Lineup
from solver_auto.race.schedule import CHALLENGER, GRACE_SECONDS, OVERDRAWN, Change, Room, Situation, Wait, next_action

SPACE = {"parameters": {name: {"values": [0, 1], "default": 0} for name in "abcs"}, "forbidden": []}
STATUSES = {"won": SOLVED, "stopped": STOPPED, "failed": FAILED, "refused": REFUSED, "doubted": NO_OPTIMUM}
NEVER = math.inf


def entrant(name, **fields):
    """Each letter of the name is a parameter that it sets."""
    configuration, role = ({}, "own") if name == "own" else (dict.fromkeys(name, 1), "tuned")
    return Entrant(**{"engine": "x", "configuration": configuration, "role": role, "why": "", "space": SPACE} | fields)


def lane(name, verdict=None, start=0.0, end=1.0, holds=None, waited=0.0, stopped_for="", **fields):
    """Without a verdict it is running."""
    made = Lane(entrant(name, **fields), start)
    made.end_seconds, made.waited_seconds, made.stopped_for, made.is_running = end, waited, stopped_for, not verdict
    made.answer = Answer(status=STATUSES.get(verdict, STOPPED), verdict=verdict or "lost", holds=holds)
    return made


def act(*lanes, lineup=None, room=None, seconds=1.0, **situation):
    """The lanes that stop (-) and start (+), or the time until which the race waits."""
    entrants = [entrant("a"), entrant("b", start_seconds=0.5), entrant("c", start_seconds=0.5)]
    usual = Lineup(entrants=entrants, own=entrant("own", start_seconds=10), most_lanes=2).replace(**lineup or {})
    free = Room(share=2, has_core=sum(one.is_running for one in lanes) < 2).replace(**room or {})
    action = next_action(usual, Situation(seconds=seconds, lanes=lanes, room=free, **situation))

    def name(one):
        return "".join(one.configuration) or one.role

    if isinstance(action, Change):
        started = [f"+{name(action.start)}"] if action.start else ["read"] * action.starts_reading
        return " ".join([f"-{name(one.entrant)}" for one in action.stop] + started)
    return action.until if isinstance(action, Wait) else "finish"


A, B, OWN = lane("a"), lane("b", why=CHALLENGER), lane("own")
FULL, LATE = {"room": {"has_core": False}}, {"seconds": 2, "seconds_left": -1}
CAUTIOUS = {"trusted": lambda one: one.configuration | {"s": 1}}
SLACK = {"lineup": {"slack_seconds": 2}}
PARALLEL = {"lineup": {"is_parallel": True, "own": entrant("own", start_seconds=10, threads=1)}}
UNREAD = {"unread_seconds": 1, "lineup": {"may_start_late": True}, "room": {"spare_cores": 1}}
ROWS = {
    "the first entrant starts, room or not": ([], FULL, "+a"),
    "the second waits until it is due": ([A], {"seconds": 0.1}, 0.5),
    "and then starts": ([A], {}, "+b"),
    "but not without a core": ([A], FULL, 10),
    "or memory": ([A], {"room": {"has_memory": False}}, 10),
    "or beyond the lineup's width": ([A], {"lineup": {"most_lanes": 1}}, 10),
    "the inspector has the last core first": ([A], UNREAD, "read"),
    "but not within the head start": ([A], UNREAD | {"seconds": 0.001}, HEAD_START_SECONDS),
    "a challenger waits for it": ([A], UNREAD | {"is_being_read": True}, 10),
    "unless there is a core for each": ([A], UNREAD | {"room": {"spare_cores": 2}}, "+b"),
    "or the method starts its lanes together": ([A], UNREAD | {"lineup": {}}, "+b"),
    "or it is the own settings": ([A], UNREAD | {"lineup": UNREAD["lineup"] | {"entrants": [OWN.entrant]}}, "+own"),
    "or no lane is left": ([lane("a", "declined")], UNREAD, "+b"),
    "nor does the hatch wait for it": ([A], UNREAD | {"is_being_read": True, "seconds": 10}, "+own"),
    "on full cores a slow reading waits": ([A, B], UNREAD | {"room": {}}, 5),
    "until the race is long beside it": ([A, B], UNREAD | {"room": {}, "seconds": 5}, "read"),
    "a quick one starts at once": ([A, B], {"unread_seconds": 0.01, "seconds": 0.01}, "read"),
    "the own settings need none": ([OWN], UNREAD | {"lineup": {"most_lanes": 1}}, NEVER),
    "a winner ends the race": ([lane("a", "won"), B], {}, "finish"),
    "unless others may tie": ([lane("a", "won"), B], SLACK, 3),
    "which they may not beyond the limit": ([lane("a", "won"), B], SLACK | {"seconds_left": 1}, 2),
    "the hatch takes the last lane": ([A, B], {"seconds": 10}, "-b +own"),
    "or shares a core with the only one": ([A], FULL | {"seconds": 10}, "+own"),
    "or takes the only one allowed": ([A], FULL | {"seconds": 10, "lineup": {"most_lanes": 1}}, "-a +own"),
    "waits for a core put the hatch off": ([lane("a", waited=4), B], {"seconds": 10}, 14),
    "but not under a limit": ([lane("a", waited=4), B], {"seconds": 10, "seconds_left": 90}, "-b +own"),
    "it opens once": ([A, OWN], {"seconds": 20}, NEVER),
    "a failure brings in the own settings": ([lane("a", "failed"), B], {}, "+own"),
    "as does a doubted answer": ([lane("a", "doubted")], {}, "+own"),
    "no challenger follows a verdict": ([lane("a", "failed"), OWN], {}, NEVER),
    "when they too have failed it is over": ([lane("a", "failed"), lane("own", "failed")], {}, "finish"),
    "without them a failure is the end": ([lane("a", "failed")], {"lineup": {"own": None}}, "finish"),
    "a refused seat is not asked for again": ([A, lane("own", "refused")], {}, NEVER),
    "until the others have gone": ([lane("a", "failed"), lane("own", "refused")], {}, "+own"),
    "and a refusal when alone is final": ([lane("a", "refused"), lane("own", "refused", 1, 2)], {}, "finish"),
    "a lane that is free again goes to the next": ([A, lane("b", "lost")], {}, "+c"),
    "as does that of an engine that declines": ([A, lane("b", "declined")], {}, "+c"),
    "even if it was the only one": ([lane("a", "declined")], {}, "+b"),
    "and with none left the own settings step in": ([lane("a", "declined")], {"lineup": {"entrants": []}}, "+own"),
    "another call takes a challenger's core": ([A, B], {"room": {"share": 1}}, "-b"),
    "but not the hatch's": ([A, OWN], {"room": {"share": 1}}, NEVER),
    "a shortage stops a tuned lane": ([A, OWN], {"room": {"is_overdrawn": True}}, "-a"),
    "for good": ([A, lane("b", "lost", stopped_for=OVERDRAWN)], {}, 10),
    "an untrusted lane gives way to its nearest": ([A, B], CAUTIOUS, "-a +as"),
    "or to the own settings if it may not change": ([lane("a", space=None)], CAUTIOUS, "-a +own"),
    "a challenger starts as its nearest": ([lane("as")], CAUTIOUS, "+bs"),
    "where tuning is ruled out only they run": ([A, OWN], {"rules_out_tuning": True}, "-a"),
    "and nothing joins them": ([OWN], {"rules_out_tuning": True}, NEVER),
    "to confirm a claim they get all threads": ([lane("a", "doubted"), lane("own", threads=1)], PARALLEL, "-own +own"),
    "once": ([lane("a", "doubted"), lane("own", "lost", threads=1), OWN], PARALLEL, NEVER),
    "after a signal nothing starts": ([A], {"is_interrupted": True}, NEVER),
    "and a trial is given up": ([A], {"is_interrupted": True, "lineup": {"own": None}}, "finish"),
    "at the limit others get a grace": ([lane("a", "stopped"), B], {"seconds_left": 0}, 1 + GRACE_SECONDS),
    "and are then left behind": ([lane("a", "stopped"), B], LATE, "finish"),
    "but not the bare solver": ([lane("a", "stopped"), OWN], LATE, NEVER),
    "unless there is a solution": ([lane("a", "stopped", holds=True), OWN], LATE, "finish"),
    "a cap leaves out waits for a core": ([lane("a", waited=2), B], {"lineup": {"cap_seconds": 1}}, 3),
    "and then ends the race": ([A], {"lineup": {"cap_seconds": 1}}, "finish"),
}


@pytest.mark.parametrize(("lanes", "given", "expected"), ROWS.values(), ids=ROWS)
def test_the_next_action(lanes, given, expected):
    assert act(*lanes, **given) == expected


def test_default_settings_in_a_tuned_role_do_not_stand_in_for_the_callers_own():
    assert act(lane("own", "doubted", role="tuned")) == "+own"


def test_entrants_are_worked_out_once_and_only_as_far_as_needed():
    made = []
    entrants = LazyEntrants(made.append(name) or entrant(name) for name in "abc")
    assert next(iter(entrants)) == next(iter(entrants)) == entrant("a") and made == ["a"]
    assert [*entrants] == [*entrants] == [*map(entrant, "abc")] and made == [*"abc"]


def test_any_race_keeps_to_its_width_and_ends_by_the_time_of_the_own_settings_after_the_hatch():
    rng = Random(0)
    for _ in range(500):
        entrants = [entrant(one, start_seconds=rng.random()) for one in "abcs"]
        own, own_seconds = entrant("own", start_seconds=rng.uniform(0, 3)), rng.uniform(0.1, 3)
        lineup = Lineup(entrants=entrants, own=own, most_lanes=rng.randint(1, 3))
        lanes = simulate(lineup, lambda one, own=own_seconds: rng.choice([0.5, 5, NEVER]) if one else own, rng)
        (winner,) = (one for one in lanes if one.answer.verdict == "won")
        assert winner.end_seconds <= own.start_seconds + own_seconds
        for moment in (one.start_seconds for one in lanes):
            assert sum(one.start_seconds <= moment < one.end_seconds for one in lanes) <= lineup.most_lanes
