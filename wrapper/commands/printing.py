"""What commands show. Names and settings are the user's text: they must not steer the terminal."""

import contextlib
import json
import sys
import time
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from pathlib import Path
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


def times_as_fast(speedup: float, interval: Sequence[float] | None, other: str = "") -> str:
    """As in "about 1.8x faster than cbc (1.5 to 2.1)". `other` starts with a space."""
    low, high = interval or (speedup, speedup)
    digits, than = 1 if low > 1.1 or high < 0.7 else 2, other and f" than{other}"
    if high < 1:
        words, low, high = f"slower{than}, taking about {1 / speedup:.{digits}f}x as long", 1 / high, 1 / low
    elif low > 1:
        words = f"about {speedup:.{digits}f}x faster{than}"
    else:
        words = f"not clearly faster or slower{than}: about {speedup:.2f}x as fast"
    return words + f" ({low:.{digits}f} to {high:.{digits}f})" * bool(interval)


def write_page(path: Path, template: str, **content: Any) -> None:
    import jinja2

    loader = jinja2.PackageLoader(__package__, ".")
    environment = jinja2.Environment(loader=loader, autoescape=True, undefined=jinja2.StrictUndefined, trim_blocks=True)
    environment.filters |= {"plain": plain, "values": values, "duration": duration}
    path.write_text(environment.get_template(template).render(made=time.strftime("%Y-%m-%d %H:%M"), **content), "utf-8")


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
