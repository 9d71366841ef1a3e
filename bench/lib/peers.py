"""The Python side of the benchmark. python.mjs runs it, with THREADS defined."""

import ctypes
import importlib.util
import platform
import timeit

import numpy as np

VERSIONS = {"Python": platform.python_version(), "NumPy": np.__version__}

# Statements a turn of the timing loop, so that a short one pays next to nothing for the loop.
UNROLL = 16


def load_torch():
    if importlib.util.find_spec("torch") is None:
        return None, {}
    import torch

    torch.set_num_threads(THREADS)
    return torch.__version__, {"torch": torch}


def load_cuda_core():
    if importlib.util.find_spec("cuda") is None or importlib.util.find_spec("cuda.core") is None:
        return None, {}
    import cuda.core
    from cuda.core._layout import _StridedLayout
    from cuda.core.utils import StridedMemoryView

    return cuda.core.__version__, {"Layout": _StridedLayout, "View": StridedMemoryView}


def load_opencv():
    if importlib.util.find_spec("cv2") is None:
        return None, {}
    import cv2

    cv2.setNumThreads(THREADS)
    return cv2.__version__, {"cv2": cv2}


LOADERS = {"PyTorch": load_torch, "OpenCV": load_opencv, "cuda.core": load_cuda_core}


def shaped(memory, dtype, shape):
    """The start of some bytes, as a dense array."""
    return np.ndarray(shape, dtype, buffer=np.asarray(memory))


def deliver(out, target):
    """Puts a result, which must be dense, where JavaScript compares it."""
    out = np.asarray(out)
    if not out.flags.c_contiguous:
        raise ValueError(f"the result has strides {out.strides}, and is not C-contiguous")
    np.copyto(np.asarray(target)[: out.nbytes], out.reshape(-1).view(np.uint8))


class Scope:
    """The variables of one measurement."""

    def __init__(self, setup, variables):
        tools = {"np": np, "memmove": ctypes.memmove, "shaped": shaped, "deliver": deliver}
        self.names = {**tools, **variables}
        self.timers = {}
        exec(setup, self.names)

    def extend(self, peer, setup):
        version, names = LOADERS[peer]()
        VERSIONS[peer] = version and str(version)
        if version is not None:
            self.names.update(names)
            exec(setup, self.names)
        return version is not None

    def value(self, expression):
        return eval(expression, self.names)

    def outcome(self, statement, expression):
        names = dict(self.names)
        exec(statement, names)
        return bool(eval(expression, names))

    def time(self, statement, count):
        """Nanoseconds for `count` runs. The last result is freed after the clock stops."""
        unroll = UNROLL if count % UNROLL == 0 else 1
        if (statement, unroll) not in self.timers:
            # Local variables are the fastest that Python has.
            as_locals = "\n".join(f"{n} = names[{n!r}]" for n in self.names if n[0] != "_")
            body = "\n".join([statement] * unroll)
            timer = timeit.Timer(body, as_locals, globals={"names": self.names})
            self.timers[statement, unroll] = timer
        return self.timers[statement, unroll].timeit(count // unroll) * 1e9

    def clear(self):
        self.names.clear()
        self.timers.clear()
