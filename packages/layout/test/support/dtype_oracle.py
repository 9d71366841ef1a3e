"""Answers questions about dtypes with NumPy and ml_dtypes."""

import json
import sys

import ml_dtypes
import numpy as np


def dtype_of(spec, align=False):
    if isinstance(spec, str):
        return np.dtype(getattr(ml_dtypes, spec, spec))
    return np.dtype([(n, dtype_of(t, align), tuple(s)) for n, t, s in spec], align=align)


def plain(x):
    """A value as JSON that loses nothing: floats by their bits, integers as text."""
    if isinstance(x, np.ndarray):
        return [plain(item) for item in x]
    if x.dtype.names:
        return {name: plain(x[name]) for name in x.dtype.names}
    if x.dtype.kind == "V":
        return x.tobytes().hex()
    if x.dtype.kind == "c":
        return {"re": plain(x.real), "im": plain(x.imag)}
    if x.dtype.kind == "b":
        return bool(x)
    if x.dtype.kind in "iu" and x.dtype.itemsize == 8:
        return f"{x}n"
    return "NaN" if np.isnan(x) else np.float64(x).tobytes().hex()


def element(spec, align, data):
    dtype = dtype_of(spec, align)
    array = np.frombuffer(bytes.fromhex(data), dtype, 1, 1)
    interface = array.__array_interface__
    return {
        "itemsize": dtype.itemsize,
        "alignment": dtype.alignment,
        "typestr": interface["typestr"],
        "descr": interface["descr"],
        "value": plain(array[0]),
    }


def typestr(text):
    try:
        dtype = dtype_of(text)
    except (TypeError, ValueError, OverflowError, SyntaxError):
        return None
    return {"typestr": dtype.str, "itemsize": dtype.itemsize, "descr": dtype.descr}


def decode(name, count):
    dtype = dtype_of(name)
    return np.arange(count, dtype=f"u{dtype.itemsize}").view(dtype).astype("f8").tobytes().hex()


def encode(name, doubles):
    dtype = dtype_of(name)
    return np.frombuffer(bytes.fromhex(doubles)).astype(dtype).view(f"u{dtype.itemsize}").tolist()


QUESTIONS = {f.__name__: f for f in (element, typestr, decode, encode)}
with np.errstate(all="ignore"):
    print(json.dumps([QUESTIONS[name](*args) for name, *args in json.load(sys.stdin)]))
