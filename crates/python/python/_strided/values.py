"""The forms in which Python's values are copied to JavaScript."""

from __future__ import annotations

import math
import sys
from collections.abc import Mapping
from typing import Any

from .classes import derives


def pack(*items: object) -> tuple[object, ...]:
    return items


def flat_items(mapping: Mapping[object, object]) -> list[object]:
    return [part for entry in mapping.items() for part in entry]


def plain_size(value: Any) -> tuple[int, ...]:
    """At least how many values, lists and bytes there are in `plain(value)`."""
    if isinstance(value, bytearray):
        return 0, 0, len(value)
    if isinstance(value, range):
        shape = [max(-((value.start - value.stop) // value.step), 0)]
    elif hasattr(type(value), "tolist"):
        shape = getattr(value, "shape", [len(value)] if hasattr(type(value), "__len__") else [])
    else:
        return 0, 0, 0
    if not isinstance(shape, (tuple, list)) or not all(type(extent) is int for extent in shape):
        return 0, 0, 0
    lists = sum(math.prod(shape[:axis]) for axis in range(len(shape)))
    itemsize = getattr(value, "itemsize", 0)
    size = math.prod(shape) * itemsize if type(itemsize) is int else 0
    return tuple(min(count, sys.maxsize) for count in (lists + math.prod(shape), lists, size))


def plain(value: Any) -> object:
    """The value in built-in types, where it has such a form; otherwise the value itself."""
    if isinstance(value, complex):
        return {"re": value.real, "im": value.imag}
    if isinstance(value, bytearray):
        return bytes(value)
    if isinstance(value, range):
        return list(value)
    if hasattr(type(value), "__dataclass_fields__"):
        fields = sys.modules["dataclasses"].fields(value)
        return {
            field.name: getattr(value, field.name) for field in fields if hasattr(value, field.name)
        }
    # JavaScript has no wider float, and tolist() gives another of the same.
    if derives(type(value), "numpy", "longdouble"):
        return float(value)
    if derives(type(value), "numpy", "clongdouble"):
        return complex(value)
    if hasattr(type(value), "tolist"):
        converted = value.tolist()
        if type(converted) is not type(value):
            return converted
    return value


def primitive(value: Any) -> object:
    """What JavaScript's operators see: a scalar's number, and any other object's text."""
    if getattr(value, "ndim", None) == 0 and hasattr(value, "item"):
        item = value.item()
        if isinstance(item, (int, float)):
            return item
    return str(value)
