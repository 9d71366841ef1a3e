"""What makes a `View` enough of an array for pandas, polars, PyArrow and Pillow.

The elements are NumPy's to read, in place.
"""

from __future__ import annotations

import json
import sys
import types
from collections.abc import Callable
from importlib import import_module
from typing import TYPE_CHECKING, Any

from ._native import CUDA_DEVICE, View


def write_interface(
    shape: list[int], strides: list[int] | None, dtype: str, address: int, readonly: bool
) -> dict[str, Any]:
    """The array interface of a `View`."""
    typestr, descr = json.loads(dtype)
    interface = {
        "version": 3,
        "shape": tuple(shape),
        "strides": None if strides is None else tuple(strides),
        "typestr": typestr,
        "data": (address, readonly),
    }
    if descr:
        interface["descr"] = write_descr(descr)
    return interface


def as_cuda_interface(interface: dict[str, Any], stream: int | None) -> dict[str, Any]:
    """PyTorch aborts on a negative stride. It alone refuses read-only data, and does so first."""
    is_reversed = min(interface["strides"] or [0]) < 0
    if is_reversed and "torch" in sys.modules and interface["typestr"][1] != "V":
        interface["data"] = interface["data"][0], True
    return {**interface, "stream": stream}


def write_descr(descr: str | list[Any]) -> object:
    """NumPy wants tuples where JSON has lists."""
    if isinstance(descr, str):
        return descr
    return [(name, write_descr(kind), *map(tuple, shape)) for name, kind, *shape in descr]


def as_numpy(view: Any, dtype: object = None, copy: bool | None = None) -> Any:
    if view.__dlpack_device__()[0] == CUDA_DEVICE:
        raise TypeError("use numpy.from_dlpack(view, device='cpu') to copy to the host")
    numpy = import_module("numpy")
    interface = view.__array_interface__
    # NumPy would make fields of a record's padding, under names that may be taken.
    if interface.pop("descr", None):
        raw = types.SimpleNamespace(__array_interface__=interface, view=view)
        view = numpy.asarray(raw).view(view.dtype)
    return numpy.asarray(view, dtype) if copy is None else numpy.array(view, dtype, copy=copy)


def as_arrow(array: Any) -> Any:
    """Axes after the first become lists of a fixed size."""
    arrow = sys.modules["pyarrow"]
    column = arrow.array(array.reshape(-1))
    for extent in reversed(array.shape[1:]):
        column = arrow.FixedSizeListArray.from_arrays(column, extent)
    return column


class ArrayMembers(View if TYPE_CHECKING else object):  # type: ignore[misc]
    """They are copied to `View`."""

    @property
    def shape(self) -> Any:
        return self._interface["shape"]

    @property
    def ndim(self) -> int:
        return len(self.shape)

    @property
    def dtype(self) -> object:
        interface = self._interface
        to_dtype = import_module("numpy.lib.format").descr_to_dtype
        return to_dtype(interface.get("descr", interface["typestr"]))

    def __len__(self) -> Any:
        if not self.shape:
            raise TypeError("a view with no axes has no len()")
        return self.shape[0]

    def __bool__(self) -> bool:
        """Only the bytes-like subclass goes by its length."""
        return type(self) is View or len(self) > 0

    def __getitem__(self, key: object) -> object:
        return as_numpy(self)[key]

    def __setitem__(self, key: object, value: object) -> None:
        as_numpy(self)[key] = value

    def __iter__(self) -> object:
        return iter(as_numpy(self))

    def __array__(self, dtype: object = None, copy: bool | None = None) -> object:
        """NumPy comes here only for device memory, which it would else wrap as one object."""
        return as_numpy(self, dtype, copy)

    def tobytes(self) -> object:
        """A copy of the elements, in C order."""
        if self.__dlpack_device__()[0] == CUDA_DEVICE:
            return import_module("numpy").from_dlpack(self, device="cpu").tobytes()
        return as_numpy(self).tobytes()

    def __arrow_array__(self, type: object = None) -> object:
        column = as_arrow(as_numpy(self))
        return column if type is None else column.cast(type)

    @property
    def __arrow_c_stream__(self) -> Callable[..., object]:
        """polars takes no array but NumPy's own, and this, which it can itself make of one."""
        if "polars" not in sys.modules:
            raise AttributeError("__arrow_c_stream__")

        def export(requested_schema: object = None) -> object:
            return sys.modules["polars"].Series(as_numpy(self)).__arrow_c_stream__(requested_schema)

        return export


for _name, _member in vars(ArrayMembers).items():
    if callable(_member) or isinstance(_member, property):
        setattr(View, _name, _member)
