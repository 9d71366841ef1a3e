"""How each library's arrays depart from what the exchange protocols say."""

from __future__ import annotations

import functools
from collections.abc import Callable
from typing import Any, NamedTuple

from ._native import keep_tensor
from .classes import derives, is_from, is_view
from .errors import Refusal
from .pytorch import check_tensor


def do_nothing(_array: object) -> None:
    return None


class Quirks(NamedTuple):
    # Refuses an array whose memory is not the whole truth about its values.
    check: Callable[[Any], None] = do_nothing
    # Raises BufferError for an array that the library's DLPack export would get wrong.
    check_dlpack: Callable[[Any], None] = do_nothing
    # Gives an object that keeps the array's bytes, where holding the array is not enough.
    keep: Callable[[Any], object] = do_nothing
    # The stream to send for -1, which means "do not order".
    unordered_stream: int = -1
    # Whether its arrays never change, though it may export a struct with no flag to say so.
    is_immutable: bool = False
    # Whether it would copy, unless it is told not to.
    copies_unasked: bool = False


def refuse_masked(_array: object) -> None:
    raise Refusal("cannot view a masked array; pass its .filled() or its .data")


def keep_base_tensor(array: Any) -> object:
    """Keeps the bytes of the tensor that a NumPy array was made from, if there is one."""
    while derives(type(array), "numpy", "ndarray"):
        array = array.base
    return keep_tensor(array) if derives(type(array), "torch", "Tensor") else None


def check_whole_strides(array: Any) -> None:
    for extent, stride in zip(array.shape, array.strides):
        if extent > 1 and stride % array.itemsize:
            raise BufferError(
                f"DLPack cannot carry a stride of {stride} bytes with items of {array.itemsize}"
            )


# The first row whose test a type passes is the one that counts.
TABLE: tuple[tuple[Callable[[type], bool], Quirks], ...] = (
    # Its memory has no trace of the mask.
    (lambda kind: derives(kind, "numpy.ma", "MaskedArray"), Quirks(check=refuse_masked)),
    # The tensor under an array from `tensor.numpy()` can give up its bytes.
    (lambda kind: derives(kind, "numpy", "ndarray"), Quirks(keep=keep_base_tensor)),
    # It exports some tensors that it should refuse, and any tensor can give up its bytes.
    (lambda kind: derives(kind, "torch", "Tensor"), Quirks(check=check_tensor, keep=keep_tensor)),
    # It takes stream -1 for a handle, and crashes. Stream 1 is the default one.
    (lambda kind: is_from(kind, "jax", "jaxlib"), Quirks(unordered_stream=1, is_immutable=True)),
    # It rounds a stride down to whole items.
    (lambda kind: is_from(kind, "cupy"), Quirks(check_dlpack=check_whole_strides)),
    # One of our own views, on its way back, would copy what PyTorch could not take.
    (is_view, Quirks(copies_unasked=True)),
)


@functools.lru_cache(maxsize=256)
def quirks_of_type(kind: Any) -> Quirks:
    return next((quirks for matches, quirks in TABLE if matches(kind)), Quirks())


def quirks_of(value: object) -> Quirks:
    kind: Any = type(value)
    return quirks_of_type(kind)
