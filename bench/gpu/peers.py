"""Times the cases of run.mjs with one peer, in a process of its own.

`python peers.py PEER` reads the cases as JSON, and prints the seconds that each copy takes.
"""

import ctypes
import json
import statistics
import sys
import time
from collections.abc import Callable, Iterator

Copy = Callable[[], object]


def driver(case: dict) -> Iterator[tuple[Copy, Copy] | None]:
    """A plain device copy of as many bytes as the case writes."""
    if {case["from"], case["to"]} != {"device"}:
        yield None
        return
    cuda = ctypes.CDLL("libcuda.so.1")

    def call(name: str, *arguments: object) -> None:
        if status := getattr(cuda, name)(*arguments):
            raise RuntimeError(f"{name} failed with status {status}")

    context, dst, src = ctypes.c_void_p(), ctypes.c_uint64(), ctypes.c_uint64()
    size = ctypes.c_size_t(case["bytes"])
    call("cuInit", 0)
    call("cuDevicePrimaryCtxRetain", ctypes.byref(context), 0)
    call("cuCtxSetCurrent", context)
    for pointer in dst, src:
        call("cuMemAlloc_v2", ctypes.byref(pointer), size)
    yield (
        lambda: call("cuMemcpyDtoDAsync_v2", dst, src, size, None),
        lambda: call("cuCtxSynchronize"),
    )
    for pointer in dst, src:
        call("cuMemFree_v2", pointer)


def pytorch(case: dict) -> Iterator[tuple[Copy, Copy] | None]:
    import torch

    def zeros(shape, space: str):
        place = {"device": "cuda"} if space == "device" else {"pin_memory": space == "pinned"}
        return torch.zeros(shape, dtype=getattr(torch, case["dtype"]), **place)

    src = zeros(case["shape"], case["from"]).permute(case["axes"])[:, :: case["step"]]
    dst = zeros(src.shape, case["to"])
    yield lambda: dst.copy_(src), torch.cuda.synchronize


def cupy(case: dict) -> Iterator[tuple[Copy, Copy] | None]:
    import cupy
    import cupyx
    import numpy

    make = {"device": cupy.empty, "pinned": cupyx.empty_pinned, "host": numpy.empty}
    whole = make[case["from"]](case["shape"], case["dtype"])
    whole.fill(0)
    src = whole.transpose(case["axes"])[:, :: case["step"]]
    dst = make[case["to"]](src.shape, case["dtype"])
    wait = cupy.cuda.Device().synchronize
    if case["from"] != "device":
        yield lambda: dst.set(src), wait
    elif case["to"] != "device":
        yield lambda: src.get(out=dst), wait
    else:
        yield lambda: cupy.copyto(dst, src), wait


def seconds(copy: Copy, wait: Copy, rounds: int, repeats: int) -> float:
    """The median over the rounds, after one more that warms up. run.mjs does the same."""
    times = []
    for _ in range(rounds + 1):
        start = time.perf_counter()
        for _ in range(repeats):
            copy()
        wait()
        times.append((time.perf_counter() - start) / repeats)
    return statistics.median(times[1:])


if __name__ == "__main__":
    peer = {"cuMemcpyDtoD": driver, "PyTorch": pytorch, "CuPy": cupy}[sys.argv[1]]
    results = [
        ready and seconds(*ready, case["rounds"], case["repeats"])
        for case in json.load(sys.stdin)
        for ready in peer(case)
    ]
    print(json.dumps(results))
