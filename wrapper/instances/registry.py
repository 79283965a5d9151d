"""From the name of an instance format to its code. A call imports only the one that it needs."""

from ..core.exits import StepAside
from .compressed import plain_bytes
from .instance import MOST_BYTES

TYPE_CHECKING = False
if TYPE_CHECKING:
    from .instance import Instance


def look_at(instance_format: str, path: str) -> Instance:
    if plain_bytes(path) > MOST_BYTES:
        raise StepAside("instance too large")
    module = __import__(f"{__package__}.{instance_format}", fromlist=["*"])
    instance: Instance = getattr(module, instance_format.title())(path)
    return instance
