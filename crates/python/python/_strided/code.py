"""`py.eval`, `py.exec`, and what they tell of the interpreter."""

from __future__ import annotations

import functools
import sys
from types import CodeType


@functools.lru_cache(maxsize=256)
def compiled(source: str, mode: str) -> CodeType:
    if mode == "eval":
        source = source.strip()
    elif source.lstrip("\r\n")[:1] in (" ", "\t"):
        # A template literal is indented like the JavaScript around it.
        import textwrap

        source = textwrap.dedent(source)
    code: CodeType = compile(source, "<string>", mode, dont_inherit=True)
    return code


def evaluate(source: str, variables: dict[str, object]) -> object:
    scope = vars(sys.modules["__main__"])
    # As locals, the variables would be hidden from comprehensions and lambdas.
    return eval(compiled(source, "eval"), {**scope, **variables} if variables else scope)


def execute(source: str, variables: dict[str, object]) -> None:
    code = compiled(source, "exec")
    scope = vars(sys.modules["__main__"])
    scope.update(variables)
    exec(code, scope)


def do_nothing() -> None:
    """Its bytecode raises an exception that another thread has sent."""


VERSION = ".".join(map(str, sys.version_info[:3]))
