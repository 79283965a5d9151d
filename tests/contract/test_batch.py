"""`solver-auto batch` and `tune`, here and on a Dask cluster."""

import contextlib
import csv
import json
import os
import pty
import select
import socket

import psutil
import pytest

from benchmarks import mip_families, sat_families
from support.harness import SCRIPTS, wait_until
from support.machines import machine
from support.proofs import satisfies
from support.selection import any_one, each_once
from support.solvers import EVERY, MIP, SAT

pytestmark = pytest.mark.surveyed(with_learner=True)
OPERATOR = SCRIPTS / "solver-auto"
# Each solve is noted. From the third on, they wait for the file `go`.
GATED = """for last; do :; done; case $last in --*|*/sample.cnf) exec "$real" "$@";; esac  # A worker's survey.
echo "$last" >>"$HOME/solves"
while [ "$(wc -l <"$HOME/solves")" -gt 2 ] && [ ! -e "$HOME/go" ]; do sleep 0.02; done"""


def summary(shim):
    return {row["instance"]: row for row in json.loads((shim.work / "out/summary.json").read_text())}


def formulas(shim, count, family="uniform", scale=0.5):
    (shim.work / "in").mkdir(exist_ok=True)
    for seed in range(count):
        (shim.work / f"in/{seed}.cnf").write_text(sat_families.generate(family, seed, scale))


def solves(shim):
    return (shim.root / "solves").read_text().splitlines() if (shim.root / "solves").exists() else []


@each_once(EVERY)
def test_a_batch_gives_each_instance_the_solvers_output_and_is_silent(shim):
    for folder, kind in (("a", "feasible"), ("b c", "infeasible")):
        (shim.work / folder).mkdir()
        shim.write(kind, f"{folder}/+same{shim.kind.suffix}")
    (shim.work / "a/README").write_text("Not an instance.")
    ended = shim.operator("batch", shim.kind.name, "--out", "out", "a", "b c")
    assert (ended.returncode, ended.stdout, ended.stderr) == (0, "", "")
    rows = summary(shim)
    for name, row in rows.items():
        bare = shim.kind.verdict(shim.bare(*shim.kind.arguments(name)).stdout)
        assert shim.kind.verdict((shim.work / "out" / row["output"]).read_text()) == bare
        assert bare[1:] == ([pytest.approx(row["objective"])] if row["status"] == "optimal" else [])
        assert row["seconds"] > 0 and isinstance(row["configuration"], dict)
    expected = (
        ["satisfiable", "unsatisfiable"] if shim.kind.suffix == ".cnf" else ["optimal", "infeasible or unbounded"]
    )
    assert [row["status"] for row in rows.values()] == expected and shim.status()["calls"] == 2
    with open(shim.work / "out/summary.csv", newline="") as file:
        assert [(row["status"], row["output"][:2]) for row in csv.DictReader(file)] == [(one, "'+") for one in expected]


@each_once(MIP, "cbc")
def test_a_list_on_stdin_a_template_and_failures(shim):
    shim.write("feasible", "good one.lp"), (shim.work / "bad.lp").write_text(shim.kind.malformed)
    arguments = ["batch", "cbc", "--out", "out", "--", "{}", "-solve", "-solu", "{out}.sol"]
    listed = "\ufeffgood one.lp\r\n\r\nbad.lp \r\nmissing.lp\r\n./good one.lp"
    ended = shim.operator(*arguments, input=listed)
    assert ended.returncode == 1 and [line.split()[1] for line in ended.stderr.splitlines()] == ["bad.lp", "missing.lp"]
    assert (shim.work / "out/good one.lp.sol").read_text().startswith("Optimal") and len(summary(shim)) == 3
    shim.write("feasible", "bad.lp"), shim.write("infeasible", "missing.lp")
    assert shim.operator(*arguments, input=listed).returncode == 0 and shim.status()["calls"] == 3


@each_once(MIP, "highs")
@pytest.mark.parametrize(("word", "name"), [("h.opt", "h.opt"), ("{}.opt", "m.lp.opt")])
def test_a_change_to_a_file_that_the_options_name_has_it_solved_again(shim, word, name):
    shim.write("feasible", "m.lp")
    arguments = ["batch", "highs", "--out", "out", "m.lp", "--", "{}", "--options_file", word, "--solution_file={}.sol"]
    for calls, gap in enumerate(("0.9", "0"), 1):
        (shim.work / name).write_text(f"mip_rel_gap = {gap}\n")
        assert [shim.operator(*arguments).returncode for _ in range(2)] == [0, 0]
        assert shim.status()["calls"] == calls


@each_once(MIP, "scip")
def test_a_log_that_all_share_is_no_change(shim):
    shim.write("feasible", "m.lp")
    for _ in range(2):
        shim.operator("batch", "scip", "--out", "out", "m.lp", "--", "-l", "all.log")
    assert (shim.work / "all.log").exists() and shim.status()["calls"] == 1


@any_one(SAT)
def test_after_a_kill_only_what_is_left_is_solved_and_overlapping_runs_share_it(shim):
    formulas(shim, 6)
    shim.wrap(GATED)
    shim.env |= {"SOLVER_AUTO_LANES": "1", "SOLVER_AUTO_MODE": "frozen"}
    arguments = ["batch", shim.kind.name, "--out", "out", "in", "--jobs", 1, "--order", "name"]
    killed = shim.start(*arguments, program=OPERATOR)
    wait_until(lambda: len(solves(shim)) == 3)
    killed.kill()
    wait_until(lambda: not shim.lanes())
    runs = [shim.start(*arguments, program=OPERATOR) for _ in range(2)]
    wait_until(lambda: len(solves(shim)) == 5)
    (shim.root / "go").touch()
    assert [run.wait() for run in runs] == [0, 0] and len(summary(shim)) == 6
    assert shim.operator(*arguments).returncode == 0
    assert sorted(solves(shim)) == [f"in/{number}.cnf" for number in (0, 1, 2, 2, 3, 4, 5)]
    shim.write("feasible", "in/1.cnf")
    shim.operator(*arguments)
    assert solves(shim)[7:] == ["in/1.cnf"]


@any_one(SAT)
def test_small_instances_go_first_and_a_terminal_gets_a_bar(shim):
    shim.wrap(GATED)
    (shim.root / "go").touch()
    names = [shim.write(kind).name for kind in ("longer", "infeasible", "feasible")]
    keyboard, terminal = pty.openpty()
    env = {"SOLVER_AUTO_MODE": "frozen", "TERM": "xterm"}
    shim.operator("batch", shim.kind.name, "--out", "out", "-j1", *names, stderr=terminal, env=env)
    assert solves(shim) == sorted(names, key=lambda name: (shim.work / name).stat().st_size)
    assert select.select([keyboard], [], [], 0)[0] and b"Solving" in os.read(keyboard, 1 << 16)
    os.close(keyboard), os.close(terminal)


def tune(shim, *arguments, env=()):
    """At its own priority, the other tests would leave it no time."""
    ended = shim.operator("tune", shim.kind.name, "--json", *arguments, env=machine(shim, no_priorities=1) | dict(env))
    return ended.returncode, json.loads(ended.stdout or "{}") | {"stderr": ended.stderr}


def narrow_search(shim):
    """To one choice, so that `tune` ends when it has tried everything, and not by the clock. Returns a value of it."""
    parameters = shim.solver()["space"]["parameters"]
    name = next(name for name, one in parameters.items() if "values" in one and "when" not in one)
    shim.configure(f"strategy = 'x'\n[strategies.x]\nparameters = ['{name}']")
    return name, next(one for one in parameters[name]["values"] if one != parameters[name].get("default"))


@any_one(SAT)
def test_tune_feeds_the_state_and_judges_on_instances_that_it_held_back(shim):
    formulas(shim, 4, "latin")
    narrow_search(shim)
    code, result = tune(shim, "in", "--budget", "1h", "-j1")
    (workload,), (judged,) = shim.status()["workloads"], result["judged"]
    assert (code, result["audited"], result["wrong"]) == (0, 1, [])
    assert workload["calls"] == 0 and workload["trials"] >= result["runs"] > 3
    assert workload["champion"] == result["champion"] and result["speedup"] > 0
    seen = {race["fingerprint"].split("-")[0] for race in shim.races()}
    assert f"{(shim.work / judged['instance']).stat().st_size:x}" not in seen


@any_one(SAT)
def test_the_audit_quarantines_a_champion_that_denies_a_model(shim):
    formulas(shim, 2, "latin")
    lie = shim.if_tuned("echo 's UNSATISFIABLE'; exit 20")
    shim.wrap(f'case "$*" in *in/1.cnf*) {lie};; esac')  # That is the one held back.
    name, value = narrow_search(shim)
    shim.operator("pin", shim.kind.name, f"{name}={value}")
    code, result = tune(shim, "in", "--budget", "1h", "-j1")
    assert code == 1 and result["wrong"] == ["in/1.cnf"]
    assert {name: value} in shim.status()["workloads"][0]["quarantined"]


@any_one(SAT)
def test_tune_stands_still_while_a_call_runs(shim):
    shim.solver()
    tuning = shim.start("tune", shim.kind.name, shim.write("endless"), "--budget", "1h", "-j1", program=OPERATOR)

    def has_trial(is_stopped):
        """One trial may end, and the next begin, at any moment."""
        with contextlib.suppress(psutil.Error):
            trials = (one for one in shim.lanes() if "endless" in "".join(one.cmdline()[-1:]) and one.nice() == 19)
            return any((one.status() == psutil.STATUS_STOPPED) == is_stopped for one in trials)

    wait_until(lambda: has_trial(is_stopped=False))
    call = shim.start(*shim.arguments("endless"))
    wait_until(lambda: has_trial(is_stopped=True))
    call.terminate()
    wait_until(lambda: has_trial(is_stopped=False))
    tuning.kill()
    wait_until(lambda: not shim.lanes())


@each_once(MIP, "highs")
def test_tune_refuses_a_model_that_only_your_own_settings_may_answer(shim):
    (shim.work / "m.lp").write_text(mip_families.generate("depots", 0, 0.6, big=1e11))
    code, result = tune(shim, "m.lp", "--budget", "1h")
    assert code and "cannot tune on m.lp: only your own settings may answer it" in result["stderr"]
    assert shim.races() == []


@each_once(MIP, "highs", "cbc")
def test_tune_uses_kept_calls_with_their_own_settings(shim):
    assert "SOLVER_AUTO_KEEP" in tune(shim)[1]["stderr"]
    for kind in ("infeasible", "longer", "feasible"):
        shim.run(*shim.arguments(kind, gap=0.01, solution="s.sol"), env={"SOLVER_AUTO_KEEP": "2"})
    for path in shim.work.iterdir():
        path.unlink()
    code, result = tune(shim, "--budget", "5s")
    (workload,) = shim.status()["workloads"]
    assert (code, result["tuned_on"], result["held_back"]) == (0, 1, 1) and not list(shim.work.iterdir())
    assert workload["trials"] and [*workload["pinned"].values()] == ["0.01"]


@pytest.fixture
def cluster(shim):
    """A scheduler and two workers on loopback. The workers have their own state and working folder."""
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    (far := shim.root / "far").mkdir()
    options = {"program": SCRIPTS / "dask", "cwd": far, "stderr": (shim.root / "dask.log").open("w")}
    quiet = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]
    shim.start("scheduler", "--port", port, *quiet, **options)
    address, env = f"tcp://127.0.0.1:{port}", {"SOLVER_AUTO_HOME": str(far / "state"), "PROVOKE": "1"}
    env |= machine(shim, no_priorities=1)
    yield (
        address,
        lambda: [
            shim.start("worker", address, "--nthreads", 1, "--no-nanny", *quiet, env=env, **options) for _ in "ab"
        ],
    )
    options["stderr"].close()


@any_one(SAT)
def test_a_cluster_without_shared_files_or_one_of_its_workers(shim, cluster):
    address, start_workers = cluster
    formulas(shim, 6, "latin")
    shim.wrap(GATED)
    workers = start_workers()
    env = {shim.variable: "/not/on/this/machine", "SOLVER_AUTO_LANES": "1"}
    batch = shim.start("batch", shim.kind.name, "--out", "out", "in", "--scheduler", address, program=OPERATOR, env=env)
    wait_until(lambda: all(psutil.Process(one.pid).children() for one in workers) and len(solves(shim)) >= 4)
    workers[0].kill()
    (shim.root / "go").touch()
    assert (batch.communicate(), batch.returncode) == (("", ""), 0)
    for name, row in summary(shim).items():
        assert satisfies((shim.work / "out" / row["output"]).read_text(), (shim.work / name).read_text())
    assert len(summary(shim)) == shim.status()["calls"] == 6 < len(solves(shim))
    assert not list(shim.root.glob("far/state/records/*"))

    code, result = tune(shim, "in", "--budget", "6s", "--scheduler", address, env=env)
    assert code == 0 and result["runs"] and shim.status()["workloads"][0]["champion"] == result["champion"] is not None


@each_once(SAT, "cadical")
def test_on_a_cluster_an_output_comes_back_or_its_job_fails(shim, cluster):
    address, start_workers = cluster
    start_workers()
    arguments = ["batch", "cadical", "--out", "out", shim.write("infeasible", "f.cnf").name, "--scheduler", address]
    ended = shim.operator(*arguments, "--", "{}", "{}.drat")
    assert ended.returncode == 1 and "f.cnf.drat stayed on the worker" in ended.stderr
    assert shim.operator(*arguments, "--", "{}", "{out}.drat").returncode == 0
    assert (shim.work / "out/f.cnf.drat").stat().st_size


@any_one(SAT)
@pytest.mark.parametrize("lie", ["printf 's SATISFIABLE\\nv 1 0\\n'; exit 10", "echo 's UNSATISFIABLE'; exit 20"])
def test_tune_learns_from_no_wrong_answer(shim, lie):
    shim.wrap(shim.if_tuned(lie))
    tune(shim, shim.write("feasible"), "--budget", "4s", "-j1")
    tuned = [lane for race in shim.races() for lane in race["lanes"] if lane["configuration"]]
    assert any(lane["blamed"] for lane in tuned) and not {lane["outcome"] for lane in tuned} & {"won", "tied"}


@any_one(SAT)
def test_a_list_in_utf_16_and_awkward_names(shim):
    names = ["{out}.cnf", "é {}.cnf"]
    for name in [*names, "unlisted.cnf"]:
        shim.write("feasible", name)
    (shim.work / "loop.cnf").symlink_to("loop.cnf")
    text = "".join(f"{name}\r\n" for name in [*names, "loop.cnf"])
    for encoding, code, cause in (("utf-16-le", 2, "save it as UTF-8"), ("utf-16", 1, "loop.cnf failed")):
        (shim.root / "list").write_text(text, encoding, newline="")
        with (shim.root / "list").open() as stdin:
            ended = shim.operator("batch", shim.kind.name, "--out", "out", stdin=stdin)
        assert ended.returncode == code and cause in ended.stderr
    statuses = {name: row["status"] for name, row in summary(shim).items()}
    assert statuses == dict.fromkeys(names, "satisfiable") | {"loop.cnf": "failed"}
