import math
from compression import zstd
from random import Random

import pytest

from solver_auto.core.exits import StepAside
from solver_auto.instances.cnf import dimacs
from solver_auto.instances.instance import Unreadable


def read(tmp_path, text):
    (tmp_path / "f.cnf").write_bytes(text.encode())
    return dimacs.Cnf(str(tmp_path / "f.cnf"))


def test_both_checks_agree_with_the_definition_and_features_stay_however_the_file_is_laid_out(tmp_path, monkeypatch):
    monkeypatch.setattr(dimacs, "BLOCK_BYTES", 24)
    rng, verdicts = Random(0), set()
    for _ in range(300):
        clauses = [[rng.choice((v, -v)) for v in rng.choices(range(1, 13), k=rng.randint(1, 5))] for _ in range(6)]
        clauses = clauses[: rng.randint(0, 6)] + [[]] * (rng.random() < 0.05)
        gaps = [" ", " ", "\t", "\n", "\r\n", "  ", " c 7 0 remark\n"]
        body = "".join(f"{literal}{rng.choice(gaps)}" for clause in clauses for literal in [*clause, 0])
        instance = read(tmp_path, f"c about\n\np  cnf 12 {len(clauses)}\r\n{body}".rstrip())
        model = [rng.choice((v, -v)) for v in range(1, 13) if rng.random() < 0.95]
        expected = all(set(clause) & set(model) for clause in clauses)
        solution = " ".join(map(str, [*model, 0])).encode()
        assert instance.check(solution) == instance.load().check(solution) == expected
        verdicts.add(expected)
        plain = "".join(" ".join(map(str, [*clause, "0\n"])) for clause in clauses)
        laid_out, clean = (read(tmp_path, f"p cnf 12 {len(clauses)}\n{text}\n").features for text in (body, plain))
        assert laid_out == clean
    assert verdicts == {True, False}


@pytest.mark.parametrize("loaded", [False, True])
def test_a_model_cannot_give_a_variable_both_values(tmp_path, loaded):
    instance = read(tmp_path, "p cnf 1 2\n1 0\n-1 0\n")
    assert not (instance.load() if loaded else instance).check(b"1 -1 0")


@pytest.mark.parametrize("loaded", [False, True])
@pytest.mark.parametrize(
    ("body", "solution"),
    [
        ("1 0\n%\n0\n", b"1 0"),
        ("1 0\n2 0\n", b"1 0"),
        ("1", b"1 0"),
        ("1-2 0\n", b"1 0"),
        ("1 0\n", b"1"),
        ("1 0\n", b""),
    ],
)
def test_what_is_in_doubt_is_neither_true_nor_false(tmp_path, body, solution, loaded):
    instance = read(tmp_path, "p cnf 2 1\n" + body)
    with pytest.raises((Unreadable, ValueError)):
        (instance.load() if loaded else instance).check(solution)


@pytest.mark.parametrize("text", ["", "p wcnf 1 1\n", "p inccnf\n", "asp 1 0 0\n", "\ufeffp cnf 0 0\n", "p cnf -1 1\n"])
def test_other_formats_are_left_to_the_solver(tmp_path, text):
    with pytest.raises(StepAside):
        read(tmp_path, text)


def test_features_of_a_hand_worked_formula(tmp_path):
    instance = read(tmp_path, "p cnf 5 4\n1 2 3 0\n-1 -2 0\n-1 4 0\n-3 -4 1 0\n")
    assert instance.features == {
        "variables": 5,
        "clauses": 4,
        "clauses_per_variable": 0.8,
        "clause_length": 2.5,
        "binary_share": 0.5,
        "ternary_share": 0.5,
        "negative_share": 0.5,
        "horn_share": 0.75,
    }
    # Degrees 4 2 2 2; neighbours 3 2 3 2; in Horn clauses 3 1 1 2; clause balance 1 1 0 1/3.
    expected = {
        "used_variables": 4,
        "variable_degree_mean": 2.5,
        "variable_degree_variation": math.sqrt(0.75) / 2.5,
        "variable_degree_entropy": -(0.25 * math.log(0.25) + 0.75 * math.log(0.75)),
        "variable_graph_mean": 2.5,
        "variable_graph_max": 3,
        "horn_degree_mean": 1.75,
        "horn_share": 0.75,
        "clause_balance_mean_share": 7 / 12,
        "variable_balance_max_share": 0,
    }
    deep = instance.load().features()
    assert {name: deep[name] for name in expected} == pytest.approx(expected)


@pytest.mark.parametrize("loaded", [False, True])
@pytest.mark.parametrize(
    "header", ["p cnf 2 2", "p cnf 3 2 9", " p cnf 3 2", "\np cnf 3 2", "p\tcnf 3 2", "p cnf +3 2"]
)
def test_a_strict_check_refuses_what_some_solver_would(tmp_path, header, loaded):
    def check(header, is_strict):
        (path := tmp_path / "f.cnf").write_text(f"c a comment\n{header}\n1 2 0\n-1 3 0\n")
        instance = dimacs.Cnf(str(path))
        instance.is_strict = is_strict
        return (instance.load() if loaded else instance).check(b"1 2 3 0")

    assert check(header, is_strict=False) and check("p cnf 3 2", is_strict=True)
    with pytest.raises(Unreadable):
        check(header, is_strict=True)


def test_a_file_packed_with_zstandard(tmp_path):
    (path := tmp_path / "f.cnf.zst").write_bytes(zstd.compress(b"p cnf 2 2\n1 2 0\n-1 0\n"))
    assert [dimacs.Cnf(str(path)).check(model) for model in (b"-1 2 0", b"1 2 0")] == [True, False]
