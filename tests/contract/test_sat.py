"""The contract of the SAT shims: ways in, proofs, models, the user's options."""

import bz2
import gzip
import lzma
import os
import pty
import re
import shlex
import signal
import subprocess
import threading

import pytest

from benchmarks import sat_families
from support.harness import wait_until
from support.proofs import refutes, satisfies
from support.selection import SHARED, each, needs_shared
from support.solvers import SAT

pytestmark = pytest.mark.surveyed


@each(SAT)
def test_stdin(shim):
    text = shim.kind.instance("feasible")
    shim.explore(0)
    assert satisfies(shim.agrees(input=text).stdout, text)
    with shim.write("feasible").open() as file:
        assert satisfies(shim.run(stdin=file).stdout, text)
    assert shim.status()["calls"] == 2
    shim.agrees("-", input=text)


@each(SAT)
@pytest.mark.parametrize("kind", ["feasible", "malformed"])
def test_fifo(shim, kind):
    text = shim.kind.malformed if kind == "malformed" else shim.kind.instance(kind)
    fifo = shim.work / "a fifo"
    os.mkfifo(fifo)
    runs = []
    for run in (shim.run, shim.bare):
        threading.Thread(target=fifo.write_text, args=[text], daemon=True).start()
        runs.append(run(fifo.name))
    assert shim.outcome(runs[0]) == shim.outcome(runs[1])
    assert runs[0].stdout.count(fifo.name) == runs[1].stdout.count(fifo.name)
    assert shim.status()["calls"] == 1


@each(SAT)
@pytest.mark.parametrize("text", ["p cnf 2 2\n1 2 0\n-1 0\n", "p cnf 2 2\n1 x 0\n", "not a formula\n", ""])
def test_what_was_read_from_a_pipe_reaches_the_real_solver(shim, text):
    (shim.work / "f").write_text(text)
    for form in ("{} <(cat f)", "cat f | {}", "cat f | {} /dev/stdin"):
        ours, bare = (shim.execute("bash", "-c", form.format(shlex.quote(c))) for c in (shim.command, shim.binary))
        assert shim.outcome(ours) == shim.outcome(bare)


@each(SAT)
def test_a_bad_option_does_not_wait_for_stdin(shim):
    call = shim.start("--no-such-option", stdin=subprocess.PIPE)
    assert wait_until(call.poll) == shim.bare("--no-such-option").returncode


@each(SAT)
def test_a_signal_while_waiting_for_stdin_leaves_nothing(shim):
    shim.solver()
    call = shim.start(stdin=subprocess.PIPE)
    wait_until(lambda: list(shim.tmp.glob("*/*/instance")))
    call.terminate()
    assert call.wait() == -signal.SIGTERM
    assert not shim.left_behind()


@each(SAT)
@pytest.mark.parametrize(("suffix", "module"), [(".gz", gzip), (".bz2", bz2), (".xz", lzma)])
def test_compressed_input(shim, suffix, module):
    shim.explore(0)
    for name in ("f.cnf", "with space.cnf"):
        (shim.work / (name + suffix)).write_bytes(module.compress(shim.kind.instance("feasible").encode()))
        shim.agrees(name + suffix)
    assert shim.status()["calls"] == (
        shim.kind.name != "clasp" and (shim.kind.name != "cryptominisat5" or suffix == ".gz")
    )


@each(SAT)
def test_a_large_instance_is_checked_beside_the_lanes(shim):
    text = "p cnf 300000 299999\n" + "".join(f"-{v} {v + 1} 0\n" for v in range(1, 300000))
    (shim.work / "large.cnf").write_text(text)
    shim.explore(0)
    assert satisfies(shim.agrees("large.cnf").stdout, text)
    assert all(lane["configuration"] for lane in shim.races()[0]["lanes"])
    assert not shim.left_behind()


@each(SAT)
def test_asking_for_no_model_shows_none(shim):
    shim.explore(0)
    ours = shim.agrees(shim.kind.quiet, *shim.arguments("feasible"))
    assert "\nv " not in ours.stdout and "Answer" not in ours.stdout
    assert all(lane["configuration"] for lane in shim.races()[0]["lanes"])


@each(SAT)
def test_giving_up_at_a_conflict_limit_looks_the_same(shim):
    ours = shim.agrees(*shim.kind.conflict_limit.format(3000).split(), *shim.arguments("endless"))
    assert ours.returncode in (0, 15)
    assert not any(lane["blamed"] for lane in shim.races()[0]["lanes"])


@each(SAT)
def test_a_solve_at_a_terminal_has_the_solvers_colours(shim):
    shim.explore(0)
    screens = []
    for program in (shim.command, shim.binary):
        keyboard, terminal = pty.openpty()
        (shim.work / "f.cnf").write_text("p cnf 2 1\n1 -2 0\n")
        call = shim.start("f.cnf", program=program, stdout=terminal, stderr=terminal)
        os.close(terminal)
        screens.append(shim.execute("cat", stdin=keyboard).stdout)
        os.close(keyboard)
        assert call.wait() in (10, 30)
    assert ("\x1b[" in screens[0]) == ("\x1b[" in screens[1])
    assert all(lane["configuration"] for lane in shim.races()[0]["lanes"])


PINNED = {"cadical": "restartint", "kissat": "restartint", "lingeling": "restartint", "clasp": "save-progress"}
PINNED["cryptominisat5"] = "rstfirst"


@each(SAT)
def test_the_users_own_options_are_never_tuned(shim):
    name = PINNED[shim.kind.name]
    shim.wrap('echo "$@" >>"$HOME/calls"')
    path = shim.write("longer")
    ways = [([f"--{name}=17", path], {})]
    if shim.kind.name == "clasp":
        ways += [(["--save-p=17", path], {})]
    if prefix := {"cadical": "CADICAL_", "lingeling": "LGL"}.get(shim.kind.name):
        (shim.work / "header.cnf").write_text(f"c --{name}=17\n{path.read_text()}")
        ways += [([path], {prefix + name.upper(): "17"}), (["header.cnf"], {})]
    # Even a plan that says otherwise must not move the option.
    shim.force([{name: 300}, *shim.explore(0, {name: "17"})], {name: "17"})
    for arguments, env in ways:
        shim.agrees(*arguments, env=env)
        assert shim.races()[-1]["workload"]["pinned"] == {name: "17"}
        assert shim.races()[-1]["lanes"][0]["configuration"]
    assert f"--{name}=300" not in (shim.root / "calls").read_text()


@each(SAT, "cadical", "kissat")
@pytest.mark.parametrize("way", ["file", "text", "symlink", "fifo", "stdout", "/dev/stdout", "gzip"])
def test_the_winners_proof_verifies(shim, way):
    shim.explore(way)
    path, proof = shim.write("infeasible"), shim.work / "my proof"
    if way in ("stdout", "/dev/stdout"):
        ours = shim.agrees("-q", "--no-binary", path, "-" if way == "stdout" else way)
        written = ours.stdout.encode()
    elif way == "gzip":
        shim.run(path, "proof.gz", env={"TMPDIR": str(shim.root)})
        written = gzip.decompress((shim.work / "proof.gz").read_bytes())
    elif way == "fifo":
        os.mkfifo(proof)
        call = shim.start(path, proof.name)
        written = proof.read_bytes()
        assert call.wait() == 20
    else:
        if way == "symlink":
            proof.symlink_to(shim.root / "target")
        proof.write_text("stale " * 100000)
        ours = shim.run(*(["--no-binary"] if way == "text" else []), path, proof.name)
        assert proof.name in ours.stdout and str(shim.tmp) not in ours.stdout
        assert proof.is_symlink() == (way == "symlink")
        written = proof.read_bytes()
    assert refutes(written, path.read_text())
    assert not refutes(written[:0], path.read_text())
    assert shim.status()["calls"] == (way != "/dev/stdout")


@each(SAT, "cadical")
def test_the_witness_file_is_the_winners(shim):
    shim.explore(0)
    path = shim.write("feasible")
    (shim.work / "link").symlink_to("witness")
    ours = shim.run("-q", "-w", "link", path)
    assert (ours.returncode, ours.stdout) == (10, "")
    assert satisfies((shim.work / "witness").read_text(), path.read_text())
    shim.run("-n", "-w", "link", path)
    assert (shim.work / "witness").read_text() == "s SATISFIABLE\n"
    assert shim.status()["calls"] == 2


@each(SAT, "cadical", "clasp", "kissat", "lingeling")
def test_a_second_instance_is_left_whole(shim):
    first, second = shim.write("infeasible", "a.cnf"), shim.write("feasible", "b.cnf")
    shim.agrees(first.name, second.name)
    shim.agrees(first.name, first.name)
    shim.agrees(first.name, "no such folder/proof")
    assert (first.read_text(), second.read_text()) == (shim.kind.instance("infeasible"), shim.kind.instance("feasible"))


@each(SAT)
def test_random_formulas_get_the_solvers_verdict(shim):
    for seed in range(12):
        shim.explore(seed)
        text = sat_families.generate(["uniform", "timetable", "factoring"][seed % 3], seed, 0.5)
        (shim.work / "f.cnf").write_text(text)
        ours, bare = shim.run("f.cnf"), shim.bare("f.cnf")
        assert shim.kind.verdict(ours.stdout) == shim.kind.verdict(bare.stdout)
        assert ours.returncode == 20 or satisfies(ours.stdout, text)


@needs_shared
@each(SAT)
def test_public_files_get_the_solvers_verdict_or_its_error(shim):
    paths = sorted((SHARED / "data/instances/cnf").glob("*.cnf*"))
    assert paths
    for seed, path in enumerate(paths):
        shim.explore(seed)
        # clasp never gets past SATLIB's closing % line, or a second header.
        limit = 1 if re.search(rb"(?s)\n%|p cnf.*p cnf", path.read_bytes()) else None
        ours, bare = (run(*shim.kind.arguments(path, limit)) for run in (shim.run, shim.bare))
        assert shim.outcome(ours) == shim.outcome(bare), path.name
    assert shim.races() and not any(lane["blamed"] for race in shim.races() for lane in race["lanes"])
