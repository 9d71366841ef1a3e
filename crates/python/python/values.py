"""The forms in which Python's values are copied to JavaScript, or shown there."""

import itertools
import math
import reprlib
import sys

# The characters of a message or a traceback, and of what console.log() shows.
LONGEST_SHOWN = 100_000
CONTAINERS = (list, tuple, set, frozenset, dict)


def clipped(text):
    """Keeps both ends, as a traceback ends with what matters."""
    if len(text) <= LONGEST_SHOWN:
        return text
    return f"{text[:LONGEST_SHOWN // 2]}...{text[-LONGEST_SHOWN // 2:]}"


def is_short(value):
    """Whether the repr() of built-in containers will be. A part counts each time that it is used."""
    room, levels, inside = LONGEST_SHOWN, [(iter([value]), None)], set()
    while levels and room > 0:
        items, container = levels[-1]
        item = next(items, MISSING)
        room -= len(item) if type(item) in (str, bytes, bytearray) else 1
        if item is MISSING:
            inside.discard(container)
            levels.pop()
        elif type(item) in CONTAINERS and id(item) not in inside:
            inside.add(id(item))
            parts = itertools.chain(item, item.values()) if type(item) is dict else iter(item)
            levels.append((parts, id(item)))
    return room > 0


def show(value):
    """What console.log() prints."""
    if type(value) in (bytes, bytearray):
        return clipped(repr(value[:LONGEST_SHOWN]))
    return clipped(repr(value) if is_short(value) else reprlib.repr(value))


def flat_items(mapping):
    return [part for entry in mapping.items() for part in entry]


def plain_size(value):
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


def plain(value):
    """The value in built-in types, where it has such a form; otherwise the value itself."""
    if isinstance(value, complex):
        return {"re": value.real, "im": value.imag}
    if isinstance(value, bytearray):
        return bytes(value)
    if isinstance(value, range):
        return list(value)
    if hasattr(type(value), "__dataclass_fields__"):
        fields = sys.modules["dataclasses"].fields(value)
        return {field.name: getattr(value, field.name) for field in fields if hasattr(value, field.name)}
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


def primitive(value):
    """What JavaScript's operators see: a scalar's number, and any other object's text."""
    if getattr(value, "ndim", None) == 0 and hasattr(value, "item"):
        item = value.item()
        if isinstance(item, (int, float)):
            return item
    return str(value)
