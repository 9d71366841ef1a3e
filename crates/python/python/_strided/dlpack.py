"""Asks an object for a DLPack capsule. Every call of a producer's `__dlpack__` is made here."""

from __future__ import annotations

from typing import Any, NamedTuple

from ._native import CUDA_DEVICE, CUDA_MANAGED_DEVICE, DLPACK_VERSION
from .quirks import quirks_of


class Export(NamedTuple):
    capsule: object
    # Whether the producer was told of the consumer's stream.
    is_ordered: bool
    is_immutable: bool
    # What must live for the bytes to stay, beside the capsule's tensor.
    keeper: object


def export(value: Any, keywords: dict[str, object]) -> Export:
    """`keywords` always has `stream`, as PyTorch's default is not None but "do not order"."""
    quirks = quirks_of(value)
    quirks.check(value)
    quirks.check_dlpack(value)
    stream = keywords["stream"]
    if stream is not None:
        if value.__dlpack_device__()[0] not in (CUDA_DEVICE, CUDA_MANAGED_DEVICE):
            stream = None
        elif stream == -1:
            stream = quirks.unordered_stream
    try:
        capsule = value.__dlpack__(**{**keywords, "stream": stream})
    except TypeError:
        # A producer from before DLPack 1.0. Only the version may be dropped silently.
        if keywords.keys() - {"stream", "max_version"}:
            raise
        capsule = value.__dlpack__(stream=stream)
    return Export(capsule, stream is not None, quirks.is_immutable, quirks.keep(value))


def export_for_view(value: object, stream: int | None) -> Export | None:
    """The same for `StridedMemoryView.from`, which never copies. None if there is no DLPack."""
    if not hasattr(value, "__dlpack__"):
        return None
    keywords: dict[str, object] = {"stream": stream, "max_version": DLPACK_VERSION}
    if quirks_of(value).copies_unasked:
        keywords["copy"] = False
    return export(value, keywords)
