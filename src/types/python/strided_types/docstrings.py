"""Finds docstrings: in the source of the project's own modules, and on installed ones' objects."""

from __future__ import annotations

import ast
import functools
import inspect
import os
import re
import sys
from collections.abc import Iterator

from .analysis import Program

# The sections under such headings are megabytes in NumPy and SciPy, so only the text above is kept.
HEADING = re.compile(r"^\w[\w ]*\n-{3,}$", re.MULTILINE)


def in_body(body: list[ast.stmt], prefix: str) -> Iterator[tuple[str, str | None]]:
    for node, after in zip(body, [*body[1:], None]):
        if isinstance(node, (ast.FunctionDef, ast.AsyncFunctionDef, ast.ClassDef)):
            yield prefix + node.name, ast.get_docstring(node)
        if isinstance(node, ast.ClassDef):
            yield from in_body(node.body, f"{prefix}{node.name}.")
        elif isinstance(node, (ast.If, ast.Try)):
            yield from in_body(node.body + node.orelse, prefix)
        elif isinstance(node, (ast.Assign, ast.AnnAssign)) and isinstance(after, ast.Expr):
            target = node.targets[0] if isinstance(node, ast.Assign) else node.target
            text = after.value.value if isinstance(after.value, ast.Constant) else None
            if isinstance(target, ast.Name) and isinstance(text, str):
                yield prefix + target.id, inspect.cleandoc(text)


@functools.cache
def in_source(path: str) -> dict[str, str]:
    """By dotted name, with the module's own under ''. A stub's come before its source's."""
    found = in_source(path[:-1]).copy() if path.endswith(".pyi") else {}
    if os.path.isfile(path):
        with open(path, "rb") as file:
            tree = ast.parse(file.read())
        texts = [("", ast.get_docstring(tree)), *in_body(tree.body, "")]
        found.update((name, text) for name, text in texts if text)
    return found


def live_object(module: str, path: str) -> object:
    """What an imported module has under a dotted name. No code of the module runs."""
    value: object = sys.modules.get(module)
    for name in filter(None, path.split(".")):
        value = None if value is None else inspect.getattr_static(value, name, None)
    return value


def docstring(program: Program, module: str, path: str = "") -> str | None:
    if program.is_own(module):
        return in_source(program.trees[module].path).get(path) if module in program.trees else None
    value = live_object(module, path) if program.is_declared(module) else None
    value = value.__func__ if isinstance(value, (classmethod, staticmethod)) else value
    is_described = callable(value) or inspect.ismodule(value) or inspect.isdatadescriptor(value)
    text = getattr(value, "__doc__", None) if is_described or inspect.isroutine(value) else None
    return HEADING.split(inspect.cleandoc(text))[0] if isinstance(text, str) else None
