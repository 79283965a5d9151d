"""`solver-auto completion`."""

import click
from click.shell_completion import get_completion_class

from .options import subcommand


@subcommand('eval "$(solver-auto completion bash)"')
@click.argument("shell", type=click.Choice(["bash", "zsh", "fish"]))
def command(shell: str) -> None:
    """Print the script that has a shell complete this command."""
    completion = get_completion_class(shell)
    assert completion
    click.echo(
        completion(click.get_current_context().find_root().command, {}, "solver-auto", "_SOLVER_AUTO_COMPLETE").source()
    )
