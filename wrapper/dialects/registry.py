"""From the name of a dialect to its code. A call imports only the one that it needs."""

TYPE_CHECKING = False
if TYPE_CHECKING:
    from .request import Request


def dialect(name: str) -> type[Request]:
    module = __import__(f"{__package__}.{name}", fromlist=["*"])
    request: type[Request] = getattr(module, f"{name.title()}Request")
    return request
