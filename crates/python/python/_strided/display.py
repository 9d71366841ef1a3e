"""Python's values as text of a bounded length."""

from __future__ import annotations

import itertools
import reprlib
import sys
from collections.abc import Iterator
from typing import Any

from ._native import MISSING

# The characters of a message or a traceback, and of what console.log() shows.
LONGEST_SHOWN = 100_000
CONTAINERS = (list, tuple, set, frozenset, dict)


def clipped(text: str, longest: int = LONGEST_SHOWN) -> str:
    """Keeps both ends, as a traceback ends with what matters."""
    if len(text) <= longest:
        return text
    return f"{text[: longest // 2]}...{text[-longest // 2 :]}"


def is_short(value: object) -> bool:
    """Whether the repr() of built-in containers will be. A part counts at each use."""
    room = LONGEST_SHOWN
    flat = (str, bytes, bytearray, getattr(sys.modules.get("array"), "array", None))
    levels: list[tuple[Iterator[Any], int]] = [(iter([value]), 0)]
    inside: set[int] = set()
    while levels and room > 0:
        items, container = levels[-1]
        item: Any = next(items, MISSING)
        room -= len(item) if type(item) in flat else 1
        if item is MISSING:
            inside.discard(container)
            levels.pop()
        elif type(item) in CONTAINERS and id(item) not in inside:
            inside.add(id(item))
            parts = itertools.chain(item, item.values()) if type(item) is dict else iter(item)
            levels.append((parts, id(item)))
    return room > 0


def show(value: Any) -> str:
    """What console.log() prints."""
    if type(value) in (bytes, bytearray):
        return clipped(repr(value[:LONGEST_SHOWN]))
    return clipped(repr(value) if is_short(value) else reprlib.repr(value))
