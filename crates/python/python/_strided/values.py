"""The forms in which Python's values are copied to JavaScript."""

from __future__ import annotations

import math
import sys
from collections.abc import Mapping
from typing import Any

from ._native import ARGUMENT_CODE
from .classes import derives, type_name
from .errors import Refusal

# The classes whose `str()` says all that there is to say.
SAID_BY_TEXT = (
    ("numbers", "Number"),
    ("pathlib", "PurePath"),
    ("uuid", "UUID"),
    ("datetime", "time"),
    ("datetime", "timedelta"),
    ("numpy", "dtype"),
    ("torch", "dtype"),
    ("torch", "device"),
)


def pack(*items: object) -> tuple[object, ...]:
    return items


def flat_items(mapping: Mapping[object, object]) -> list[object]:
    return [part for entry in mapping.items() for part in entry]


def plain_size(value: Any) -> tuple[int, ...]:
    """At least how many values, lists and bytes there are in `plain(value)`."""
    if isinstance(value, bytearray):
        return 0, 0, len(value)
    if isinstance(value, range):
        shape: Any = [max(-((value.start - value.stop) // value.step), 0)]
    elif hasattr(type(value), "tolist"):
        shape = getattr(value, "shape", None)
        if shape is None:
            shape = [len(value)] if hasattr(type(value), "__len__") else []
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


def json_form(value: Any) -> object:
    """What JSON has for an object that `plain` leaves as it is."""
    kind = type(value)
    if derives(kind, "enum", "Enum"):
        return value.value
    if any(derives(kind, *base) for base in SAID_BY_TEXT):
        return str(value)
    if derives(kind, "pandas.api.typing", "NAType"):
        return None
    raise Refusal(
        f"JSON has no form for a Python {type_name(value)}; convert it first, as with vars() or "
        "its own to_dict()",
        ARGUMENT_CODE,
    )
