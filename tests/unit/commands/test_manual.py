"""The manual and the layout rules, held to the code."""

from importlib.metadata import distribution
from pathlib import Path

import click
import pytest

from solver_auto import cli
from solver_auto.core import settings
from solver_auto.methods import strategies

ROOT = Path(__file__).parents[3]


def page(name):
    return (ROOT / name).read_text().replace("\\-", "-")


@pytest.mark.parametrize("name", ["docs/settings.md", "man/solver-auto-shims.1"])
def test_each_setting_is_documented(name):
    assert [setting for setting in settings.NAMES if settings.PREFIX + setting.upper() not in page(name)] == []


def test_each_strategy_option_and_choice_is_documented():
    words = [f"`{name}`" for name in (*strategies.BUILT_IN, *strategies.DEFAULTS)]
    words += [f'`"{choice}"`' for choices in strategies.CHOICES.values() for choice in choices]
    assert [word for word in words if word not in page("docs/strategies.md")] == []


def commands(group, name):
    for word in group.list_commands(None):
        command = group.get_command(None, word)
        yield from (
            commands(command, f"{name} {word}") if isinstance(command, click.Group) else [(f"{name} {word}", command)]
        )


def test_each_command_and_flag_is_documented_with_an_example():
    for name, command in commands(cli.main, "solver-auto"):
        words = [name, *(flag for option in command.params for flag in option.opts if flag.startswith("--"))]
        assert [
            word for word in words for text in ("man/solver-auto.1", "docs/commands.md") if word not in page(text)
        ] == []
        assert name in command.epilog
    shims = {path.name for path in distribution("solver-auto").files if path.name.endswith("-auto")} - {"solver-auto"}
    assert shims == {f"{path.stem}-auto" for path in ROOT.glob("solvers/*.toml")} | {"sat-auto", "mip-auto"}
    assert all(shim in page(text) for shim in shims for text in ("man/solver-auto-shims.1", "docs/callers.md"))
