"""From the name of a dialect to its code. A call imports only the one that it needs."""

from ..engine import Engine


def dialect(name: str) -> type[Engine]:
    module = __import__(f"{__package__}.{name}", fromlist=["*"])
    engine: type[Engine] = getattr(module, f"{name.title()}Engine")
    return engine
