"""Reads an object's memory by an array interface, the buffer protocol or `__array__`."""

from __future__ import annotations

import re
import sys
from typing import Any, NamedTuple

from ._native import MISSING, address_of
from .classes import derives, type_name
from .errors import Refusal
from .quirks import quirks_of

# By the `struct` module's codes.
BUFFER_KINDS = {
    **dict.fromkeys("bhilqn", "i"),
    **dict.fromkeys("BHILQNPc", "u"),
    **dict.fromkeys("efd", "f"),
    **dict.fromkeys(("Zf", "Zd", "F", "D"), "c"),
    "?": "b",
}
NATIVE_ORDER = "<" if sys.byteorder == "little" else ">"
BUFFER_ORDERS = {"<": "<", ">": ">", "!": ">"}

INTERFACES = {"cuda": "__cuda_array_interface__", "array": "__array_interface__"}


class KeepAlive:
    """Keeps objects alive, and crosses to JavaScript by reference whatever they are."""

    def __init__(self, *objects: object) -> None:
        self.objects = objects


class Description(NamedTuple):
    protocol: str
    # Its `data` is an address.
    interface: dict[str, object]
    keep_alive: KeepAlive
    # The true name of the dtype, if the typestr cannot give it.
    dtype_name: str | None = None
    # The address and length of the buffer that the array must lie within, if there is one.
    bounds: tuple[int, int] | None = None


def describe_memory(value: Any, protocol: str) -> object:
    """A `Description` by this protocol, or by the first that fits for "any". Or else MISSING."""
    quirks_of(value).check(value)
    for used, attribute in INTERFACES.items():
        if protocol in (used, "any"):
            interface = getattr(value, attribute, None)
            if interface is not None:
                return describe_interface(value, used, interface)
    if protocol != "any":
        return MISSING
    try:
        memory = memoryview(value)
    except TypeError:
        if not hasattr(type(value), "__array__"):
            return MISSING
        return describe_memory(array_in(value), "array")
    return Description("array", describe_buffer(memory), KeepAlive(memory))


def array_in(value: Any) -> object:
    """What `__array__` gives, if that is the object's own memory."""
    if derives(type(value), "pyarrow", "ChunkedArray") and value.num_chunks == 1:
        value = value.chunk(0)
    remedy = f"cannot view a {type_name(value)} without a copy; make one with numpy.array()"

    def ask() -> Any:
        try:
            return value.__array__(copy=False)
        except TypeError:
            return value.__array__()  # Written before NumPy 2, it takes no `copy`.

    try:
        first, second = ask(), ask()
    except (ValueError, RuntimeError) as error:
        raise Refusal(f"{remedy} ({error})") from None
    if not derives(type(first), "numpy", "ndarray"):
        raise Refusal(f"__array__ must give a NumPy array, not {type_name(first)}")
    # Not every library heeds the flag, but two copies cannot have one address.
    if first.size > 0 and first.ctypes.data != second.ctypes.data:
        raise Refusal(remedy)
    return first


def describe_interface(value: Any, protocol: str, interface: object) -> Description:
    if not isinstance(interface, dict):
        raise Refusal(f"an array interface must be a dict, not {type(interface).__name__}")
    keys = ("shape", "typestr", "descr", "strides", "version", "stream", "data")
    described = {key: interface[key] for key in keys if key in interface}
    if interface.get("mask") is not None:
        raise Refusal("cannot view an array that has a mask; fill in the masked elements first")
    memory = bounds = None
    data = interface.get("data")
    if not isinstance(data, (tuple, list)):
        memory = memoryview(value if data is None else data)
        if not memory.contiguous:
            raise Refusal("the buffer in an array interface's data must be contiguous")
        bounds = address_of(memory), memory.nbytes
        described["data"] = bounds[0] + interface.get("offset", 0), memory.readonly

    name = None
    dtype: Any = getattr(value, "dtype", None)
    if getattr(getattr(dtype, "type", None), "__module__", None) == "ml_dtypes":
        described["typestr"] = f"|V{dtype.itemsize}"
        described.pop("descr", None)
        name = dtype.name if dtype.isnative else None
    # A NumPy scalar's dict holds the only reference to its memory.
    keep_alive = KeepAlive(value, interface, memory, quirks_of(value).keep(value))
    return Description(protocol, described, keep_alive, name, bounds)


def describe_buffer(memory: memoryview) -> dict[str, object]:
    layout = memory.format
    if "O" in re.sub(":[^:]*:", "", layout):
        raise Refusal(f"cannot view Python objects (buffer format {layout!r}); convert to numbers")
    kind = BUFFER_KINDS.get(layout.lstrip("@=<>!"), "V")
    has_order = kind != "V" and memory.itemsize > 1
    order = BUFFER_ORDERS.get(layout[0], NATIVE_ORDER) if has_order else "|"
    return {
        "shape": memory.shape,
        "strides": memory.strides,
        "typestr": f"{order}{kind}{memory.itemsize}",
        "data": (address_of(memory), memory.readonly),
        "version": 3,
    }
