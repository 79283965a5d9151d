"""The `solver-auto` command."""

import signal
from importlib import import_module

import click
from platformdirs import PlatformDirs

from .core.exits import Interrupted, Mistake
from .system import process

# Each is the function `command` of its module, or of that name in the module given. Only the one that runs is loaded.
COMMANDS = {
    **{name: name for name in ("compare", "status", "history", "explain", "predict", "report", "doctor")},
    **{name: name for name in ("batch", "tune", "learn", "export")},
    **dict.fromkeys(("pin", "ban", "add"), "steer"),
    **dict.fromkeys(("snapshot", "forget", "dump", "merge"), "transfer"),
    **{name: name for name in ("link", "profile", "completion", "train", "replay", "features", "reduce")},
}
_FOLDERS = PlatformDirs("solver-auto")


class Commands(click.Group):
    def list_commands(self, context: click.Context) -> list[str]:
        return [*COMMANDS]

    def get_command(self, context: click.Context, name: str) -> click.Command | None:
        if name not in COMMANDS:
            return None
        module = import_module(f".commands.{COMMANDS[name]}", __package__)
        command: click.Command = getattr(module, "command" if COMMANDS[name] == name else name)
        return command

    def invoke(self, context: click.Context) -> None:
        from .commands.printing import complain
        from .state.files import TooNew

        try:
            super().invoke(context)
        except TooNew as error:
            complain(f"{error} is from a later release; upgrade solver-auto")
            context.exit(1)
        except (OSError, Mistake) as error:
            complain(str(error))
            context.exit(2 if isinstance(error, Mistake) else 1)
        except Interrupted as interrupted:
            process.end_like(-interrupted.number)
        except KeyboardInterrupt:
            process.end_like(-signal.SIGINT)


@click.group(
    cls=Commands,
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
    epilog=f"\b\nExample: solver-auto status\nSettings: {_FOLDERS.user_config_path / 'config.toml'}\n"
    f"Default state folder: {_FOLDERS.user_data_dir}",
)
@click.version_option(package_name="solver-auto", message="solver-auto %(version)s")
def main() -> None:
    """See, steer and extend what the *-auto solver commands learn."""
    signal.signal(signal.SIGPIPE, signal.SIG_DFL)
    process.use_one_thread()
