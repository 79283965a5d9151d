"""The choice between solvers, on simulated ones whose true runtimes are known."""

import math
from random import Random

import pytest

from solver_auto.learner.simulator import Simulator
from solver_auto.methods.chooser import UNDER_LIMIT, Pick
from solver_auto.methods.portfolio import priors
from support.choosers import configurations, make_chooser

SPEEDUPS = {"first": 1.6, "second": 1.5, "third": 1.2, "fourth": 1.0, "walker": 0.5, "rambler": 0.4}
LOCAL = ["walker", "rambler"]
SPACE = {
    "parameters": {
        "solver": {"values": [*SPEEDUPS], "own": "first", "incomplete": LOCAL},
        "pick": {"values": [1, 2], "default": 1},
    },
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
    return make_chooser(plan, space, features, seed, presets=PRESETS, engine="first")


def solvers(race):
    return [lane["configuration"].get("solver") for lane in race["lanes"]]


@pytest.mark.parametrize("seed", range(3))
def test_each_kind_gets_its_specialist(seed):
    _, races = simulate([(SMALL, {"rambler": 0.02}), (LARGE, {"fourth": 0.02})], 40, seed)
    assert all(race["wall_seconds"] < 0.1 for race in races[-4:])


def test_each_solver_is_tried_early_and_never_in_the_first_lane():
    _, races = simulate([(SMALL, {"first": 0.3, "second": 0.4})], 30)
    assert {name for race in races[:12] for name in solvers(race)} >= {*SPEEDUPS}
    assert all(solvers(race)[0] in ("first", "second", None) for race in races)


def test_the_priors_choose_by_features_and_a_solver_without_a_chance_is_not_tried(monkeypatch):
    def family(features, best, **more):
        speedups = {name: [0.01, 0.01] if name in LOCAL else [1.0, 1.0] for name in SPEEDUPS} | {best: [9.0, 1.0]}
        return {"features": features, "speedups": speedups, **more}

    families = [family(SMALL, "third"), family({"variables": 10**5}, "walker", is_generated=True)]
    monkeypatch.setattr(priors, "read_experience", lambda _: {"families": families})
    assert {"solver": "third"} in configurations(choice(None, SMALL), 2)[:2]
    assert {"solver": "walker"} in configurations(choice(None, {"variables": 10**5}), 2)[:2]
    on_large_file = make_chooser(None, SPACE, SMALL, 0, presets=PRESETS, engine="first", check_seconds=1)
    assert configurations(on_large_file, 2)[:2] == [{}, {"solver": "third"}]
    _, races = simulate([(SMALL, {"third": 0.3})], 8)
    assert sum(name in LOCAL for race in races for name in solvers(race)) <= 1


def test_the_callers_own_solver_is_tried_tuned_even_where_the_priors_prefer_its_defaults(monkeypatch):
    speedups = {name: [1.0, 1.0] for name in SPEEDUPS} | {"first": [0.8, 1.0], "third": [2.0, 1.9]}
    monkeypatch.setattr(priors, "read_experience", lambda _: {"families": [{"features": SMALL, "speedups": speedups}]})
    _, races = simulate([(SMALL, {"third": 0.3})], 12)
    assert {"solver": "first"} in [lane["configuration"] for race in races for lane in race["lanes"]]


@pytest.mark.parametrize("pinned", [None, {"a": 1}])
def test_a_second_pick_explores_only_behind_the_first(pinned):
    space = {"parameters": {"a": {"values": [0, 1, 2], "default": 0}}, "forbidden": []}
    member = make_chooser(None, space, SMALL, 0, pinned=pinned)
    member.ranked = lambda _: [Pick(configuration={"a": 1}), Pick(configuration={"a": 2})]
    chooser = make_chooser(None, SPACE, SMALL, 0, engine="first", width=2, most_lanes=2, member=lambda _: member)

    def runs(*lanes):
        chooser.ranked = lambda _: [Pick(configuration=lane) for lane in lanes]
        return [entrant.configuration for entrant in chooser.lineup().entrants][:2]

    first, second = {"solver": "third"}, {"solver": "third", "pick": 2}
    assert runs(first, second) == [{"a": 1}, pinned or {"a": 2}]
    assert runs(second, first) == runs(second, {"solver": "fourth"}) == [pinned or {}, {"a": 1}]


def test_a_solver_far_ahead_gets_both_lanes_and_so_learns_its_parameters():
    _, races = simulate([(SMALL, {"third": 0.05})], 16)
    assert [solvers(race) for race in races].count(["third", "third"]) >= 2


def test_where_the_own_settings_lead_their_solver_gets_the_second_lane():
    _, races = simulate([(SMALL, {None: 0.2, "first": 0.4})], 16)
    assert sum({*solvers(race)} == {None, "first"} for race in races[-6:]) >= 4


@pytest.mark.parametrize(("own_seconds", "leads"), [(0.2, True), (50, False)])
def test_under_a_limit_that_may_bind_the_own_settings_lead_while_they_win(own_seconds, leads):
    plan, _ = simulate([(SMALL, {None: own_seconds})], 6)
    chooser = make_chooser(plan, SPACE, SMALL, 0, presets=PRESETS, engine="first", limit_seconds=1)
    assert (next(chooser.picks(2)).why == UNDER_LIMIT) == leads


@pytest.mark.parametrize("safe_seconds", [None, 0.5])
def test_the_own_settings_join_in_time_to_finish_wherever_the_bare_solver_probably_would(safe_seconds):
    plan = simulate([(SMALL, {None: 3})], 12)[0] | {"safe_seconds": safe_seconds, "yardstick": 0.0}
    _, likely, longest = choice(plan, SMALL).forecast({})

    def share_lost(limit):
        context = {"presets": PRESETS, "engine": "first", "width": 2, "most_lanes": 2, "limit_seconds": limit}
        return make_chooser(plan, SPACE, SMALL, 0, **context).lineup().own.start_seconds / limit

    assert share_lost(longest / 0.7) == pytest.approx(0.3)
    assert share_lost((likely + longest) / 2) == pytest.approx(0.1)
    assert share_lost(0.9 * likely) == pytest.approx(0.5)  # They would not finish anyway, so a rival keeps its lane.


@pytest.mark.parametrize(("seed", "fewest"), [(seed, 16 if seed < 3 else 13) for seed in range(20)])
def test_the_own_settings_keep_a_lane_while_they_win_the_long_solves(seed, fewest):
    short, long = {"second": 0.5, "third": 0.6}, dict.fromkeys(SPEEDUPS, 60) | {None: 20}
    _, races = simulate([(SMALL, long), (SMALL, short), (SMALL, short)], 60, seed)
    assert sum(None in solvers(race)[:2] for race in races[-24:]) >= fewest


def test_local_search_never_keeps_every_lane():
    plan, races = simulate([(SMALL, {"walker": 0.02, "rambler": 0.02})], 40)
    assert solvers(races[-1])[0] in LOCAL
    for seed in range(256):
        assert {one.get("solver") for one in configurations(choice(plan, SMALL, seed), 2)[:2]} - {*LOCAL}
    assert configurations(choice(plan, SMALL), 1)[0]["solver"] in LOCAL  # The escape hatch will end it.
    assert configurations(choice(plan, SMALL, seed=None), 1)[0].get("solver") not in LOCAL


@pytest.mark.parametrize("seed", range(20))
def test_with_any_solvers_ruled_out_the_lanes_that_stay_can_refute(seed):
    rng = Random(seed)
    banned = [{"solver": name} for name in rng.sample([*SPEEDUPS], rng.randint(0, len(SPEEDUPS)))]
    lineup, width = choice(None, SMALL, space=SPACE | {"forbidden": banned}), rng.randint(2, 8)
    lanes = configurations(lineup, width)
    staying = [lane.get("solver") for lane in lanes[:width]]
    assert not any({"solver": lane.get("solver")} in banned for lane in lanes)
    assert sum(name in LOCAL for name in staying) <= 1 and set(staying) - set(LOCAL)
