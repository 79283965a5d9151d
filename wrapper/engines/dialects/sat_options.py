"""The options of `sat-auto`: the common ones of CaDiCaL and Kissat, and how each solver spells them."""

from ...core.exits import StepAside

GRAMMAR = {"files": ["instance", "proof"], "dash": ["instance"], "roles": {}}

_VALUED = {"-t": "time", "-c": "conflicts", "-d": "decisions"}
_VALUED |= {f"--{meaning}": meaning for meaning in _VALUED.values()}
_SWITCHES = {
    **dict.fromkeys(["-q", "--quiet", "--quiet=true", "--quiet=1"], "quiet"),
    **dict.fromkeys(["-n", "--no-witness"], "no model"),
    **dict.fromkeys(["--no-binary", "--binary=false", "--binary=0"], "text proof"),
    **dict.fromkeys(["--binary", "--binary=true", "--binary=1"], "binary proof"),
    **dict.fromkeys(["--lrat", "--lrat=true", "--lrat=1"], "lrat"),
    **dict.fromkeys(["-f", "--force"], "force"),
    "--sat": "sat",
    "--unsat": "unsat",
}
_BOTH = {"quiet": "-q", "no model": "-n", "text proof": "--no-binary", "binary proof": "", "force": "-f"}
_BOTH |= {"sat": "--sat", "unsat": "--unsat"}
_SPELLINGS = {
    "cadical": _BOTH | {"time": "-t {}", "conflicts": "-c {}", "decisions": "-d {}", "lrat": "--lrat"},
    "kissat": _BOTH | {"time": "--time={}", "conflicts": "--conflicts={}", "decisions": "--decisions={}"},
    "lingeling": {"time": "-T {}", "quiet": "-q", "no model": "-n"},
    "cryptominisat5": {"time": "--maxtime {}", "quiet": "--verb 0", "no model": "--printsol=0"},
    "clasp": {"time": "--time-limit={}", "no model": "--quiet=2"},
    "minisat": {"time": "-cpu-lim={}"},
}
_OURS = ("quiet", "no model")  # We write the output ourselves.
# A solver that lacks one of these can do without it. Only those that write proofs get a call that asks for one.
_DISPENSABLE = (*_OURS, "sat", "unsat", "text proof", "binary proof")


def parse(arguments: list[str]) -> tuple[dict[str, str], list[str]]:
    """The options by their meanings, with their values; and the files."""
    options, paths, words = {}, [], arguments[::-1]
    while words:
        flag, equals, value = (word := words.pop()).partition("=")
        if word in _SWITCHES:
            options[_SWITCHES[word]] = ""
        elif flag in _VALUED and _VALUED[flag] not in options and bool(equals) == flag.startswith("--"):
            options[_VALUED[flag]] = value if equals or not words else words.pop()
            if not options[_VALUED[flag]].isdecimal():
                raise StepAside("unusual value")
        elif word.startswith("-") and word[1:]:
            raise StepAside("unsupported option")
        else:
            paths.append(word)
    return options, paths


def spelled(options: dict[str, str], solver: str, is_lane: bool) -> list[str]:
    """Raises `StepAside` if the solver lacks one that matters."""
    spellings = _SPELLINGS.get(solver, {})
    if options.keys() - spellings.keys() - {*_DISPENSABLE}:
        raise StepAside("unsupported option")
    wanted = (meaning for meaning in options if not (is_lane and meaning in _OURS))
    return [word for meaning in wanted for word in spellings.get(meaning, "").format(options[meaning]).split()]


def respelled(arguments: list[str], solver: str) -> list[str]:
    """For the solver that takes over a whole call. Options that we do not know are its own to judge."""
    try:
        options, paths = parse(arguments)
        return [*spelled(options, solver, is_lane=False), *paths]
    except StepAside:
        return arguments
