"""The objects that have items by name: mappings, tables and records."""

from __future__ import annotations

from collections.abc import Callable, Container, Mapping
from typing import Any

from ._native import MISSING
from .classes import derives

# Classes that take a name as a subscript but are no mappings, each with the way to its names.
TABLES: dict[tuple[str, str], Callable[[Any], Container[object] | None]] = {
    ("numpy", "ndarray"): lambda array: array.dtype.names,
    ("numpy", "void"): lambda record: record.dtype.names,
    ("pandas._libs.indexing", "NDFrameIndexerBase"): lambda indexer: indexer.obj.index,
    ("polars", "DataFrame"): lambda frame: frame.columns,
    ("pyarrow", "RecordBatch"): lambda batch: batch.schema.names,
    ("pyarrow", "Table"): lambda table: table.schema.names,
}


def is_mapping(kind: type) -> bool:
    """Whether `**` takes it, as it does pandas' frames and series."""
    if issubclass(kind, Mapping):
        return True
    # A `ModuleDict` has its items as attributes already, and takes nothing else as an item.
    has_keys = callable(getattr(kind, "keys", None)) and not derives(kind, "torch.nn", "Module")
    return has_keys and hasattr(kind, "__getitem__")


def may_have_items(kind: type) -> bool:
    return is_mapping(kind) or any(derives(kind, *base) for base in TABLES)


def keys_of(value: Any) -> Container[object] | None:
    """None if it has no items by name."""
    kind = type(value)
    if not hasattr(kind, "__getitem__"):
        return None
    if is_mapping(kind):
        return value if isinstance(value, Mapping) else value.keys()
    return next((keys(value) for base, keys in TABLES.items() if derives(kind, *base)), None)


def has_item(value: Any, key: object) -> bool:
    keys = keys_of(value)
    try:
        return keys is not None and key in keys
    except TypeError:
        return False  # Its keys are of another type.


def own_item(value: Any, key: object) -> object:
    """It asks first, since reading a `defaultdict` would add the key."""
    return value[key] if has_item(value, key) else MISSING


def own_keys(value: object) -> list[str]:
    """What `Object.keys` lists."""
    keys = value if isinstance(value, Mapping) else ()
    return [str(key) for key in keys if isinstance(key, str) or type(key) is int]


def can_be_keywords(value: object) -> bool:
    return is_mapping(type(value))


def keywords_of(mapping: Any) -> dict[str, object]:
    return dict(**mapping)
