"""`solver-auto replay`, on a scenario whose figures can be worked out by hand."""

import gzip
import json
import subprocess

import pytest

from support.harness import SCRIPTS


@pytest.fixture
def replay(tmp_path):
    """Small instances are solved by `a` alone, in 1 s; large ones by `b` alone, in 3 s. One is solved by none."""
    runs = ["@RELATION runs", *(f"@attribute {name} STRING" for name in "iraps"), "% A comment", "@DATA"]
    features = ["@ATTRIBUTE id STRING", "@ATTRIBUTE repetition NUMERIC", "@ATTRIBUTE 'the size' NUMERIC", "@data"]
    for number in range(61):
        name, best = f"'x/{number}, y'", "ab"[number % 2] if number < 60 else None
        runs += [
            f"{name},1,{one},{'1,ok' if one == best == 'a' else '3,ok' if one == best else '1000,timeout'}"
            for one in "abc"
        ]
        features.append(f"{name},1,{'?' if number == 0 else 1000 * (number % 2) + number / 100}")
    (tmp_path / "description.txt").write_text("algorithm_cutoff_time: 100\n")
    (tmp_path / "algorithm_runs.arff").write_text("\r\n".join(runs), encoding="utf-8-sig")
    (tmp_path / "feature_values.arff.gz").write_bytes(gzip.compress("\n".join(features).encode()))

    def run(*arguments):
        command = [SCRIPTS / "solver-auto", "replay", tmp_path, "--json", "--passes", "1", *arguments]
        ended = subprocess.run(command, capture_output=True, text=True, env={"HOME": str(tmp_path)})
        return json.loads(ended.stdout) if ended.returncode == 0 else (ended.returncode, ended.stderr)

    return run


def test_a_race_of_every_algorithm_costs_what_the_oracle_does(replay):
    result = replay("--lanes", "6")
    assert [result[key] for key in ("instances", "mean_seconds", "oracle_seconds", "single_best_seconds")] == [
        60,
        2,
        2,
        50.5,
    ]


@pytest.mark.parametrize("strategy", ["default", "hutter-online"])
def test_features_let_one_lane_beat_the_single_best(replay, strategy):
    assert replay("--lanes", "1", "--strategy", strategy)["mean_seconds"] < 25


def test_a_leaderboard_gains_from_an_order_that_keeps_like_instances_together(replay, tmp_path):
    (config := tmp_path / ".config/solver-auto").mkdir(parents=True)
    (config / "config.toml").write_text("strategy = 'x'\n[strategies.x]\nlike = 'reactr'\nselection = '1LW1RAND'")
    assert replay("--order", "the size")["mean_seconds"] < 10 < replay()["mean_seconds"]


def test_mistakes_are_named(replay, tmp_path):
    assert "the size" in replay("--order", "colour")[1] and "known: default" in replay("--strategy", "x")[1]
    (tmp_path / "algorithm_runs.arff").write_text("@attribute a\n@data\n1,2")
    code, message = replay()
    assert code == 2 and "algorithm_runs.arff names 1 attributes" in message
