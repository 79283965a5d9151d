"""Command lines drawn from each dialect's grammar, odd ones included, through the shim and the bare solver.

PYTHONPATH=tests python -m benchmarks.command_lines COUNT [SOLVER...]
"""

import contextlib
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path
from random import Random

from support.harness import Shim
from support.solvers import EVERY

ODD_VALUES = ["0", "1", "-1", "50", "1e2", "0.5", "", "x", "true", "007", " 3", "99999999999"]
# All are in the call's own folder: glpsol deletes an output before it writes it, even /dev/null if it may.
NAMES = ["out", "o.sol", "o.txt", "a b.sol", "no/such/folder.sol", "existing.sol", "-"]


def _setting(solver, rng):
    """A name that the profile knows, with a value that mostly suits it."""
    parameters, roles = solver["space"]["parameters"], solver["grammar"]["roles"]
    if rng.random() < 0.5:
        name = rng.choice([*parameters])
        value = str(rng.choice(parameters[name].get("values") or parameters[name]["range"]))
        return name, value if rng.random() < 0.85 else rng.choice(ODD_VALUES), "parameter"
    name = rng.choice([name for name in roles if "*" not in name])
    role = roles[name] if isinstance(roles[name], str) else "setting"
    if role in ("solution", "output", "log", "result", "input") or name.endswith("file"):
        return name, rng.choice(NAMES), role
    usual = {"time_limit": "50", "work_limit": "1000000", "gap": "0", "absolute_gap": "0", "threads": "2"}.get(
        role, "1"
    )
    # Where a limit or a gap ends a search is luck, so those stay wide or are plainly wrong.
    return name, usual if rng.random() < 0.8 else rng.choice(["x", "", "-1"] if usual != "1" else ODD_VALUES), role


def _dimacs(solver, model, rng):
    words, dashes = [], solver["grammar"].get("spelling", "--").partition("{")[0]
    for name, value, role in (_setting(solver, rng) for _ in range(rng.randint(0, 3))):
        if role == "parameter":
            forms = [f"{dashes}{name}={value}"] * 3 + [
                f"{dashes}{name}",
                f"{dashes}no-{name}",
                f"{dashes}{name[:-1]}={value}",
            ]
            words += rng.choice([*([form] for form in forms), [f"{dashes}{name}", value]])
        elif "=" in name:
            words += name.removesuffix("=").replace(" =", " ").split()
        else:
            words += [name.strip(), value] if name.endswith(" ") else [rng.choice([name, f"{name}={value}"])]
    files = rng.choice([[model]] * 5 + [[model, rng.choice(NAMES)]] * 2 + [[], ["-"], ["--", model]])
    at = rng.randint(0, len(words)) if rng.random() < 0.3 else len(words)
    return [*words[:at], *files, *words[at:]]


def _mip(solver, model, rng):
    settings, out = [_setting(solver, rng) for _ in range(rng.randint(0, 3))], rng.choice(NAMES)
    wants_file = rng.random() < 0.6
    if solver["name"] == "cbc":
        parts = [
            [rng.choice(["-", "-", "--", ""]) + name[: rng.choice([99, 99, 5])], value] for name, value, _ in settings
        ]
        parts = [[model], *parts, ["-solve"], *[["-solu", out]] * wants_file]
    elif solver["name"] == "glpsol":
        parts = [
            [f"--{value}"] if role == "parameter" else [name] + [value] * (role not in ("neutral", "setting"))
            for name, value, role in settings
        ]
        parts += [["--lp"], [model], *[[rng.choice(["-w", "-o"]), out]] * wants_file]
    elif solver["name"] == "highs":
        Path("options").write_text(
            rng.choice(["\n", "\r\n"]).join(f"{n}{rng.choice(['=', ' = '])}{v}" for n, v, _ in settings[1:])
        )
        parts = [[model], *[["--options_file", "options"]] * bool(settings), *[[f"--solution_file={out}"]] * wants_file]
        parts += [[f"--{name}", value] for name, value, _ in settings[:1] if name in solver["grammar"]["flags"]]
    else:
        write = "write solution" if solver["name"] == "scip" else "write"
        commands = [f"read {model}", *(f"set {name.replace('/', ' ')} {value}" for name, value, _ in settings)]
        commands += [rng.choice(["optimize", "opt"]), *[f'{write} "{out}"'] * wants_file, "quit"]
        parts = [["-c"] * (solver["name"] == "scip") + [command] for command in commands]
    if rng.random() < 0.25:
        parts.insert(
            rng.randrange(len(parts)), rng.choice([parts.pop(rng.randrange(len(parts))), rng.choice(parts or [[]])])
        )
    return ["-c"] * (solver["name"] == "cplex") + [word for part in parts for word in part]


def compare(shim, solver, seed):
    """None if the status, the exit code and the set of files agree, or else what differs."""
    outcomes = []
    for run in (shim.bare, shim.run):
        shutil.rmtree(shim.work)
        shim.work.mkdir()
        rng = Random(f"{shim.kind.name}/{seed}")
        model = shim.write(rng.choice(["feasible", "feasible", "infeasible"]), "m" + shim.kind.suffix)
        (shim.work / "existing.sol").write_text("old\n")
        with contextlib.chdir(shim.work):
            arguments = (_dimacs if shim.kind.suffix == ".cnf" else _mip)(solver, model.name, rng)
        try:
            with model.open() as stdin:
                ended = run(
                    *arguments,
                    stdin=stdin if shim.kind.suffix == ".cnf" else subprocess.DEVNULL,
                    seconds=15 if outcomes else 3,
                )
        except subprocess.TimeoutExpired:
            if not outcomes:
                return None
            return f"{arguments}: the shim hangs"
        named = (path for path in sorted(shim.work.iterdir()) if not path.name.startswith("cplex.db."))  # Random.
        files = {path.name: path.read_bytes() == b"old\n" for path in named}
        outcomes.append((*shim.outcome(ended)[:2], files))
    return None if outcomes[0] == outcomes[1] else f"{arguments}: bare {outcomes[0]}, ours {outcomes[1]}"


if __name__ == "__main__":
    faults = 0
    for kind in (kind for kind in EVERY if kind.name in (sys.argv[2:] or [kind.name]) and shutil.which(kind.name)):
        with tempfile.TemporaryDirectory() as root:
            subject = Shim(kind, shutil.which(kind.name), Path(root))
            subject.keep_learner_away()
            fitted = subject.solver()
            found = [fault for seed in range(int(sys.argv[1])) if (fault := compare(subject, fitted, seed))]
            status = subject.status()
            print(
                *found,
                f"{kind.name}: {status['calls']} raced, {len(found)} differ; {status['stepped_aside']}",
                sep="\n",
                flush=True,
            )
            faults += len(found)
            subject.close()
    sys.exit(f"{faults} faults" if faults else 0)
