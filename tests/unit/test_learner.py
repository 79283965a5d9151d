"""The chooser and the learner together, on simulated solvers whose true runtimes are known."""

import itertools
import math
from random import Random

import numpy as np
import pytest

from solver_auto.choose.lineup import Lineup
from solver_auto.core.space import allows
from solver_auto.learn.censored import CensoredFit
from solver_auto.learn.planner import MOST_RACES, absorb, new_snapshot, replan
from solver_auto.learn.ratings import rate

SPACE = {"parameters": {name: {"values": [0, 1], "default": 0} for name in "abcdefgh"}, "forbidden": [{"g": 1, "h": 1}]}
SOLVER = {"space": SPACE, "presets": [{"values": {"c": 1}, "speedup": 1.2}]}
WORKLOAD = {"solver": "x", "version": "1", "name": "", "pinned": {}}
SMALL, LARGE = {"variables": 100, "binary_share": 0.0}, {"variables": 10000, "binary_share": 0.9}


def record(features, configurations, seconds):
    lanes = [
        {
            "configuration": configuration,
            "start_seconds": 0,
            "wall_seconds": min(seconds),
            "outcome": "won" if own == min(seconds) else "lost",
            "objective": None,
            "bound": None,
            "blamed": False,
        }
        for configuration, own in zip(configurations, seconds, strict=True)
    ]
    return {"features": features, "wall_seconds": min(seconds), "lanes": lanes}


def lineup(plan, features, luck, lanes=2, limit=None):
    chosen = Lineup(plan, SPACE, SOLVER["presets"], features, luck).configurations(lanes, limit, False)
    return list(itertools.islice(chosen, lanes))


def simulate(truths, calls, lanes=2):
    rng, snapshot, plan = Random(1), new_snapshot(WORKLOAD, []), None
    for call in range(calls):
        features, effects = truths[call % len(truths)]
        chosen, level = lineup(plan, features, rng.randrange(256), lanes), rng.gauss(0, 0.5)
        assert all(allows(SPACE, configuration) for configuration in chosen)
        seconds = [math.exp(level + sum(effects.get(name, 0) for name in one) + rng.gauss(0, 0.2)) for one in chosen]
        absorb(snapshot, record(features, chosen, seconds))
        plan = replan(snapshot, SOLVER, rng)
    return plan


@pytest.mark.parametrize("lanes", [1, 2])
def test_it_finds_what_helps_and_overcomes_a_wrong_preset(lanes):
    plan = simulate([(SMALL, {"a": -0.8, "b": -0.6, "c": 0.7, "d": 0.6})], 70, lanes)
    assert set(lineup(plan, SMALL, None)[0]) & set("abcd") == {"a", "b"}


def test_each_family_of_a_mixed_stream_gets_its_own_best():
    plan = simulate([(SMALL, {"a": -0.8, "b": 0.8}), (LARGE, {"a": 0.8, "b": -0.8})], 80)
    assert [set(lineup(plan, features, None)[0]) & set("ab") for features in (SMALL, LARGE)] == [{"a"}, {"b"}]


def test_the_users_settings_race_where_nothing_speaks_for_doing_without():
    plan = simulate([(SMALL, {"a": -2, "b": -1})], 30)
    assert {} not in lineup(plan, SMALL, 0) + lineup(plan, SMALL, 0, limit=1000)
    assert {} in lineup(None, SMALL, 0) and {} in lineup(plan, LARGE, 0)
    assert lineup(plan, SMALL, 0, limit=0.1)[0] == {}


def test_a_lower_bound_gives_the_mean_of_the_truncated_normal():
    fit = CensoredFit(np.array([[0.3]]), np.array([0.5]), np.array([True]), np.array([0]))
    variance = 0.3 + fit.group_variance
    samples = np.random.default_rng(0).normal(0, math.sqrt(variance), 400000)
    assert (variance * fit.inverse @ fit.targets)[0] == pytest.approx(samples[samples > 0.5].mean(), abs=0.01)


def test_ratings_follow_trueskill_and_spare_a_late_lane():
    pool, race = [], record(SMALL, [{"a": 1}, {}, {"b": 1}], [1, 2, 3])
    race["lanes"][2]["wall_seconds"] = 0.1
    rate(pool, race)
    # Two new players and no draws: each moves by sigma^2 / c * sqrt(2 / pi), with c^2 = 2 sigma^2 + 2 beta^2.
    variance = (25 / 3) ** 2 + (25 / 300) ** 2
    step = variance / math.sqrt(2 * variance + 2 * (25 / 6) ** 2) * math.sqrt(2 / math.pi)
    assert [member["mu"] for member in pool] == pytest.approx([25 + step, 25 - step], abs=0.01)


def test_the_stored_races_are_bounded():
    snapshot = new_snapshot(WORKLOAD, [])
    for call in range(3 * MOST_RACES):
        absorb(snapshot, record(SMALL, [{}], [1 + call % 7]))
    assert (snapshot["calls"], len(snapshot["races"])) == (3 * MOST_RACES, MOST_RACES)


def test_jobs_that_always_hit_their_limit_learn_from_solution_quality():
    rng, snapshot, plan = Random(1), new_snapshot(WORKLOAD, []), None
    for _ in range(40):
        chosen = lineup(plan, SMALL, rng.randrange(256), limit=60)
        race = record(SMALL, chosen, [60, 60])
        for lane in race["lanes"]:
            shortfall = 40 * 0.2 ** ("a" in lane["configuration"]) * 2 ** ("c" in lane["configuration"])
            lane |= {"outcome": "stopped", "objective": 1000 - shortfall * rng.uniform(0.8, 1.2), "bound": 1000}
        absorb(snapshot, race)
        plan = replan(snapshot, SOLVER, rng)
    own, tuned = lineup(plan, SMALL, None, limit=60)
    assert own == {} and set(tuned) & set("ac") == {"a"}


def test_where_every_answer_needs_confirming_the_users_settings_lead():
    rng, snapshot, plan = Random(1), new_snapshot(WORKLOAD, []), None
    for _ in range(25):
        chosen = lineup(plan, SMALL, rng.randrange(256), lanes=1)
        race = record(SMALL, [{}], [2.0])
        if chosen != [{}]:
            race["lanes"].append(record(SMALL, chosen, [1.0])["lanes"][0] | {"outcome": "doubted"})
            race["wall_seconds"] = 3.0
        absorb(snapshot, race)
        plan = replan(snapshot, SOLVER, rng)
    assert lineup(plan, SMALL, None)[0] == {}


@pytest.mark.parametrize(("solo_seconds", "is_better"), [(2.0, True), (12.0, False)])
def test_it_learns_whether_one_lane_should_have_all_threads(solo_seconds, is_better):
    rng, snapshot, plan, solos = Random(1), new_snapshot(WORKLOAD, []), None, []
    for _ in range(60):
        solos.append(Lineup(plan, SPACE, [], SMALL, rng.randrange(256)).prefers_solo())
        race = record(SMALL, [{}], [(solo_seconds if solos[-1] else 8.0) * rng.uniform(0.8, 1.2)])
        absorb(snapshot, race | {"solo": solos[-1]})
        plan = replan(snapshot, SOLVER, rng)
    assert any(solos) and (sum(solos[-20:]) > 10) == is_better
