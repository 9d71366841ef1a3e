"""The interfaces of a class: one for its instances, and one for the class itself."""

from __future__ import annotations

from typing import TYPE_CHECKING

from mypy import nodes, types

from .docstrings import docstring
from .members import is_offered, live_names, member
from .signatures import ANY_ARGUMENTS, callables_of
from .text import ANY, OPEN, comment, interface, key, literal, union
from .values import PROXY, is_array, primitive_of

if TYPE_CHECKING:
    from .declarations import Declarations

# The attributes of a dict, which hide its items.
DICT_NAMES = {*dir(dict), "length"}


def is_on_class(symbol: nodes.SymbolTableNode) -> bool:
    """Whether the class has it with the same type as its instances do."""
    node = symbol.node.func if isinstance(symbol.node, nodes.Decorator) else symbol.node
    if isinstance(node, nodes.FuncBase):
        return node.is_static or node.is_class
    if isinstance(node, nodes.Var):
        return node.has_explicit_value and not symbol.implicit and not node.is_property
    return True


def gives_self(node: nodes.SymbolNode | None) -> bool:
    results = (types.get_proper_type(each.ret_type) for each in callables_of(node))
    return any(isinstance(each, types.TypeVarType) and each.id.is_self() for each in results)


def path_of(node: nodes.TypeInfo) -> str:
    return node.fullname[len(node.module_name) + 1 :]


def offered_in(out: Declarations, info: nodes.TypeInfo) -> list[str]:
    return sorted(name for name in info.names if is_offered(out, info.module_name, name))


def class_member(out: Declarations, name: str, owner: nodes.TypeInfo) -> list[str]:
    doc = docstring(out.program, owner.module_name, f"{path_of(owner)}.{name}")
    return member(out, name, owner.names[name].node, owner, doc)


def write_members(out: Declarations, own: str, info: nodes.TypeInfo) -> str:
    """A class's own members, which its subclasses take as far as they do not override them."""
    out.values.receiver = info
    lines = [line for name in offered_in(out, info) for line in class_member(out, name, info)]
    return interface(f"interface {own}", [], lines)


def members_of(out: Declarations, info: nodes.TypeInfo) -> str:
    return out.named(info.fullname, "$own", lambda own: write_members(out, own, info))


def write_instance(out: Declarations, own: str, info: nodes.TypeInfo) -> str:
    out.values.receiver = info
    classes = union(literal(each.fullname) for each in info.mro if out.is_declared(each))
    bases, lines = [f"$.PyInstance<{classes}>"], []
    seen: set[str] = set()
    for owner in info.mro:
        names = offered_in(out, owner)
        fresh = [name for name in names if name not in seen]
        again = [n for n in fresh if owner is not info and gives_self(owner.names[n].node)]
        lines += [line for name in again for line in class_member(out, name, owner)]
        left_out = [name for name in names if name in seen or name in again]
        if len(left_out) < len(names):
            members, omitted = members_of(out, owner), union(map(literal, left_out))
            bases.append(f"Omit<{members}, {omitted}>" if left_out else members)
        seen.update(names)
    lines += live_names(out, info.module_name, path_of(info), seen)
    bases += ["$.DLPackProducer"] * is_array(info)
    bases += ["$.PySliceable"] * bool(info.get("__getitem__"))
    doc = docstring(out.program, info.module_name, path_of(info))
    return interface(f"export interface {own}", bases, lines + protocols(out, info), doc)


def special(out: Declarations, info: nodes.TypeInfo, name: str) -> list[types.CallableType]:
    symbol = info.get(name)
    return callables_of(symbol.node) if symbol else []


def item_of(out: Declarations, info: nodes.TypeInfo, start: str) -> str:
    """What iterating gives, where `__iter__` or `__aiter__` says so."""
    overloads = special(out, info, start)
    found = types.get_proper_type(overloads[0].ret_type) if len(overloads) == 1 else None
    if isinstance(found, types.Instance) and found.type.module_name == "typing" and found.args:
        return out.values.result(found.args[0])
    return ANY


def protocols(out: Declarations, info: nodes.TypeInfo) -> list[str]:
    """What a proxy makes of the special methods."""
    lines = []
    if calls := special(out, info, "__call__"):
        lines += out.signatures.of(calls, True)
    elif info.get("__call__") or info.fallback_to_any:
        lines.append(f"(...args: {ANY_ARGUMENTS}): {ANY};")
    if info.get("__len__") and not info.get("length"):
        lines.append("readonly length: number;")
    if info.get("__getitem__"):
        items = {out.values.result(each.ret_type) for each in special(out, info, "__getitem__")}
        lines.append(f"[index: number]: {items.pop() if len(items) == 1 else ANY};")
    if info.tuple_type and info.is_named_tuple:
        results = map(out.values.result, info.tuple_type.items)
        lines += [f"readonly {at}: {each};" for at, each in enumerate(results)]
    if info.get("__iter__") or info.get("__getitem__") or info.fallback_to_any:
        lines.append(f"[Symbol.iterator](): Iterator<{item_of(out, info, '__iter__')}>;")
    if info.get("__aiter__"):
        item = item_of(out, info, "__aiter__")
        lines.append(f"[Symbol.asyncIterator](): AsyncIterator<{item}>;")
    if info.fallback_to_any or info.get("__getattr__") or info.has_base("typing.Mapping"):
        lines.append(OPEN)
    return lines


def constructor_arguments(out: Declarations, info: nodes.TypeInfo) -> str:
    makers = (
        owner.names[name].node
        for owner in info.mro[:-1]
        for name in ("__init__", "__new__")
        if name in owner.names
    )
    maker = next(makers, None)
    if info.is_enum or info.typeddict_type or (maker is None and info.fallback_to_any):
        return ANY_ARGUMENTS
    if maker is None:
        return "[]"
    overloads = callables_of(maker)
    return out.signatures.all_lists(overloads, True) if overloads else ANY_ARGUMENTS


def write_class(out: Declarations, own: str, info: nodes.TypeInfo) -> str:
    out.values.receiver = info
    made = ANY if info.typeddict_type else out.values.of_class(info)
    # `new` cannot give a primitive.
    forms = [""] if primitive_of(info) else ["", "new "]
    lines = [f"{form}(...args: {own}$arguments): {made};" for form in forms]
    owners = {name: owner for owner in reversed(info.mro) for name in offered_in(out, owner)}
    for name, owner in sorted(owners.items()):
        is_typed = is_on_class(owner.names[name])
        lines += class_member(out, name, owner) if is_typed else [f"{key(name)}: {ANY};"]
    lines += [OPEN] * info.fallback_to_any
    bases = [PROXY, *[f"Iterable<{made}>"] * info.is_enum]
    arguments = f"type {own}$arguments = {constructor_arguments(out, info)};"
    return f"{arguments}\n{interface(f'export interface {own}', bases, lines)}"


def write_typed_dict(out: Declarations, own: str, info: nodes.TypeInfo, is_result: bool) -> str:
    """A generic one is declared once, with its parameters as `any`."""
    assert info.typeddict_type is not None
    translate = out.values.result if is_result else out.values.argument
    lines = []
    for name, item in info.typeddict_type.items.items():
        if not (is_result and name in DICT_NAMES):
            mark = "" if name in info.typeddict_type.required_keys else "?"
            doc = docstring(out.program, info.module_name, f"{path_of(info)}.{name}")
            lines += [*comment(doc), f"{key(name)}{mark}: {translate(item)};"]
    return interface(f"export interface {own}", ["$.PyMapping<string, any>"] * is_result, lines)
