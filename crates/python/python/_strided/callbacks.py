"""JavaScript's functions as callables."""

from __future__ import annotations

import contextvars
import sys
import threading
import weakref
from collections.abc import Callable
from types import FrameType

from ._native import JsValue, Task, call_and_wait, call_later, call_now
from .promises import Promise

# By the number that JavaScript has given the function.
CALLABLES: weakref.WeakValueDictionary[int, Callable[..., object]] = weakref.WeakValueDictionary()

# The `Task` of the coroutine that is running, and the `Loop` that a thread runs.
TASK: contextvars.ContextVar[Task | None] = contextvars.ContextVar("task", default=None)
THIS_THREAD = threading.local()

# `CO_COROUTINE | CO_ASYNC_GENERATOR`
MAY_AWAIT = 0x280


def callable_for(function: JsValue, number: int, name: str) -> Callable[..., object]:
    known = CALLABLES.get(number)
    if known is not None:
        return known

    def callback(*arguments: object, **keywords: object) -> object:
        if function.can_call():
            return call_now(function, arguments, keywords)
        return call_by_event_loop(function, arguments, keywords, sys._getframe().f_back)

    callback.__name__ = callback.__qualname__ = name
    return CALLABLES.setdefault(number, callback)


def call_by_event_loop(
    function: JsValue,
    arguments: tuple[object, ...],
    keywords: dict[str, object],
    caller: FrameType | None,
) -> object:
    if function.is_here() or is_awaiting_call(caller):
        return promise_of(function, arguments, keywords)
    loop = getattr(THIS_THREAD, "loop", None)
    if loop is None:
        return call_and_wait(function, arguments, keywords, TASK.get())
    was_waiting = loop.is_waiting
    try:
        loop.is_waiting = True
        return call_and_wait(function, arguments, keywords, TASK.get())
    finally:
        loop.is_waiting = was_waiting


def is_awaiting_call(frame: FrameType | None) -> bool:
    """Whether the frame is at `await f()`, which a plain result would fail."""
    if frame is None or not frame.f_code.co_flags & MAY_AWAIT:
        return False
    from opcode import opname

    following = (opname[code] for code in frame.f_code.co_code[frame.f_lasti + 2 :: 2])
    return next(name for name in following if name != "CACHE") == "GET_AWAITABLE"


def promise_of(
    function: JsValue, arguments: tuple[object, ...], keywords: dict[str, object]
) -> Promise:
    promise = Promise(function)
    call_later(function, arguments, keywords, promise)
    return promise
