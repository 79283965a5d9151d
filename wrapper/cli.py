"""The `solver-auto` command."""

from __future__ import annotations

import argparse
import os
import sys
from importlib.metadata import version

from platformdirs import PlatformDirs

from .commands import features, learn, reduce, replay, status, train
from .core import process
from .core.exits import Mistake
from .state.config import load_settings
from .state.snapshots import Busy

COMMANDS = {"status": status, "learn": learn, "train": train, "replay": replay, "features": features, "reduce": reduce}


def build_parser() -> argparse.ArgumentParser:
    folders = PlatformDirs("solver-auto")
    parser = argparse.ArgumentParser(
        prog="solver-auto",
        description="Look after what the *-auto solver commands learn.",
        epilog=f"Settings: {folders.user_config_path / 'config.toml'}\nDefault state folder: {folders.user_data_dir}",
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    parser.add_argument("--version", action="version", version=f"solver-auto {version('solver-auto')}")
    commands = parser.add_subparsers(dest="command", required=True)
    for name, module in COMMANDS.items():
        text = module.__doc__ or ""
        epilog = f"Example: {module.EXAMPLE}"
        module.add_arguments(commands.add_parser(name, help=text.splitlines()[0], description=text, epilog=epilog))
    return parser


def main() -> int:
    process.restore_signals()
    words = sys.argv[1:]
    end = words.index("--") if words[:1] == ["train"] and "--" in words else len(words)
    arguments = build_parser().parse_args(words[:end], argparse.Namespace(passed=words[end + 1 :]))
    settings = load_settings(dict(os.environ))
    for problem in settings.problems:
        print(f"solver-auto: {problem}", file=sys.stderr)
    if settings.problems:
        print("solver-auto: until this is mended, every call goes straight to the real solver", file=sys.stderr)
        return 2
    try:
        return int(COMMANDS[arguments.command].run(arguments, settings))
    except (OSError, Busy, Mistake) as error:
        print(f"solver-auto: {error}", file=sys.stderr)
        return 2 if isinstance(error, Mistake) else 1
