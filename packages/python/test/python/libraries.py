"""Each array library as the exchange matrix sees it. NumPy says what the right answer is."""

import ml_dtypes  # noqa: F401 (it teaches NumPy the names)
import numpy as np

LAYOUTS = {
    "dense": lambda a: a,
    "0-d": lambda a: a[1, 2, 3, ...],
    "empty": lambda a: a[:, :0],
    "permuted": lambda a: a.transpose(2, 0, 1),
    "stepped": lambda a: a[1:, ::2, 1::2],
    "reversed": lambda a: a[::-1, :, ::-1],
    "broadcast": lambda a: np.broadcast_to(a[:, 1:2], (2, 3, 4)),
    "read-only": lambda a: np.broadcast_to(a, a.shape),
    "row": lambda a: a[1, 1],
}


def reference(dtype, layout):
    """A 64-byte aligned array of shape (2, 3, 4), seen in this layout."""
    dtype = np.dtype(dtype)
    raw = np.empty(24 * dtype.itemsize + 64, np.uint8)
    base = raw[-raw.ctypes.data % 64 :][: 24 * dtype.itemsize].view(dtype).reshape(2, 3, 4)
    counts = np.arange(24).reshape(2, 3, 4)
    if dtype.kind == "b":
        base[...] = counts % 3 == 0
    elif "complex" in dtype.name:
        base[...] = counts - 0.5j * counts
    elif dtype.kind in "iu":
        base[...] = counts * 5 - (60 if dtype.kind == "i" else 0)
    else:
        base[...] = (counts + 1) / 4
    return LAYOUTS[layout](base)


def values(array):
    """Nested lists of Python's own numbers."""
    if array.dtype.kind in "biu":
        return array.tolist()
    return array.astype(complex if "complex" in array.dtype.name else float).tolist()


class NumPy:
    def produce(self, array):
        return array

    def consume(self, view):
        return np.from_dlpack(view)

    def address(self, array):
        return array.ctypes.data

    def to_numpy(self, array):
        return array


class NumPyInterface(NumPy):
    def produce(self, array):
        from producers import Shown

        return Shown(__array_interface__=array.__array_interface__, array=array)

    def consume(self, view):
        return np.asarray(view)

    def address(self, array):
        return array.__array_interface__["data"][0]


class TvmFfi(NumPy):
    def consume(self, view):
        import tvm_ffi

        return tvm_ffi.from_dlpack(view)

    produce = consume

    def address(self, tensor):
        return tensor.data_ptr()

    def to_numpy(self, tensor):
        return np.from_dlpack(tensor)


class CudaCore(TvmFfi):
    def consume(self, view):
        from cuda.core.utils import StridedMemoryView

        return StridedMemoryView.from_dlpack(view, -1)

    produce = consume

    def address(self, view):
        return view.ptr


class ArrowArray:
    def produce(self, array):
        import pyarrow

        # Sliced, so that it has an offset of Arrow's own.
        return pyarrow.array(np.concatenate([array[:1], array]))[1:]

    def consume(self, view):
        import pyarrow

        return pyarrow.Array.from_dlpack(view)

    def address(self, array):
        return array.buffers()[1].address + array.offset * array.type.byte_width

    def to_numpy(self, array):
        return array.to_numpy()


class ArrowTensor(ArrowArray):
    def produce(self, array):
        import pyarrow

        return pyarrow.Tensor.from_numpy(array)

    def consume(self, view):
        import pyarrow

        return pyarrow.Tensor.from_dlpack(view)

    def address(self, tensor):
        return tensor.to_numpy().ctypes.data


class PyTorch:
    """Moves bytes, since PyTorch and NumPy cannot exchange the small floats themselves."""

    def produce(self, array):
        import torch

        root = array
        while getattr(root, "base", None) is not None:
            root = root.base
        start = -root.ctypes.data % 64
        base = torch.from_numpy(root[start:][: 24 * array.itemsize].copy())
        offset = (array.ctypes.data - root.ctypes.data - start) // array.itemsize
        strides = [stride // array.itemsize for stride in array.strides]
        return base.view(getattr(torch, array.dtype.name)).as_strided(array.shape, strides, offset)

    def consume(self, view):
        import torch

        return torch.from_dlpack(view)

    def address(self, tensor):
        return tensor.data_ptr()

    def to_numpy(self, tensor):
        import torch

        dense = torch.empty(tensor.numel(), dtype=tensor.dtype)
        dense.view(tensor.shape).copy_(tensor)
        name = str(tensor.dtype).removeprefix("torch.")
        return dense.view(torch.uint8).numpy().view(name).reshape(tensor.shape)


class Jax:
    def __init__(self):
        import jax

        jax.config.update("jax_enable_x64", True)
        self.jnp = jax.numpy

    def produce(self, array):
        return self.jnp.array(array)

    def consume(self, view):
        return self.jnp.from_dlpack(view)

    def address(self, array):
        return array.unsafe_buffer_pointer()

    def to_numpy(self, array):
        return np.asarray(array)
