"""See and steer: status, explain, predict, report, doctor, export, pin, ban, add, snapshot, forget, merge and link."""

import json
import os
import re
import shutil
from pathlib import Path
from random import Random

import pytest

from benchmarks import sat_families
from solver_auto.core.breeding import mutate
from solver_auto.core.space import normalise
from solver_auto.state import files
from support.harness import SCRIPTS
from support.pages import Page
from support.selection import any_one, each_once
from support.solvers import EVERY, LOCAL_SEARCH, MIP, SAT

pytestmark = pytest.mark.surveyed


def data(shim, *arguments, **options):
    return json.loads(shim.operator(arguments[0], "--json", *arguments[1:], **options).stdout)


def stream(shim, calls, name="f.cnf", **options):
    shim.keep_learner_away()
    for seed in range(calls):
        (shim.work / name).write_text(sat_families.generate("uniform", seed, 0.6))
        shim.run(name, **options)
        if seed < 2:
            shim.operator("learn", **options)


def first_lanes(shim, calls=1, **options):
    for _ in range(calls):
        shim.agrees(*shim.arguments("longer"), **options)
    return [[lane["configuration"] for lane in race["lanes"]] for race in shim.races()[-calls:]]


@each_once(EVERY)
def test_explains_command_repeats_the_winning_run_and_its_file(shim):
    lead, _ = shim.explore(0)
    is_mip = shim.kind.suffix == ".lp"
    path = shim.write("feasible", "it is $(here)" + shim.kind.suffix)
    ours = shim.run(
        *shim.kind.arguments(path.name, **{"solution": "s.sol"} if is_mip else {}), env={"SOLVER_AUTO_LANES": "1"}
    )
    call = data(shim, "explain", cwd=shim.root)
    assert (call["instance"], call["winner"], call["lanes"][0]["configuration"]) == (path.name, 1, lead)
    assert "checked" in call["checks"] and call["features"] and "solver-auto-" not in call["command"]
    written = (shim.work / "s.sol").read_text() if is_mip else ""
    (shim.work / "s.sol").unlink(missing_ok=True)
    again = shim.execute("sh", "-c", call["command"], cwd=shim.root)
    assert shim.outcome(again)[:2] == shim.outcome(ours)[:2] and (is_mip or not again.stderr)
    assert re.findall("(?m)^v .*", again.stdout) == re.findall("(?m)^v .*", ours.stdout)
    if is_mip:
        (solution,) = Path(again.stderr.removeprefix("Its files are in ").strip()).glob("*.sol")
        assert solution.read_text().replace(f"{shim.work}/", "") == written and not (shim.work / "s.sol").exists()
    path.unlink()
    assert not is_mip or "files are gone" in shim.operator("explain", call["id"]).stdout
    shim.run(*shim.kind.probes[0])
    assert "went to the real" in shim.operator("explain").stdout and shim.operator("explain", 99).returncode == 2


@each_once(EVERY)
def test_what_export_prints_the_solver_takes_and_add_reads_back(shim):
    shim.keep_learner_away()  # It could change the champion between two exports.
    assert "nothing has been learned" in shim.operator("export", shim.kind.name).stderr
    shim.explore(0)  # A champion must have raced, so it is then a tuned one.
    shim.run(*shim.arguments("feasible"))
    exported = data(shim, "export", shim.kind.name)
    (shim.work / "champion").write_text(text := shim.operator("export", shim.kind.name).stdout)
    assert shim.kind.name in text.lower().splitlines()[0] and exported["configuration"]
    model = shim.write("feasible").name
    arguments = {
        "highs": ["--options_file", "champion", model],
        "scip": ["-s", "champion", "-f", model],
        "cplex": ["-c", "read champion prm", f"read {model}", "optimize"],
        "cbc": [model, *text.split()[1:], "-solve"],
    }.get(shim.kind.name, [*text.split()[1:], *shim.kind.arguments(model)])
    tuned = shim.bare(*arguments)
    assert shim.outcome(tuned) == shim.outcome(shim.bare(*shim.kind.arguments(model))) and "rror" not in tuned.stdout
    (shim.work / "champion").write_text(text, encoding="utf-8-sig", newline="\r\n")
    added = shim.operator("add", shim.kind.name, "champion")
    cured = normalise(shim.solver()["space"], shim.solver()["grammar"].get("cure", {}) | exported["configuration"])
    assert added.stderr == "" and shim.status()["workloads"][0]["steering"]["added"] == [cured]


@any_one(SAT)
def test_pin_ban_and_add(shim):
    name = shim.kind.name
    lead, other = shim.explore(0)
    words = [f"{key}={value}" for key, value in other.items()]
    shim.operator("add", name, *words)
    assert first_lanes(shim) == [[other, lead]]
    shim.operator("ban", name, "{}={}".format(*(banned := next(iter(lead.items() - other.items())))))
    assert not any(banned in lane.items() for race in first_lanes(shim, 3) for lane in race)
    shim.operator("pin", name, *words)
    assert first_lanes(shim, 2) == [[other]] * 2 and "pinned" in shim.operator("status").stdout
    assert first_lanes(shim, env={"SOLVER_AUTO_WORKLOAD": "another"}) != [[other]]
    shim.operator("pin", name, "--clear")
    assert len(first_lanes(shim)[0]) == 2
    for mistake in ("verbose=3", f"{banned[0]}=99999999", "no such file"):
        refused = shim.operator("pin", name, mistake)
        assert refused.returncode == 2 and mistake.partition("=")[0] in refused.stderr


@each_once(LOCAL_SEARCH, "ubcsat")
def test_the_settings_of_our_sample_are_no_part_of_a_configuration(shim):
    assert shim.operator("pin", "ubcsat", "rho=0.7").stdout == "Pinned ubcsat to rho=0.7.\n"


@each_once(MIP, "cbc")
def test_a_limit_is_no_part_of_a_configuration(shim):
    assert "left out, since a limit" in shim.operator("add", "cbc", "--", "-sec", "5", "-cuts", "off").stderr
    assert shim.operator("pin", "cbc", "--", "-sec", "5").returncode == 2


@any_one(SAT)
def test_a_snapshot_repeats_itself_while_other_calls_learn(shim):
    shim.wrap('echo "$@" >"$HOME/call"')
    stream(shim, 2)

    def frozen(**env):
        shim.agrees("f.cnf", env=env)
        return (shim.root / "call").read_text()

    shim.operator("snapshot", "paper")
    before = frozen(SOLVER_AUTO_SNAPSHOT="paper")
    assert before == frozen(SOLVER_AUTO_MODE="frozen") and data(shim, "snapshot") == ["paper"]
    shim.operator(
        "pin", shim.kind.name, *(f"{k}={v}" for k, v in mutate(shim.solver()["space"], {}, 3, Random(0)).items())
    )
    stream(shim, 2)
    assert frozen(SOLVER_AUTO_SNAPSHOT="paper") == before != frozen(SOLVER_AUTO_MODE="frozen")
    assert [shim.status(env={"SOLVER_AUTO_SNAPSHOT": name})["calls"] for name in ("paper", None)] == [2, 4]
    assert [shim.operator("snapshot", name).returncode for name in ("paper", "../up")] == [2, 2]
    assert frozen(SOLVER_AUTO_SNAPSHOT="misspelt") == "f.cnf\n"


@any_one(SAT)
def test_state_moves_between_machines_once_and_can_be_forgotten(shim):
    far, name = {"SOLVER_AUTO_HOME": str(shim.root / "far")}, shim.kind.name
    stream(shim, 3, env=far)
    shim.operator("dump", "far.json", env=far)
    assert "f.cnf" not in (shim.work / "far.json").read_text()
    assert shim.operator("merge", "far.json").returncode == 0
    assert data(shim, "predict", name, "f.cnf")["is_familiar"]
    stream(shim, 1), stream(shim, 1, env=far)
    for source in ("far.json", far["SOLVER_AUTO_HOME"], far["SOLVER_AUTO_HOME"]):
        shim.operator("merge", source)
    assert shim.status()["calls"] == len(shim.races()) == 5
    shim.operator("merge", shim.home, env=far)
    assert shim.status(env=far)["calls"] == 5
    stream(shim, 1, env={"SOLVER_AUTO_WORKLOAD": "night"})
    assert shim.operator("forget", name).stdout == f"Forgot 5 calls of {name}.\n"
    assert [workload["name"] for workload in shim.status()["workloads"]] == ["night"]


@any_one(SAT)
def test_imported_state_cannot_name_a_program_a_path_or_an_option(shim):
    stream(shim, 2)
    shim.operator("dump", "dump.json")
    shutil.rmtree(shim.home / "workloads")
    dump, evil = files.read(str(shim.work / "dump.json")), {"evil": "--proof"}
    (sound,) = dump["snapshots"]
    for race in sound["races"]:
        race["lanes"][0] |= {"configuration": evil, "outcome": "won", "wall_seconds": 1.0}
    changes = [{"solver": "../../evil"}, {"strategy": {"method": "evil"}}]
    dump["snapshots"] += [*(sound | {"workload": sound["workload"] | one} for one in changes), sound | {"races": [7]}]
    dump["steerings"] = [{"solver": shim.kind.name, "name": "", "pinned": evil, "banned": [], "added": [evil]}]
    files.write(str(shim.work / "dump.json"), dump)
    merged = shim.operator("merge", "dump.json")
    assert (merged.returncode, merged.stderr.count("left out")) == (1, 3)
    shim.wrap('echo "$@" >>"$HOME/calls"')
    shim.agrees("f.cnf"), shim.operator("pin", shim.kind.name, "--clear"), shim.agrees("f.cnf")
    assert "evil" not in (shim.root / "calls").read_text() and not list(shim.root.rglob("evil*"))


@any_one(SAT)
def test_predict_solves_nothing_and_says_what_it_does_not_know(shim):
    path = shim.write("endless")
    assert data(shim, "predict", shim.kind.name, path)["seconds"] is None
    stream(shim, 3)
    near, far = (data(shim, "predict", shim.kind.name, one) for one in ("f.cnf", shim.write("feasible")))
    widths = [one["interval"][1] / one["interval"][0] for one in (near, far)]
    assert near["interval"][0] < near["seconds"] < near["interval"][1] and widths[0] < widths[1]
    assert (near["is_familiar"], far["is_familiar"], shim.status()["calls"]) == (True, False, 3)
    assert shim.operator("predict", shim.kind.name, "missing.cnf").returncode == 2


@each_once(MIP, "cbc")
def test_status_gives_the_quality_at_a_limit(shim):
    # At a limit of nodes every lane stops by itself. A time limit leaves behind one that a busy machine has slowed.
    shim.run(shim.write("endless"), "-maxNodes", "400", "-solve")
    (workload,) = shim.status()["workloads"]
    assert workload["saved"] is None and workload["stopped"] == 1
    assert workload["quality"]["gap"] <= workload["quality"]["own_gap"]
    assert re.search("speed +too early .*\n +quality", shim.operator("status").stdout)


@any_one(SAT)
def test_the_report_is_one_page_in_which_names_stay_text(shim):
    shim.operator("report", "--out", "r.html")
    assert "No solve has been recorded" in Page(shim.work / "r.html").text
    name = "<img src=x onerror=alert(1)> $a$ é.cnf"
    stream(shim, 4, name, env={"SOLVER_AUTO_WORKLOAD": "</h2><script>"})
    assert shim.operator("report", "--out", "r.html").stderr == ""
    page = Page(shim.work / "r.html")
    assert page.tags.count("svg") == 6 and not page.links and not {"script", "img"} & set(page.tags)
    assert name in page.text and "</h2><script>" in page.text


@any_one(SAT)
def test_doctor_minds_a_misfit_but_not_an_absence(shim):
    env = {"PATH": "/nowhere", "SOLVER_AUTO_CPLEX": None}
    found = {one["name"]: one for one in data(shim, "doctor", env=env)["solvers"]}
    assert found[shim.kind.name]["version"] and found["kissat"]["fit"] == "not installed"
    assert shim.operator("doctor", env=env).returncode == 0
    misfit = shim.operator("doctor", env=env | {"SOLVER_AUTO_SCIP": shim.binary})
    assert misfit.returncode == 1 and "profile check scip" in misfit.stdout


@any_one(SAT)
def test_links_overwrite_nothing_and_never_find_each_other(shim):
    (shim.work / "a").mkdir()
    (shim.work / "a/cbc").write_text("mine")
    assert shim.operator("link", "a", "cbc", shim.kind.name).returncode == 1
    assert [shim.operator("link", "b").returncode for _ in range(2)] == [0, 0]
    assert (shim.work / "a/cbc").read_text() == "mine"
    env = {"PATH": f"{shim.work}/a:{shim.work}/b:{os.environ['PATH']}", shim.variable: None}
    assert shim.execute("env", shim.kind.name, *shim.arguments("infeasible"), env=env).returncode == 20
    assert shim.status()["calls"] == 1


@any_one(SAT)
def test_a_shell_completes_commands_and_solvers_and_man_finds_the_page(shim):
    env = {"PATH": f"{SCRIPTS}:{os.environ['PATH']}"}
    script = 'eval "$(solver-auto completion bash)"; COMP_WORDS=(solver-auto $0); COMP_CWORD=$1\n'
    script += '_solver_auto_completion solver-auto; echo "${COMPREPLY[@]}"'
    for typed, expected in (("exp", "explain export\n"), ("tune gl", "glpsol\n")):
        assert shim.execute("bash", "-c", script, typed, len(typed.split()), env=env).stdout == expected
    if not shutil.which("man"):
        pytest.skip("man is not on PATH")
    assert "batch" in shim.execute("man", "solver-auto", env=env).stdout
