"""The judge, on answers that no process has made."""

import signal
from types import SimpleNamespace

import pytest

from solver_auto.engines.answer import FAILED, NO_OPTIMUM, REFUSED, SOLVED, STOPPED, UNSATISFIABLE, Answer
from solver_auto.engines.request import Request
from solver_auto.race.judge import Judge, audited
from solver_auto.race.lane import Lane
from solver_auto.race.lineup import Entrant

SPACE = {"parameters": {"safe": {"values": [0, 1]}, "risky": {"values": [0, 1], "risky": True}}, "forbidden": []}
SCALES = {"span": 1.0, "magnitude": 0.0, "resolution": 1.0, "has_general_integers": False, "sense": 1}


class Engine:
    """`shown` is the incumbent in the log of each of its lanes."""

    cutoff = limit_seconds = None
    limits_work, absolute_gap, relative_gap = False, 0.0, 0.0

    def __init__(self, shown=None, **grammar):
        self.solver, self._shown = {"grammar": grammar, "space": SPACE}, shown

    def progress(self, folder):
        return Answer(status=STOPPED, objective=self._shown, bound=0.0)


def lane(role, configuration, status, objective, check, engine="x", **answer):
    """`check` is what the check of its solution will say. It travels as the name of the lane's folder."""
    made = Lane(Entrant(engine=engine, configuration=configuration, role=role, why=""), 0.0)
    made.answer = Answer(status=status, objective=objective, folder=check, **answer)
    return made


def own(status, objective=None, check=True, **fields):
    return lane("own", {}, status, objective, check, **fields)


def tuned(status, objective=None, check=True, sets=("safe",), **fields):
    return lane("tuned", dict.fromkeys(sets, 1), status, objective, check, **fields)


def judged(*lanes, scales=None, engines=None, frontend=None, is_behind=False, is_interrupted=False):
    """They end in this order."""
    engines, started = engines or {"x": Engine()}, []
    inspector = SimpleNamespace(
        check=lambda folder, objective: folder,
        scales=lambda: SCALES | (scales or {}),
        has_failed=lambda: False,
        is_behind=lambda: is_behind,
    )
    judge = Judge(Request(frontend=frontend or engines["x"], engines=engines, instance=None), inspector, started)
    for one in lanes:
        started.append(one)
        one.answer = judge.verdict(one, is_interrupted)
    return judge


PORTFOLIO, BIG_M = {"frontend": Engine()}, {"scales": {"span": 1e6}}
ROWS = {
    "the own settings need no check": ([own(SOLVED, check=False)], {}, "won"),
    "only the role says whose they are": ([tuned(SOLVED, check=False, sets=())], {}, "lied"),
    "a tuned solution that holds": ([tuned(SOLVED, 5)], {}, "won"),
    "one that cannot be checked": ([tuned(SOLVED, 5, check=None)], {}, "doubted"),
    "a tuned infeasible": ([tuned(NO_OPTIMUM), own(NO_OPTIMUM)], {}, "doubted won"),
    "a tuned unsatisfiable": ([tuned(UNSATISFIABLE)], {}, "won"),
    "after a claim of a model": ([tuned(SOLVED, check=None), tuned(UNSATISFIABLE)], {}, "doubted doubted"),
    "by another solver, of a sound file": ([tuned(UNSATISFIABLE, check=False)], PORTFOLIO, "won"),
    "and of a faulty one": ([tuned(UNSATISFIABLE, check=None)], PORTFOLIO, "doubted"),
    "an incumbent refutes a worse optimum": ([tuned(STOPPED, 5, bound=1), own(SOLVED, 6)], {}, "stopped lied"),
    "in a maximisation it does not": ([tuned(STOPPED, 5, bound=9), own(SOLVED, 6)], {}, "stopped won"),
    "nor if it does not hold": ([tuned(STOPPED, 5, False, bound=1), own(SOLVED, 6)], {}, "doubted won"),
    "it refutes an infeasible": ([tuned(STOPPED, 5, bound=1), own(NO_OPTIMUM)], {}, "stopped lied"),
    "a log shows better": ([own(FAILED), tuned(SOLVED, 6)], {"engines": {"x": Engine(5)}}, "failed doubted"),
    "big-M rows admit cautious settings": ([tuned(SOLVED, 5)], BIG_M, "won"),
    "but no risky ones": ([tuned(SOLVED, 5, sets=["risky"])], BIG_M, "doubted"),
    "wider scales admit none": ([tuned(SOLVED, 5, sets=())], {"scales": {"span": 1e12}}, "doubted"),
    "the guards are those of the lane's engine": (
        [tuned(SOLVED, 5, engine="y"), tuned(SOLVED, 5)],
        PORTFOLIO | {"engines": {"x": Engine(), "y": Engine(untuned_span=100)}, "scales": {"span": 1000}},
        "doubted won",
    ),
    "one optimum that is too fine rules out the next": (
        [tuned(SOLVED, 4e8), tuned(SOLVED, 4)],
        {"engines": {"x": Engine(pruning_tolerance=(0, 1e-7))}},
        "doubted doubted",
    ),
    "ends without an answer": ([tuned(FAILED), tuned(REFUSED), own(STOPPED)], {}, "failed refused stopped"),
    "a signal is no failure": ([tuned(FAILED)], {"is_interrupted": True}, "stopped"),
    "late answers tie or lose": ([own(SOLVED), tuned(SOLVED), tuned(FAILED)], {}, "won tied lost"),
}


@pytest.mark.parametrize(("lanes", "given", "verdicts"), ROWS.values(), ids=ROWS)
def test_the_verdicts(lanes, given, verdicts):
    judged(*lanes, **given)
    assert [one.answer.verdict for one in lanes] == verdicts.split()


@pytest.mark.parametrize(
    ("loser", "winner", "is_blamed"),
    [
        (tuned(FAILED, exit_code=1), own(SOLVED), True),
        (tuned(FAILED, exit_code=-signal.SIGKILL), own(SOLVED), False),
        (own(FAILED, exit_code=1), tuned(SOLVED), False),
        (tuned(STOPPED), own(SOLVED), True),
        (tuned(SOLVED, check=False), own(SOLVED), True),
        (tuned(SOLVED, check=False), own(SOLVED, check=False), False),  # We have misread the file.
        (tuned(NO_OPTIMUM), own(SOLVED, 5), True),
        (tuned(NO_OPTIMUM), own(NO_OPTIMUM), False),
        (tuned(SOLVED, 6, check=None), own(SOLVED, 5), True),
        (tuned(SOLVED, 5.0001, check=None), own(SOLVED, 5), False),
    ],
)
def test_who_is_to_blame(loser, winner, is_blamed):
    judge = judged(loser, winner)
    assert judge.winner() is winner and judge.is_to_blame(loser, winner) == is_blamed


@pytest.mark.parametrize(
    ("lanes", "given", "best"),
    [
        ([own(STOPPED, 7, bound=1), tuned(STOPPED, 5, bound=1)], {}, 1),
        ([own(STOPPED, 7, bound=9), tuned(STOPPED, 5, bound=9)], {}, 0),
        ([own(STOPPED, 7, bound=1), tuned(STOPPED, 5, False, bound=1)], {}, 0),
        ([own(STOPPED, 7, bound=1), tuned(STOPPED, 5, bound=1)], {"is_behind": True}, 0),
        ([tuned(STOPPED), own(STOPPED)], {}, 1),
        ([tuned(STOPPED), own(FAILED)], {}, 1),
        ([tuned(STOPPED, 5, bound=1), own(FAILED)], {}, 0),
        ([tuned(SOLVED, check=False)], {}, None),
    ],
)
def test_what_a_call_returns_without_an_answer(lanes, given, best):
    assert judged(*lanes, **given).best_without_answer(is_at_limit=False) is (best if best is None else lanes[best])


@pytest.mark.parametrize(
    ("answer", "verdict", "is_blamed"),
    [
        (Answer(status=SOLVED, objective=5, verdict="won"), "won", False),
        (Answer(status=SOLVED, objective=6, verdict="won"), "lied", True),
        (Answer(status=SOLVED, objective=5, verdict="lied"), "lied", True),
        (Answer(status=NO_OPTIMUM, verdict="doubted"), "lied", True),
        (Answer(status=FAILED, exit_code=1, verdict="failed"), "failed", True),
        (Answer(status=STOPPED), "lost", False),
    ],
)
def test_an_audit_against_a_known_optimum(answer, verdict, is_blamed):
    result = audited(Engine(), answer, Answer(status=SOLVED, objective=5))
    assert (result.verdict, result.is_blamed) == (verdict, is_blamed)
