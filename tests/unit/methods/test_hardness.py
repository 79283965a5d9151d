"""The chooser and the learner together, on simulated solvers whose true runtimes are known."""

import itertools
import math
from random import Random

import numpy as np
import pytest

from solver_auto.core.space import allows, normalise
from solver_auto.engines.answer import NO_OPTIMUM
from solver_auto.learner.planner import MOST_RACES, absorb, replan
from solver_auto.learner.simulator import Simulator
from solver_auto.methods.hardness.censored import CensoredFit
from solver_auto.methods.hardness.climbing import Climber
from solver_auto.methods.hardness.terms import Terms, corners
from solver_auto.state.snapshots import new_snapshot
from support.choosers import configurations, lane_record, make_chooser

SPACE = {"parameters": {name: {"values": [0, 1], "default": 0} for name in "abcdefgh"}, "forbidden": [{"g": 1, "h": 1}]}
SOLVER = {"space": SPACE, "presets": [{"values": {"c": 1}, "speedup": 1.2}], "experience": "", "idle_seconds": 0.0}
WORKLOAD = {"solver": "x", "version": "1", "name": "", "pinned": {}, "strategy": {}}
SMALL, LARGE = {"variables": 100, "binary_share": 0.0}, {"variables": 10000, "binary_share": 0.9}
FINGERPRINTS = map(str, itertools.count())


def record(features, raced, seconds):
    lanes = [lane_record(one, min(seconds), own == min(seconds)) for one, own in zip(raced, seconds, strict=True)]
    return {
        "unix_time": 0,
        "features": features,
        "fingerprint": next(FINGERPRINTS),
        "wall_seconds": min(seconds),
        "lanes": lanes,
        "status": "solved",
    }


def chooser(plan, features, seed, presets=SOLVER["presets"], **context):
    return make_chooser(plan, SPACE, features, seed, presets=presets, **context)


def lineup(plan, features, seed, lanes=2, limit=None):
    return configurations(chooser(plan, features, seed, limit_seconds=limit), lanes)[:lanes]


def simulate(truths, calls, lanes=2, simulator=None, level=0.0):
    rng, simulator = Random(1), simulator or Simulator(SOLVER, {}, lanes, Random(1))
    for call in range(calls):
        (features, effects), own = truths[call % len(truths)], rng.gauss(level, 0.5)

        def seconds(configuration, effects=effects, own=own):
            assert allows(SPACE, configuration)
            return math.exp(own + sum(effects.get(name, 0) for name in configuration) + rng.gauss(0, 0.2))

        simulator.race(features, next(FINGERPRINTS), seconds)
    return simulator.plan


def test_a_released_plan_with_coefficients_for_deep_features_chooses_as_it_would_without():
    plan = simulate([(SMALL, {"a": -2, "b": -1})], 10)
    released = plan | {name: [*plan[name], 5.0] for name in ("level", "own_races", "confirming")}
    released["entries"] = [
        entry | {"effect": [*entry["effect"], -index], "draws": [[*draw, index] for draw in entry["draws"]]}
        for index, entry in enumerate(plan["entries"])
    ]
    assert lineup(released, SMALL, 0, 4) == lineup(plan, SMALL, 0, 4)


@pytest.mark.parametrize("lanes", [1, 2])
def test_it_finds_what_helps_and_overcomes_a_wrong_preset(lanes):
    """About one run in eight keeps a harmful change that came with the helpful ones, so several are taken."""
    truth = SMALL, {"a": -0.8, "b": -0.6, "c": 0.7, "d": 0.6}
    plans = [simulate([truth], 70, simulator=Simulator(SOLVER, {}, lanes, Random(seed), 0.05)) for seed in range(6)]
    leads = [set(lineup(plan, SMALL, None)[0]) & set("abcd") for plan in plans]
    assert leads.count({"a", "b"}) >= 4 and not any("c" in lead for lead in leads)


@pytest.mark.parametrize(("share", "least", "most"), [(0.6, 5, 6), (0.02, 0, 2)])
def test_a_long_phase_in_the_logs_gets_its_switch_tried_against_the_priors(share, least, most):
    class WithLogs(Simulator):
        def learn(self, record):
            for lane in record["lanes"]:
                lane["phase_seconds"] = {"a": share * lane["wall_seconds"]}
            super().learn(record)

    solver = SOLVER | {"presets": [*SOLVER["presets"], {"values": {"a": 1, "b": 1}, "speedup": 0.5}]}
    plans = [simulate([(SMALL, {"a": -0.9})], 12, simulator=WithLogs(solver, {}, 2, Random(seed))) for seed in range(6)]
    assert least <= sum("a" in lineup(plan, SMALL, None)[0] for plan in plans) <= most


def test_where_no_race_has_beaten_the_users_settings_they_run_alone_though_another_is_predicted_best():
    plan = simulate([(SMALL, {"a": -0.3})], 20)
    for gain, least, most in ((1.0, 80, 95), (1.3, 0, 0)):
        lineups = [chooser(plan | {"racing_gain": 1.3, "gain_over_own": gain}, SMALL, seed) for seed in range(100)]
        firsts = [[*itertools.islice(one.lineup().entrants, 2)] for one in lineups]
        assert least <= sum(first.role == "own" and second.start_seconds > 1 for first, second in firsts) <= most


def test_each_family_of_a_mixed_stream_gets_its_own_best():
    plan = simulate([(SMALL, {"a": -0.8, "b": 0.8}), (LARGE, {"a": 0.8, "b": -0.8})], 80)
    assert [set(lineup(plan, features, None)[0]) & set("ab") for features in (SMALL, LARGE)] == [{"a"}, {"b"}]


def test_the_users_settings_race_where_nothing_speaks_for_doing_without():
    plan = simulate([(SMALL, {"a": -2, "b": -1})], 30)
    assert {} not in lineup(plan, SMALL, 0) + lineup(plan, SMALL, 0, limit=1000)
    assert {} in lineup(None, SMALL, 0) and {} in lineup(plan, LARGE, 0)
    assert lineup(plan, SMALL, 0, limit=0.1)[0] == {}


@pytest.mark.parametrize(("own_seconds", "races"), [(0.5, range(100, 101)), (2.0, range(50))])
def test_the_users_settings_keep_their_lane_against_hopeful_priors_until_they_have_lost(own_seconds, races):
    solver = SOLVER | {"presets": [{"values": {name: 1}, "speedup": 3.0} for name in "abc"]}
    simulator = Simulator(solver, {}, 2, Random(1))
    for _ in range(3):
        simulator.learn(record(SMALL, [{}, {"d": 1}], [own_seconds, 1.0]))
    assert sum({} in lineup(simulator.plan, SMALL, seed) for seed in range(100)) in races


def test_a_limit_that_calls_stay_well_within_leaves_the_only_lane_to_tuned_settings():
    plan = simulate([(SMALL, {"a": -2, "b": -1})], 30) | {"safe_seconds": 2.0, "yardstick": 0.0}
    usual = chooser(plan, SMALL, 0).overrun_seconds
    # With little of the limit to spare, the own settings would come too late to help.
    for limit, role, latest_hatch in ((6, "tuned", 3.0), (2 + usual / 2, "tuned", math.inf), (1.9, "own", 0.19)):
        race = chooser(plan, SMALL, 0, limit_seconds=limit).lineup()
        assert next(iter(race.entrants)).role == role and race.own.start_seconds == pytest.approx(latest_hatch)


def test_the_pool_keeps_to_what_may_answer_the_recent_instances():
    parameters = SPACE["parameters"] | {"a": SPACE["parameters"]["a"] | {"risky": True}}
    solver = SOLVER | {"space": SPACE | {"parameters": parameters}, "grammar": {"with_general_integers": {"d": 1}}}
    simulator = Simulator(solver, {}, 2, Random(1))
    assert "a" in lineup(simulate([(SMALL, {"a": -2, "b": -1})], 30, simulator=simulator), SMALL, None)[0]
    for race in simulator.snapshot["races"][-3:]:
        race["hazards"] = ["big M", "general integers"]
    tuned = [entry["configuration"] for entry in replan(simulator.snapshot, solver, Random(1))["entries"]]
    tuned.remove({})
    assert tuned and all("a" not in one and one["d"] == 1 for one in tuned)


def test_a_lower_bound_gives_the_mean_of_the_truncated_normal():
    fit = CensoredFit(np.array([[1.0]]), [], None, np.array([0.5]), np.array([True]))
    samples = np.random.default_rng(0).normal(0, 1, 400000)
    assert (fit.inverse @ fit.targets)[0] == pytest.approx(samples[samples > 0.5].mean(), abs=0.01)


def test_it_follows_a_stream_whose_best_changes_while_its_features_do_not():
    simulator = Simulator(SOLVER, {}, 2, Random(1), lag=0.03)
    assert "a" in lineup(simulate([(SMALL, {"a": -0.7})], 60, simulator=simulator), SMALL, None)[0]
    assert "a" not in lineup(simulate([(SMALL, {"a": 0.7})], 50, simulator=simulator), SMALL, None)[0]


def test_trivial_solves_run_the_users_settings_alone():
    trivial, usual = (chooser(simulate([(SMALL, {"a": -1})], 10, level=level), SMALL, 0) for level in (-6, 0))
    assert (configurations(trivial, 2)[0], trivial.late_seconds > 0) == ({}, True)
    assert configurations(usual, 2)[0] != {} and usual.late_seconds == 0


def test_a_quarantined_preset_does_not_come_back_for_an_unfamiliar_instance():
    snapshot, race = new_snapshot(WORKLOAD, []), record(SMALL, [{"c": 1}, {}], [2, 1])
    race["lanes"][0] |= {"outcome": "lied", "blamed": True}
    absorb(snapshot, race)
    assert {"c": 1} in lineup(None, LARGE, 0)
    assert {"c": 1} not in lineup(replan(snapshot, SOLVER, Random(0)), LARGE, 0, lanes=50)


def test_the_first_call_gets_the_preset_of_the_nearest_family():
    presets = [
        {"values": {"a": 1}, "speedup": 2, "features": SMALL},
        {"values": {"b": 1}, "speedup": 1, "features": LARGE},
    ]
    leads = [configurations(chooser(None, one | {"variables": 1000}, 0, presets), 2)[0] for one in (SMALL, LARGE)]
    assert leads == [{"a": 1}, {"b": 1}]


@pytest.mark.parametrize("seed", range(20))
def test_the_climber_finds_what_trying_every_configuration_finds(seed):
    parameters = {
        "on": {"values": [0, 1], "default": 1},
        "kind": {"values": ["x", "y"], "when": {"on": [1]}},
        "depth": {"range": [1, 1000], "log": True, "default": 10, "when": {"kind": ["y"]}},
        "share": {"range": [0.0, 1.0], "default": 0.4, "when": {"on": [0]}},
    }
    space = {"parameters": parameters, "forbidden": []}
    terms = Terms(space)
    weights = np.random.default_rng(seed).normal(size=terms.size)
    choices = [[{}, *({name: value} for value in corners(one))] for name, one in parameters.items()]
    every = [normalise(space, a | b | c | d) for a, b, c, d in itertools.product(*choices)]

    def cost(configuration):
        return terms([configuration])[0] @ weights

    assert cost(Climber(space, terms).best(weights)) == pytest.approx(min(map(cost, every)))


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
    for _ in range(2):
        chosen = lineup(plan, SMALL, rng.randrange(256), lanes=1)
        race = record(SMALL, [{}], [2.0]) | {"status": NO_OPTIMUM}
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
        solos.append(chooser(plan, SMALL, rng.randrange(256)).prefers_solo())
        race = record(SMALL, [{}], [(solo_seconds if solos[-1] else 8.0) * rng.uniform(0.8, 1.2)])
        absorb(snapshot, race | {"solo": solos[-1]})
        plan = replan(snapshot, SOLVER, rng)
    assert any(solos) and (sum(solos[-20:]) > 10) == is_better


def test_a_lane_that_runs_alone_has_all_threads():
    plan = simulate([(SMALL, {})], 10) | {"solo_cost": [1.0, 0.0], "racing_gain": 1.0}
    shared = {"searches_in_parallel": True, "threads": 1, "width": 2, "most_lanes": 2}
    choosers = [chooser(plan, SMALL, seed, **shared) for seed in range(40)]
    threads = {(bool(one.alone_seconds), next(iter(one.lineup().entrants)).threads) for one in choosers}
    assert threads == {(True, None), (False, 1)}
