"""A Python type as TypeScript sees it: what a result is, and what an argument may be."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from typing import Protocol

from mypy import types
from mypy.nodes import ARG_POS, TypeAlias, TypeInfo

from .text import ANY, ARGUMENT, literal, union

OBJECT, PROXY = "$.PyObject", "$.PyProxy"

# What a class, or a subclass, comes out as, and what may go in for it. The first that fits counts.
PRIMITIVES = {
    "builtins.bool": ("boolean", ["boolean"]),
    "builtins.int": ("number", ["number", "bigint"]),
    "builtins.float": ("number", ["$.PyNumber"]),
    "builtins.str": ("string", ["string"]),
    "numpy.bool": ("boolean", ["boolean"]),
    "numpy.bool_": ("boolean", ["boolean"]),
    "numpy.integer": ("number", ["number", "bigint"]),
    "numpy.floating": ("number", ["$.PyNumber"]),
}

# Some of their instances are primitives, and some are not.
MIXED = {"builtins.object", "builtins.complex", "numpy.generic", "numpy.inexact", "numpy.number"}

LISTS = {"builtins.list", "builtins.tuple", "typing.MutableSequence", "typing.Sequence"}
SETS = {"builtins.frozenset", "builtins.set", "typing.AbstractSet", "typing.MutableSet"}
COLLECTIONS = {"typing.Collection", "typing.Iterable"}
ITERATORS = {"typing.Generator", "typing.Iterator", "collections.deque"}
ASYNC_ITERABLES = {"typing.AsyncGenerator", "typing.AsyncIterable", "typing.AsyncIterator"}
DICTS = {"builtins.dict", "typing.Mapping", "typing.MutableMapping"}
DICTS |= {"collections.OrderedDict", "collections.defaultdict"}

# What JavaScript has of its own for an argument of these classes.
ARGUMENTS = {
    "builtins.bytes": ["Uint8Array"],
    "builtins.bytearray": ["Uint8Array"],
    "builtins.memoryview": ["Uint8Array"],
    "builtins.slice": ["$.Slice"],
    "datetime.date": ["Date"],
    "datetime.datetime": ["Date"],
    "os.PathLike": [],
}

ARRAY_PROTOCOLS = ("__dlpack__", "__array_interface__", "__cuda_array_interface__", "__array__")


def is_array(info: TypeInfo) -> bool:
    return any(info.get(name) for name in ARRAY_PROTOCOLS)


def primitive_of(info: TypeInfo) -> tuple[str, list[str]] | None:
    return next((each for name, each in PRIMITIVES.items() if info.has_base(name)), None)


def literal_of(given: types.LiteralType) -> str | None:
    is_exact = not isinstance(given.value, int) or abs(given.value) < 2**53
    is_plain = given.fallback.type.fullname in PRIMITIVES
    return literal(given.value) if is_plain and is_exact else None


class Names(Protocol):
    """Declares what needs a name of its own, and gives that name."""

    def is_declared(self, info: TypeInfo) -> bool: ...
    def instance(self, info: TypeInfo) -> str: ...
    def constructor(self, info: TypeInfo) -> str: ...
    def typed_dict(self, given: types.TypedDictType, is_result: bool) -> str: ...


class Values:
    def __init__(self, names: Names) -> None:
        self.names = names
        self.open_aliases: list[TypeAlias | None] = []
        # The class that `Self` means.
        self.receiver: TypeInfo | None = None

    def result(self, given: types.Type | None) -> str:
        return union(self.members(given, self.results, ANY))

    def argument(self, given: types.Type | None) -> str:
        return union(self.members(given, self.arguments, ARGUMENT))

    def members(
        self,
        given: types.Type | None,
        translate: Callable[[types.ProperType], list[str] | None],
        otherwise: str,
    ) -> Iterator[str]:
        """The members of a union, with aliases looked through, and cut short if they recur."""
        if isinstance(given, types.TypeAliasType) and given.alias not in self.open_aliases:
            self.open_aliases.append(given.alias)
            yield from self.members(types.get_proper_type(given), translate, otherwise)
            self.open_aliases.pop()
        elif not isinstance(given, types.ProperType):
            yield otherwise
        elif isinstance(given, types.UnionType):
            for item in given.items:
                yield from self.members(item, translate, otherwise)
        else:
            yield from translate(given) or [otherwise]

    def results(self, given: types.ProperType) -> list[str] | None:
        if isinstance(given, types.NoneType):
            return ["null"]
        if isinstance(given, types.LiteralType):
            return [literal_of(given) or self.result(given.fallback)]
        if isinstance(given, types.TypedDictType):
            return [self.names.typed_dict(given, True)]
        if isinstance(given, types.TupleType):
            if given.partial_fallback.type.fullname != "builtins.tuple":
                return self.results(given.partial_fallback)
            if any(isinstance(item, types.UnpackType) for item in given.items):
                return ["$.PyList<any>"]
            return [f"$.PyTuple<[{', '.join(map(self.result, given.items))}]>"]
        if isinstance(given, types.TypeVarType):
            bound = types.get_proper_type(given.upper_bound)
            if given.id.is_self() and self.receiver:
                return [self.of_class(self.receiver)]
            # Any other bound could hide the members of what is really given back.
            is_plain = isinstance(bound, types.Instance) and bound.type.fullname == "numpy.ndarray"
            return self.results(bound) if is_plain else None
        if isinstance(given, types.FunctionLike):
            return [OBJECT]
        return [self.instance_result(given)] if isinstance(given, types.Instance) else None

    def instance_result(self, given: types.Instance) -> str:
        name = given.type.fullname
        if name in LISTS:
            return f"$.PyList<{self.result(given.args[0])}>"
        if name in SETS | COLLECTIONS | ITERATORS:
            return f"$.PyIterable<{self.result(given.args[0])}>"
        if name in ASYNC_ITERABLES:
            return f"$.PyAsyncIterable<{self.result(given.args[0])}>"
        if name in DICTS:
            return f"$.PyDict<{self.result(given.args[0])}, {self.result(given.args[1])}>"
        if name == "typing.Coroutine":
            return f"$.PyCoroutine<{self.result(given.args[2])}>"
        return self.of_class(given.type)

    def of_class(self, info: TypeInfo) -> str:
        """What an instance of this class comes out as."""
        if primitive := primitive_of(info):
            return primitive[0]
        if info.fullname in MIXED or info.module_name == "numbers":
            return ANY
        if self.names.is_declared(info):
            return self.names.instance(info)
        return ANY if info.is_protocol else OBJECT

    def arguments(self, given: types.ProperType) -> list[str] | None:
        if isinstance(given, types.NoneType):
            return ["null", "undefined"]
        if isinstance(given, types.LiteralType):
            return [literal_of(given) or self.argument(given.fallback)]
        if isinstance(given, types.TypedDictType):
            return [self.names.typed_dict(given, False), self.result(given), OBJECT]
        if isinstance(given, types.TupleType):
            if given.partial_fallback.type.fullname != "builtins.tuple":
                return self.arguments(given.partial_fallback)
            if any(isinstance(item, types.UnpackType) for item in given.items):
                return None
            return [f"readonly [{', '.join(map(self.argument, given.items))}]", PROXY]
        if isinstance(given, types.TypeVarType):
            return [self.argument(each) for each in given.values or [given.upper_bound]]
        if isinstance(given, types.CallableType):
            return [self.callback(given), PROXY]
        if isinstance(given, types.TypeType):
            return [PROXY]
        return self.instance_arguments(given) if isinstance(given, types.Instance) else None

    def callback(self, given: types.CallableType) -> str:
        """Python passes it results, and takes what it gives as an argument."""
        parameters = "...args: any[]"
        if all(kind == ARG_POS for kind in given.arg_kinds):
            results = map(self.result, given.arg_types)
            parameters = ", ".join(f"arg{at}: {each}" for at, each in enumerate(results))
        wanted = types.get_proper_type(given.ret_type)
        if isinstance(wanted, types.Instance) and wanted.type.has_base("typing.Awaitable"):
            return f"(({parameters}) => PromiseLike<unknown>)"
        gives = self.argument(wanted)
        is_free = gives in (ARGUMENT, "null | undefined")
        return f"(({parameters}) => {'unknown' if is_free else f'{gives} | PromiseLike<{gives}>'})"

    def instance_arguments(self, given: types.Instance) -> list[str] | None:
        info, name = given.type, given.type.fullname
        if primitive := primitive_of(info):
            return primitive[1]
        if name in LISTS | SETS | COLLECTIONS:
            item = self.argument(given.args[0])
            own = [] if name in SETS else [f"ReadonlyArray<{item}>"]
            own += [] if name in LISTS else [f"ReadonlySet<{item}>"]
            return [*own, f"({PROXY} & Iterable<{item}>)"]
        if name in DICTS:
            keys, values = map(self.argument, given.args)
            # An interface does not count as a record, unless that is one of `any`.
            record = f"Readonly<Record<string, {ANY if values == ARGUMENT else values}>>"
            own = [record] if keys in ("string", ARGUMENT) else []
            return [*own, f"ReadonlyMap<{keys}, {values}>", PROXY]
        if name in ARGUMENTS:
            return [*ARGUMENTS[name], PROXY]
        if info.is_protocol or name in MIXED or info.module_name == "numbers":
            return None
        if is_array(info):
            return ["$.TensorLike"]
        if self.names.is_declared(info):
            return [f"$.PyInstance<{literal(name)}>", OBJECT]
        return [PROXY]
