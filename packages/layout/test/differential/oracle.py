"""Replays chains of layout operations on NumPy and cuda.core, and reports what each did."""

import json
import math
import sys
import zlib

import numpy as np
from cuda.core._layout import _StridedLayout as CudaLayout

REFUSALS = (ValueError, IndexError, TypeError)


def index_of(terms):
    return tuple(slice(*t) if isinstance(t, list) else ... if t == "..." else t for t in terms)


def numpy_sliced(a, terms):
    # The ellipsis keeps a full index from turning into a scalar, which would be a copy.
    return a[index_of(terms if "..." in terms else [*terms, "..."])]


def numpy_flattened(a, start, end):
    """NumPy has no partial flatten, so ask it to merge each neighbouring pair without a copy."""
    a = np.atleast_1d(a)
    axis, end = range(a.ndim)[start], range(a.ndim)[end]
    if axis > end:
        raise ValueError("empty range")
    for _ in range(end - axis):
        s = a.shape
        try:
            a = a.reshape((*s[:axis], s[axis] * s[axis + 1], *s[axis + 2 :]), copy=False)
        except ValueError:
            axis += 1
    return a


def numpy_repacked(a, itemsize, axis, keep_dim):
    b = a.swapaxes(axis, -1)
    if itemsize != a.itemsize:
        # NumPy shrinks only to a divisor of the itemsize, so go by way of single bytes.
        b = b.view("V1").view(f"V{itemsize}")
    b = b.swapaxes(axis, -1)
    return b if keep_dim or b.shape[axis] != 1 else b.squeeze(axis)


def numpy_dense(a, order):
    if isinstance(order, str):
        strides = np.empty_like(a, order=order).strides
    else:
        inverse = np.argsort([axis % max(a.ndim, 1) for axis in order])
        strides = np.empty_like(a.transpose(order), order="C").transpose(inverse).strides
    return np.ndarray(a.shape, a.dtype, MEMORY, 0, strides)


NUMPY = {
    "sliced": numpy_sliced,
    "reshaped": lambda a, shape: a.reshape(shape, copy=False),
    "permuted": lambda a, axes: a.transpose(axes),
    "broadcastTo": np.broadcast_to,
    "squeezed": lambda a, axes: a.squeeze(None if axes is None else tuple(axes)),
    "unsqueezed": lambda a, axes: np.expand_dims(a, tuple(axes)),
    "flattened": numpy_flattened,
    "repacked": numpy_repacked,
    "toDense": numpy_dense,
}

CUDA = {
    "sliced": lambda c, terms: c[index_of(terms)],
    "reshaped": lambda c, shape: c.reshaped(tuple(shape)),
    "permuted": lambda c, axes: c.permuted(tuple(axes)),
    "broadcastTo": lambda c, shape: c.broadcast_to(tuple(shape)),
    "squeezed": lambda c, axes: c.squeezed() if axes is None else c.squeezed(axes),
    "unsqueezed": lambda c, axes: c.unsqueezed(tuple(axes)),
    "flattened": lambda c, start, end: c.flattened(start, end),
    "repacked": lambda c, itemsize, axis, keep_dim: c.repacked(itemsize, 0, axis, keep_dim),
    "toDense": lambda c, order: c.to_dense(order),
}


def attempt(operation, *args):
    try:
        return operation(*args)
    except REFUSALS:
        return None


def offset_of(a):
    return a.ctypes.data - BASE


def placement(shape, strides, itemsize, offset):
    """The numbers that fix the address of every element, without those that do not matter."""
    if math.prod(shape) == 0:
        return [shape, [0] * len(shape), itemsize, 0]
    return [shape, [s if n > 1 else 0 for n, s in zip(shape, strides)], itemsize, offset]


def cuda_layout(a):
    return attempt(CudaLayout, a.shape, a.strides, a.itemsize, True)


def numpy_facts(a):
    """Also reads every element, so the checksum shows where NumPy really finds them."""
    where = placement(a.shape, a.strides, a.itemsize, offset_of(a))
    return [where, a.flags.c_contiguous, a.flags.f_contiguous, zlib.crc32(a.tobytes())]


def cuda_facts(c):
    return {
        "contiguous": [c.is_contiguous_c, c.is_contiguous_f, c.is_contiguous_any],
        "unique": c.is_unique,
        "bounds": c.offset_bounds,
        "order": c.stride_order,
        "mask": c.flattened_axis_mask(),
        "widest": attempt(c.max_compatible_itemsize),
    }


def cuda_step(c, base, name, args):
    result = attempt(CUDA[name], c, *args)
    if result is None:
        return None
    offset = result.slice_offset_in_bytes + (0 if name == "toDense" else base)
    return placement(result.shape, result.strides_in_bytes, result.itemsize, offset)


def replay(start, steps):
    shape, strides, itemsize, offset = start
    a = np.ndarray(shape, f"V{itemsize}", MEMORY, offset, strides)
    reports = []
    for name, *args in steps:
        # cuda.core starts each step from NumPy's state, so one disagreement does not spread.
        c = cuda_layout(a)
        b = attempt(NUMPY[name], a, *args)
        report = {"numpy": None if b is None else numpy_facts(b)}
        if c is not None:
            report["before"] = cuda_facts(c)
            report["cuda"] = cuda_step(c, offset_of(a), name, args)
        reports.append(report)
        a = a if b is None else b
    return reports


request = json.load(sys.stdin)
MEMORY = np.frombuffer(bytes.fromhex(request["memory"]), np.uint8)
BASE = MEMORY.ctypes.data
print(json.dumps([replay(*chain) for chain in request["chains"]], separators=(",", ":")))
