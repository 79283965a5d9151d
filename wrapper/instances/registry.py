"""From the name of an instance format to its code. A call imports only the one that it needs."""

from ..core.exits import StepAside
from .compressed import plain_bytes
from .instance import MOST_BYTES, Instance


def look_at(instance_format: str, path: str) -> Instance:
    if plain_bytes(path) > MOST_BYTES:
        raise StepAside("instance too large")
    if instance_format == "cnf":
        from .cnf.dimacs import Cnf

        return Cnf(path)
    from .mip.model import Mip

    return Mip(path)
