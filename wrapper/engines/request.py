"""One solve: the instance, what the caller expects back, and the engines that can serve it."""

from collections.abc import Mapping

from ..core.exits import StepAside
from ..core.typing import Frozen
from ..instances.compressed import fingerprint, plain_bytes
from ..instances.instance import MOST_BYTES, Instance
from .engine import Engine


class Request(Frozen):
    frontend: Engine  # The command line as the caller typed it, with the outputs and the limits.
    engines: Mapping[str, Engine]  # By solver name. A single shim has one, which is its frontend too.
    instance: Instance
    fingerprint: str = ""
    is_repeatable: bool = False  # No seed may be left to the clock.

    def is_portfolio(self) -> bool:
        return self.frontend not in self.engines.values()


def open_request(frontend: Engine, is_repeatable: bool = False) -> Request:
    """An instance from a stream must have been spooled by now."""
    path = frontend.instance_path()
    instance = look_at(frontend.instance_format, path)
    frontend.adapt_to(instance)
    engines = frontend.serving_engines()
    for engine in {*engines.values()} - {frontend}:
        engine.adapt_to(instance)
    return Request(
        frontend=frontend,
        engines=engines,
        instance=instance,
        fingerprint=fingerprint(path),
        is_repeatable=is_repeatable,
    )


def look_at(instance_format: str, path: str) -> Instance:
    """A call imports only the reader that it needs."""
    if plain_bytes(path) > MOST_BYTES:
        raise StepAside("instance too large")
    if instance_format == "cnf":
        from ..instances.cnf.dimacs import Cnf

        return Cnf(path)
    from ..instances.mip.model import Mip

    return Mip(path)
