"""From a strategy to its chooser. A call imports only the one that it needs."""

from ..core.space import contenders

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from .chooser import Chooser, Occasion


def chooser(plan: Any, occasion: Occasion) -> Chooser:
    method: str = occasion.strategy["method"]
    if method == "model" and contenders(occasion.space):
        method = "portfolio"
    module = __import__(f"{__package__}.{method}", fromlist=["*"])
    made: Chooser = getattr(module, f"{method.title()}Chooser")(plan, occasion)
    return made
