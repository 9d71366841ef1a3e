"""The GPU libraries that the tests in this folder exchange arrays with.

Each works on a side stream that it first keeps busy, so a missing wait gives wrong values.
`python libraries.py NAME` tells by its exit status whether that library can use the GPU.
"""

import contextlib
import ctypes
import os
import sys

ROWS = [[1, 1, 1], [2, 2, 2]]


class PyTorch:
    def __init__(self) -> None:
        import torch

        self.torch = torch
        self.side = torch.cuda.Stream()
        self.ballast = torch.empty(1 << 26, device="cuda")
        self.rows = torch.tensor(ROWS, dtype=torch.int32, device="cuda")

    def on_side_stream(self):
        return self.torch.cuda.stream(self.side)

    def stream(self) -> int:
        return self.side.cuda_stream

    def produce(self):
        result = self.torch.zeros_like(self.rows)
        for _ in range(200):
            self.ballast.zero_()
        return result.copy_(self.rows)

    def pointer(self, array) -> int:
        return array.data_ptr()

    def consume(self, source, protocol: str):
        tensor = self.torch.from_dlpack(source)
        return tensor.data_ptr(), tensor.clone().tolist()


class CuPy:
    def __init__(self) -> None:
        import cupy

        self.cupy = cupy
        self.side = cupy.cuda.Stream(non_blocking=True)
        self.ballast = cupy.empty(1 << 26, cupy.float32)
        self.rows = cupy.array(ROWS, cupy.int32)
        cupy.cuda.Device().synchronize()

    def on_side_stream(self):
        return self.side

    def stream(self) -> int:
        return self.side.ptr

    def produce(self):
        result = self.cupy.zeros_like(self.rows)
        for _ in range(200):
            self.ballast.fill(0)
        result[...] = self.rows
        return result

    def pointer(self, array) -> int:
        return array.data.ptr

    def consume(self, source, protocol: str):
        array = self.cupy.from_dlpack(source) if protocol == "dlpack" else self.cupy.asarray(source)
        return array.data.ptr, array.copy().tolist()


class Jax:
    """JAX always works on streams of its own."""

    def __init__(self) -> None:
        os.environ.setdefault("XLA_PYTHON_CLIENT_PREALLOCATE", "false")
        import jax

        self.jax = jax
        self.ballast = jax.device_put(jax.numpy.eye(4096), jax.devices("gpu")[0])

    def on_side_stream(self):
        return contextlib.nullcontext()

    def produce(self):
        slow = self.ballast
        for _ in range(20):
            slow = slow @ self.ballast
        return slow[0, 0].astype("int32") * self.jax.numpy.array(ROWS, "int32")

    def pointer(self, array) -> int:
        return array.unsafe_buffer_pointer()

    def consume(self, source, protocol: str):
        array = self.jax.dlpack.from_dlpack(source)
        return array.unsafe_buffer_pointer(), (array + 0).tolist()


class Numba:
    """It works on the legacy stream, for which its interface says `stream: None`."""

    def __init__(self) -> None:
        import numpy
        from numba import cuda

        def write_late(out, rounds):
            slow = 1.0
            for _ in range(rounds):
                slow = slow * 1.0000001 + 1e-9
            for row in range(2):
                for column in range(3):
                    out[row, column] = row + 1 if slow > 0 else 0

        self.cuda, self.write_late = cuda, cuda.jit(write_late)
        self.zeros = numpy.zeros((2, 3), numpy.int32)

    def on_side_stream(self):
        return contextlib.nullcontext()

    def stream(self) -> int:
        return 1

    def produce(self):
        result = self.cuda.to_device(self.zeros)
        self.write_late[1, 1](result, 10_000_000)
        return result

    def pointer(self, array) -> int:
        return array.__cuda_array_interface__["data"][0]

    def consume(self, source, protocol: str):
        array = self.cuda.as_cuda_array(source)
        return self.pointer(array), array.copy_to_host().tolist()


def checked(answer):
    status, *results = answer
    if status:
        raise RuntimeError(f"the CUDA driver answered {status!r}")
    return results[0] if results else None


class CoreArray:
    """Device memory that shows itself by both protocols. cuda.core makes the capsules."""

    def __init__(self, library: "CudaCore") -> None:
        self.library = library
        self.pointer = int(checked(library.driver.cuMemAlloc(24)))
        self.__cuda_array_interface__ = {
            "shape": (2, 3),
            "typestr": "<i4",
            "data": (self.pointer, False),
            "stream": int(library.side.handle),
            "version": 3,
        }

    def __dlpack_device__(self) -> tuple[int, int]:
        return 2, 0

    def __dlpack__(self, *, stream=None, max_version=None):
        core = self.library.core
        if stream != -1:
            core.Stream.from_handle(stream or 1).wait(self.library.side)
        view = core.utils.StridedMemoryView.from_cuda_array_interface(self, -1)
        return view.__dlpack__(stream=-1, max_version=max_version)

    def __del__(self) -> None:
        self.library.driver.cuMemFree(self.pointer)


class CudaCore:
    """It needs so little of the driver that it also runs on the simulated one."""

    def __init__(self) -> None:
        import cuda.core.utils
        from cuda.bindings import driver

        self.core, self.driver = cuda.core, driver
        device = cuda.core.Device(0)
        device.set_current()
        self.side = device.create_stream()
        self.inbox = checked(driver.cuMemHostAlloc(24, driver.CU_MEMHOSTALLOC_PORTABLE))
        self.ballast_size = 4 if device.name.startswith("Simulated") else 256 << 20
        self.ballast = checked(driver.cuMemAlloc(self.ballast_size))

    def on_side_stream(self):
        return contextlib.nullcontext()

    def stream(self) -> int:
        return int(self.side.handle)

    def produce(self) -> CoreArray:
        array, stream = CoreArray(self), self.side.handle
        checked(self.driver.cuMemsetD32Async(array.pointer, 0, 6, stream))
        for _ in range(200):
            checked(self.driver.cuMemsetD8Async(self.ballast, 0, self.ballast_size, stream))
        for index, row in enumerate(ROWS):
            checked(self.driver.cuMemsetD32Async(array.pointer + 12 * index, row[0], 3, stream))
        return array

    def pointer(self, array: CoreArray) -> int:
        return array.pointer

    def consume(self, source, protocol: str):
        views = self.core.utils.StridedMemoryView
        make = views.from_dlpack if protocol == "dlpack" else views.from_cuda_array_interface
        view = make(source, int(self.side.handle))
        checked(self.driver.cuMemcpyDtoHAsync(self.inbox, view.ptr, 24, self.side.handle))
        self.side.sync()
        values = list((ctypes.c_int32 * 6).from_address(self.inbox))
        return view.ptr, [values[:3], values[3:]]


LIBRARIES = {"PyTorch": PyTorch, "CuPy": CuPy, "JAX": Jax, "Numba": Numba, "cuda.core": CudaCore}

if __name__ == "__main__":
    LIBRARIES[sys.argv[1]]().produce()
