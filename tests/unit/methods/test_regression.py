"""Hutter and Hamadi's models and features, against scikit-learn, gbdc and cases worked by hand."""

import math
from random import Random

import numpy as np
import pytest
from sklearn.linear_model import BayesianRidge, Ridge

from benchmarks import sat_families
from solver_auto.instances.cnf.dimacs import Cnf
from solver_auto.instances.cnf.dives import dpll_probes
from solver_auto.instances.cnf.walk import Saps, correlation_length
from solver_auto.methods.regression.fitting import build, carry_on
from solver_auto.methods.regression.learner import candidates, replan
from solver_auto.methods.regression.options import RegressionOptions
from solver_auto.methods.regression.polynomial import design, inputs, predict
from solver_auto.methods.regression.selection import SELECTION_RIDGE, forward_selection, functions
from solver_auto.methods.strategies import BUILT_IN
from solver_auto.state.snapshots import new_snapshot
from support.choosers import configurations, make_chooser

SPACE = {
    "parameters": {"alpha": {"range": [1.1, 1.4], "default": 1.3}, "rho": {"range": [0.6, 0.9], "default": 0.8}},
    "forbidden": [],
}
GRID = candidates(SPACE, 4)


def strategy(**options):
    return RegressionOptions(BUILT_IN["hutter"] | options)


def samples(count, seed=0, shift=0.0):
    """The best rho is 0.6 + 0.3 x, and the best alpha 1.2."""
    rng = Random(seed)

    def target(x, one):
        bowl = 9 * (one.get("rho", 0.8) - 0.6 - 0.3 * x) ** 2 + 9 * (one.get("alpha", 1.3) - 1.2) ** 2
        return shift + 2 * x + bowl + rng.gauss(0, 0.03)

    each = [{"x": rng.random(), "idle": rng.random(), "constant": 1} for _ in range(count)]
    return [{"features": features, "runs": [(one, target(features["x"], one)) for one in GRID]} for features in each]


def table(fit, data):
    runs = [(sample["features"], *run) for sample in data for run in sample["runs"]]
    features, configurations, targets = zip(*runs, strict=True)
    return design(inputs(fit, SPACE, features, configurations), fit["functions"]), np.array(targets) - fit["centre"]


def test_the_grid_and_the_basis_are_those_of_section_6():
    assert {(one.get("alpha", 1.3), one.get("rho", 0.8)) for one in GRID} == {
        (alpha, rho) for alpha in (1.1, 1.2, 1.3, 1.4) for rho in (0.6, 0.7, 0.8, 0.9)
    }
    assert len(functions(3, SPACE, strategy())) == 15 * (1 + 3)
    assert len(functions(3, SPACE, strategy(joint=False, basis="quadratic"))) == 1 + 3 + 3


@pytest.mark.parametrize(("normalisation", "low", "high"), [("standard", -1, 1), ("unit", 0, 1), ("none", 2, 6)])
def test_normalisation_drops_constant_features(normalisation, low, high):
    data = [{"features": {"x": x, "constant": 1}, "runs": [({}, 0.0)]} for x in (2, 6)]
    fit = build(data, SPACE, strategy(normalisation=normalisation))
    assert inputs(fit, SPACE, [one["features"] for one in data], [{}, {}])[:, :-2].tolist() == [[low], [high]]


def test_sequential_updates_give_ridge_regression():
    data = samples(12)
    fit = build(data[:4], SPACE, strategy(ridge=0.1))
    for sample in data[4:]:
        carry_on(fit, [sample], SPACE, strategy())
    assert fit["mean"] == pytest.approx(Ridge(0.1, fit_intercept=False).fit(*table(fit, data)).coef_, abs=1e-8)


def test_evidence_maximisation_agrees_with_scikit_learn():
    data = samples(12)
    fit = build(data, SPACE, strategy(evidence=True))
    theirs = BayesianRidge(fit_intercept=False, tol=1e-9).fit(*table(fit, data))
    assert [fit["noise"], fit["prior"]] == pytest.approx([1 / theirs.alpha_, 1 / theirs.lambda_], rel=0.01)


def test_forward_selection_takes_what_refitting_every_column_would():
    rng = np.random.default_rng(0)
    rows, held = rng.normal(size=(60, 12)), np.arange(60) % 3 == 0
    targets = rows[:, [3, 7, 9]] @ [1, -2, 0.5] + rng.normal(0, 0.1, 60)

    def error(columns):
        model = Ridge(SELECTION_RIDGE, fit_intercept=False).fit(rows[~held][:, columns], targets[~held])
        return np.sum((model.predict(rows[held][:, columns]) - targets[held]) ** 2)

    expected = [0]
    for _ in range(3):
        expected.append(min(set(range(12)) - set(expected), key=lambda column: error([*expected, column])))
    assert forward_selection(rows, targets, held, 4) == expected == [0, 7, 3, 9]


@pytest.mark.parametrize(
    ("options", "x", "rho"),
    [({}, 0.05, 0.6), ({}, 0.95, 0.9), ({"joint": False}, 0.02, 0.6), ({"continuous": True}, 0.5, 0.75)],
)
def test_each_instance_gets_its_own_best(options, x, rho):
    snapshot = new_snapshot({}, []) | {"memory": {"samples": samples(30), "unseen": 30}}
    snapshot["workload"]["strategy"] = vars(strategy(**options))
    plan = replan(snapshot, {}, SPACE, Random(0)) | {"tried": [], "yardstick": 0.0}
    chooser = make_chooser(plan, SPACE, {"x": x, "idle": 0.5}, None, snapshot["workload"]["strategy"])
    assert configurations(chooser, 1)[0] == pytest.approx({"alpha": 1.2, "rho": rho}, abs=0.035)


def test_variance_rises_on_a_new_domain_and_widening_lets_the_model_follow_a_change():
    fit = build(samples(12), SPACE, strategy())
    (near,), (far,) = (predict(fit, SPACE, {"x": x, "idle": 0.5}, [{}])[1] for x in (0.5, 20))
    assert far > 100 * near

    def miss(widening):
        options = strategy(evidence=True, widening=widening)
        fit = build(samples(12), SPACE, options)
        carry_on(fit, changed := samples(8, seed=1, shift=2), SPACE, options)
        rows, targets = table(fit, changed)
        return np.abs(rows @ fit["mean"] - targets).mean()

    assert miss(4.0) < miss(1.0) / 5


@pytest.mark.parametrize("family", ["uniform", "timetable"])
def test_features_agree_with_gbdc(tmp_path, family):
    gbdc = pytest.importorskip("gbdc", reason="gbdc has no build for this Python")
    (path := tmp_path / "f.cnf").write_text(sat_families.generate(family, 0, 0.3))
    content, theirs = Cnf(str(path)).load(), gbdc.extract_base_features(str(path))
    ours = content.feature_set("basic")
    assert len(ours) == 46 and all(map(math.isfinite, ours.values()))
    names = {"clauses": "clauses", "used_variables": "variables", "clause_degree_mean": "vcg_cdegree_mean"}
    names |= {"clause_degree_max": "vcg_cdegree_max", "variable_degree_max": "vcg_vdegree_max"}
    assert [ours[name] for name in names] == pytest.approx([theirs[name] for name in names.values()])
    shares = [ours[name] * ours["clauses"] for name in ("binary_share", "ternary_share")]
    assert shares == pytest.approx([theirs["cls2"], theirs["cls3"]])
    deviation = ours["clause_degree_variation"] * ours["clause_degree_mean"]
    assert deviation**2 == pytest.approx(theirs["vcg_cdegree_variance"])


def test_dives_by_hand():
    """Five variables that are all equal: one decision propagates the other four, and nothing is left to decide."""
    chain = [clause for v in range(1, 5) for clause in ([v, -v - 1], [-v, v + 1])]
    features = dpll_probes(chain, 5, Random(0))
    assert [features[name] for name in ("propagations_1", "propagations_256", "conflict_depth", "log2_tree_size")] == [
        4,
        4,
        1,
        1,
    ]


@pytest.mark.parametrize("seed", range(3))
def test_saps_keeps_the_gains_that_counting_anew_gives(seed):
    rng = Random(seed)
    clauses = [[rng.choice((v, -v)) for v in rng.sample(range(1, 13), 3)] for _ in range(120)]
    saps = Saps(clauses, 12, rng)
    costs, minima, _ = saps.run(300)
    true = set(saps._truths[1:])

    def false_weight(literals):
        return sum(weight for clause, weight in zip(clauses, saps._weights, strict=True) if literals.isdisjoint(clause))

    assert saps.gains[1:] == pytest.approx([false_weight(true) - false_weight(true ^ {v, -v}) for v in range(1, 13)])
    assert costs[-1] == sum(map(true.isdisjoint, clauses)) and 0 < len(minima) < 300


def test_correlation_length_by_hand():
    """Centred, 0 0 2 2 is -1 -1 1 1: neighbours' products average 1/3, and squares 1."""
    assert correlation_length([0, 0, 2, 2]) == pytest.approx(1 / math.log(3))
