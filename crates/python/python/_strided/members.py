"""What a proxy's keys mean: an attribute, an item or a subscript.

JavaScript sorts each key into a name, an integer, or any other.
"""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

from ._native import ARGUMENT_CODE, MISSING
from .classes import is_array, type_name
from .display import clipped
from .errors import Refusal
from .items import has_item, keys_of, own_item


def own_attribute(value: object, name: str) -> object:
    """A dict that offers its keys as attributes says KeyError for a missing one."""
    try:
        return getattr(value, name, MISSING)
    except KeyError:
        return MISSING


def own_member(value: object, name: str) -> object:
    """The attribute, or else the item."""
    own = own_attribute(value, name)
    return own_item(value, name) if own is MISSING else own


def length_of(value: Any) -> object:
    if (own := own_member(value, "length")) is not MISSING:
        return own
    try:
        return len(value)
    except TypeError:
        return MISSING  # It has none, or is an array with no axes.


def instance_attributes(value: object) -> Any:
    return getattr(value, "__dict__", ()) if type(value).__dictoffset__ else ()


def is_item_name(value: object, name: str) -> bool:
    """Whether to write an item. What only `__getattr__` finds is one, or a write would hide it."""
    if keys_of(value) is None or name in instance_attributes(value):
        return False
    return not any(name in vars(base) for base in type(value).__mro__)


def has_name(value: object, name: str) -> bool:
    return has_item(value, name) or own_attribute(value, name) is not MISSING


def set_name(value: Any, name: str, item: object) -> None:
    if is_item_name(value, name):
        value[name] = item
    elif hides_method(value, name, item) and keys_of(value) is not None:
        message = f"{name!r} is a method of a Python {type_name(value)}; use py.setItem()"
        raise Refusal(message, ARGUMENT_CODE)
    else:
        setattr(value, name, item)


def hides_method(value: object, name: str, item: object) -> bool:
    return callable(getattr(type(value), name, None)) and not callable(item)


def delete_name(value: Any, name: str) -> None:
    if is_item_name(value, name):
        if has_item(value, name):
            del value[name]
    else:
        delattr(value, name)


def key_for_index(value: object, index: int) -> int | str:
    """JSON's keys are all text, and JavaScript cannot tell `p[0]` from `p['0']`."""
    is_text = isinstance(value, Mapping) and has_item(value, str(index))
    return str(index) if is_text and not has_item(value, index) else index


def get_index(value: Any, index: int) -> object:
    """Falls back on the attribute of that name, as a PyTorch `ModuleDict` may have."""
    name = str(index)
    if hasattr(type(value), "__getitem__"):
        try:
            return value[key_for_index(value, index)]
        except LookupError:
            pass
        except TypeError:
            if own_attribute(value, name) is MISSING:
                raise
    return own_attribute(value, name)


def has_index(value: Any, index: int) -> bool:
    if isinstance(value, Mapping):
        return has_item(value, key_for_index(value, index))
    return get_index(value, index) is not MISSING


def set_index(value: Any, index: int, item: object) -> None:
    if is_subscripted(value, "__setitem__"):
        value[key_for_index(value, index)] = item
    else:
        setattr(value, str(index), item)


def delete_index(value: Any, index: int) -> None:
    if is_subscripted(value, "__delitem__"):
        del value[key_for_index(value, index)]
    else:
        delattr(value, str(index))


def is_subscripted(value: object, method: str) -> bool:
    return hasattr(type(value), method) or hasattr(type(value), "__getitem__")


def is_name(value: object, key: str) -> bool:
    """An identifier comes here if it may have been a value, as `null` or `true` in `array[…]`."""
    if key.isidentifier() and (not is_array(type(value)) or has_item(value, key)):
        return True
    return key in instance_attributes(value) and not has_item(value, key)


def subscript_for(value: Any, key: str, index: tuple[object, ...], method: str) -> object:
    """`index` has the key's meaning as an index string, if it has one."""
    if has_item(value, key):
        return key
    if isinstance(value, Mapping) and isinstance(next(iter(value), ""), str):
        return key
    if index and hasattr(type(value), "__getitem__"):
        return index[0]
    raise Refusal(
        f"{clipped(key, 80)!r} is no name, integer or index string of a Python {type_name(value)}; "
        f"JavaScript makes text of every key, so use {method} for any other",
        ARGUMENT_CODE,
    )


def get_key(value: Any, key: str, *index: object) -> object:
    if is_name(value, key):
        return own_member(value, key)
    subscript = subscript_for(value, key, index, "py.getItem()")
    return own_item(value, subscript) if isinstance(value, Mapping) else value[subscript]


def has_key(value: object, key: str) -> bool:
    return has_name(value, key) if is_name(value, key) else has_item(value, key)


def set_key(value: Any, key: str, item: object, *index: object) -> None:
    if is_name(value, key):
        set_name(value, key, item)
    else:
        value[subscript_for(value, key, index, "py.setItem()")] = item


def delete_key(value: Any, key: str, *index: object) -> None:
    if is_name(value, key):
        delete_name(value, key)
        return
    subscript = subscript_for(value, key, index, "its __delitem__()")
    if not isinstance(value, Mapping) or has_item(value, subscript):
        del value[subscript]
