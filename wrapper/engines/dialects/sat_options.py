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
_OF_OUTPUT = ("quiet", "no model")
_OF_PROOF = ("text proof", "binary proof", "lrat", "force")
_HINTS = ("sat", "unsat")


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


def _spelled(options: dict[str, str], solver: str) -> list[str]:
    spellings = _SPELLINGS.get(solver, {})
    if options.keys() - spellings.keys():
        raise StepAside("unsupported option")
    return [word for meaning, value in options.items() for word in spellings[meaning].format(value).split()]


def for_lane(options: dict[str, str], solver: str, has_proof: bool) -> list[str]:
    """We write the output ourselves, and a hint may be left out. Raises `StepAside` if the solver lacks any other."""
    needless = {*_OF_OUTPUT, *(() if has_proof else _OF_PROOF), *(_HINTS - _SPELLINGS.get(solver, {}).keys())}
    return _spelled({meaning: value for meaning, value in options.items() if meaning not in needless}, solver)


def respelled(arguments: list[str], solver: str) -> list[str]:
    """For the solver that takes over a whole call. Options that we do not know are its own to judge."""
    try:
        options, paths = parse(arguments)
        return [*_spelled(options, solver), *paths]
    except StepAside:
        return arguments
