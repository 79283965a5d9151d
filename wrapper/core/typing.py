"""What a call needs of `typing` and `dataclasses`, which would take it 6 and 11 ms to import.

The type checker sees the real names. At run time annotations are never evaluated, so placeholders will do.
"""

from types import SimpleNamespace

__all__ = ["Any", "BinaryIO", "ClassVar", "Frozen", "Literal", "NoReturn", "NotRequired", "TypedDict"]

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any, BinaryIO, ClassVar, Literal, NoReturn, NotRequired, Self, TypedDict, dataclass_transform

    @dataclass_transform(kw_only_default=True, frozen_default=True)
    class Frozen:
        def replace(self, **changes: Any) -> Self: ...

else:
    Any = BinaryIO = ClassVar = Literal = NoReturn = NotRequired = None

    class TypedDict(dict):
        def __init_subclass__(cls, total=True): ...

    class Frozen(SimpleNamespace):
        """An immutable value. Fields are annotated in a subclass, with any defaults, and are given by keyword."""

        replace = SimpleNamespace.__replace__

        def __setattr__(self, name, value):
            raise AttributeError(f"{type(self).__name__} is frozen")
