"""Questions about classes, which import no library to answer them."""

from __future__ import annotations

import sys


def derives(kind: type, module: str, name: str) -> bool:
    """Whether `kind` is a subclass of a class that may not have been imported."""
    base = getattr(sys.modules.get(module), name, None)
    return isinstance(base, type) and issubclass(kind, base)


def is_from(kind: type, *packages: str) -> bool:
    return any(str(base.__module__).partition(".")[0] in packages for base in kind.__mro__)


def is_view(kind: type) -> bool:
    """It goes by name, since another installed copy of Strided has classes of its own."""
    return any((base.__module__, base.__name__) == ("strided", "View") for base in kind.__mro__)


def type_name(value: object) -> str:
    kind = type(value)
    if kind.__module__ in ("builtins", "__main__"):
        return kind.__qualname__
    return f"{kind.__module__}.{kind.__qualname__}"
