"""`sat-auto`, MiniSat's own ways, and the programs that call SAT solvers."""

import gzip
import json
import os
import re
import shutil

import pytest

from solver_auto.state import files
from support.harness import SCRIPTS, wait_until
from support.proofs import refutes, satisfies
from support.selection import any_one, each
from support.solvers import MINISAT, SAT

pytestmark = pytest.mark.surveyed
PORTFOLIO = SCRIPTS / "sat-auto"


def members(shim):
    shim.execute(PORTFOLIO, shim.write("feasible"))
    return files.read(next(shim.home.glob("cache/sat-*")))["space"]["parameters"]["solver"]["values"]


@any_one(SAT)
def test_whichever_solver_wins_sat_auto_speaks_the_competitions_format(shim):
    text = re.sub(r"p cnf (\d+)", lambda header: f"p cnf {int(header[1]) + 3}", shim.kind.instance("feasible"))
    variables = int(re.search(r"p cnf (\d+)", text)[1])
    for name in members(shim):
        shim.operator("pin", "sat", f"solver={name}")
        ours = shim.execute(PORTFOLIO, input=text)
        assert (ours.returncode, ours.stderr) == (10, "") and satisfies(ours.stdout, text)
        assert re.fullmatch(f"c {name}.*\ns SATISFIABLE\n(v .*\n)+", ours.stdout)
        literals = " ".join(re.findall("(?m)^v (.*)", ours.stdout)).split()
        assert [abs(int(word)) for word in literals] == [*range(1, variables + 1), 0]
        if name not in ("probSAT", "ubcsat"):
            ours = shim.execute(PORTFOLIO, shim.write("infeasible"))
            assert (ours.returncode, ours.stdout.splitlines()[1:]) == (20, ["s UNSATISFIABLE"])
            command = json.loads(shim.operator("explain", "--json").stdout)["command"]
            assert name in command and shim.execute("sh", "-c", command).returncode == 20
    shim.operator("pin", "sat", "--clear")
    assert shim.operator("export", "sat").stdout.split()[0] in members(shim)


@each(SAT, "cadical")
def test_sat_auto_races_only_solvers_that_can_read_the_file_and_write_the_proof(shim):
    shim.operator("pin", "sat", "solver=clasp")
    path = shim.write("infeasible")
    assert shim.execute(PORTFOLIO, path, "proof").returncode == 20
    assert refutes((shim.work / "proof").read_bytes(), path.read_text())
    (shim.work / "f.cnf.gz").write_bytes(gzip.compress(path.read_bytes()))
    assert shim.execute(PORTFOLIO, "f.cnf.gz").stdout.startswith("c cadical")
    # clasp would call this unsatisfiable, though the header says that a clause is missing.
    (shim.work / "f.cnf").write_text("p cnf 1 3\n1 0\n-1 0\n")
    assert shim.execute(PORTFOLIO, "f.cnf").returncode == shim.bare("f.cnf").returncode == 1


@each(SAT, "cadical")
def test_the_lead_runs_on_when_your_own_settings_take_the_other_lane(shim):
    def has_own_lane():
        markers = filter(None, map(files.read_or_none, shim.home.glob("running/*.json")))
        return any(lane["is_own"] for marker in markers for lane in marker["lanes"])

    shim.keep_learner_away()
    call = shim.start(shim.write("endless"), program=PORTFOLIO)
    wait_until(has_own_lane)
    call.terminate()
    call.wait()
    lead, *others = [race for race in shim.races() if race["workload"]["solver"] == "sat"][-1]["lanes"]
    assert lead["start_seconds"] + lead["wall_seconds"] > others[-1]["start_seconds"] and len(others) <= 2


@each(SAT, "cadical")
def test_sat_auto_races_with_the_options_of_cadical_and_kissat(shim):
    shim.keep_learner_away()
    solver = members(shim)[-1] if members(shim)[-1] not in ("probSAT", "ubcsat") else "cadical"
    shim.operator("pin", "sat", f"solver={solver}")
    for limit in (["-t", "1"], ["--time=1"]):
        ours = shim.execute(PORTFOLIO, *limit, "-q", shim.write("endless"))
        assert (ours.returncode, ours.stdout) == (0, "s UNKNOWN\n")
    assert shim.execute(PORTFOLIO, "--conflicts=10", shim.write("endless")).returncode == 0
    assert shim.execute(PORTFOLIO, "-q", "-n", "--sat", shim.write("feasible")).stdout == "s SATISFIABLE\n"
    path = shim.write("infeasible")
    for option in ("--no-binary", "--binary=false"):
        assert shim.execute(PORTFOLIO, option, path, "proof").returncode == 20
        assert (proof := (shim.work / "proof").read_bytes()).isascii() and refutes(proof, path.read_text())
    assert shim.status()["stepped_aside"] == {}
    # CaDiCaL itself would refuse Kissat's spelling.
    assert shim.execute(PORTFOLIO, "--time=9", path, env={"SOLVER_AUTO_MODE": "off"}).returncode == 20


@each([MINISAT])
@pytest.mark.parametrize("kind", ["feasible", "infeasible"])
def test_minisats_result_file_and_stdin(shim, kind):
    shim.explore(0)
    text, results = shim.kind.instance(kind), []
    for run in (shim.run, shim.bare):
        run(shim.write(kind), "result")
        results.append((shim.work / "result").read_text().split("\n"))
    assert results[0][0] == results[1][0] and (kind == "infeasible" or satisfies(f"v {results[0][1]}", text))
    assert shim.agrees(input=text).stdout.splitlines()[:3] == shim.bare(input=text).stdout.splitlines()[:3]
    assert [bool(race["lanes"][0]["configuration"]) for race in shim.races()] == [True, True]
    shim.agrees("-no-luby", "-rinc=1.5", "-verb=0", shim.write(kind))
    assert shim.races()[-1]["workload"]["pinned"] == {"luby": "0", "rinc": "1.5"}


@each([*SAT, MINISAT], "cadical", "kissat", "lingeling", "minisat")
def test_cnfgen(shim, monkeypatch):
    import cnfgen

    for name, value in (shim.env | {"PATH": f"{SCRIPTS}:{os.environ['PATH']}", "TMPDIR": str(shim.root)}).items():
        monkeypatch.setenv(name, value)
    for command, sameas in ((f"{shim.kind.name}-auto", shim.kind.name), ("sat-auto", "lingeling")):
        assert cnfgen.PigeonholePrinciple(6, 5).solve(command, sameas) == (False, None)
        formula = cnfgen.PigeonholePrinciple(6, 6)
        is_solved, model = formula.solve(command, sameas)
        assert is_solved and all(set(clause) & set(model) for clause in formula.clauses())
    assert shim.status()["calls"] == 4


@each(SAT, "lingeling")
def test_sat_auto_makes_up_no_model(shim):
    (folder := shim.root / "only").mkdir()
    (folder / "lingeling").symlink_to(shim.binary)
    for header, env in (("", {"LGLWITNESS": "0"}), ("c --witness=0\n", {})):
        (shim.work / "f.cnf").write_text(header + "p cnf 2 1\n1 2 0\n")
        ours = shim.execute(PORTFOLIO, "f.cnf", env=env | {"PATH": str(folder)})
        assert ours.returncode == 10 and "\nv " not in ours.stdout


@each(SAT, "cadical")
def test_sat_auto_leaves_a_proof_in_the_users_format_to_their_solver(shim):
    shim.execute(PORTFOLIO, shim.write("infeasible"), "proof", env={"CADICAL_BINARY": "0"})
    assert shim.status()["stepped_aside"] == {"sat": {"unsupported environment variable": 1}}


@each([MINISAT])
def test_minisat_at_its_quietest_and_with_a_late_instance(shim):
    text = shim.kind.instance("feasible")
    assert shim.run("-verb=0", input=text).stdout == shim.bare("-verb=0", input=text).stdout
    shim.wrap('echo "$@" >>"$HOME/calls"')
    script = f'(sleep 3; cat {shim.write("feasible").name}) | "$0" -cpu-lim=3'
    assert shim.execute("sh", "-c", script, shim.command).returncode == 10
    assert "-cpu-lim=3" in (shim.root / "calls").read_text()


@each(SAT, "clasp")
def test_two_words_on_the_model_are_for_the_solver_to_weigh(shim):
    assert shim.agrees("-q", "--quiet=0", shim.write("feasible")).returncode not in (10, 30)


@each(SAT, "cadical")
def test_a_call_as_cbmc_makes_it(shim):
    """One word, an empty argv[0], and a value for every variable."""
    (shim.work / "f.cnf").write_text("p cnf 4 1\n1 -2 0\n")
    for program in (shim.command, PORTFOLIO):
        output = shim.execute("", "f.cnf", executable=program).stdout
        assert sorted(re.findall(r"\d", "".join(re.findall("(?m)^v.*", output)))) == [*"01234"]


@pytest.mark.skipif(not shutil.which("cbmc"), reason="cbmc is not on PATH")
@each(SAT, "cadical")
@pytest.mark.parametrize(("product", "verdict"), [(143, "FAILED"), (251, "SUCCESSFUL")])
def test_cbmc(shim, product, verdict):
    claim = f'__CPROVER_assert(a < 2 || b < 2 || a * b != {product}, "prime");'
    (shim.work / "p.c").write_text(f"int main() {{ unsigned char a, b; {claim} }}")
    for program in (shim.command, PORTFOLIO):
        assert f"VERIFICATION {verdict}" in shim.execute("cbmc", "p.c", "--external-sat-solver", program).stdout
    assert shim.status()["calls"] >= 2


@each(SAT, "cadical")
@pytest.mark.parametrize("text", ["p cnf 2 2\n1 2 0\n-1 3 0\n", "p cnf 1 3\n2 0\n-2 0\n1 0\n", "p cnf 2 1 9\n1 2 0\n"])
def test_sat_auto_answers_no_file_that_its_judge_refuses(shim, text):
    if "minisat" not in members(shim):
        pytest.skip("minisat is not on PATH")
    shim.operator("pin", "sat", "solver=minisat")
    (shim.work / "f.cnf").write_text(text)
    assert shim.execute(PORTFOLIO, "f.cnf").returncode == shim.bare("f.cnf").returncode == 1
