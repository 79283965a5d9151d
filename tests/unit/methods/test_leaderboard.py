"""ReACT and ReACTR against cases worked by hand, some of them in Fitzgerald's thesis."""

import math
from collections import Counter
from random import Random

import pytest

from solver_auto.core.breeding import random_configuration
from solver_auto.learner.ordering import ordered, predicted
from solver_auto.learner.simulator import Simulator
from solver_auto.methods.leaderboard.chooser import select
from solver_auto.methods.leaderboard.generation import offspring, parents
from solver_auto.methods.leaderboard.options import LeaderboardOptions
from solver_auto.methods.leaderboard.reduction import important
from solver_auto.methods.leaderboard.removal import weak
from solver_auto.methods.ratings import POINTS, RANKINGS, newcomer, rate, win_probability
from solver_auto.methods.strategies import BUILT_IN, resolve

SPACE = {"parameters": {name: {"values": [0, 1, 2], "default": 0} for name in "abcdef"}, "forbidden": []}
SOLVER = {"space": SPACE, "presets": [], "experience": ""}


def member(name, mu=25.0, sigma=25 / 3, **record):
    return newcomer({"a": name}) | {"id": name, "mu": mu, "sigma": sigma} | record


def names(members):
    return "".join(one["id"] for one in members)


def race(**lanes):
    records = [
        {"configuration": {"a": name}, "outcome": outcome, "wall_seconds": seconds, "blamed": False}
        for name, (outcome, seconds) in lanes.items()
    ]
    return {"lanes": records, "status": "solved", "wall_seconds": max(seconds for _, seconds in lanes.values())}


def in_points(ranking, players, ranks):
    """The first player's new rating and deviation."""
    return [POINTS * x for x in RANKINGS[ranking]([(r / POINTS, d / POINTS) for r, d in players], ranks)[0]]


def test_elo_gives_the_thesis_example_5_1_2():
    assert in_points("elo", [(1700, 350), (1500, 350)], [0, 1])[0] == pytest.approx(1704.8, abs=0.01)


def test_glicko_gives_glickmans_own_example():
    players = [(1500, 200), (1400, 30), (1550, 100), (1700, 300)]
    assert in_points("glicko", players, [1, 2, 0, 0]) == pytest.approx([1464.1, 151.4], abs=0.1)


def test_trueskill_gives_the_closed_form_and_spares_a_late_lane():
    pool = []
    rate(pool, race(A=("won", 1), B=("lost", 1), C=("lost", 0.1)), 1, LeaderboardOptions({}))
    # Each of two newcomers moves by variance / c * pdf(e) / cdf(-e), where e is the margin of a 10% chance to draw.
    variance = (25 / 3) ** 2 + (25 / 300) ** 2
    c = math.sqrt(2 * variance + 2 * (25 / 6) ** 2)
    e = 0.125661 * math.sqrt(2) * 25 / 6 / c
    step = variance / c * math.exp(-e * e / 2) / math.sqrt(2 * math.pi) / (math.erfc(e / math.sqrt(2)) / 2)
    assert [one["mu"] for one in pool] == pytest.approx([25 + step, 25 - step], abs=0.01)


def test_slack_makes_ties_and_a_minimum_time_skips_easy_races():
    pool, close = [], race(A=("won", 1), B=("tied", 1.2), C=("lost", 1.5))
    rate(pool, close, 1, LeaderboardOptions({"minimum_seconds": 2}))
    assert pool == []
    rate(pool, close, 1, LeaderboardOptions({"slack_seconds": 0.5}))
    assert [one["wins"] for one in pool] == [1, 1, 0] and pool[0]["mu"] == pytest.approx(pool[1]["mu"], abs=0.02)


EXAMPLE = [member("A", 24.3, 6.9), member("B", 27.8, 3.2), member("C", 29.5, 1.8), member("D", 22.7, 2.5)]


@pytest.mark.parametrize(
    ("removal", "threshold", "confidence", "removed"),
    [("score", 25, 5, "D"), ("quantile", 0.5, 7, "AD"), ("probability", 0.2, 5, "D"), ("score", 99, 9, "ABD")],
)
def test_removal_gives_the_thesis_examples_6_1_1_to_6_1_3(removal, threshold, confidence, removed):
    assert (
        names(weak(EXAMPLE, LeaderboardOptions({"removal": removal, "threshold": threshold, "confidence": confidence})))
        == removed
    )


def test_win_probabilities_are_those_of_example_6_1_3():
    assert [win_probability(one, EXAMPLE[2]) for one in EXAMPLE] == pytest.approx([0.29, 0.4, 0.5, 0.15], abs=0.006)


def test_removal_by_record():
    pool = [
        member("A", races=60, wins=48, beat={"B": 20, "C": 19, "D": 9}),
        member("B", races=30, wins=10, beat={"A": 10}),
        member("C", races=29, wins=10, beat={"A": 10}),
        member("D", races=9, wins=0),
    ]
    assert names(weak(pool, LeaderboardOptions(BUILT_IN["react"]))) == "B"
    assert names(weak(pool, LeaderboardOptions({"removal": "ratio", "threshold": 0.4}))) == "BC"


@pytest.mark.parametrize(
    ("mix", "chosen"),
    [("2TS", "AB"), ("2LW", "DB"), ("1WIN#", "C"), ("1WIN%", "D"), ("1WIN#2DEF", "CBA"), ("1LW1WIN%2TS", "DBAC")],
)
def test_selection_mixes(mix, chosen):
    pool = [
        member("A", 30, races=10, wins=3, last_win=5, beat={"C": 1}),
        member("B", 28, races=8, wins=4, last_win=8, beat={"C": 3}),
        member("C", 26, races=20, wins=6, last_win=7),
        member("D", 24, races=1, wins=1, last_win=9),
    ]
    assert {names(select(pool, mix, Random(seed)))[: len(chosen)] for seed in range(9)} == {chosen}
    assert {names(select(pool, "1TS1RAND", Random(seed)))[:2] for seed in range(30)} == {"AB", "AC", "AD"}


def test_parents_come_from_the_top_or_from_the_wheel():
    pool, rng = [member("A", 30), member("B", 20), member("C", 10)], Random(0)

    def shares(**options):
        counts = Counter(one["a"] for _ in range(3000) for one in parents(pool, LeaderboardOptions(options), rng))
        return [counts[name] / 6000 for name in "ABC"]

    assert shares(top=2) == [0.5, 0.5, 0]
    assert shares(parents="roulette") == pytest.approx([1 / 2, 1 / 3, 1 / 6], abs=0.02)


@pytest.mark.parametrize(
    ("exploration", "mutation", "strange"), [(0, 0, 0), (0, 0.3, 0.1), (0.5, 0, 1 / 6), (1, 0, 1 / 3)]
)
def test_a_value_that_no_parent_has_comes_from_mutation_or_chance(exploration, mutation, strange):
    pool = [newcomer({}), newcomer(dict.fromkeys("abcdef", 1))]
    brood = offspring(pool, SPACE, LeaderboardOptions({"exploration": exploration, "mutation": mutation}), Random(0))
    values = [value for _ in range(1000) for value in next(brood).values()]
    assert [values.count(2) / 6000, values.count(1) / 6000] == pytest.approx([strange, (1 - strange) / 2], abs=0.02)


@pytest.mark.parametrize(("name", "size"), [("react", 6), ("react-cold", 6), ("reactr", 30)])
def test_a_seeded_run_repeats_keeps_its_pool_full_and_improves(name, size):
    def run():
        simulator, rng = Simulator(SOLVER, resolve(name, {}) | {"seed": 1}, 6, Random(0)), Random(0)
        races = [
            simulator.race({}, str(n), lambda one: 0.7 ** sum(one.values()) * rng.uniform(0.9, 1.1)) for n in range(150)
        ]
        assert len(simulator.snapshot["pool"]) == size
        assert ({} in [lane["configuration"] for lane in races[0]["lanes"]]) == (name != "react-cold")
        return [one["wall_seconds"] for one in races]

    seconds = run()
    assert seconds == run() and sum(seconds[-5:]) < 0.8 * sum(seconds[:5])


@pytest.mark.parametrize("method", ["regression", "classification", "boruta"])
def test_reduction_finds_the_parameters_that_decide(method):
    rng = Random(0)
    configurations = [random_configuration(SPACE, rng) for _ in range(100)]
    skills = [3 * one.get("b", 0) + 3 * one.get("e", 0) + rng.gauss(0, 1) for one in configurations]
    examples = [
        {"configuration": one, "mu": mu, "has_won": mu > 6} for one, mu in zip(configurations, skills, strict=True)
    ]
    found = important(examples, SPACE, method, 0)
    assert {"b", "e"} <= {*found} and len(found) <= 2 + (method == "boruta")  # It also keeps what fits by chance.
    brood = offspring([newcomer({"a": 1})], SPACE, LeaderboardOptions({"exploration": 0}), rng, ["b", "e"])
    assert {name for _ in range(30) for name in next(brood)} == {"a", "b", "e"}


def test_orders():
    keys = {"y/1": 1, "x/3": 3, "y/4": 4, "x/2": 2}
    assert ordered([*keys], keys, descending=False, grouped=False) == ["y/1", "x/2", "x/3", "y/4"]
    assert ordered([*keys], keys, descending=True, grouped=True) == ["x/3", "x/2", "y/4", "y/1"]
    sizes = {str(size): {"size": size} for size in range(1, 41)}
    guesses = predicted(sizes, {name: one["size"] ** 2 for name, one in sizes.items()})
    assert guesses["2"] < guesses["10"] < guesses["25"] < guesses["39"]
