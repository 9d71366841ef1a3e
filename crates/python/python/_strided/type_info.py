"""What Rust remembers about a type, so that its values need no Python code to cross."""

from __future__ import annotations

import sys
import types
from collections.abc import Coroutine

from .classes import derives, module_of
from .items import may_have_items
from .scalars import may_be_truth, scalar_kind

METHOD_TYPES = (types.MethodType, types.BuiltinMethodType, types.MethodWrapperType)
DESCRIPTOR_TYPES = (types.MethodDescriptorType, types.WrapperDescriptorType)
FUNCTION_TYPES = (types.FunctionType, types.BuiltinFunctionType)
NUMPY_FUNCTION_TYPES = (("numpy", "ufunc"), ("numpy", "_ArrayFunctionDispatcher"))

# Of `type.__flags__`.
HEAP_TYPE, IMMUTABLE_TYPE = 1 << 9, 1 << 8


def exchange_table(kind: type) -> object:
    """DLPack's C table, unless a subclass has its own way to export, which must not be bypassed."""
    overrides = ("__dlpack__", "__torch_function__", "__torch_dispatch__")
    for base in kind.__mro__:
        if "__dlpack_c_exchange_api__" in vars(base):
            return getattr(base, "__dlpack_c_exchange_api__", None)
        if any(name in vars(base) for name in overrides):
            break
    return None


def is_plain_numpy(kind: type) -> bool:
    numpy = sys.modules.get("numpy")
    if numpy is None or kind is not getattr(numpy, "ndarray", None):
        return False
    return numpy.__version__[:2] in ("1.", "2.")


def has_fixed_methods(kind: type) -> bool:
    flags = (base.__flags__ & (HEAP_TYPE | IMMUTABLE_TYPE) for base in kind.__mro__)
    return kind.__dictoffset__ == 0 and HEAP_TYPE not in flags


def type_info(kind: type) -> types.SimpleNamespace:
    """The fields of `TypeInfo` in `types/info.rs`."""
    return types.SimpleNamespace(
        table=exchange_table(kind),
        numpy=is_plain_numpy(kind),
        torch=derives(kind, "torch", "Tensor"),
        scalar=scalar_kind(kind),
        truth=may_be_truth(kind),
        date=derives(kind, "datetime", "date"),
        items=may_have_items(kind),
        coroutine=issubclass(kind, Coroutine),
        sized=hasattr(kind, "nbytes"),
        method=issubclass(kind, METHOD_TYPES),
        function=kind in FUNCTION_TYPES or (module_of(kind), kind.__name__) in NUMPY_FUNCTION_TYPES,
        descriptor=issubclass(kind, DESCRIPTOR_TYPES),
        fixed=has_fixed_methods(kind),
    )
