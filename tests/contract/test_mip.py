"""The contract of the MIP shims: grammars, files, limits and threads."""

import gzip
import os
import pty
import re
import select
import signal
import subprocess
from concurrent.futures import ThreadPoolExecutor

import pytest

from benchmarks import mip_families
from solver_auto.call.survey import extremes
from solver_auto.engines.engine import Slot, dialect
from solver_auto.state import files
from solver_auto.system.intake import Intake
from support.harness import wait_until
from support.selection import SHARED, each, needs_shared
from support.solvers import GLPSOL, MIP

pytestmark = pytest.mark.surveyed


def files_in(folder):
    return {str(path.relative_to(folder)) for path in folder.rglob("*") if path.is_file()}


def same_files(shim, *arguments, **options):
    """Run the bare solver and then a tuned shim from the same start; they must write the same set of files."""
    before = files_in(shim.work)
    bare = shim.bare(*arguments, **options)
    written = files_in(shim.work) - before
    for attempt in range(2):  # The first shows which settings the call pins.
        for name in files_in(shim.work) - before:
            (shim.work / name).unlink()
        shim.explore(attempt, shim.races()[-1]["workload"]["pinned"] if attempt else None)
        ours = shim.run(*arguments, **options)
        assert shim.outcome(ours) == shim.outcome(bare)
        assert files_in(shim.work) - before == written
    (winner,) = (lane for lane in shim.races()[-1]["lanes"] if lane["outcome"] == "won")
    assert winner["configuration"], arguments
    texts = [ours.stdout, *((shim.work / name).read_text(errors="replace") for name in written)]
    assert not any(str(shim.tmp) in text or "checked." in text for text in texts)
    return ours


@each([*MIP, GLPSOL])
@pytest.mark.parametrize("solution", [None, "out dir/my answer.sol"])
def test_files_land_where_the_solver_puts_them(shim, solution):
    (shim.work / "out dir").mkdir()
    same_files(shim, *shim.kind.arguments(shim.write("feasible").name, solution=solution))


FORMS = {
    "cbc": [
        "m.lp",
        "m.lp.gz -solve",
        "-log 0 -import m.lp -printingOptions all -solve -solu s -quit -nonsense",
        "m.lp -STRONG 3 -cuts off -branch -solution s -saveSolution b",
    ],
    "glpsol": ["--lp m.lp.gz", "m.lp --cpxlp --mir -o o -w s --log log --wglp g", "--lp m.lp --tmlim 99"],
    "highs": ["--model_file m.lp --random_seed=3", "--options_file highs.txt m.lp", "m.lp --write_basis_file b"],
    "scip": [
        "-f m.lp",
        "-q -f m.lp.gz",
        "-s scip.txt -l log -q -f m.lp",
        "-c read -c m.lp -c opt -c quit",
        "-b scip.bat",
        "<scip.bat",
        "-c read -c m.lp <scip.rest",
    ],
    "cplex": ["<cplex.txt", "-f cplex.txt", "-c read m.lp.gz set mip str var 4 mipopt write s.sol"],
}
SCRIPTS = {
    "highs.txt": '# mine\r\nmip_rel_gap = 0\r\nlog_file = my.log\r\n\r\nsolution_file="s"',
    "scip.txt": "# mine\r\nlimits/gap = 0\r\nseparating/maxrounds = 2",
    "scip.bat": "set load scip.txt\nr m.lp\nset lim time 100\nopt\nwrite solution s\ndisplay statistics\nquit\n",
    "scip.rest": "optimize\nwrite solution s\n",
    "cplex.txt": "set logfile my.log\r\nr m.lp\r\nr p.prm\r\nset tim 100\r\nopt\r\nwrite\r\nanswer\r\nsol\r\nq\r\n",
    "p.prm": "CPLEX Parameter File Version 22.2.0.0\nCPXPARAM_MIP_Cuts_Gomory 1\nCPX_PARAM_EPGAP 0\n",
}


@each([*MIP, GLPSOL])
def test_each_form_of_the_grammar_is_raced(shim):
    text = shim.write("feasible", "m.lp").read_bytes()
    (shim.work / "m.lp.gz").write_bytes(gzip.compress(text))
    for name, script in SCRIPTS.items():
        (shim.work / name).write_bytes(script.encode())
    start = files_in(shim.work)
    for form in FORMS[shim.kind.name]:
        arguments, _, stdin = form.partition("<")
        same_files(shim, *arguments.split(), input=SCRIPTS.get(stdin, ""))
        for name in files_in(shim.work) - start:
            (shim.work / name).unlink()


@each(MIP, "highs")
@pytest.mark.parametrize(
    "line", ["solution_file='s'", "solution_file=run #1", "log_file=''", '"solution_file"=s', "output_flag = false"]
)
def test_an_options_file_is_read_as_highs_reads_it(shim, line):
    (shim.work / "o").write_text(line + "\n")
    same_files(shim, "--options_file", "o", shim.write("feasible").name)


NOT_RACED = {
    "highs": ["m.lp --solution_file="],
    "glpsol": ["--lp m.lp -o old --output b", "--lp m.lp --mipgap -1 -o old", "--lp m.lp -o --nopresol"],
    "cplex": ["-c read m.lp set tim 99 read p.prm optimize", "-c read m.lp set mip strategy file 3 optimize"],
    "scip": ["-s phases.set -f m.lp"],
}


@each([*MIP, GLPSOL], *NOT_RACED)
def test_what_a_lane_would_take_otherwise_is_not_raced(shim):
    shim.write("feasible", "m.lp")
    texts = {"old": "kept", "p.prm": SCRIPTS["p.prm"], "phases.set": 'solvingphases/feassetname = "f.set"\n'}
    for name, text in texts.items():
        (shim.work / name).write_text(text)
    for form in NOT_RACED[shim.kind.name]:
        shim.agrees(*form.split())
    assert shim.status()["calls"] == 0 and (shim.work / "old").read_text() == "kept"


@each([GLPSOL])
def test_glpsol_replaces_a_link_and_spares_its_target(shim):
    (target := shim.work / "target").write_text("kept")
    (shim.work / "a").symlink_to(target)
    shim.run("--lp", shim.write("feasible"), "-o", "a")
    assert target.read_text() == "kept" and "OPTIMAL" in (shim.work / "a").read_text()


@each(MIP)
def test_a_warm_start_reaches_a_tuned_lane(shim):
    model = shim.write("feasible").name
    shim.bare(*shim.kind.arguments(model, solution="start.sol"))
    arguments, cue = {
        "cbc": ([model, "-mipstart", "start.sol", "-solve"], "mipstart provided solution|MIPStart.*Solution with cost"),
        "highs": ([model, "--read_solution_file", "start.sol"], "MIP start solution is feasible"),
        "scip": (["-c", f"read {model} read start.sol optimize quit"], "accepted as candidate"),
        "cplex": (["-c", f"read {model}", "read start.sol", "optimize"], "1 of 1 MIP starts provided solutions"),
    }[shim.kind.name]
    assert re.search(cue, same_files(shim, *arguments).stdout, re.IGNORECASE)


@each(MIP, "scip")
def test_scip_set_in_the_working_folder_is_the_users_own(shim):
    (shim.work / "scip.set").write_text("separating/maxrounds = 2\n")
    same_files(shim, "-f", shim.write("feasible").name)
    assert shim.races()[-1]["workload"]["pinned"] == {"separating/maxrounds": "2"}


def implicit_log(shim):
    shim.bare(*shim.arguments("feasible"))
    (log,) = (path for path in shim.work.glob("*.log") if not path.name.startswith("clone"))
    log.unlink()
    return log.name


@each([GLPSOL])
def test_glpsol_starts_its_log_afresh(shim):
    (shim.work / "log").write_text("earlier\n")
    shim.run("--log", "log", *shim.arguments("longer"))
    assert (text := (shim.work / "log").read_text()).count("INTEGER OPTIMAL") == 1 and "earlier" not in text


@each(MIP, "highs", "cplex")
def test_the_implicit_log_grows_by_one_solve(shim):
    log = shim.work / implicit_log(shim)
    log.write_text("earlier\n")
    shim.explore(0)
    shim.run(*shim.arguments("longer"))
    earlier, rest = log.read_text().split("\n", 1)
    assert earlier == "earlier" and rest.count("Solving report") + rest.count("Solution time") == 1


@each(MIP, "cbc", "scip", "cplex")
def test_several_solves_go_to_the_real_solver(shim):
    shim.write("feasible", "a.lp"), shim.write("infeasible", "b.lp")
    arguments = {
        "cbc": ["a.lp", "-solve", "-import", "b.lp", "-solve"],
        "scip": ["-c", "read a.lp optimize read b.lp optimize quit"],
        "cplex": ["-c", "read a.lp", "optimize", "read b.lp", "optimize"],
    }
    assert "infeasible" in shim.agrees(*arguments[shim.kind.name]).stdout
    assert shim.status()["calls"] == 0


@each(MIP, "scip", "cplex")
@pytest.mark.parametrize("way", ["pipe", "terminal"])
def test_a_dialogue_gets_each_prompt(shim, way):
    keyboard, stdin = pty.openpty() if way == "terminal" else os.pipe()[::-1]
    screen, stdout = pty.openpty()
    call, seen = shim.start(stdin=stdin, stdout=stdout), ""
    # SCIP shows its prompt only to a terminal, so a program waits for its replies.
    cues = ["scip.set", "original problem", "Gap  "] if shim.kind.name == "scip" else ["CPLEX>", "CPLEX>", "CPLEX>"]
    for cue, line in zip(cues, [f"read {shim.write('feasible').name}", "optimize", "quit"], strict=True):
        start = len(seen)
        while cue not in seen[start:]:
            wait_until(lambda: select.select([screen], [], [], 0)[0])
            seen += os.read(screen, 1 << 16).decode()
        os.write(keyboard, line.encode() + b"\n")
    assert call.wait() == 0
    assert shim.kind.answer(seen)[0] == "optimal"
    os.close(screen)
    os.close(stdout)
    wait_until(lambda: not shim.left_behind())
    os.close(keyboard)
    os.close(stdin)


@each(MIP, "scip", "cplex")
def test_a_whole_script_on_a_pipe_that_stays_open_is_raced(shim):
    reader, writer = os.pipe()
    os.write(writer, f"read {shim.write('feasible').name}\noptimize\nquit\n".encode())
    assert shim.kind.answer(shim.run(stdin=reader).stdout)[0] == "optimal"
    assert shim.status()["calls"] == 1
    os.close(reader)
    os.close(writer)


@each(MIP, "cplex")
def test_without_ibms_program_the_runner_stands_in_and_refuses_by_name(shim):
    env = {shim.variable: None, "PATH": "/nowhere"}
    ours = shim.run(*shim.arguments("feasible"), env=env)
    assert "runner" in ours.stdout and shim.kind.answer(ours.stdout)[0] == "optimal"
    assert shim.status()["calls"] == 1
    refused = shim.run("-c", "read feasible.lp", "tools tune", "optimize", env=env)
    assert refused.returncode == 1 and "'tools tune'" in refused.stderr and not shim.kind.verdict(refused.stdout)


@each(MIP, "cplex")
def test_a_model_too_large_for_the_licence_blames_nobody(shim):
    (shim.work / "large.lp").write_text(mip_families.generate("stable", 0, 3))
    shim.explore(0)
    assert "1016" in shim.agrees(*shim.kind.arguments("large.lp", 1)).stdout
    assert not any(lane["blamed"] for lane in shim.races()[0]["lanes"])


@each(MIP, "cplex")
@pytest.mark.parametrize("kind", ["longer", "infeasible"])
def test_a_licence_with_one_seat_narrows_the_race(shim, kind):
    shim.wrap('exec 9>"$HOME/seat"; flock -n 9 || { echo "CPLEX Error 32201: no licence"; exit 1; }')
    shim.explore(0)
    shim.agrees(*shim.arguments(kind))
    lanes = shim.races()[0]["lanes"]
    assert [lane["outcome"] for lane in lanes].count("refused") == 1
    assert not any(lane["blamed"] for lane in lanes)


@each(MIP, "cbc", "highs", "cplex")
@pytest.mark.parametrize(("threads", "lanes", "each_lane"), [(1, 1, "1"), (4, 2, "2")])
def test_the_users_threads_hold_for_the_whole_call(shim, threads, lanes, each_lane):
    shim.wrap(f'({shim.SHOW_SETTINGS}) >"$HOME/$$.call"')
    shim.agrees(*shim.arguments("longer", threads=threads))
    assert len(shim.races()[0]["lanes"]) == lanes
    calls = [path.read_text() for path in shim.root.glob("*.call")]
    assert [re.findall(r"threads[ =](\d+)", call)[-1] for call in calls] == [each_lane] * lanes


@each(MIP, "cbc", "highs", "cplex")
@pytest.mark.parametrize("model", ["infeasible", "ill-scaled"])
def test_a_call_that_only_your_own_settings_can_answer_gives_them_all_its_threads(shim, model):
    (shim.work / "ill-scaled.lp").write_text(mip_families.generate("depots", 0, 0.6, big=1e11))
    arguments = shim.kind.arguments(shim.write(model) if model == "infeasible" else "ill-scaled.lp", threads=2)
    extra = {"parallel": "on"} if shim.kind.name == "highs" else {}
    shim.wrap(f'({shim.SHOW_SETTINGS}) >"$HOME/$$.call"')
    shim.explore(0, {"threads": "2"} | extra)
    shim.agrees(*arguments, *(f"--{name}={value}" for name, value in extra.items()))
    *_, own = (race := shim.races()[0])["lanes"]
    assert (own["configuration"], own["outcome"], race["call"]["threads"]) == ({}, "won", None)
    assert race.get("untunable", False) == (model == "ill-scaled")
    last = max(shim.root.glob("*.call"), key=lambda path: path.stat().st_mtime_ns)
    assert re.findall(r"threads[ =](\d+)", last.read_text()) == ["2"]


@each(MIP, "cplex")
def test_cplex_tells_the_caller_of_their_own_missing_solution_and_not_of_ours(shim):
    model = shim.write("infeasible").name
    for commands, errors in ((["optimize"], 0), (["write a.sol", "optimize", "display solution variables -"], 2)):
        arguments = ["-c", f"read {model}", *commands]
        assert [run(*arguments).stdout.count("Error  1217") for run in (shim.bare, shim.run)] == [errors] * 2
    assert shim.status()["calls"] == 2


@each(MIP, "highs", "cbc")
def test_a_survey_keeps_no_parameter_of_which_the_solver_complains(shim):
    request = dialect(shim.kind.dialect)(shim.solver(), [shim.binary], Intake(shim.arguments("feasible"), {}, ""))
    everything = {name: extremes(one)[0] for name, one in request.solver["space"]["parameters"].items()}
    log = shim.execute(*request.command(everything, Slot(str(shim.tmp))).argv).stdout
    assert shim.kind.answer(log)[0] == "optimal" and not re.search("unknown|No match", log)


@each(MIP, "cbc", "cplex")
def test_one_lane_gets_all_threads_where_that_has_been_faster(shim):
    shim.wrap(f'({shim.SHOW_SETTINGS}) >"$HOME/call"')
    shim.explore(0, {"threads": "2"})
    (path,) = shim.home.glob("workloads/*/plan.json")
    files.write(str(path), files.read(path) | {"solo_cost": [-1.0, 0.0]})
    shim.agrees(*shim.arguments("longer", threads=2))
    (race,) = shim.races()
    assert race["solo"] and len(race["lanes"]) == 1
    assert re.findall(r"threads (\d+)", (shim.root / "call").read_text()) == ["2"]


@each([*MIP, GLPSOL])
def test_at_the_time_limit_the_best_incumbent_is_returned(shim):
    shim.explore(0)
    status, objective = shim.kind.answer(shim.run(*shim.arguments("endless", seconds=1)).stdout)
    incumbents = [lane["objective"] for lane in shim.races()[0]["lanes"] if lane["outcome"] == "stopped"]
    assert status == "time" and objective == pytest.approx(min(filter(None, incumbents)))


@each(MIP, "cbc", "scip", "cplex")
def test_sigint_returns_the_best_incumbent(shim):
    shim.explore(0)
    call = shim.start(*shim.arguments("endless", solution="s.sol"))
    shim.busy_lanes(2)
    call.send_signal(signal.SIGINT)
    status, objective = shim.kind.answer(call.communicate()[0])
    incumbents = [lane["objective"] for lane in shim.races()[0]["lanes"] if lane["outcome"] == "stopped"]
    assert (call.returncode, status) == (0, "stopped") and objective == pytest.approx(min(filter(None, incumbents)))
    assert (shim.work / "s.sol").stat().st_size


@each([*MIP, GLPSOL], "highs", "scip", "cplex", "glpsol")
def test_a_log_file_can_be_followed(shim):
    log = shim.work / (implicit_log(shim) if shim.kind.name in ("highs", "cplex") else "log")
    keyboard, terminal = pty.openpty()  # Progress starts sooner at a terminal.
    extra = {"scip": ["-l", "log"], "glpsol": ["--log", "log"]}.get(shim.kind.name, [])
    call = shim.start(*extra, *shim.arguments("endless"), stdout=terminal)
    wait_until(lambda: log.exists() and log.stat().st_size)
    assert call.poll() is None and not shim.kind.verdict(log.read_text())
    os.close(keyboard)
    os.close(terminal)


@each([*MIP, GLPSOL])
def test_two_calls_in_one_folder_do_not_disturb_each_other(shim):
    calls = [shim.arguments("longer", gap=0.5, solution="a.sol"), shim.arguments("feasible", solution="b.sol")]
    with ThreadPoolExecutor() as pool:
        rough, exact = pool.map(lambda arguments: shim.run(*arguments), calls)
    assert shim.kind.answer(rough.stdout)[0] == "optimal"
    assert shim.outcome(exact) == shim.outcome(shim.bare(*shim.arguments("feasible")))
    assert (shim.work / "a.sol").read_text() != (shim.work / "b.sol").read_text()
    assert sorted(len(workload["pinned"]) for workload in shim.status()["workloads"]) == [0, 1]


@needs_shared
@each([*MIP, GLPSOL])
def test_public_files_get_the_solvers_status_and_objective(shim):
    paths = sorted(path for path in (SHARED / "data/instances/mip").iterdir() if path.suffix != ".tsv")
    assert paths
    for seed, path in enumerate(paths):
        shim.explore(seed)
        try:
            bare = shim.bare(*shim.kind.arguments(path), seconds=1)
        except subprocess.TimeoutExpired:  # Too slow for this suite, so it is not compared.
            continue
        ours = shim.run(*shim.kind.arguments(path))
        (status, objective), expected = shim.kind.answer(ours.stdout), shim.kind.answer(bare.stdout)
        assert (ours.returncode, status) == (bare.returncode, expected[0]), path.name
        assert status != "optimal" or objective == pytest.approx(expected[1], rel=1e-4, abs=1e-6), path.name
    assert shim.races() and not any(lane["blamed"] for race in shim.races() for lane in race["lanes"])
