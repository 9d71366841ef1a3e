"""The lines that declare one name of a module or a class."""

from __future__ import annotations

from typing import TYPE_CHECKING

from mypy import nodes, types

from .docstrings import docstring, live_object
from .signatures import callables_of
from .text import ANY, comment, key

if TYPE_CHECKING:
    from .declarations import Declarations


def is_static(node: nodes.SymbolNode | None) -> bool:
    function = node.func if isinstance(node, nodes.Decorator) else node
    return isinstance(function, nodes.FuncBase) and function.is_static


def is_offered(out: Declarations, module: str, name: str) -> bool:
    """Every proxy allows special names, and only the project's own private ones are declared."""
    is_plain = name.isidentifier() and not name.startswith("__")
    return is_plain and (name[0] != "_" or out.program.is_own(module))


def variable(
    out: Declarations, name: str, given: types.Type | None, is_writable: bool
) -> list[str]:
    result = out.values.result(given)
    if not is_writable:
        return [f"readonly {key(name)}: {result};"]
    if result in (ANY, "number", "string", "boolean"):
        return [f"{key(name)}: {result};"]
    argument = out.values.argument(given)
    return [f"get {key(name)}(): {result};", f"set {key(name)}(value: {argument});"]


def data(out: Declarations, name: str, node: nodes.Var, owner: nodes.TypeInfo | None) -> list[str]:
    found = types.get_proper_type(node.type)
    if owner and owner.is_enum and name in owner.enum_members:
        return [f"readonly {key(name)}: {out.values.of_class(owner)};"]
    # A bare `None` only holds a place, and a descriptor gives something else than itout.
    is_hidden = isinstance(found, types.NoneType) or (
        owner and isinstance(found, types.Instance) and found.type.get("__get__")
    )
    is_writable = not (node.is_final or node.is_property)
    return variable(out, name, None if is_hidden else found, is_writable)


def member(
    out: Declarations,
    name: str,
    node: nodes.SymbolNode | None,
    owner: nodes.TypeInfo | None,
    doc: str | None,
) -> list[str]:
    """The lines of one name of a module, or of the class `owner`."""
    target = types.get_proper_type(node.target) if isinstance(node, nodes.TypeAlias) else None
    node = target.type if isinstance(target, types.Instance) else node
    first = node.items[0] if isinstance(node, nodes.OverloadedFuncDef) and node.items else node
    lines = [f"{key(name)}: {ANY};"]
    if isinstance(node, nodes.MypyFile):
        lines = [f"readonly {key(name)}: {out.module(node.fullname)};"]
    elif isinstance(node, nodes.TypeInfo):
        lines = [f"readonly {key(name)}: {out.constructor(node)};"]
    elif isinstance(first, nodes.Decorator) and first.var.is_property:
        getter = callables_of(first.func)[0]
        lines = variable(out, name, getter.ret_type, first.var.is_settable_property)
    elif isinstance(node, nodes.Var) and (owner or not callables_of(node)):
        lines = data(out, name, node, owner)
    elif overloads := callables_of(node):
        is_bound = owner is not None and not is_static(node)
        calls = [key(name) + each for each in out.signatures.of(overloads, is_bound)]
        return [line for call in calls for line in (*comment(doc), call)]
    return comment(doc) + lines


def live_names(out: Declarations, module: str, path: str, known: set[str]) -> list[str]:
    """The names that an installed module or class has, though no source or stub shows them."""
    value = None if out.program.is_own(module) else live_object(module, path)
    return [
        line
        for name in sorted({*(() if value is None else dir(value))} - known)
        if is_offered(out, module, name)
        for line in (
            *comment(docstring(out.program, module, f"{path}.{name}")),
            f"{key(name)}: {ANY};",
        )
    ]
