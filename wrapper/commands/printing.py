"""What commands show. Names and settings are the user's text: they must not steer the terminal."""

import contextlib
import json
import sys
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from typing import Any

import click


def plain(text: object) -> str:
    return "".join(one if one.isprintable() else ascii(one)[1:-1] for one in str(text))


def say(*lines: str) -> None:
    click.echo("\n".join(map(plain, lines)).encode(sys.stdout.encoding, "backslashreplace"))


def complain(message: str) -> None:
    click.echo(f"solver-auto: {plain(message)}", err=True)


def show(data: Any, as_json: bool, describe: Callable[[Any], Iterable[str]]) -> None:
    if as_json:
        click.echo(json.dumps(data, indent=2))
    else:
        say(*describe(data))


def values(configuration: Mapping[str, Any] | None, if_none: str = "your own settings") -> str:
    return " ".join(f"{name}={value}" for name, value in (configuration or {}).items()) or if_none


def counted(count: float, noun: str) -> str:
    return f"{count:,.0f} {noun}{'s' * (count != 1)}"


def duration(seconds: float) -> str:
    for unit, length in (("h", 3600), ("min", 60)):
        if abs(seconds) >= 2 * length:
            return f"{seconds / length:,.1f} {unit}"
    return (
        f"{seconds:.1f} s" if abs(seconds) >= 10 else f"{seconds:.2f} s" if abs(seconds) >= 0.1 else f"{seconds:.3f} s"
    )


def table(rows: Iterable[Sequence[object]], head: Sequence[str] = ()) -> list[str]:
    """Indented lines. Only a terminal gets them wrapped."""
    from rich.console import Console
    from rich.padding import Padding
    from rich.table import Column, Table
    from rich.text import Text

    cells = [[Text(plain(cell)) for cell in row] for row in rows]
    columns = [Column(name, overflow="fold") for name in head or [""] * len(cells[0] if cells else ())]
    grid = Table(*columns, box=None, show_header=bool(head), pad_edge=False)
    for row in cells:
        grid.add_row(*row)
    console = Console(color_system=None, width=None if sys.stdout.isatty() else 100_000)
    with console.capture() as capture:
        console.print(Padding(grid, (0, 0, 0, 2), expand=False))
    return [line.rstrip() for line in capture.get().splitlines()]


@contextlib.contextmanager
def progress(label: str, total: float) -> Iterator[Callable[[float], None]]:
    """A bar on a terminal, and nothing elsewhere. Call the result with how much is done."""
    if not sys.stderr.isatty():
        yield lambda done: None
        return
    from rich.console import Console
    from rich.progress import Progress

    with Progress(console=Console(stderr=True), transient=True, refresh_per_second=4) as bar:
        task = bar.add_task(label, total=total)
        yield lambda done: bar.update(task, completed=done)
