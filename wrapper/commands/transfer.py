"""`solver-auto snapshot`, `forget`, `dump` and `merge`."""

import os
import re
import shutil
import sys
from random import Random
from typing import Any

import click

from ..core.exits import Mistake
from ..core.settings import PLAIN_NAME
from ..learner.accounts import whole_tally
from ..state import answers, files, history, kept, snapshots, upkeep
from ..state.copies import copy_learning
from ..state.home import Home, key_of
from ..system import disk
from .lookup import catch_up
from .options import json_option, settings_now, solver_argument, subcommand, workload_option
from .printing import complain, counted, say, show

_LEFT_BEHIND = "History, labels, paths, instances, stored bases and answers, snapshots and config.toml do not travel."


@subcommand("solver-auto snapshot paper; SOLVER_AUTO_SNAPSHOT=paper cadical-auto f.cnf")
@click.argument("name", required=False)
@click.option("--delete", is_flag=True, help="Remove it instead.")
@json_option
def snapshot(name: str | None, delete: bool, as_json: bool) -> None:
    """Freeze the state under a name, or list the names.

    Calls with SOLVER_AUTO_SNAPSHOT=NAME repeat themselves, while other calls go on learning.
    """
    settings = settings_now(to_write=name is not None)
    if name is None:
        names = [one for one in disk.names(settings.snapshot_home("")) if _is_snapshot(settings.snapshot_home(one))]
        show(names, as_json, lambda _: names or ["There is no snapshot. `solver-auto snapshot NAME` makes one."])
        return
    if not re.fullmatch(PLAIN_NAME, name):
        raise Mistake("a snapshot's name may have only letters, digits, - and _")
    target = settings.snapshot_home(name)
    if not _is_snapshot(target) if delete else os.path.lexists(target):
        raise Mistake(f"there is no snapshot {name}" if delete else f"{name} exists; take another name, or --delete it")
    if delete:
        shutil.rmtree(target)
        say(f"Deleted the snapshot {name}.")
        return
    copy_learning(catch_up(settings), copy := Home(files.draft_of(target)))
    os.rename(copy.path, target)
    say(f"Calls with SOLVER_AUTO_SNAPSHOT={name} now use the state as it stands.")


def _is_snapshot(path: str) -> bool:
    """And not a draft, or a folder of the user's."""
    is_like_ours = {*disk.names(path)} <= {"cache", "steering", "workloads"}
    return os.path.isdir(path) and is_like_ours and not path.endswith(files.DRAFT)


@subcommand("solver-auto forget cbc --workload nightly")
@solver_argument
@workload_option
@click.option("-y", "--yes", is_flag=True, help="Do not ask first, at a terminal.")
def forget(solver: str, workload: str | None, yes: bool) -> None:
    """Delete what was learned about a solver and workload name.

    Its history, kept instances, stored bases and stored answers go too. Pins, bans and snapshots stay.
    """
    settings = settings_now(workload, to_write=True)
    settings.mode = "learn"
    home = catch_up(settings)
    found = snapshots.of_solver(home, solver, settings.workload)
    calls = counted(sum(whole_tally(one)["calls"] for one in found), "call")
    if found and not yes and sys.stdin.isatty():
        click.confirm(f"Forget {calls} of {solver}?", abort=True)
    for one in found:
        upkeep.remove_workload(home, key_of(one["workload"]))
    disk.remove(kept.folder_of(home, solver, settings.workload))
    history.forget(home, solver, settings.workload)
    group = os.path.join(home.answers, answers.group_of(solver, settings.workload))
    for path in (stored := [path for path in home.paths(home.answers) if path.startswith(group)]):
        disk.remove(path)
    if not found and not stored:
        raise Mistake(f"nothing is known of {solver} under that workload name; `solver-auto status` shows the names")
    say(f"Forgot {calls} of {solver}.")


@subcommand("solver-auto dump state.json.gz")
@click.argument("file", type=click.Path(dir_okay=False))
def dump(file: str) -> None:
    """Write what was learned to one file, for `merge`.

    It has no instances, paths or command lines.
    """
    from ..learner.merging import bundle

    if os.path.lexists(file) and not files.read_or_none(file):
        raise Mistake(f"{file} exists, and is no dump; take another name")
    content = bundle(catch_up(settings_now()))
    files.replace(file, files.encode(content, file), durable=True)
    say(f"Wrote {counted(len(content['snapshots']), 'workload')} to {file}.", *_inventory(content))


@subcommand("solver-auto merge state.json.gz")
@click.argument("source", type=click.Path(exists=True))
def merge(source: str) -> None:
    """Add what another machine has learned.

    SOURCE is a file from `dump`, or a state folder. To merge it again adds only what is new.
    """
    from ..learner import merging

    settings = settings_now(to_write=True)
    if os.path.isdir(source):
        content = merging.bundle(Home(source, writable=False))
    elif not isinstance(content := files.read_or_none(source), dict) or content.keys() != {"snapshots", "steerings"}:
        raise Mistake(f"{source} is damaged, from a later release, or no dump; make it again with `solver-auto dump`")
    if not any(content.values()):
        raise Mistake(f"{source} holds nothing to merge; give a state folder, or a file from `solver-auto dump`")
    settings.mode = "learn"
    problems = merging.merge(catch_up(settings), content, settings, Random())
    for problem in problems:
        complain(problem)
    say(f"Merged {counted(max(0, len(content['snapshots']) - len(problems)), 'workload')}.")
    say(*_inventory(content) if not problems else [_LEFT_BEHIND])
    if problems:
        raise SystemExit(1)


def _inventory(content: dict[str, Any]) -> list[str]:
    races = counted(sum(len(one["races"]) for one in content["snapshots"]), "race")
    steerings = content["steerings"]
    pins = counted(sum(one["pinned"] is not None for one in steerings), "pin")
    bans, additions = (sum(len(one[field]) for one in steerings) for field in ("banned", "added"))
    decisions = f"{pins}, {counted(bans, 'ban')} and {counted(additions, 'added configuration')}"
    return [f"It has the times and features of {races}, the counts of calls, {decisions}.", _LEFT_BEHIND]
