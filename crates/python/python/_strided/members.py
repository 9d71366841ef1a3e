"""The members that a proxy has beside its object's attributes."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

from ._native import MISSING


def get_index(value: Any, index: int) -> object:
    """Falls back on the attribute of that name, as a PyTorch `ModuleDict` may have."""
    name = str(index)
    if hasattr(type(value), "__getitem__"):
        try:
            return value[index]
        except LookupError:
            pass
        except TypeError:
            if own_attribute(value, name) is MISSING:
                raise
    return own_attribute(value, name)


def has_index(value: Any, index: int) -> bool:
    # Reading a `defaultdict` would add the key.
    return index in value if isinstance(value, Mapping) else get_index(value, index) is not MISSING


def set_index(value: Any, index: int, item: object) -> None:
    if is_subscripted(value, "__setitem__"):
        value[index] = item
    else:
        setattr(value, str(index), item)


def delete_index(value: Any, index: int) -> None:
    if is_subscripted(value, "__delitem__"):
        del value[index]
    else:
        delattr(value, str(index))


def is_subscripted(value: object, method: str) -> bool:
    return hasattr(type(value), method) or hasattr(type(value), "__getitem__")


def own_attribute(value: object, name: str) -> object:
    """A dict that offers its keys as attributes says KeyError for a missing one."""
    try:
        return getattr(value, name, MISSING)
    except KeyError:
        return MISSING


def length_of(value: Any) -> object:
    try:
        return len(value)
    except TypeError:
        return MISSING  # It has none, or is a 0-d array.
