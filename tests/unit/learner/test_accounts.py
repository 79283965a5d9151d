"""The saving, the intervals and the size of the state, on simulated calls whose true runtimes are known."""

import functools
import math
from random import Random

import pytest

from solver_auto.learner.fold import fold
from solver_auto.learner.overview import overview
from solver_auto.learner.planner import absorb, replan
from solver_auto.learner.simulator import Simulator
from solver_auto.methods.chooser import YARDSTICK
from solver_auto.methods.evidence import cpu_seconds
from solver_auto.state import upkeep
from solver_auto.state.home import Home, new_id
from solver_auto.state.snapshots import new_snapshot
from solver_auto.system import disk
from support.choosers import configurations, lane_record, make_chooser

SPACE = {"parameters": {name: {"values": [0, 1], "default": 0} for name in "ab"}, "forbidden": []}
SOLVER = {"space": SPACE, "presets": [{"values": {"a": 1}, "speedup": 1.5}], "experience": "", "idle_seconds": 0.0}
WORKLOAD = {"solver": "x", "version": "1", "name": "", "pinned": {}, "strategy": {}}


def call(configuration, seconds, why="", **fields):
    lanes = [lane_record(configuration, seconds, fields.get("status") != "killed") | {"why": why}]
    record = {"id": new_id(), "workload": WORKLOAD, "solver_id": "", "unix_time": 0, "status": "solved", "host": ""}
    return record | {"fingerprint": new_id(), "features": {"size": 1}, "wall_seconds": seconds, "lanes": lanes} | fields


def chooser(plan, seed=None, host=""):
    return make_chooser(plan, SPACE, {"size": 1}, seed, presets=SOLVER["presets"], host=host)


@pytest.mark.parametrize(("factor", "least", "most"), [(0.25, 0, 2), (0.8, 2, 8), (1.3, 7, 8)])
def test_after_forty_calls_the_speedup_is_near_the_truth_or_withheld(factor, least, most):
    ratios = []
    for seed in range(8):
        rng, simulator, own, ours = Random(seed), Simulator(SOLVER, {}, 2, Random(seed), lag=0.2), 0.0, 0.0
        for number in range(40):
            level = rng.lognormvariate(0, 0.5)
            seconds = functools.cache(
                lambda has_a, _, level=level, rng=rng: level * factor**has_a * rng.lognormvariate(0, 0.3)
            )
            race = simulator.race({"size": 1}, str(number), lambda one, seconds=seconds: seconds("a" in one, str(one)))
            own, ours = own + seconds(False, "{}"), ours + race["wall_seconds"]
        replan(simulator.snapshot, SOLVER, rng)
        if estimate := simulator.snapshot["memory"]["speedup"]:
            ratios.append(estimate[1] / (own / ours))
    assert sum(not 1 / 1.25 < ratio < 1.25 for ratio in ratios) <= 1
    assert least <= len(ratios) <= most


def test_hopeful_priors_claim_no_gain_that_is_not_there():
    hopeful = SOLVER | {"presets": [preset | {"speedup": 4.0} for preset in SOLVER["presets"]]}
    for seed in range(8):
        rng, simulator = Random(seed), Simulator(hopeful, {}, 1, Random(seed), lag=0.2)
        for number in range(30):
            simulator.race({"size": 1}, str(number), lambda _, rng=rng: rng.lognormvariate(0, 0.1))
        replan(simulator.snapshot, hopeful, rng)
        assert (simulator.snapshot["memory"]["speedup"] or [0])[0] < 1.1


def test_own_runs_that_a_limit_has_stopped_are_no_sign_of_a_gain():
    snapshot = new_snapshot(WORKLOAD, [])
    for number in range(30):
        record = call({}, 5.0, status="stopped", limit_seconds=5) if number % 5 == 0 else call({"a": 1}, 0.5)
        record["lanes"][0]["outcome"] = "stopped" if number % 5 == 0 else "won"
        absorb(snapshot, record)
    replan(snapshot, SOLVER, Random(0))
    assert snapshot["memory"]["speedup"] is None


@pytest.mark.parametrize(("noise", "least", "most"), [(0.01, 1.0, 1.3), (0.6, 1.8, 2.1)])
def test_a_second_lane_stops_where_it_does_not_pay(noise, least, most):
    rng, simulator = Random(0), Simulator(SOLVER, {}, 2, Random(0), lag=0.2)
    races = [
        simulator.race({"size": 1}, str(number), lambda one: (1 + 0.1 * len(one)) * rng.lognormvariate(0, noise))
        for number in range(100)
    ]
    assert least <= sum(map(cpu_seconds, races[40:])) / sum(race["wall_seconds"] for race in races[40:]) <= most


def test_few_calls_are_yardsticks_and_none_of_the_first():
    snapshot, shares = new_snapshot(WORKLOAD, []), []
    for _ in range(2):
        for _ in range(40):
            absorb(snapshot, call({"a": 1}, 1.0))
        plan = replan(snapshot, SOLVER, Random(0))
        lineups = [[(pick.configuration, pick.why) for pick in chooser(plan, seed).picks(2)] for seed in range(2000)]
        shares.append(lineups.count([({}, YARDSTICK)]) / 2000)
    assert shares == [0, pytest.approx(1 / 16, rel=0.4)]


def test_a_slow_host_is_not_held_against_the_configuration_that_it_ran():
    rng, snapshot = Random(0), new_snapshot(WORKLOAD, [])
    for number in range(120):  # `b` halves the time, but runs mostly on the host that is four times slower.
        has_b = number % 2
        host = "slow" if rng.random() < (0.85 if has_b else 0.15) else "fast"
        seconds = (4 if host == "slow" else 1) / (1 + has_b) * rng.lognormvariate(0, 0.2)
        absorb(snapshot, call({"b": 1} if has_b else {}, seconds, host=host))
    plan = replan(snapshot, SOLVER, rng)
    slow, fast = (chooser(plan, host=host).forecast({})[1] for host in ("slow", "fast"))
    assert "b" in configurations(chooser(plan), 1)[0] and slow / fast == pytest.approx(4, rel=0.2)


def test_a_configuration_that_callers_keep_killing_loses_the_lead():
    snapshot = new_snapshot(WORKLOAD, [])
    absorb(snapshot, call({}, 1.0))
    assert "a" in configurations(chooser(replan(snapshot, SOLVER, Random(0))), 1)[0]
    for _ in range(4):
        absorb(snapshot, call({"a": 1}, 1.5, status="killed"))
        absorb(snapshot, call({}, 1.0))
    assert "a" not in configurations(chooser(replan(snapshot, SOLVER, Random(0))), 1)[0]


def test_the_interval_follows_the_errors_that_were_seen():
    rng, snapshot = Random(0), new_snapshot(WORKLOAD, [])
    for _ in range(99):
        absorb(snapshot, call({}, rng.lognormvariate(0, 1.5), predicted=(0.9, 1.0, 1.1)))
    low, middle, high = chooser(replan(snapshot, SOLVER, rng)).forecast({})
    assert (math.log(low / middle), math.log(high / middle)) == pytest.approx((-2.5, 2.5), abs=0.6)


def test_however_many_workloads_there_are_the_state_keeps_its_size_and_its_count(tmp_path, monkeypatch):
    home = Home(str(tmp_path))
    monkeypatch.setattr(upkeep, "MOST_WORKLOAD_BYTES", 100_000)
    for number in range(30):
        home.add_record(call({}, 1.0, workload=WORKLOAD | {"name": str(number)}))
        fold(home, Random(0))
        upkeep.tidy(home)
    status = overview(home).summary()
    assert disk.disk_bytes(home.workloads) <= 100_000 and status["calls"] == 30 > len(status["workloads"])
    assert "29" in [workload["name"] for workload in status["workloads"]]
