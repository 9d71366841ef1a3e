"""What the methods of `Python` do, as Python functions."""

import functools
import sys
from builtins import bool, delattr, float, hasattr, iter, setattr, slice, str  # noqa: F401
from collections.abc import Generator
from importlib import import_module  # noqa: F401
from operator import getitem, setitem  # noqa: F401

# Becomes `undefined`.
MISSING = object()

version = "%d.%d.%d" % sys.version_info[:3]
prefix = sys.prefix
base_prefix = sys.base_prefix


@functools.lru_cache(maxsize=256)
def compiled(source, mode):
    if mode == "eval":
        source = source.strip()
    elif source.lstrip("\r\n")[:1] in (" ", "\t"):
        # A template literal is indented like the JavaScript around it.
        import textwrap

        source = textwrap.dedent(source)
    return compile(source, "<string>", mode, dont_inherit=True)


def evaluate(source, variables):
    scope = vars(sys.modules["__main__"])
    # As locals, the variables would be hidden from comprehensions and lambdas.
    return eval(compiled(source, "eval"), {**scope, **variables} if variables else scope)


def execute(source, variables):
    code = compiled(source, "exec")
    scope = vars(sys.modules["__main__"])
    scope.update(variables)
    exec(code, scope)


def step(iterator):
    return next(iterator, MISSING)


def pack(*items):
    return items


class Iteration:
    """Holds a blocking iterable for `py.iterate`. Its methods run on one thread, in order."""

    def __init__(self, iterable):
        self.iterable, self.iterator = iterable, None

    def step(self):
        if self.iterator is None:
            self.iterator = iter(self.iterable)
        return next(self.iterator, MISSING)

    def close(self):
        iterator = self.iterable if self.iterator is None else self.iterator
        self.iterable = self.iterator = None
        # Not whatever has a close(): a file stays open, as after Python's own `break`.
        if isinstance(iterator, Generator):
            iterator.close()


def type_name(value):
    kind = type(value)
    if kind.__module__ in ("builtins", "__main__"):
        return kind.__qualname__
    return f"{kind.__module__}.{kind.__qualname__}"


class Context:
    """Holds a context manager from `enter` to `leave`."""

    def __init__(self, manager):
        if not all(hasattr(type(manager), name) for name in ("__enter__", "__exit__")):
            raise TypeError(f"{type_name(manager)!r} object is not a context manager")
        self.manager = manager


def enter(context):
    return type(context.manager).__enter__(context.manager)


def leave(context, error, frames):
    """Returns whether the manager swallowed `error`: None, an exception, or JavaScript's text."""
    if frames is not None:
        frames.restore()
    finish = functools.partial(type(context.manager).__exit__, context.manager)
    if error is None:
        finish(None, None, None)
        return False
    if isinstance(error, str):
        error = RuntimeError(error)
    return bool(finish(type(error), error, error.__traceback__))
