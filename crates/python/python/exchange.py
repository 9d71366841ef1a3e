"""The parts of importing a tensor that are off the hot path.

`address_of` and `keep_tensor` come from Rust, and `Refusal` and `MISSING` from the files before this.
"""

import functools
import re
import sys
import types
import weakref

METHOD_TYPES = (types.MethodType, types.BuiltinMethodType, types.MethodWrapperType)

FUNCTION_TYPES = (types.FunctionType, types.BuiltinFunctionType)
NUMPY_FUNCTION_TYPES = (("numpy", "ufunc"), ("numpy", "_ArrayFunctionDispatcher"))

JAX_PACKAGES = ("jax", "jaxlib")

# By the `struct` module's codes.
BUFFER_KINDS = {
    **dict.fromkeys("bhilqn", "i"),
    **dict.fromkeys("BHILQNPc", "u"),
    **dict.fromkeys("efd", "f"),
    **dict.fromkeys(("Zf", "Zd", "F", "D"), "c"),
    "?": "b",
}
NATIVE_ORDER = "<" if sys.byteorder == "little" else ">"
BUFFER_ORDERS = {"<": "<", ">": ">", "!": ">"}

DESCRIPTOR_TYPES = (types.MethodDescriptorType, types.WrapperDescriptorType)

# Of `type.__flags__`.
HEAP_TYPE, IMMUTABLE_TYPE = 1 << 9, 1 << 8

INTERFACES = {"cuda": "__cuda_array_interface__", "array": "__array_interface__"}


def derives(kind, module, name):
    """Whether `kind` is a subclass of a class that may not have been imported."""
    base = getattr(sys.modules.get(module), name, None)
    return isinstance(base, type) and issubclass(kind, base)


def is_from(kind, packages):
    return any(str(base.__module__).partition(".")[0] in packages for base in kind.__mro__)


def type_info(kind):
    """What Rust remembers about a type."""
    numpy = sys.modules.get("numpy")
    # A subclass that has its own way to export must not be bypassed.
    overrides = ("__dlpack__", "__torch_function__", "__torch_dispatch__")
    table = None
    for base in kind.__mro__:
        if "__dlpack_c_exchange_api__" in vars(base):
            table = base.__dlpack_c_exchange_api__
            break
        if any(name in vars(base) for name in overrides):
            break
    return types.SimpleNamespace(
        table=table,
        dlpack=hasattr(kind, "__dlpack__"),
        numpy=kind is getattr(numpy, "ndarray", None) and numpy.__version__[:2] in ("1.", "2."),
        torch=derives(kind, "torch", "Tensor"),
        masked=derives(kind, "numpy.ma", "MaskedArray"),
        jax=is_from(kind, JAX_PACKAGES),
        cupy=is_from(kind, ["cupy"]),
        # By name, since another installed copy of Strided has classes of its own.
        lent=any((base.__module__, base.__name__) == ("strided", "View") for base in kind.__mro__),
        sized=hasattr(kind, "nbytes"),
        method=issubclass(kind, METHOD_TYPES),
        function=kind in FUNCTION_TYPES or (kind.__module__, kind.__name__) in NUMPY_FUNCTION_TYPES,
        descriptor=issubclass(kind, DESCRIPTOR_TYPES),
        fixed=kind.__dictoffset__ == 0
        and all(base.__flags__ & (HEAP_TYPE | IMMUTABLE_TYPE) != HEAP_TYPE for base in kind.__mro__),
    )


def check(value):
    """Refuses an array whose memory is not the whole truth about its values."""
    if derives(type(value), "numpy.ma", "MaskedArray"):
        raise Refusal("cannot view a masked array; pass its .filled() or its .data")
    if not derives(type(value), "torch", "Tensor"):
        return
    if value.requires_grad:
        raise Refusal("cannot view a tensor that requires grad; call detach() first")
    if value.is_conj():
        raise Refusal("cannot view a lazily conjugated tensor; call resolve_conj() first")
    if value.is_neg():
        raise Refusal("cannot view a lazily negated tensor; call resolve_neg() first")
    if value.is_nested:
        raise Refusal("cannot view a nested tensor; call to_padded_tensor() or unbind() first")
    if value.layout != sys.modules["torch"].strided:
        raise Refusal(f"cannot view a tensor of layout {value.layout}; call to_dense() first")
    if value.numel() and value.data_ptr() == value.storage_offset() * value.element_size():
        raise Refusal("cannot view a tensor that has no memory; pass one that holds real data")


def guard_storage(storage):
    """Makes PyTorch refuse to free the bytes of a CPU storage that cannot hand them to a keeper.

    Only `numpy()` can forbid resizing, and that is for good. Sharing is refused while the result lives.
    """
    torch = sys.modules["torch"]
    if storage.device.type != "cpu" or storage.nbytes() == 0 or storage.is_shared():
        return None
    try:
        torch.empty(0, dtype=torch.uint8, device="cpu").set_(storage).numpy()
    except RuntimeError:
        pass  # NumPy is not installed, or the storage has no memory.
    if not hasattr(storage, "_strided_guards"):
        storage._strided_guards = weakref.WeakSet()
        for name in ("_share_fd_cpu_", "_share_filename_cpu_"):
            setattr(storage, name, functools.partial(share_unless_viewed, weakref.ref(storage), name))
    guard = KeepAlive()
    storage._strided_guards.add(guard)
    return guard


def share_unless_viewed(reference, name):
    storage = reference()
    if storage._strided_guards:
        raise RuntimeError("cannot move a tensor to shared memory while Node.js views it; close() the view, or share it first")
    return getattr(type(storage), name)(storage)


def keep_base_tensor(array):
    """Keeps the bytes of the tensor that a NumPy array was made from, if there is one."""
    while derives(type(array), "numpy", "ndarray"):
        array = array.base
    return keep_tensor(array) if derives(type(array), "torch", "Tensor") else None


def check_strides(array):
    """CuPy's DLPack export rounds a stride down to whole items. This is how NumPy refuses one."""
    for extent, stride in zip(array.shape, array.strides):
        if extent > 1 and stride % array.itemsize:
            raise BufferError(f"DLPack cannot carry a stride of {stride} bytes with items of {array.itemsize}")


def export_dlpack(value, keywords):
    check(value)
    if is_from(type(value), ["cupy"]):
        check_strides(value)
    if is_from(type(value), JAX_PACKAGES) and keywords["stream"] == -1:
        keywords["stream"] = 1
    if keywords["stream"] is not None and value.__dlpack_device__()[0] not in (2, 13):
        keywords["stream"] = None
    try:
        return value.__dlpack__(**keywords)
    except TypeError:
        # Only the version may be dropped silently.
        if keywords.keys() - {"stream", "max_version"}:
            raise
        return value.__dlpack__(stream=keywords["stream"])


def describe_memory(value, protocol):
    """Reads an object by an array interface or the buffer protocol, or gives MISSING.

    Returns the protocol used; an interface whose `data` is an address; a list that keeps the memory
    alive; the true name of the dtype, if the typestr cannot give it; and the address and length of
    the buffer that the array must lie within, if there is one.
    """
    check(value)
    for used in ("cuda", "array"):
        if protocol in (used, "any"):
            interface = getattr(value, INTERFACES[used], None)
            if interface is not None:
                return (used, *describe_interface(value, interface))
    if protocol == "any":
        try:
            memory = memoryview(value)
        except TypeError:
            return describe_memory(array_in(value), "array") if hasattr(type(value), "__array__") else MISSING
        return "array", describe_buffer(memory), KeepAlive(memory), None, None
    return MISSING


def array_in(value):
    """What `__array__` gives, if that is the object's own memory."""
    if derives(type(value), "pyarrow", "ChunkedArray") and value.num_chunks == 1:
        value = value.chunk(0)
    remedy = f"cannot view a {type_name(value)} without a copy; make one with numpy.array()"

    def ask():
        try:
            return value.__array__(copy=False)
        except TypeError:
            return value.__array__()  # Written before NumPy 2, it takes no `copy`.

    try:
        first, second = ask(), ask()
    except (ValueError, RuntimeError) as error:
        raise Refusal(f"{remedy} ({error})") from None
    if not derives(type(first), "numpy", "ndarray"):
        raise Refusal(f"__array__ must give a NumPy array, not {type_name(first)}")
    # Not every library heeds the flag, but two copies cannot have one address.
    if first.size > 0 and first.ctypes.data != second.ctypes.data:
        raise Refusal(remedy)
    return first


class KeepAlive:
    """Keeps objects alive, and crosses to JavaScript by reference whatever they are."""

    def __init__(self, *objects):
        self.objects = objects


def describe_interface(value, interface):
    if not isinstance(interface, dict):
        raise Refusal(f"an array interface must be a dict, not {type(interface).__name__}")
    keys = ("shape", "typestr", "descr", "strides", "version", "stream", "data")
    described = {key: interface[key] for key in keys if key in interface}
    if interface.get("mask") is not None:
        raise Refusal("cannot view an array that has a mask; fill in the masked elements first")
    memory = bounds = None
    data = interface.get("data")
    if not isinstance(data, (tuple, list)):
        memory = memoryview(value if data is None else data)
        if not memory.contiguous:
            raise Refusal("the buffer in an array interface's data must be contiguous")
        bounds = address_of(memory), memory.nbytes
        described["data"] = bounds[0] + interface.get("offset", 0), memory.readonly

    name = None
    dtype = getattr(value, "dtype", None)
    if getattr(getattr(dtype, "type", None), "__module__", None) == "ml_dtypes":
        described["typestr"] = f"|V{dtype.itemsize}"
        described.pop("descr", None)
        name = dtype.name if dtype.isnative else None
    # A NumPy scalar's dict holds the only reference to its memory.
    return described, KeepAlive(value, interface, memory, keep_base_tensor(value)), name, bounds


def describe_buffer(memory):
    layout = memory.format
    if "O" in re.sub(":[^:]*:", "", layout):
        raise Refusal(f"cannot view Python objects (buffer format {layout!r}); convert to numbers")
    kind = BUFFER_KINDS.get(layout.lstrip("@=<>!"), "V")
    order = "|" if kind == "V" or memory.itemsize == 1 else BUFFER_ORDERS.get(layout[0], NATIVE_ORDER)
    return {
        "shape": memory.shape,
        "strides": memory.strides,
        "typestr": f"{order}{kind}{memory.itemsize}",
        "data": (address_of(memory), memory.readonly),
        "version": 3,
    }
