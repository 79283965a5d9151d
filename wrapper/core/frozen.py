"""The base of the values on a call's path. `dataclasses` would do, but takes a call 11 ms to import."""

from types import SimpleNamespace

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any, Self, dataclass_transform

    @dataclass_transform(kw_only_default=True, frozen_default=True)
    class Frozen:
        def replace(self, **changes: Any) -> Self: ...

else:

    class Frozen(SimpleNamespace):
        """Fields are annotated in a subclass, with any defaults, and are given by keyword."""

        replace = SimpleNamespace.__replace__

        def __setattr__(self, name, value):
            raise AttributeError(f"{type(self).__name__} is frozen")
