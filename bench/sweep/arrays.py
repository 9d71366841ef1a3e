"""The arrays of one permuting or casting copy, and its right result. sides.mjs runs this."""

import ml_dtypes  # noqa: F401 (It gives NumPy the name "bfloat16".)
import numpy as np

# A prime, so that the values never repeat in step with an axis.
PERIOD = 100_003


def values(source: np.dtype, target: np.dtype) -> np.ndarray:
    """Values on which every library's cast agrees: some round and some saturate."""
    random = np.random.default_rng(1)
    if source.kind not in "iu" and target.kind not in "iu":
        return random.standard_normal(PERIOD).astype(source)
    return random.integers(0, 128, PERIOD).astype(source)


class Copy:
    """`dense`, permuted by `axes`, goes into `dst`."""

    def __init__(self, blocks: list, types: list[str], shape: list[int], axes: list[int]) -> None:
        source, target = (np.asarray(block) for block in blocks)
        self.axes = axes
        self.dense = np.ndarray(shape, types[0], source)
        self.dst = np.ndarray([shape[axis] for axis in axes], types[1], target)
        self.dense[...] = np.resize(values(self.dense.dtype, self.dst.dtype), shape)
        self.expected = self.dense.transpose(axes).astype(self.dst.dtype, order="C")

    def is_right(self) -> bool:
        return np.array_equal(self.dst.view(np.uint8), self.expected.view(np.uint8))
