"""A function's parameters as the lists of arguments that JavaScript may pass."""

from __future__ import annotations

from collections import defaultdict
from dataclasses import dataclass

from mypy import nodes, types

from .text import ANY, ARGUMENT, key, label, union
from .values import PRIMITIVES, Values

ANY_ARGUMENTS = "unknown[]"


@dataclass
class Parameter:
    name: str | None
    kind: nodes.ArgKind
    type: str


def callables_of(node: nodes.SymbolNode | None) -> list[types.CallableType]:
    """A function's signature, or its overloads. There is none if a decorator hides it."""
    if isinstance(node, nodes.FuncDef) and node.type is None:
        unknown = types.AnyType(types.TypeOfAny.unannotated)
        count = len(node.arg_kinds)
        fallback = types.Instance(node.info, [])
        return [
            types.CallableType([unknown] * count, node.arg_kinds, node.arg_names, unknown, fallback)
        ]
    is_typed = isinstance(node, (nodes.FuncBase, nodes.Decorator, nodes.Var))
    found = types.get_proper_type(getattr(node, "type", None)) if is_typed else None
    if isinstance(node, nodes.Decorator) and isinstance(found, types.Instance):
        is_cached = found.type.fullname == "functools._lru_cache_wrapper"
        return callables_of(node.func) if is_cached else []
    if isinstance(found, types.FunctionLike) and not found.is_type_obj():
        return [each.with_unpacked_kwargs() for each in found.items]
    return []


def keywords_of(named: list[Parameter], others: Parameter | None) -> str:
    members = [f"{key(p.name or '')}{'' if p.kind.is_required() else '?'}: {p.type}" for p in named]
    if others:
        members.append(
            f"[name: string]: {ANY if named or others.type == ARGUMENT else others.type}"
        )
    return f"$.PyKeywords<{{ {'; '.join(members)} }}>"


def argument_lists(parameters: list[Parameter]) -> list[str]:
    """One for each place at which `py.kwargs()` can take over from the positions."""
    placed = [each for each in parameters if each.kind.is_positional()]
    only_named = [each for each in parameters if each.kind.is_named()]
    rest, others = (
        next((each for each in parameters if each.kind == kind), None)
        for kind in (nodes.ARG_STAR, nodes.ARG_STAR2)
    )
    lists = []
    for count in range(len(placed), -1, -1):
        if any(each.name is None and each.kind.is_required() for each in placed[count:]):
            break
        given = [f"{label(each.name or 'arg')}: {each.type}" for each in placed[:count]]
        named = [each for each in placed[count:] if each.name] + only_named
        is_needed = any(each.kind.is_required() for each in named)
        last = [f"keywords: {keywords_of(named, others)}"] if named or others else []
        if rest and count == len(placed):
            given.append(f"...rest: Array<{rest.type}>")
            lists += [given] if last and not is_needed else []
        elif last and not is_needed:
            last = [last[0].replace(":", "?:", 1)]
        lists.append(given + last)
    return [f"[{', '.join(each)}]" for each in lists]


def is_primitive(given: types.Type) -> bool:
    found = types.get_proper_type(given)
    if isinstance(found, types.UnionType):
        return all(map(is_primitive, found.items))
    if isinstance(found, types.Instance):
        return found.type.fullname in PRIMITIVES and found.type.module_name == "builtins"
    return isinstance(found, (types.NoneType, types.LiteralType))


class Signatures:
    def __init__(self, values: Values) -> None:
        self.values = values

    def lists(self, given: types.CallableType, is_bound: bool) -> list[str]:
        parts = list(zip(given.arg_names, given.arg_kinds, given.arg_types))
        if is_bound and parts and parts[0][1].is_positional():
            del parts[0]
        return argument_lists([Parameter(n, kind, self.values.argument(t)) for n, kind, t in parts])

    def all_lists(self, overloads: list[types.CallableType], is_bound: bool) -> str:
        return union(each for given in overloads for each in self.lists(given, is_bound))

    def can_tell_apart(self, overloads: list[types.CallableType]) -> bool:
        """Whether TypeScript picks the overload that Python would, though it sees no dtypes."""
        by_place: dict[object, set[types.Type]] = defaultdict(set)
        for given in overloads:
            for at, (name, each) in enumerate(zip(given.arg_names, given.arg_types)):
                by_place[name if given.arg_kinds[at].is_named() else at].add(each)
        for found in by_place.values():
            others = [each for each in found if not is_primitive(each)]
            if len(others) > 1 or (
                others and len(found) > 1 and self.values.argument(others[0]) == ARGUMENT
            ):
                return False
        return True

    def of(self, overloads: list[types.CallableType], is_bound: bool) -> list[str]:
        """The call signatures. `callAsync` infers from the last, so that one covers them all."""
        results = [self.values.result(given.ret_type) for given in overloads]
        is_one = len(set(results)) == 1
        whole = (
            f"(...args: {self.all_lists(overloads, is_bound)}): {results[0] if is_one else ANY};"
        )
        if is_one or not self.can_tell_apart(overloads):
            return [whole]
        pairs = zip(overloads, results)
        return [*(f"(...args: {union(self.lists(o, is_bound))}): {r};" for o, r in pairs), whole]
