"""A DLPack producer written with ctypes, which can make any struct and counts its deleter calls."""

import ctypes as c

api = c.pythonapi
api.PyCapsule_New.restype = c.py_object
api.PyCapsule_New.argtypes = [c.c_void_p, c.c_char_p, c.c_void_p]
api.PyCapsule_GetPointer.restype = c.c_void_p
api.PyCapsule_GetPointer.argtypes = [c.py_object, c.c_char_p]

LEGACY, VERSIONED, TABLE = b"dltensor", b"dltensor_versioned", b"dlpack_exchange_api"
Deleter = c.CFUNCTYPE(None, c.c_void_p)


class Tensor(c.Structure):
    _fields_ = [
        ("data", c.c_void_p),
        ("device", c.c_int32 * 2),
        ("ndim", c.c_int32),
        ("code", c.c_uint8),
        ("bits", c.c_uint8),
        ("lanes", c.c_uint16),
        ("shape", c.POINTER(c.c_int64)),
        ("strides", c.POINTER(c.c_int64)),
        ("byte_offset", c.c_uint64),
    ]


class Legacy(c.Structure):
    _fields_ = [("tensor", Tensor), ("context", c.c_void_p), ("deleter", Deleter)]


class Versioned(c.Structure):
    _fields_ = [
        ("version", c.c_uint32 * 2),
        ("context", c.c_void_p),
        ("deleter", Deleter),
        ("flags", c.c_uint64),
        ("tensor", Tensor),
    ]


# Producers with a tensor outstanding. Their callbacks must outlive it.
exported = []


class Producer:
    """Exports float64 0..23, or `data`, as the keywords say. No `version` means the legacy struct."""

    def __init__(self, shape, strides=None, *, data=None, start=0, byte_offset=0, version=(1, 3),
                 device=(1, 0), dtype=(2, 64, 1), flags=0, deleter=True):
        self.memory = (c.c_double * 24)(*range(24))
        self.base = c.addressof(self.memory) if data is None else data
        self.device, self.version, self.flags = tuple(device), version, flags
        self.deleted = 0
        self.calls = []
        self.structs = []
        self.deleter = Deleter(self.count) if deleter else Deleter()
        axes = lambda values: (c.c_int64 * len(values))(*values) if values else None
        self.tensor = Tensor(self.base + start, self.device, len(shape), *dtype, axes(shape),
                             axes(strides), byte_offset)

    def count(self, _):
        self.deleted += 1

    def export(self):
        if self.version:
            struct = Versioned(tuple(self.version), None, self.deleter, self.flags, self.tensor)
        else:
            struct = Legacy(self.tensor, None, self.deleter)
        self.structs.append(struct)
        exported.append(self)
        return c.addressof(struct)

    def __dlpack__(self, **keywords):
        self.calls.append(keywords)
        return api.PyCapsule_New(self.export(), VERSIONED if self.version else LEGACY, None)

    def __dlpack_device__(self):
        self.calls.append("device")
        return self.device


class Old(Producer):
    """From before `max_version`."""

    def __dlpack__(self, stream=None):
        return super().__dlpack__(stream=stream)


Export = c.PYFUNCTYPE(c.c_int, c.py_object, c.POINTER(c.c_void_p))
WorkStream = c.PYFUNCTYPE(c.c_int, c.c_int32, c.c_int32, c.POINTER(c.c_void_p))


class Table(c.Structure):
    _fields_ = [
        ("version", c.c_uint32 * 2),
        ("previous", c.c_void_p),
        ("allocate", c.c_void_p),
        ("export", Export),
        ("import_", c.c_void_p),
        ("borrow", c.c_void_p),
        ("work_stream", WorkStream),
    ]


def with_table(majors=(1,), stream=None):
    """A producer class whose chain of exchange tables has these major versions, newest first."""

    def export(major, producer, out):
        producer.calls.append(f"table {major}")
        out[0] = producer.export()
        return 0

    def work_stream(_type, _id, out):
        out[0] = stream
        return 0

    previous = None
    for major in reversed(majors):
        exporter = Export(lambda producer, out, major=major: export(major, producer, out))
        table = Table((major, 3), previous, None, exporter, None, None, WorkStream(work_stream))
        exported.append(table)
        previous = c.addressof(table)
    capsule = api.PyCapsule_New(previous, TABLE, None)
    return type("Tabled", (Producer,), {"__dlpack_c_exchange_api__": capsule})


def read(capsule):
    """The struct in a capsule, without consuming it."""
    versioned = "versioned" in repr(capsule)
    pointer = api.PyCapsule_GetPointer(capsule, VERSIONED if versioned else LEGACY)
    struct = (Versioned if versioned else Legacy).from_address(pointer)
    tensor = struct.tensor
    return {
        "version": list(struct.version) if versioned else None,
        "flags": struct.flags if versioned else None,
        "data": tensor.data or 0,
        "device": list(tensor.device),
        "strides": tensor.strides[: tensor.ndim],
        "byte_offset": tensor.byte_offset,
    }


class Shown:
    """Has only the attributes given."""

    def __init__(self, **attributes):
        vars(self).update(attributes)
