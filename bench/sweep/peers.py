"""
The ways in which NumPy, PyTorch and OpenCV make a permuting or casting copy. peers.mjs runs this.

Each way is a statement and its variables. Every view, list and temporary array is made beforehand,
so that a peer is timed on its copy alone.
"""

import math
import re
from collections.abc import Callable, Iterator
from typing import Any

import numpy as np

Way = tuple[str, dict[str, Any]]
Ways = Callable[[np.ndarray, list[int], np.ndarray], Iterator[Way]]

# A short innermost loop is slow, and is often better turned inside out.
FEW_CHANNELS = 4
# The bytes of a pixel that cv2.transpose takes.
PIXEL_SIZES = (1, 2, 3, 4, 6, 8, 12, 16, 24, 32)
OPAQUE = {1: np.uint8, 2: np.int16, 4: np.float32, 8: np.float64}
DEPTHS = {
    "uint8": "CV_8U",
    "int8": "CV_8S",
    "int16": "CV_16S",
    "int32": "CV_32S",
    "float16": "CV_16F",
    "float32": "CV_32F",
    "float64": "CV_64F",
}


def merged(shape: tuple[int, ...], axes: list[int]) -> tuple[list[int], list[int]]:
    """The same permutation with the fewest axes: neighbours that move together become one."""
    kept = [axis for axis in range(len(shape)) if shape[axis] > 1]
    runs: list[list[int]] = []
    for place in (kept.index(axis) for axis in axes if axis in kept):
        if runs and runs[-1][-1] + 1 == place:
            runs[-1].append(place)
        else:
            runs.append([place])
    in_source = sorted(runs)
    extents = [math.prod(shape[kept[place]] for place in run) for run in in_source]
    return extents, [in_source.index(run) for run in runs]


def numpy_ways(dense: np.ndarray, axes: list[int], dst: np.ndarray) -> Iterator[Way]:
    src = dense.transpose(axes)
    yield "dst[...] = src", {"dst": dst, "src": src}
    if dst.ndim > 1 and dst.shape[-1] <= FEW_CHANNELS:
        channels = [(dst[..., c], src[..., c]) for c in range(dst.shape[-1])]
        yield "for to, channel in channels: to[...] = channel", {"channels": channels}
    if dst.ndim > 1 and axes[-1] == dst.ndim - 1 and dense.dtype == dst.dtype:
        row = f"V{dst.shape[-1] * dst.itemsize}"
        yield "dst_rows[...] = src_rows", {"dst_rows": dst.view(row), "src_rows": src.view(row)}


def torch_ways(dense: np.ndarray, axes: list[int], dst: np.ndarray) -> Iterator[Way]:
    import torch

    def tensor(array: np.ndarray) -> torch.Tensor:
        return torch.from_numpy(array.view(np.uint8)).view(getattr(torch, array.dtype.name))

    to, src = tensor(dst), tensor(dense).permute(axes)
    yield "dst.copy_(src)", {"dst": to, "src": src}
    if dst.ndim == 2:
        # A third axis trades the blocked transpose, which has one thread, for the parallel loop.
        yield "dst_3d.copy_(src_3d)", {"dst_3d": to[None], "src_3d": src[None]}
    if dst.ndim > 1 and dst.shape[-1] <= FEW_CHANNELS:
        channels = list(zip(to.unbind(-1), src.unbind(-1)))
        yield "for to, channel in channels: to.copy_(channel)", {"channels": channels}


def opencv_casts(dense: np.ndarray, dst: np.ndarray) -> Iterator[Way]:
    """Python has no Mat::convertTo, so these are the calls that convert on the way."""
    import cv2

    if dense.dtype.name not in DEPTHS or dst.dtype.name not in DEPTHS:
        return
    names = {"cv2": cv2, "src": dense.reshape(1, -1), "dst": dst.reshape(1, -1)}
    depth = getattr(cv2, DEPTHS[dst.dtype.name])
    yield f"cv2.add(src, 0.0, dst, None, {depth})", names
    if dst.dtype == np.uint8:
        yield "cv2.convertScaleAbs(src, dst)", names


def opencv_ways(dense: np.ndarray, axes: list[int], dst: np.ndarray) -> Iterator[Way]:
    import cv2

    if dense.dtype != dst.dtype:
        if dst.ndim == 1:
            yield from opencv_casts(dense, dst)
        return
    dense, dst = (array.view(OPAQUE[array.itemsize]) for array in (dense, dst))
    # Unless it is told not to, OpenCV takes a short last axis for channels.
    src_mat, dst_mat = (cv2.Mat(array, wrap_channels=False) for array in (dense, dst))
    names = {"cv2": cv2, "src": src_mat, "axes": axes, "dst": dst_mat}
    yield "cv2.transposeND(src, axes, dst)", names

    if axes[0] != 0:
        dense, dst, axes = dense[None], dst[None], [0, *(axis + 1 for axis in axes)]
    has_pixels = axes == [0, 2, 1, 3] and dense.shape[3] * dense.itemsize in PIXEL_SIZES
    if axes == [0, 2, 1] or has_pixels:
        pairs = list(zip(dense, dst))
        yield "for a, b in pairs: cv2.transpose(a, b)", {"cv2": cv2, "pairs": pairs}
    if axes == [0, 2, 1] and dense.shape[2] <= FEW_CHANNELS:
        pairs = [(a[None], list(b[:, None])) for a, b in zip(dense, dst)]
        yield "for a, planes in pairs: cv2.split(a, planes)", {"cv2": cv2, "pairs": pairs}
    if axes == [0, 2, 1] and dense.shape[1] <= FEW_CHANNELS:
        pairs = [(list(a[:, None]), b[None]) for a, b in zip(dense, dst)]
        yield "for planes, b in pairs: cv2.merge(planes, b)", {"cv2": cv2, "pairs": pairs}


def in_two_steps(ways: Ways, dense: np.ndarray, axes: list[int], dst: np.ndarray) -> Iterator[Way]:
    """A permutation in the narrower type and a dense cast, through a temporary array."""
    if dense.itemsize <= dst.itemsize:
        between = np.zeros(dst.shape, dense.dtype)
        steps = ways(dense, axes, between), ways(between.ravel(), [0], dst.ravel())
    else:
        between = np.zeros(dense.shape, dst.dtype)
        steps = ways(dense.ravel(), [0], between.ravel()), ways(between, axes, dst)
    firsts, seconds = map(list, steps)
    for first, first_names in firsts:
        for second, second_names in (renamed(way) for way in seconds):
            yield f"{first}\n{second}", {**first_names, **second_names}


def renamed(way: Way) -> Way:
    """A way whose variables do not clash with those of another step."""
    statement, names = way
    statement = re.sub(rf"\b({'|'.join(names)})\b", r"then_\1", statement)
    return statement, {f"then_{name}": value for name, value in names.items()}


WAYS: dict[str, Ways] = {"NumPy": numpy_ways, "PyTorch": torch_ways, "OpenCV": opencv_ways}


def ways_of(peer: str, dense: np.ndarray, axes: list[int], dst: np.ndarray) -> list[Way]:
    """Every way that a peer has. There may be none."""
    shape, axes = merged(dense.shape, axes)
    dense, dst = dense.reshape(shape), dst.reshape([shape[axis] for axis in axes])
    found = list(WAYS[peer](dense, axes, dst))
    if dense.dtype != dst.dtype and dst.ndim > 1:
        found += in_two_steps(WAYS[peer], dense, axes, dst)
    return found
