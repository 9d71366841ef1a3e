"""JavaScript's functions as callables."""

from __future__ import annotations

import sys
import types
import weakref
from collections.abc import Callable

from ._native import MISSING, JsValue, call_and_wait, call_later, call_now
from .promises import Promise

# By the number that JavaScript has given the function.
CALLABLES: weakref.WeakValueDictionary[int, Callable[..., object]] = weakref.WeakValueDictionary()


def callable_for(
    function: JsValue, number: int, name: str, is_async: bool
) -> Callable[..., object]:
    known = CALLABLES.get(number)
    if known is not None:
        return known
    callback = new_callable(function, is_async)
    callback.__name__ = callback.__qualname__ = name
    return CALLABLES.setdefault(number, callback)


def new_callable(function: JsValue, is_async: bool) -> Callable[..., object]:
    """`is_async` says that the function is sure to return a promise."""

    def callback(*arguments: object, **keywords: object) -> object:
        result = call_now(function, arguments, keywords)
        if result is not MISSING:
            return result
        is_on_loop = runs_asyncio()
        # Its own thread comes here under a deleter, and cannot wait. A loop need not.
        if function.is_here() or (is_on_loop and is_async):
            promise = Promise(function)
            call_later(function, arguments, keywords, promise)
            return promise
        return call_and_wait(function, arguments, keywords, is_on_loop)

    return callback


def runs_asyncio() -> bool:
    """Whether this thread is running an asyncio loop."""
    running_loop = getattr(sys.modules.get("asyncio.events"), "_get_running_loop", None)
    return running_loop is not None and running_loop() is not None


class CallableInContext:
    """A function as it was passed inside an `AsyncLocalStorage`. It equals the plain callable."""

    def __init__(self, plain: Callable[..., object], function: JsValue, is_async: bool) -> None:
        self._plain = plain
        # `inspect.signature` follows this name.
        self.__wrapped__ = new_callable(function, is_async)
        self.__name__ = self.__qualname__ = plain.__name__

    def __call__(self, /, *arguments: object, **keywords: object) -> object:
        return self.__wrapped__(*arguments, **keywords)

    def __get__(self, instance: object, _owner: object = None) -> Callable[..., object]:
        """On a class it becomes a method, as a function does."""
        return self if instance is None else types.MethodType(self, instance)

    def __eq__(self, other: object) -> bool:
        return self._plain is (other._plain if isinstance(other, CallableInContext) else other)

    def __hash__(self) -> int:
        return hash(self._plain)

    def __repr__(self) -> str:
        return repr(self._plain)

    def __deepcopy__(self, _memo: object) -> CallableInContext:
        """A function is not copied either."""
        return self
