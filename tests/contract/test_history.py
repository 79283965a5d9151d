"""`solver-auto history`, labels, and `explain` on a call whose files have gone."""

import csv
import json
import re

import pytest

from solver_auto.state import history
from support.pages import Page
from support.selection import any_one, each_once
from support.solvers import EVERY, SAT

pytestmark = pytest.mark.surveyed
LABEL = '=site 17 <b>\x1b[2J "é"'


def data(shim, command, *arguments):
    return json.loads(shim.operator(command, "--json", *arguments).stdout)


@any_one(SAT)
def test_each_call_has_a_line_and_an_id_that_explain_takes(shim):
    shim.keep_learner_away()
    shim.run(*shim.arguments("infeasible"), env={"SOLVER_AUTO_LABEL": "site 17", "SOLVER_AUTO_WORKLOAD": "night"})
    shim.run("--version", env={"SOLVER_AUTO_LABEL": "site 170"})
    for _ in range(22):
        shim.run(*shim.arguments("feasible"))
    waiting = data(shim, "history")
    shim.operator("learn")
    first, probe, *others = rows = data(shim, "history")
    assert rows == waiting and len(others) == 22 and probe["winner"] == "left to the real solver"
    assert (first["label"], first["result"], first["workload"]) == ("site 17", "unsatisfiable", "night")
    short = shim.operator("history").stdout.splitlines()[1].split()[0]
    assert {data(shim, "explain", *call)["id"] for call in ([short], [first["id"]], [24], ["--workload=night"])} == {
        first["id"]
    }
    day = first["time"][:10]
    filters = {"--label=site 17": 1, "--label=site*": 2, "--workload=night": 1, f"--since={day}": 24}
    filters |= {"--until=2020-01-01": 0, f"--until={others[-1]['time'][:10]}": 24, "--since=2999-01-01T08:00": 0}
    assert {option: len(data(shim, "history", option)) for option in filters} == filters
    assert shim.operator("history", "--since", "yesterday").returncode == 2
    assert [one["name"] for one in data(shim, "status", "--workload", "night")["workloads"]] == ["night"]
    assert "workload night (1 call)" in shim.operator("export", shim.kind.name).stderr
    shim.operator("forget", shim.kind.name)
    assert data(shim, "history") == [first]


@any_one(SAT)
def test_a_label_stays_text_and_stays_out_of_a_dump(shim):
    shim.run(*shim.arguments("feasible"), env={"SOLVER_AUTO_LABEL": LABEL})
    assert data(shim, "history")[0]["label"] == LABEL
    assert next(csv.DictReader(shim.operator("history", "--csv").stdout.splitlines()))["label"] == f"'{LABEL}"
    for command in ("history", "explain"):
        assert "site 17" in (text := shim.operator(command).stdout) and "\x1b" not in text
    shim.operator("report", "--out", "r.html")
    assert "=site 17 <b>" in Page(shim.work / "r.html").text
    assert "1 race," in (said := shim.operator("dump", "d.json").stdout) and "labels" in said
    assert "site 17" not in (shim.work / "d.json").read_text()


@any_one(SAT)
def test_the_history_keeps_its_last_calls_and_probes_do_not_push_them_out(shim):
    shim.keep_learner_away()
    shim.run(*shim.arguments("feasible")), shim.run("--version"), shim.operator("learn")
    for path in [*(shim.home / "history").iterdir()]:
        key, name, _ = path.name.split(".")
        for number in range(history.MOST_CALLS + 5):
            path.with_name(f"{key}.{int(name[:-9], 16) + number + 1:x}{name[-9:]}.json").hardlink_to(path)
    shim.operator("learn")
    names = [path.name for path in (shim.home / "history").iterdir()]
    assert len(names) == 2 * history.MOST_CALLS == 2 * sum(name.startswith("ledger") for name in names)


@each_once(EVERY, "cadical", "cbc", "highs", "scip", "glpsol")
def test_the_command_to_repeat_a_call_keeps_its_limit_and_gap_when_its_files_have_gone(shim):
    gap = {"gap": 0.125} if shim.kind.suffix == ".lp" else {}
    commands = []
    for keep in ("0", "3"):
        ours = shim.run(*shim.arguments("feasible", seconds=77, **gap), env={"SOLVER_AUTO_KEEP": keep})
        for path in shim.work.iterdir():
            path.unlink()
        commands.append(data(shim, "explain")["command"])
    assert all(re.search(r"\b77\b", one) and ("0.125" in one or not gap) for one in commands)
    again = shim.execute("sh", "-c", commands[1], cwd="/")
    assert "files are gone" in commands[0] and again.returncode == ours.returncode
    assert shim.kind.verdict(again.stdout)[0] == shim.kind.verdict(ours.stdout)[0]
