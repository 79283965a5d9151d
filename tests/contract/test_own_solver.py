"""Add picosat as docs/adding-a-solver.md says to."""

import re
from pathlib import Path

import pytest

from support.proofs import satisfies
from support.selection import any_one, each
from support.solvers import EVERY, SAT, Sat

PICOSAT = [Sat("picosat", "-L {}", "-l {}", "-n")]
PAGE = (Path(__file__).parents[2] / "docs/adding-a-solver.md").read_text()


def block(language):
    return re.search(f"(?s)```{language}\n(.*?)```", PAGE)[1]


def write_profile(shim, text, **options):
    path = shim.root / ".config/solver-auto/solvers/picosat.toml"
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text, **options)
    return path


@each(PICOSAT)
@pytest.mark.parametrize("way", ["by hand", "drafted"])
def test_the_pages_profile_gives_a_shim_that_races(shim, way):
    if way == "by hand":
        write_profile(shim, block("toml"), encoding="utf-8-sig", newline="\r\n")
    else:
        (shim.work / "p.pcs").write_text(block("pcs"), encoding="utf-8-sig", newline="\r\n")
        drafted = shim.operator("profile", "new", "picosat", "--pcs", "p.pcs").stdout
        assert "Left out l: it looks like a limit" in drafted and "Left out restartint: the solver's help" in drafted
        assert shim.operator("profile", "new", "picosat").returncode == 2
    checked = shim.operator("profile", "check", "picosat")
    assert checked.returncode == 0, checked.stdout
    shim.operator("link", "bin", "picosat")
    shim.command = str(shim.work / "bin/picosat-auto")
    shim.force([{"i": 0, "plain": True}, {"i": 3}])
    assert satisfies(shim.agrees(*shim.arguments("feasible")).stdout, shim.kind.instance("feasible"))
    shim.agrees(input=shim.kind.instance("infeasible"))
    shim.agrees("-i", 1, *shim.arguments("infeasible"))
    races = shim.races()
    assert races[0]["lanes"][0]["configuration"] == {"i": 0, "plain": True} and races[2]["workload"]["pinned"] == {
        "i": "1"
    }


@each(PICOSAT)
@pytest.mark.parametrize(
    ("line", "problem"),
    [
        ("P = { range = [2000, 9000] }", "gave up on unsatisfiable.cnf, so this is a limit"),
        ("restartint = { values = [5] }", "restartint: the solver's help does not have it"),
        ("a = { values = [1] }", "a=1: "),
        ("o = { values = ['stray'] }", "o=stray: "),
    ],
)
def test_the_check_catches_limits_stale_names_and_other_answers(shim, line, problem):
    write_profile(shim, block("toml") + line)
    checked = shim.operator("profile", "check", "picosat")
    assert checked.returncode == 1 and problem in checked.stdout


@each(PICOSAT)
@pytest.mark.parametrize(
    "line",
    ["x = [1, 2]", "x = { range = [2, 1] }", "x = { value = [1] }", "x = { values = [1 }", "[[grammar.phases]]"],
)
def test_a_mistake_in_a_profile_is_named_and_fails_no_solve(shim, line):
    path = write_profile(shim, block("toml") + line + "\n")
    message = shim.operator("profile", "check", "picosat").stderr
    assert str(path) in message and f"line {len(path.read_text().splitlines())}" in message
    shim.operator("link", "bin", "picosat")
    assert shim.execute(shim.work / "bin/picosat", *shim.arguments("infeasible")).returncode == 20


@any_one(SAT)
def test_a_published_pcs_file_in_either_format(shim):
    old = "a {0, 1} [1] # Why.\nb [1, 2147483647] [50]il\nclim [-1, 99] [-1]i\nb | a in {1}\nc {x, y} [x]\n{a=0, c=y}\n"
    new = "a categorical {0, 1} [1]\nb integer [1, 2147483647] [50] log\nclim integer [-1, 99] [-1]\nb | a == 1\n"
    for name, text in (("old", old), ("new", new)):
        (shim.work / "p.pcs").write_text(text)
        shim.operator("profile", "new", name, "--pcs", "p.pcs")
        profile = (shim.root / f".config/solver-auto/solvers/{name}.toml").read_text()
        assert "\nb = { range = [5, 500], log = true, default = 50, when = { a = [1] } }\n" in profile
        assert "\n# clim = " in profile and ('forbidden = [{ a = 0, c = "y" }]' in profile) == (name == "old")
    (shim.work / "p.pcs").write_text("a {0, 1} [1]\nb 1 to 5\n")
    assert "line 2" in shim.operator("profile", "new", "bad", "--pcs", "p.pcs").stderr


@each(EVERY, "clasp", "minisat", "glpsol")
def test_our_own_profiles_keep_the_contract(shim):
    if shim.binary.endswith("solvers/clasp"):
        pytest.skip("a clasp that starts Python is too slow for this")
    assert shim.operator("profile", "check", shim.kind.name).returncode == 0
