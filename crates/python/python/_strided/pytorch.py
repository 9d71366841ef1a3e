"""The checks of a PyTorch tensor, and the slow way to keep its bytes."""

from __future__ import annotations

import functools
import sys
import weakref
from typing import Any

from .errors import Refusal

SHARING_METHODS = ("_share_fd_cpu_", "_share_filename_cpu_")


def check_tensor(tensor: Any) -> None:
    if tensor.requires_grad:
        raise Refusal("cannot view a tensor that requires grad; call detach() first")
    if tensor.is_conj():
        raise Refusal("cannot view a lazily conjugated tensor; call resolve_conj() first")
    if tensor.is_neg():
        raise Refusal("cannot view a lazily negated tensor; call resolve_neg() first")
    if tensor.is_nested:
        raise Refusal("cannot view a nested tensor; call to_padded_tensor() or unbind() first")
    if tensor.layout != sys.modules["torch"].strided:
        raise Refusal(f"cannot view a tensor of layout {tensor.layout}; call to_dense() first")
    if tensor.numel() and tensor.data_ptr() == tensor.storage_offset() * tensor.element_size():
        raise Refusal("cannot view a tensor that has no memory; pass one that holds real data")


class Guard:
    """Sharing its storage is refused for as long as it lives."""


def guard_storage(storage: Any) -> Guard | None:
    """Makes PyTorch refuse to free the bytes of a CPU storage that cannot hand them to a keeper.

    Only `numpy()` can forbid resizing, and that is for good.
    """
    torch = sys.modules["torch"]
    if storage.device.type != "cpu" or storage.nbytes() == 0 or storage.is_shared():
        return None
    try:
        torch.empty(0, dtype=torch.uint8, device="cpu").set_(storage).numpy()
    except RuntimeError:
        pass  # NumPy is not installed, or the storage has no memory.
    if not hasattr(storage, "_strided_guards"):
        storage._strided_guards = weakref.WeakSet()
        for name in SHARING_METHODS:
            share = functools.partial(share_unless_viewed, weakref.ref(storage), name)
            setattr(storage, name, share)
    guard = Guard()
    storage._strided_guards.add(guard)
    return guard


def share_unless_viewed(reference: Any, name: str) -> object:
    storage = reference()
    if storage._strided_guards:
        raise RuntimeError(
            "cannot move a tensor to shared memory while Node.js views it; "
            "close() the view, or share it first"
        )
    return getattr(type(storage), name)(storage)
