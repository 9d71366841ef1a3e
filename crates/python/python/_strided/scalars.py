"""The objects that JavaScript sees as primitives: always, or when an operator asks."""

from __future__ import annotations

import math
import operator
from typing import Any

from ._native import ARGUMENT_CODE
from .classes import derives, is_array, is_from, is_view, type_name
from .errors import Refusal


def scalar_kind(kind: type) -> str | None:
    """Which primitive a NumPy scalar of this type is, if one holds it exactly."""
    if not derives(kind, "numpy", "generic") or derives(kind, "numpy", "timedelta64"):
        return None
    if is_from(kind, "ml_dtypes"):
        return next((name for name in ("int", "float") if name in kind.__name__), None)
    bases = {"bool_": "bool", "integer": "int", "float16": "float", "float32": "float"}
    return next((name for base, name in bases.items() if derives(kind, "numpy", base)), None)


def may_be_truth(kind: type) -> bool:
    """Whether it is an array that holds its values. A lazy one would be computed by `bool()`."""
    if derives(kind, "numpy", "ndarray"):
        return not derives(kind, "numpy.ma", "MaskedArray")
    needed = ("__dlpack__", "__bool__", "ndim", "dtype")
    return all(hasattr(kind, name) for name in needed) and not is_view(kind)


def truth_of(array: Any) -> bool | None:
    """The value of a boolean array with no axes; None for any other."""
    try:
        if array.ndim != 0 or getattr(array.dtype, "name", None) not in ("bool", None):
            return None
        return bool(array) if "bool" in str(array.dtype) else None
    except Exception:
        return None  # It has no value: it is on PyTorch's meta device, or is being traced.


def item_of(value: Any) -> int | float | None:
    """The number in an array with no axes."""
    if is_array(type(value)) and getattr(value, "ndim", None) == 0 and hasattr(value, "item"):
        item = value.item()
        if isinstance(item, (int, float)):
            return item
    return None


def as_number(value: Any) -> int | float:
    """For `Number()`, `BigInt()` and arithmetic. An integer that a float would round stays one."""
    item = item_of(value)
    if item is not None:
        return item
    number = float(value)
    if 2**53 <= abs(number) < math.inf and hasattr(value, "__int__") and int(value) != number:
        return int(value)
    return number


def as_text(value: Any) -> str:
    """For `String()`, and for a key, as which `tensor(2)` must be 2."""
    if is_array(type(value)) and getattr(value, "ndim", None) == 0:
        try:
            return str(operator.index(value))
        except Exception:
            pass  # It is no integer, or has no value.
    return str(value)


def as_operand(value: Any) -> int | float | str:
    """For `+` and `==`, which must not join or compare the text of what Python would compute on."""
    item, kind = item_of(value), type(value)
    if item is not None:
        return item
    if derives(kind, "numbers", "Number"):
        remedy = "convert it with Number() or String() first"
    elif is_array(kind) and not derives(kind, "numpy", "generic"):
        remedy = (
            "call a function such as np.add() or np.equal(), py.getItem() for an element, "
            "or String() for its text"
        )
    else:
        return str(value)
    message = f"JavaScript's + and == cannot compute on a Python {type_name(value)}; {remedy}"
    raise Refusal(message, ARGUMENT_CODE)
