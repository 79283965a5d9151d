"""Each parser that we wrote either reads damaged input or refuses it in its own way. It raises nothing else."""

import contextlib
from pathlib import Path
from random import Random

import pytest

from solver_auto.call.config import read_settings
from solver_auto.core.exits import Mistake, StepAside
from solver_auto.engines.discovery import data_path, profile_names
from solver_auto.engines.engine import Slot, dialect
from solver_auto.engines.fitting import fitted
from solver_auto.engines.profile import read_profile
from solver_auto.engines.request import look_at
from solver_auto.instances.instance import Unreadable
from solver_auto.system.intake import Intake

PIECES = [
    "",
    " ",
    "\n",
    "\r\n",
    "0",
    "-",
    "--",
    "=",
    '"',
    "'",
    "#",
    "c",
    "%",
    "1e999",
    "nan",
    "é",
    "²",
    "[",
    "{",
    "9" * 30,
]
ROUNDS = 150
NO_FINDINGS = {"version": "1", "options": {}, "refused": []}
SCRIPTS = {
    "cbc": "m.lp|-sec|5|-ratio|0.1|-threads|2|-mipstart|o|-solve|-solu|s",
    "cplex": '-c|read m.lp|read o prm|set mip tol mipgap 0.1|opt|change problem fixed|opt|write "s.sol"|q',
    "glpsol": "--lp|m.lp|--tmlim|5|--mipgap|0.1|--cuts|-w|s|--log|l",
    "highs": "m.lp|--options_file|o|--time_limit=5|--threads|2",
    "scip": "-s|o|-c|read m.lp set limits time 5 set load o optimize write solution s quit",
    "cadical": "-t|5|--no-elim|-w|w|m.lp|proof",
    "minisat": "-cpu-lim=5|-no-luby|m.lp|result",
    "ubcsat": "-alg|saps|-r|out|null|-solve|-i|m.lp",
}


def damaged(text, rng):
    for _ in range(rng.randint(1, 3)):
        at = rng.randrange(len(text) + 1)
        text = text[:at] + rng.choice(PIECES) + text[at + rng.choice([0, 1, 1, 4, 12]) :]
    return text


@pytest.mark.parametrize("name", SCRIPTS)
def test_command_lines_and_settings_files(name, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    solver, rng, taken = fitted(read_profile(data_path(f"{name}.toml")), NO_FINDINGS), Random(0), 0
    solver["options"] = {"elim": {}, "luby": {}, "cpu-lim": {}}
    Path("m.lp").touch()
    for number in range(2 * ROUNDS):
        settings = 'limits/time = 5\ntime_limit = "5" # Why.\n' if name != "cplex" else "CPLEX\nCPX_PARAM_TILIM 5\n"
        Path("o").write_text(damaged(settings, rng) if number % 2 else settings)
        words = (SCRIPTS[name] if number % 2 else damaged(SCRIPTS[name], rng)).split("|")
        with contextlib.suppress(StepAside):
            request = dialect(solver["dialect"])(solver, ["solver"], Intake(words, {}, ""))
            taken += bool(request.command({}, Slot(str(tmp_path), 1.0)).argv)
    assert taken


def test_formulas_and_models(tmp_path):
    rng, path, verdicts = Random(0), tmp_path / "f.cnf", set()
    for _ in range(3 * ROUNDS):
        path.write_text(damaged("c why\np cnf 3 3\n1 -2 0\n2 3 0\nc more\n-1 -3 0\n", rng))
        answers = []
        for is_large in (False, True):
            with contextlib.suppress(StepAside, Unreadable):
                instance = look_at("cnf", str(path))
                answers.append((instance.load() if is_large else instance).check(b"1 2 -3 0"))
        assert len(set(answers)) <= 1, path.read_text()
        verdicts.update(answers)
    assert verdicts == {True, False}


def test_profiles(tmp_path):
    rng, path, names, taken = Random(0), tmp_path / "p.toml", profile_names(data_path()), 0
    for _ in range(2 * ROUNDS):
        lines = Path(data_path(f"{rng.choice(names)}.toml")).read_text().splitlines()
        at = rng.choice([index for index, line in enumerate(lines) if " = " in line])
        head = rng.choice([" = ".join(lines[at].split(" = ")[:count]) for count in (1, 2, 3)])
        value = rng.choice(["1", "[]", "{}", "'x'", "[[1]]", "[{}]", "true", "nan", "{ a = 1 }", "['a', 1]", "[0, 0]"])
        lines[at] = f"{head} = {value}" + " }" * (head.count("{") - head.count("}"))
        path.write_text("\n".join(lines))
        with contextlib.suppress(Mistake):
            taken += bool(fitted(read_profile(str(path)), NO_FINDINGS))
    assert taken


def test_settings():
    rng, values = (
        Random(0),
        [1, -1, "x", "²", "", True, 1.5, [], ["a"], {}, {"a": 1}, {"x": {"like": []}}, {"x": {"method": {}}}],
    )
    names = ["home", "keep", "lanes", "mode", "snapshot", "strategy", "solvers", "strategies", "workload", "other"]
    found = [read_settings({name: rng.choice(values) for name in rng.sample(names, 2)}, {}) for _ in range(3 * ROUNDS)]
    assert {bool(settings.problems) for settings in found} == {True, False}
    assert all(isinstance(settings.solver_path("a"), str) for settings in found)
