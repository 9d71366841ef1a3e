"""Times the cases of run.mjs with one peer, in a process of its own.

`python peers.py PEER` reads the cases as JSON, and prints the seconds that each takes, or
null where the peer has no such work.
"""

import ctypes
import json
import statistics
import sys
import time
from collections.abc import Callable, Iterator

Work = Callable[[], object]


def driver(case: dict) -> Iterator[tuple[Work, Work] | None]:
    """A plain device copy of as many bytes as the case writes."""
    if case["work"] != "take" and {case.get("from"), case.get("to")} != {"device"}:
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


def pytorch(case: dict) -> Iterator[tuple[Work, Work] | None]:
    import torch

    def zeros(shape, dtype: str, space: str):
        place = {"device": "cuda"} if space == "device" else {"pin_memory": space == "pinned"}
        return torch.zeros(shape, dtype=getattr(torch, dtype), **place)

    shape, dtype, wait = case["shape"], case["dtype"], torch.cuda.synchronize
    if case["work"] == "copy":
        src = zeros(shape, dtype, case["from"]).permute(case["axes"])[:, case["start"] :: case["step"]]
        dst = zeros(src.shape, case["into"], case["to"])
        yield lambda: dst.copy_(src), wait
    elif case["work"] == "take":
        table, indices = zeros(shape, dtype, "device"), torch.randint(shape[0], [shape[0] // 4], device="cuda")
        out = table[indices]
        yield lambda: torch.index_select(table, 0, indices, out=out), wait
    elif case["work"] == "normalise":
        pixels = zeros(shape, dtype, "host")
        mean, deviation = (torch.tensor(case[name], device="cuda").view(3, 1, 1) for name in ("mean", "deviation"))
        yield lambda: ((pixels.cuda().permute(0, 3, 1, 2).contiguous() / 255 - mean) / deviation).half(), wait
    else:
        yield None


def cupy_copy(case: dict) -> Work:
    import cupy
    import cupyx
    import numpy

    make = {"device": cupy.empty, "pinned": cupyx.empty_pinned, "host": numpy.empty}
    whole = make[case["from"]](case["shape"], case["dtype"])
    whole.fill(0)
    src = whole.transpose(case["axes"])[:, case["start"] :: case["step"]]
    dst = make[case["to"]](src.shape, case["into"])
    if case["from"] != "device":
        return lambda: dst.set(src)
    if case["to"] != "device":
        return lambda: src.get(out=dst)
    return lambda: cupy.copyto(dst, src)


def cupy(case: dict) -> Iterator[tuple[Work, Work] | None]:
    import cupy

    shape, dtype, wait = case["shape"], case["dtype"], cupy.cuda.Device().synchronize
    if case["work"] == "copy":
        yield cupy_copy(case), wait
    elif case["work"] == "take":
        table, indices = cupy.zeros(shape, dtype), cupy.random.randint(shape[0], size=shape[0] // 4)
        out = table[indices]
        yield lambda: table.take(indices, axis=0, out=out), wait
    elif case["work"] == "launch":
        kernel = cupy.RawKernel(case["source"], "copy_first")
        first, second = cupy.zeros(shape, dtype), cupy.zeros(shape, dtype)
        yield lambda: kernel((1,), (1,), (first, second)), wait
    else:
        yield None


def seconds(work: Work, wait: Work, rounds: int, repeats: int) -> float:
    """The median over the rounds, after one more that warms up. run.mjs does the same."""
    times = []
    for _ in range(rounds + 1):
        start = time.perf_counter()
        for _ in range(repeats):
            work()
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
