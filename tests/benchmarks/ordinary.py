"""The public instances, and the forms in which people save them, through exploring shims beside the bare solvers.

The decimal comma needs the locale de_DE.UTF-8.

PYTHONPATH=tests python -m benchmarks.ordinary [SOLVER...]
"""

import gzip
import lzma
import math
import re
import shutil
import subprocess
import sys
import tempfile
from collections import Counter
from pathlib import Path

from support.harness import SHARED, Shim
from support.solvers import EVERY

TOO_SLOW = "too slow to compare"


def _after_header(text, addition):
    return re.sub(rb"(?m)^p .*\n", lambda header: header[0] + addition, text, count=1)


def _miscount(text, variables, clauses):
    return re.sub(
        rb"p cnf +(\d+) +(\d+)", lambda m: b"p cnf %d %d" % (int(m[1]) + variables, int(m[2]) + clauses), text
    )


_EITHER = {
    "as it is": lambda text: text,
    "CRLF": lambda text: text.replace(b"\r\n", b"\n").replace(b"\n", b"\r\n"),
    "no final newline": bytes.rstrip,
    "byte-order mark": lambda text: b"\xef\xbb\xbf" + text,
    "UPPER-CASE NAME": lambda text: text,
    "größe 文件": lambda text: text,
    "decimal comma": lambda text: text,
}
FORMS = {
    ".cnf": _EITHER
    | {
        "comments anywhere": lambda text: "c größe\n".encode("latin-1") + _after_header(text, b"c 1 0\n") + b"\nc end",
        "comment after a clause": lambda text: re.sub(rb"(?m)^(-?\d.* 0)$", rb"\1 c why", text, count=1),
        "too many declared": lambda text: _miscount(text, 2, 1),
        "too few clauses declared": lambda text: _miscount(text, 0, -1),
        "too few variables declared": lambda text: _miscount(text, -1, 0),
        "SATLIB's ending": lambda text: text + b"%\n0\n",
        "SATLIB's ending without 0": lambda text: text + b"%\n",
        "tabs": lambda text: re.sub(rb"(?m)^-?\d.*", lambda line: line[0].replace(b" ", b"\t"), text),
        "one line": lambda text: re.sub(rb" 0\n(?=-?\d)", b" 0 ", text),
    },
    ".lp": _EITHER
    | {
        "comments": lambda text: re.sub(rb"(?m)^(ROWS|COLUMNS)", rb"* why\n\1", text).replace(
            b"\nSubject", b"\n\\ why\nSubject"
        ),
        "OBJSENSE": lambda text: re.sub(rb"(?m)^ROWS", b"OBJSENSE\n    MAX\nROWS", text),
        "free MPS": lambda text: re.sub(rb" +", b" ", text),
        "non-ASCII names": lambda text: re.sub(rb"\b([xX])(\d)", "\\1é\\2".encode(), text),
    },
}


def _answer(shim, program, arguments, env, seconds):
    call = shim.start(*arguments, program=program, env=env)
    try:
        stdout, _ = subprocess.Popen.communicate(call, timeout=seconds)
    except subprocess.TimeoutExpired:
        call.kill()
        return TOO_SLOW, None
    code = shim.outcome(subprocess.CompletedProcess([], call.returncode, "", ""))[0]
    if shim.kind.suffix == ".cnf":
        return (code, shim.kind.verdict(stdout)), None
    status, objective = shim.kind.answer(stdout)
    return (code, status), objective if status == "optimal" else None


def compare(shim, name, text, form, seed):
    """None if the two agree, or else what each said, unless the bare solver is too slow."""
    stem, _, suffix = name.rpartition(".")
    path = shim.work / {"UPPER-CASE NAME": name.upper(), "größe 文件": f"{form}.{suffix}"}.get(form, f"{stem}.{suffix}")
    path.write_bytes(FORMS[shim.kind.suffix][form](text))
    shim.explore(seed, level=-1)
    env, arguments = {"LC_ALL": "de_DE.UTF-8" if form == "decimal comma" else None}, shim.kind.arguments(path.name)
    seconds = 30 if form == "as it is" else 4
    if (bare := _answer(shim, shim.binary, arguments, env, seconds))[0] == TOO_SLOW:
        return TOO_SLOW
    ours = _answer(shim, shim.command, arguments, env, 3 * seconds)
    is_same = ours[0] == bare[0] and math.isclose(ours[1] or 0, bare[1] or 0, rel_tol=2e-4, abs_tol=1e-6)
    return None if is_same else f"{name}, {form}: ours {ours}, bare {bare}"


def main(names):
    faults = 0
    for kind in (kind for kind in EVERY if kind.name in (names or [kind.name]) and shutil.which(kind.name)):
        folder, counts = SHARED / "data/instances" / ("cnf" if kind.suffix == ".cnf" else "mip"), Counter()
        with tempfile.TemporaryDirectory() as root:
            shim, forms = Shim(kind, shutil.which(kind.name), Path(root)), [*FORMS[kind.suffix]]
            for number, path in enumerate(sorted(one for one in folder.iterdir() if one.suffix != ".tsv")):
                unpack = {".gz": gzip.decompress, ".xz": lzma.decompress}.get(path.suffix)
                text, name = (unpack(path.read_bytes()), path.stem) if unpack else (path.read_bytes(), path.name)
                # Each file as it is, and in a quarter of the other forms.
                for form in [forms[0], *forms[1 + (number + len(kind.name)) % 4 :: 4]]:
                    counts["files"] += 1
                    if (fault := compare(shim, name, text, form, counts["files"])) == TOO_SLOW:
                        counts[TOO_SLOW] += 1
                        print(f"{name}, {form}: {TOO_SLOW}")
                    elif fault:
                        counts["differ"] += 1
                        print(fault)
            counts["quarantined"] = sum(lane["blamed"] for race in shim.races() for lane in race["lanes"])
            shim.close()
        faults += counts["differ"] + counts["quarantined"]
        print(f"{kind.name}: {dict(counts)}", flush=True)
    sys.exit(f"{faults} faults" if faults else 0)


if __name__ == "__main__":
    main(sys.argv[1:])
