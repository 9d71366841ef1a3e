"""The interface of a module."""

from __future__ import annotations

import sys
from typing import TYPE_CHECKING

from mypy import nodes

from .docstrings import docstring
from .members import is_offered, live_names, member
from .text import OPEN, interface
from .values import PROXY

if TYPE_CHECKING:
    from .declarations import Declarations


def module_doc(
    out: Declarations, module: str, name: str, node: nodes.SymbolNode | None
) -> str | None:
    """The docstring of a name that one of the project's modules may have from another."""
    if node is not None and not isinstance(node, nodes.MypyFile) and out.program.is_own(module):
        module, _, name = node.fullname.rpartition(".")
    return docstring(out.program, module, name)


def write_module(out: Declarations, own: str, module: str) -> str:
    trees, is_own = out.program.trees, out.program.is_own(module)
    tree = trees.get(module)
    live = vars(sys.modules[module]) if module in sys.modules and not is_own else {}
    members = {
        name: symbol.node
        for name, symbol in (tree.names.items() if tree else ())
        if is_own or (not symbol.module_hidden and (symbol.module_public or name in live))
    }
    for name, node in members.items():
        # Such as `from typing import Optional`, which no caller means to use.
        if is_own and node and not out.program.is_declared(node.fullname):
            members[name] = None
    inside = (name.rpartition(".") for name in out.program.wanted if name in trees)
    for package, _, name in inside:
        if package == module and not isinstance(members.get(name), nodes.FuncBase):
            members[name] = trees[f"{package}.{name}"]
    lines = [
        line
        for name, node in sorted(members.items())
        if is_offered(out, module, name)
        for line in member(out, name, node, None, module_doc(out, module, name, node))
    ]
    lines += live_names(out, module, "", set(members))
    if tree and is_own:
        stars = [each for each in tree.imports if isinstance(each, nodes.ImportAll)]
        if "__getattr__" in members or any(not s.relative and s.id not in trees for s in stars):
            lines.append(OPEN)
    doc = docstring(out.program, module)
    return interface(f"export interface {own}", [PROXY], lines, doc)
