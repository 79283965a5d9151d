"""The choice between solvers, on simulated ones whose true runtimes are known."""

import math
from random import Random

import pytest

from solver_auto.learner.simulator import Simulator
from support.choosers import configurations, make_chooser

SPEEDUPS = {"first": 1.6, "second": 1.5, "third": 1.2, "fourth": 1.0, "walker": 0.5, "rambler": 0.4}
LOCAL = ["walker", "rambler"]
SPACE = {
    "parameters": {"solver": {"values": [*SPEEDUPS], "incomplete": LOCAL}, "pick": {"values": [1, 2], "default": 1}},
    "forbidden": [{"solver": None, "pick": 2}],
}
PRESETS = [{"values": {"solver": name}, "speedup": speedup} for name, speedup in SPEEDUPS.items()]
SOLVER = {"space": SPACE, "presets": PRESETS, "experience": "", "idle_seconds": 0.0}
SMALL, LARGE = {"variables": 100}, {"variables": 400}


def simulate(kinds, calls, seed=0):
    """Each kind has its features, and the seconds of the solvers that do not take 1."""
    rng, simulator, races = Random(seed), Simulator(SOLVER, {}, 2, Random(seed), lag=0.2), []
    for call in range(calls):
        features, known = kinds[call % len(kinds)]

        def seconds(lane, known=known):
            name = lane.get("solver")
            return known.get(name, math.inf if name in LOCAL else 1) * rng.lognormvariate(0, 0.3)

        races.append(simulator.race(features, str(call), seconds))
    return simulator.plan, races


def choice(plan, features, seed=0, space=SPACE):
    return make_chooser(plan, space, features, seed, presets=PRESETS)


def solvers(race):
    return [lane["configuration"].get("solver") for lane in race["lanes"]]


@pytest.mark.parametrize("seed", range(3))
def test_each_kind_gets_its_specialist_however_poor_its_reputation(seed):
    _, races = simulate([(SMALL, {"rambler": 0.02}), (LARGE, {"fourth": 0.02})], 30, seed)
    assert [solvers(race)[0] for race in races[-4:]] == ["rambler", "fourth"] * 2
    assert sum(race["wall_seconds"] for race in races) < 4


def test_scouting_ends_and_never_takes_the_first_lane():
    _, races = simulate([(SMALL, {"first": 0.3, "second": 0.4})], 20)
    assert {name for race in races[:6] for name in solvers(race)} == {*SPEEDUPS}
    assert all(race["lanes"][0]["wall_seconds"] == race["wall_seconds"] for race in races)
    assert sum(len(race["lanes"]) == 2 for race in races[-10:]) >= 7


def test_a_solver_that_is_only_a_few_times_faster_is_found_in_the_end():
    """About one stream in thirty has not found it by then, so several are taken."""
    streams = [simulate([(SMALL, {"rambler": 0.3})], 200, seed)[1] for seed in range(5)]
    assert sum([solvers(race)[0] for race in races[-10:]].count("rambler") >= 8 for races in streams) >= 4


def test_a_solver_far_ahead_gets_both_lanes_and_so_learns_its_parameters():
    _, races = simulate([(SMALL, {"third": 0.05})], 60)
    assert [solvers(race) for race in races[-10:]].count(["third", "third"]) >= 5


def test_local_search_never_keeps_every_lane():
    plan, races = simulate([(SMALL, {"walker": 0.02, "rambler": 0.02})], 40)
    assert solvers(races[-1])[0] in LOCAL
    for seed in range(256):
        staying = [pick.configuration for pick in choice(plan, SMALL, seed).picks(2) if pick.turn_seconds == math.inf]
        assert staying[1].get("solver") not in LOCAL
    assert configurations(choice(plan, SMALL), 1)[0]["solver"] in LOCAL  # The escape hatch will end it.
    assert configurations(choice(plan, SMALL, seed=None), 1)[0].get("solver") not in LOCAL


@pytest.mark.parametrize("seed", range(20))
def test_with_any_solvers_ruled_out_the_lanes_that_stay_can_refute(seed):
    rng = Random(seed)
    banned = [{"solver": name} for name in rng.sample([*SPEEDUPS], rng.randint(0, len(SPEEDUPS)))]
    lineup, width = choice(None, SMALL, space=SPACE | {"forbidden": banned}), rng.randint(2, 8)
    lanes = configurations(lineup, width)
    staying = [pick.configuration.get("solver") for pick in lineup.picks(width) if pick.turn_seconds == math.inf][
        :width
    ]
    assert not any({"solver": lane.get("solver")} in banned for lane in lanes)
    assert sum(name in LOCAL for name in staying) <= 1 and set(staying) - set(LOCAL)
