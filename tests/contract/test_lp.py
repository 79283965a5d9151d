"""Models without integers: their own parameters, the start from the last basis, and the proof from their duals."""

import gzip
import json
import re
import stat
from random import Random

import pytest

from soak.model import Model
from solver_auto.core.space import WARM
from support.selection import each, each_once
from support.solvers import GLPSOL, MIP

pytestmark = pytest.mark.surveyed
with_lp_space = each(MIP, "cbc", "highs")
with_any_start = each_once([*MIP, GLPSOL], "cbc", "highs", "glpsol")
SECRET = "customer"


def transport(shim, seed, plants=range(12), markets=range(20), name="model.lp"):
    """The seed moves the costs a little. Plants and markets keep their names as others come and go."""
    rng, routes = Random(seed), [(plant, market) for plant in plants for market in markets]
    costs = (f" + {Random(str(route)).uniform(5, 50) + rng.random():.3f} x{route[0]}_{route[1]}\n" for route in routes)
    rows = [f" plant{p}: {' + '.join(f'x{p}_{m}' for m in markets)} <= {60 + p}\n" for p in plants]
    rows += [f" {SECRET}{m}: {' + '.join(f'x{p}_{m}' for p in plants)} >= {20 + m}\n" for m in markets]
    (path := shim.work / name).write_text("".join(["Minimize\n obj:", *costs, "Subject To\n", *rows, "End\n"]))
    return shim.kind.arguments(path, solution="s.sol")


def lanes_of_last(shim):
    return [(lane["configuration"], lane["outcome"]) for lane in shim.races()[-1]["lanes"]]


def start_warm(shim):
    """One lane, which has a basis after the first call."""
    shim.env["SOLVER_AUTO_LANES"] = "1"
    shim.force([WARM], is_lp=True)
    shim.agrees(*transport(shim, 0))
    assert lanes_of_last(shim) == [({}, "won")]


def iterations(output):
    """None are shown where none were needed."""
    return int([0, *re.findall(r"(?:iterations: |Iters: | - (?=\d+ iterations))(\d+)", output)][-1])


@with_lp_space
@pytest.mark.parametrize(
    "shape",
    [{}, {"plants": range(1, 13)}, {"markets": range(2, 20)}, {"plants": range(13), "markets": range(21)}],
    ids=["same", "replaced", "fewer", "more"],
)
def test_a_start_from_the_last_basis_saves_iterations_as_rows_and_columns_come_and_go(shim, shape):
    start_warm(shim)
    arguments = transport(shim, 1, **shape)
    ours = shim.agrees(*arguments)
    assert lanes_of_last(shim) == [(WARM, "won")]
    assert iterations(ours.stdout) < iterations(shim.bare(*arguments).stdout)
    assert str(shim.tmp) not in ours.stdout and {path.name for path in shim.work.glob("*.bas")} == set()


@each([GLPSOL])
@pytest.mark.parametrize("report", [[], ["-o", "report.txt"]])
def test_glpsol_starts_from_the_last_basis_and_does_not_speak_of_it(shim, report):
    start_warm(shim)
    for seed, markets in ((1, range(20)), (2, range(21))):
        arguments = [*transport(shim, seed, markets=markets), *report]
        ours, bare = shim.agrees(*arguments).stdout, shim.bare(*arguments).stdout
        assert lanes_of_last(shim) == [(WARM, "won")]
        steps = [int(re.findall(r"\* +(\d+): obj", output)[-1]) for output in (ours, bare)]
        assert steps[0] < steps[1] / 2
        assert str(shim.tmp) not in ours and ours.count("lines were") == bare.count("lines were")


@each([GLPSOL])
def test_a_basis_that_glpsol_refuses_is_nobodys_fault(shim):
    start_warm(shim)
    arguments, path = transport(shim, 0), shim.work / "model.lp"
    path.write_text(re.sub(r"(?m)^( \w+\d:.*?)x\d+_\d+ \+ x\d+_\d+ \+ x\d+_\d+ \+ ", r"\1", path.read_text()))
    shim.agrees(*arguments)
    assert lanes_of_last(shim) == [(WARM, "declined"), ({}, "won")]
    assert not any(lane["blamed"] for lane in shim.races()[-1]["lanes"])


@each(MIP, "cplex")
def test_cplex_has_its_barrier_optimum_proved(shim):
    shim.force([{"lpmethod": 4}], is_lp=True)
    shim.env["SOLVER_AUTO_LANES"] = "1"
    arguments = transport(shim, 0)
    assert shim.kind.answer(ours := shim.run(*arguments).stdout) == shim.kind.answer(shim.bare(*arguments).stdout)
    assert "Dual crossover" in ours and lanes_of_last(shim) == [({"lpmethod": 4}, "won")]


@with_any_start
def test_the_caller_gets_the_same_duals_and_basis(shim):
    start_warm(shim)
    arguments = transport(shim, 1)
    if shim.kind.name == "cbc":
        arguments[-2:-2] = ["-printingOptions", "all"]
    numbers = []
    for run in (shim.bare, shim.run):
        run(*arguments)
        numbers.append([*map(float, re.findall(r"(?<= )-?\d\S*", (shim.work / "s.sol").read_text()))])
    assert lanes_of_last(shim) == [(WARM, "won")] and len(numbers[0]) > 500
    assert numbers[1] == pytest.approx(numbers[0], abs=1e-6)


@with_lp_space
def test_a_basis_of_the_callers_own_is_not_replaced(shim):
    start_warm(shim)
    model = transport(shim, 1)[0]
    writing, reading = {
        "cbc": (["-solve", "-basisOut", "own.bas"], ["-basisIn", "own.bas", "-solve"]),
        "highs": (["--write_basis_file=own.bas"], ["--read_basis_file=own.bas"]),
    }[shim.kind.name]
    shim.agrees(model, *writing)
    assert lanes_of_last(shim) == [(WARM, "won")]
    assert iterations(shim.run(model, *reading).stdout) == 0 and lanes_of_last(shim) == [({}, "won")]


@with_lp_space
def test_each_model_of_a_mixed_stream_keeps_its_own_basis(shim):
    start_warm(shim)
    shim.agrees(*transport(shim, 0, range(30, 55), range(30, 50)))
    assert lanes_of_last(shim) == [({}, "won")]
    assert iterations(shim.run(*transport(shim, 0)).stdout) == 0 and lanes_of_last(shim) == [(WARM, "won")]
    assert len([*shim.home.glob("starts/*")]) == 2


@with_any_start
def test_a_stored_basis_is_private_stays_on_this_machine_and_goes_with_forget(shim):
    start_warm(shim)
    for command in (["dump", "d.json.gz"], ["report", "--out", "r.html"], ["snapshot", "v1"]):
        assert shim.operator(*command).returncode == 0

    def holders():
        paths = (path for folder in (shim.home, shim.work) for path in folder.rglob("*.*") if path.is_file())
        texts = {
            path: gzip.decompress(path.read_bytes()) if path.suffix == ".gz" else path.read_bytes() for path in paths
        }
        return [path for path, text in texts.items() if SECRET.encode() in text and path.suffix not in (".lp", ".sol")]

    (start,) = holders()
    assert start.parent == shim.home / "starts" and stat.S_IMODE(start.stat().st_mode) == 0o600
    assert shim.operator("forget", shim.kind.name).returncode == 0 and holders() == []


@with_lp_space
def test_with_the_start_banned_no_basis_is_stored(shim):
    assert shim.operator("ban", shim.kind.name, "start=basis").returncode == 0
    shim.agrees(*transport(shim, 0))
    assert shim.races() and not [*shim.home.glob("starts/*")]


@with_lp_space
def test_a_damaged_or_frozen_start_is_not_used(shim):
    start_warm(shim)
    frozen = shim.run(*transport(shim, 0), env={"SOLVER_AUTO_MODE": "frozen"})
    assert iterations(frozen.stdout) > 0
    (start,) = shim.home.glob("starts/*")
    start.write_bytes(start.read_bytes().replace(b"x1_", b"x2_"))
    shim.agrees(*transport(shim, 1))
    assert lanes_of_last(shim) == [({}, "won")]


@with_lp_space
def test_a_feasible_point_that_is_called_optimal_does_not_get_out(shim):
    """A tuned lane solves with a dual tolerance that is far too wide."""
    shim.env["SOLVER_AUTO_LANES"] = "1"
    shim.wrap(
        {
            "cbc": 'case "$*" in *-scaling*) model=$1; shift; set -- "$model" -dualTolerance 10 "$@";; esac',
            "highs": 'f=${2#*=}; if grep -q scale_strategy "$f"; then echo dual_feasibility_tolerance=10 >> "$f"; fi',
        }[shim.kind.name]
    )
    tuned = {"cbc": {"presolve": "off", "scaling": "off"}, "highs": {"presolve": "off", "simplex_scale_strategy": 0}}
    shim.force([tuned[shim.kind.name]], is_lp=True)
    model = Model(sense=-1)
    model.row({model.column(cost, 0, 5, is_integer=False): 1 for cost in (1, 2, 3)}, high=7)
    (path := shim.work / "model.lp").write_text(model.as_lp())
    assert shim.kind.verdict(shim.run(*shim.kind.arguments(path)).stdout) == ["optimal", 19]
    assert lanes_of_last(shim) == [(tuned[shim.kind.name], "doubted"), ({}, "won")]
    assert shim.races()[-1]["lanes"][0]["objective"] < 19


@each(MIP, "cbc")
@pytest.mark.parametrize("words", [["-max"], ["-direction", "maximize"]])
def test_an_optimum_is_proved_in_the_sense_that_the_command_line_gives(shim, words):
    """PuLP maximises in this way."""
    start_warm(shim)
    model, *rest = transport(shim, 1)
    shim.agrees(model, *words, *rest)
    assert lanes_of_last(shim) == [(WARM, "won")]


@with_lp_space
def test_integers_that_the_first_look_misses_leave_the_model_to_the_users_settings(shim):
    start_warm(shim)
    arguments = transport(shim, 1)
    path = shim.work / "model.lp"
    path.write_text(path.read_text().replace("End\n", "Generals\n x0_0\nBounds\n 0.5 <= x0_0 <= 9\nEnd\n"))
    shim.agrees(*arguments)
    assert shim.races()[-1]["workload"]["problem"] == "lp" and (WARM, "won") not in lanes_of_last(shim)


@with_lp_space
def test_explain_repeats_a_lane_with_its_lp_parameters(shim):
    tuned = {"cbc": {"scaling": "off"}, "highs": {"solver": "ipm"}}[shim.kind.name]
    shim.force([tuned], is_lp=True)
    ours = shim.run(*transport(shim, 0), env={"SOLVER_AUTO_LANES": "1"})
    command = json.loads(shim.operator("explain", "--json").stdout)["command"]
    assert ("-scaling off" in command or "solver=ipm" in command) and "cuts" not in command
    assert shim.kind.verdict(shim.execute("sh", "-c", command).stdout) == shim.kind.verdict(ours.stdout) != []


@with_lp_space
def test_lps_are_learned_apart_and_the_commands_know_them(shim):
    shim.keep_learner_away()
    shim.agrees(*shim.arguments("feasible"))
    for seed in range(3):
        shim.agrees(*transport(shim, seed))
    assert shim.operator("learn").returncode == 0
    assert {one.get("problem"): one["calls"] for one in shim.status()["workloads"]} == {None: 1, "lp": 3}
    assert "on LPs" in shim.operator("status").stdout
    exported = shim.operator("export", shim.kind.name)
    assert exported.returncode == 0 and "start" not in exported.stdout and "cuts" not in exported.stdout
    assert json.loads(shim.operator("predict", shim.kind.name, "model.lp", "--json").stdout)["seconds"]
    shim.operator("dump", "d.json")
    elsewhere = {"SOLVER_AUTO_HOME": str(shim.root / "other")}
    assert shim.operator("merge", "d.json", env=elsewhere).returncode == 0
    assert {one.get("problem") for one in shim.status(env=elsewhere)["workloads"]} == {None, "lp"}
