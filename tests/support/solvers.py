"""What the tests and benchmarks must know to call each solver, and to read its answer."""

import re
from pathlib import Path

from benchmarks import mip_families, sat_families


class Sat:
    dialect = "dimacs"
    suffix = ".cnf"
    malformed = "p cnf 2 2\n1 x 0\n"
    probes = (["--version"], ["--help"], ["--no-such-option"], ["missing.cnf"])

    def __init__(self, name, time_limit, conflict_limit, quiet):
        self.name = name
        self.time_limit = time_limit
        self.conflict_limit = conflict_limit
        self.quiet = quiet

    def instance(self, kind):
        family, seed, scale = {
            "feasible": ("latin", 0, 0.5),
            "infeasible": ("pigeons", 0, 0.6),
            "longer": ("miter", 0, 0.9),
            "endless": ("uniform", 0, 5),
        }[kind]
        return sat_families.generate(family, seed, scale)

    def arguments(self, path, seconds=None):
        return [*(self.time_limit.format(seconds).split() if seconds else ()), str(path)]

    def verdict(self, output):
        return re.findall(r"(?m)^(?:s \w+|c (?:s )?UNKNOWN|(?:UN)?SATISFIABLE|INDETERMINATE)$", output)


class Mip:
    suffix = ".lp"
    malformed = "Minimize\n obj: 2 x\nSubject To\n c: x y >= >= 1\nEnd\n"

    def __init__(self, name, status, objective, probes):
        self.name = self.dialect = name
        self.probes = probes
        self._status, self._objective = status, objective

    def instance(self, kind):
        family, seed, scale = {
            "feasible": ("stable", 0, 0.4),
            "infeasible": ("split", 0, 0.55),
            "longer": ("guards", 0, 0.8),
            "endless": ("near_split", 0, 2.5),
        }[kind]
        return mip_families.generate(family, seed, scale)

    def arguments(self, path, seconds=None, gap=None, threads=None, solution=None):
        """highs takes a gap only from a file, which is written beside the model."""
        path = str(path)
        if self.name == "glpsol":
            given = {"--tmlim": seconds, "--mipgap": gap, "-w": solution}
            form = "--lp" if ".lp" in path.lower() else "--freemps"
            return [form, path, *(str(word) for pair in given.items() if pair[1] for word in pair)]
        if self.name == "highs":
            if gap is not None:
                Path(path + ".options").write_text(f"mip_rel_gap = {gap}\n")
            given = {"time_limit": seconds, "threads": threads, "solution_file": solution}
            given["options_file"] = gap and path + ".options"
            return [path, *(f"--{name}={value}" for name, value in given.items() if value)]
        names, saving = {
            "cbc": (["-sec", "-ratio", "-threads"], "-solu"),
            "scip": (["set limits time", "set limits gap", None], "write solution"),
            "cplex": (["set timelimit", "set mip tolerances mipgap", "set threads"], "write"),
        }[self.name]
        settings = [(name, str(value)) for name, value in zip(names, (seconds, gap, threads), strict=True) if value]
        if self.name == "cbc":
            return [path, *sum(settings, ()), "-solve", *([saving, solution] if solution else [])]
        commands = [
            f'read "{path}"',
            *map(" ".join, settings),
            "optimize",
            *[f'{saving} "{solution}"'] * bool(solution),
        ]
        return ["-c", *commands, "quit"] if self.name == "cplex" else ["-c", " ".join([*commands, "quit"])]

    def answer(self, output):
        """The status in words that all solvers share, and the objective if there is one."""
        if not (found := re.search(self._status, output, re.MULTILINE)):
            return None, None
        text = found[0].lower()
        if "gap" in text or "tolerance" in text:
            text = "optimal"
        words = ("time", "infeasible or unbounded", "unbounded or infeasible", "infeasible", "unbounded", "optimal")
        status = next((word for word in words if word in text.partition(" time 0")[0].partition("time:")[0]), "stopped")
        objective = re.search(self._objective + r"\s*([-+]?[\d.]+(?:e[-+]?\d+)?)", output[found.start() :])
        return status, objective and float(objective[1])

    def verdict(self, output):
        status, objective = self.answer(output)
        return [status, float(f"{objective:.6g}")] if status == "optimal" else [status] * bool(status)


class Ubcsat(Sat):
    def arguments(self, path, seconds=None):
        return ["-alg", "saps", "-cutoff", "max", "-r", "satcomp", "-i", str(path)]

    def verdict(self, output):
        """With `-solve` in place of the competition's format, it has other words for a model."""
        return ["s SATISFIABLE"] if "Solution found for -target 0" in output else super().verdict(output)


class Glpsol(Mip):
    def answer(self, output):
        endings = {
            r"TIME LIMIT EXCEEDED": "time",
            r"HAS NO (PRIMAL|INTEGER) FEASIBLE": "infeasible",
            r"HAS NO DUAL FEASIBLE|UNBOUNDED": "unbounded",
            r"INTEGER OPTIMAL|GAP TOLERANCE REACHED|OPTIMAL (LP )?SOLUTION FOUND.*\nTime used": "optimal",
        }
        status = next((status for pattern, status in endings.items() if re.search(pattern, output)), None)
        numbers = re.findall(r"(?:mip =|obj =|Objective value =) +(-?\d\S+)", output)
        return status, float(numbers[-1]) if numbers else None


GLPSOL = Glpsol("glpsol", "", "", (["--version"], ["--help"], ["--no-such-option"], ["--lp", "missing.lp"]))
MIP = [
    Mip(
        "cbc",
        r"^(Result - .*|Problem is \w+|Pre-processing says .*|Optimal - .*|(Primal|Dual) infeasible - .*)"
        r"|^\S+ (Optimal|Infeasible|Unbounded) \S+ Obj: \S+ +(Iters|(?=Time))(?=.*\nTotal time)",
        "(?:Objective value:|Optimal objective| Obj:)",
        (["-stop"], ["dummy", "-AMPL", "-stop"], ["missing.lp", "-solve"], ["-no-such-option", "-stop"]),
    ),
    Mip(
        "cplex",
        r"^(MIP|Presolve|Barrier|\w+ simplex) - [^:\n]*",
        "Objective =",
        (["-c", "quit"], ["--no-such-option"], ["-c", "read missing.lp", "optimize"], ["-c", "set no such 1"]),
    ),
    Mip(
        "highs",
        r"^(  Status|Model status) .*",
        "(?:Primal bound|Objective value +:)",
        (["--version"], ["--help"], ["--no-such-option"], ["missing.lp"]),
    ),
    Mip(
        "scip",
        r"^SCIP Status .*",
        "Primal Bound +:",
        (["--version"], ["--help"], ["-f", "missing.lp"], ["-c", "set no such 1 quit"]),
    ),
]
SAT = [
    Sat("cadical", "-t {}", "-c {}", "-n"),
    Sat("clasp", "--time-limit={}", "--solve-limit={}", "-q"),
    Sat("cryptominisat5", "--maxtime {}", "--maxconfl {}", "--printsol=0"),
    Sat("kissat", "--time={}", "--conflicts={}", "-n"),
    Sat("lingeling", "-T {}", "--clim={}", "-n"),
]
MINISAT = Sat("minisat", "-cpu-lim={}", "", "")
MINISAT.dialect = "minisat"
EVERY = [*SAT, MINISAT, *MIP, GLPSOL]
# These answer only where there is a model.
LOCAL_SEARCH = [Sat("probSAT", "", "--runs 1 --maxflips {}", ""), Ubcsat("ubcsat", "", "-cutoff {}", "")]
PORTFOLIO = Sat("sat", "", "", "")
