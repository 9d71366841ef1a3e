"""Inputs for casts, and what NumPy and ml_dtypes make of them. Arrays cross as raw bytes."""

from functools import cache

import ml_dtypes
import numpy as np


def dtype(name):
    return np.dtype(getattr(ml_dtypes, name, name))


def is_float(kind):
    return kind.kind not in "biu"


def around(values):
    """Each float, its two neighbours, and their negatives."""
    near = np.concatenate([values, np.nextafter(values, np.inf), np.nextafter(values, -np.inf)])
    return np.concatenate([near, -near])


def ties():
    """The midpoints between neighbours in every small float, where rounding twice goes wrong."""
    names = [name for name in dir(ml_dtypes) if name.startswith("float8")] + ["float16", "bfloat16"]
    midpoints = []
    for name in names:
        values = np.unique(np.abs(samples(name).astype("f8")))
        values = values[np.isfinite(values)]
        values = np.append(values, 2 * values[-1] - values[-2])
        middles = (values[1:] + values[:-1]) / 2
        midpoints += [middles[:300], middles[300:-300:37], middles[-300:]]
    return np.concatenate(midpoints)


@cache
def samples(name):
    """Every value of a narrow type; the edges, the ties and random bits of a wide one."""
    kind = dtype(name)
    native = kind.newbyteorder("=")
    if not kind.isnative:
        return samples(native.name).byteswap().view(kind)
    if kind.itemsize <= 2:
        return np.arange(256**kind.itemsize, dtype=f"u{kind.itemsize}").view(kind)
    noise = np.frombuffer(np.random.default_rng(1).bytes(4000 * kind.itemsize), kind)
    if is_float(kind):
        powers = 2.0 ** np.arange(-160, 130)
        edges = [ties(), powers, powers - 0.5, powers - 1, powers * (1 + 2**-24), [np.inf, np.nan]]
        return np.concatenate([noise, around(np.concatenate(edges).astype(kind))])
    steps = [(top, below) for top in range(65) for below in range(min(top, 55) + 1)]
    edges = [(1 << top) + (1 << top - below) + nudge for top, below in steps for nudge in (-1, 0, 1)]
    wrapped = np.array([sign * edge % 2**64 for edge in edges for sign in (1, -1)], "u8")
    return np.concatenate([noise, wrapped.astype(kind), np.arange(-500, 500).astype(kind)])


def cast(values, kind):
    """NumPy's cast, but floats saturate as integers, with NaN giving 0; NumPy leaves that open."""
    if is_float(values.dtype) and kind.kind in "iu":
        limits, wide = np.iinfo(kind), values.astype("f8")
        low, high = wide <= limits.min, wide >= limits.max
        fits = ~(low | high | np.isnan(wide))
        result = np.zeros(values.shape, kind)
        result[fits], result[low], result[high] = values[fits].astype(kind), limits.min, limits.max
        return result
    if values.dtype == bool and kind != bool:
        values = values.view("u1") != 0  # Any byte but 0 is true, which ml_dtypes does not expect.
    if not np.can_cast(values.dtype, kind, "unsafe"):
        values = values.astype("f4")  # ml_dtypes lacks a few pairs, and float32 holds them exactly.
    return values.astype(kind)


def source(name):
    with np.errstate(all="ignore"):
        return samples(name).view("u1")


def mistakes(result, source_name, name, scale=None, bias=None):
    """Describes the first few values of `result` that differ from NumPy's."""
    values, kind = samples(source_name), dtype(name)
    with np.errstate(all="ignore"):
        exact = values
        if scale is not None:
            sides = [side for side in (values.dtype, kind) if side.itemsize >= 4]
            wide = np.result_type("f4", *sides).type
            exact = values.astype(wide) * wide(scale) + wide(bias)
        got, wanted = np.asarray(result).view(kind), cast(exact, kind)
        bits = f"u{kind.itemsize}"
        wrong = got.view(bits) != wanted.view(bits)
        # A NaN's payload in NumPy's own floats depends on the CPU, unless only the bytes move.
        moves = scale is None and values.dtype.name == kind.name
        if np.issubdtype(kind, np.floating) and not moves:
            wrong &= ~(np.isnan(got) & np.isnan(wanted))
        return "; ".join(
            f"{values[at]!r} to {name} gave {got.view(bits)[at]:#x}, not {wanted.view(bits)[at]:#x}"
            for at in np.flatnonzero(wrong)[:3]
        )
