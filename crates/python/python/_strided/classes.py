"""Questions about classes, which import no library to answer them."""

from __future__ import annotations

import sys


def derives(kind: type, module: str, name: str) -> bool:
    """Whether `kind` is a subclass of a class that may not have been imported."""
    base = getattr(sys.modules.get(module), name, None)
    return isinstance(base, type) and issubclass(kind, base)


def module_of(kind: type) -> str:
    """A class that JavaScript made by calling `type` has none."""
    return str(getattr(kind, "__module__", "__main__"))


def is_from(kind: type, *packages: str) -> bool:
    return any(module_of(base).partition(".")[0] in packages for base in kind.__mro__)


def is_view(kind: type) -> bool:
    """It goes by name, since another installed copy of Strided has classes of its own."""
    return any((module_of(base), base.__name__) == ("strided", "View") for base in kind.__mro__)


def is_array(kind: type) -> bool:
    return hasattr(kind, "shape") or hasattr(kind, "ndim")


def type_name(value: object) -> str:
    kind = type(value)
    if module_of(kind) in ("builtins", "__main__"):
        return kind.__qualname__
    return f"{kind.__module__}.{kind.__qualname__}"
