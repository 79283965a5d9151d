"""`solver-auto pin`, `ban` and `add`."""

import re
import tempfile
from collections.abc import Callable, Sequence
from pathlib import Path
from random import Random
from typing import Any

import click

from ..core.exits import Mistake
from ..core.settings import Settings
from ..core.shapes import Configuration, Parameter, Solver, Space, Steering, Value
from ..core.space import admits, is_forbidden, is_integer, normalise
from ..state import files, snapshots
from ..state.home import Home, key_of
from .lookup import dialect_of, learned, sample_configurator
from .options import settings_now, solver_argument, subcommand, workload_option
from .printing import complain, say, values

MOST_BYTES = 1 << 20
MOST_LISTED = 100
_FORMS = """

    Give the configuration as NAME=VALUE words, as a file in the form that `export` prints, or after -- as the
    solver's own options."""
_TRUTHS = {"1": True, "true": True, "on": True, "0": False, "false": False, "off": False}


def _steering_command(example: str) -> Callable[[Callable[..., None]], click.Command]:
    def decorate(function: Callable[..., None]) -> click.Command:
        function.__doc__ = (function.__doc__ or "") + _FORMS
        clear = click.option("--clear", is_flag=True, help="Undo this command, for every configuration.")
        given = click.argument("given", metavar="[FILE | NAME=VALUE...]", nargs=-1)
        return subcommand(example, is_passing=True)(solver_argument(given(workload_option(clear(function)))))

    return decorate


@_steering_command("solver-auto pin cadical -- --restartint=50")
def pin(solver: str, given: Sequence[str], workload: str | None, clear: bool, passed: list[str]) -> None:
    """Run one configuration alone; by default, the champion."""
    settings = settings_now(workload, to_write=True)
    configuration = None if clear else _configuration(solver, given, passed, settings)
    _steer(solver, settings, lambda steering: {"pinned": configuration})
    say(f"{solver} races again." if clear else f"Pinned {solver} to {values(configuration)}.")


@_steering_command("solver-auto ban cbc cutsonoff=off")
def ban(solver: str, given: Sequence[str], workload: str | None, clear: bool, passed: list[str]) -> None:
    """Never run some values together; by default, the champion's."""
    _extend("banned", solver, given, settings_now(workload, to_write=True), clear, passed)


@_steering_command("solver-auto add cplex tuned.prm")
def add(solver: str, given: Sequence[str], workload: str | None, clear: bool, passed: list[str]) -> None:
    """Have a configuration race, and keep it if it wins."""
    if not (given or passed or clear):
        raise Mistake("give a file, NAME=VALUE words, or the solver's options after --")
    _extend("added", solver, given, settings_now(workload, to_write=True), clear, passed)


def _extend(field: str, solver: str, given: Sequence[str], settings: Settings, clear: bool, passed: list[str]) -> None:
    if clear:
        _steer(solver, settings, lambda steering: {field: []})
        say(f"Nothing is {field} for {solver}.")
        return
    if not (configuration := _configuration(solver, given, passed, settings, may_skip=field == "added")):
        raise Mistake(f"that leaves the solver's defaults, which cannot be {field}; give other values")

    def change(steering: Any) -> dict[str, Any]:
        if len(steering[field]) >= MOST_LISTED:
            raise Mistake(f"{MOST_LISTED} configurations are {field} already; use --clear")
        return {field: [*(one for one in steering[field] if one != configuration), configuration]}

    _steer(solver, settings, change)
    say(f"{field.title()} for {solver}: {values(configuration)}")


def _steer(solver: str, settings: Settings, change: Callable[[Steering], dict[str, Any]]) -> None:
    from ..learner.fold import update

    home = Home(settings.home)
    home.read(path := home.steering_path(solver, settings.workload))  # Not if it is from a later release.
    steering = home.steering(solver, settings.workload)
    files.write(path, steering | change(steering), durable=True)
    for snapshot in snapshots.of_solver(home, solver, settings.workload):
        update(home, key_of(snapshot["workload"]), Random(), [])


def _configuration(
    solver: str, given: Sequence[str], passed: list[str], settings: Settings, may_skip: bool = False
) -> Configuration:
    """The dialect reads the options as it would in a call, where they are the user's own settings."""
    if not given and not passed:
        return learned(solver, settings)["best"][0]["values"]
    words, options = {}, list(passed)
    with tempfile.TemporaryDirectory() as folder:
        for number, word in enumerate(given):
            if (path := Path(word)).is_file() and path.stat().st_size < MOST_BYTES:
                try:
                    (copy := Path(folder, f"settings{number}")).write_text(path.read_text("utf-8-sig"), "utf-8")
                    options += dialect_of(solver).options_in(str(copy))
                except ValueError as error:
                    raise Mistake(f"{path}: {error}; it must be UTF-8, in the form that `export` prints") from None
            elif re.fullmatch(r"[\w/.-]+=.*", word):
                words[word.partition("=")[0]] = word.partition("=")[2]
            else:
                raise Mistake(f"{word} is neither NAME=VALUE nor a file under 1 MiB; the solver's options go after --")
        with (
            sample_configurator(solver, settings) as plain,
            sample_configurator(solver, settings, options) as configurator,
        ):
            frontend = configurator.request.frontend
            of_sample = plain.request.frontend.pinned.items()
    texts = dict(one for one in frontend.pinned.items() if one not in of_sample) | words
    texts |= {"a limit": ""} if frontend.limit_seconds or frontend.limits_work else {}
    return _read(_space_of(frontend.solver, texts), texts, may_skip)


def _space_of(solver: Solver, texts: dict[str, str]) -> Space:
    """That of LPs, if one of the names lies in it alone."""
    if "lp" not in solver:
        return solver["space"]
    lp_only = solver["lp"]["space"]["parameters"].keys() - solver["space"]["parameters"].keys()
    return solver["lp"]["space"] if lp_only & texts.keys() else solver["space"]


def _read(space: Space, texts: dict[str, str], may_skip: bool) -> Configuration:
    parameters, found = space["parameters"], {}
    followers = {name for parameter in parameters.values() for name in parameter.get("also", ())}
    for name, text in texts.items():
        if name in parameters and (value := _value(parameters[name], text.strip('"'))) is not None:
            found[name] = value
        elif name not in followers and text != "unused":
            allowed = parameters.get(name, {}).get("values") or parameters.get(name, {}).get("range")
            cause = f"{name}={text} is not in {allowed}" if allowed else f"{name} is not a parameter that we may tune"
            if not may_skip:
                raise Mistake(f"{cause}; pass it to the solver yourself, and it will be left alone")
            complain(f"left out, since {cause}")
    if is_forbidden(space, configuration := normalise(space, found)):
        raise Mistake("the profile forbids these values together; leave one out")
    return configuration


def _value(parameter: Parameter, text: str) -> Value | None:
    readings: list[Any] = [text.lower(), _TRUTHS.get(text.lower())]
    if re.fullmatch(r"[-+]?(\d+\.?\d*|\.\d+)([eE][-+]?\d{1,2})?", text):
        readings.append(number := float(text))
        if "range" in parameter:
            value = int(number) if is_integer(parameter) and number.is_integer() else number
            return value if admits(parameter, value) or value == parameter.get("default") else None
    choices = [*parameter.get("values", ()), parameter.get("default")]
    return next((one for one in choices if one is not None and (str(one).lower() in readings or one in readings)), None)
