"""The members that a proxy has beside its object's attributes."""

from collections.abc import Mapping


def get_index(value, index):
    """Falls back on the attribute of that name, as a PyTorch `ModuleDict` or a column may have."""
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


def has_index(value, index):
    # Reading a `defaultdict` would add the key.
    return index in value if isinstance(value, Mapping) else get_index(value, index) is not MISSING


def set_index(value, index, item):
    if is_subscripted(value, "__setitem__"):
        value[index] = item
    else:
        setattr(value, str(index), item)


def delete_index(value, index):
    if is_subscripted(value, "__delitem__"):
        del value[index]
    else:
        delattr(value, str(index))


def is_subscripted(value, method):
    return hasattr(type(value), method) or hasattr(type(value), "__getitem__")


def own_attribute(value, name):
    """A dict that offers its keys as attributes says KeyError for a missing one."""
    try:
        return getattr(value, name, MISSING)
    except KeyError:
        return MISSING


def length_of(value):
    try:
        return len(value)
    except TypeError:
        return MISSING  # It has none, or is a 0-d array.


def is_async_iterable(value):
    return hasattr(type(value), "__aiter__")
