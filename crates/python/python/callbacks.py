"""JavaScript's functions as callables, and its promises as awaitables.

`function` is a `JsValue`, from Rust.
"""

import contextvars
import sys
import threading
import weakref

# By the number that JavaScript has given the function.
CALLABLES = weakref.WeakValueDictionary()

# The `Task` of the coroutine that is running, and the `Loop` that a thread runs.
TASK = contextvars.ContextVar("task", default=None)
THIS_THREAD = threading.local()

# `CO_COROUTINE | CO_ASYNC_GENERATOR`
MAY_AWAIT = 0x280

# Seconds between checks that a promise can still settle.
PROMISE_TICK = 0.1


def callable_for(function, number, name):
    known = CALLABLES.get(number)
    if known is not None:
        return known

    def callback(*arguments, **keywords):
        if function.can_call():
            return function.call(arguments, keywords)
        return call_by_event_loop(function, arguments, keywords, sys._getframe().f_back)

    callback.__name__ = callback.__qualname__ = name
    return CALLABLES.setdefault(number, callback)


def call_by_event_loop(function, arguments, keywords, caller):
    if function.is_here() or is_awaiting_call(caller):
        return call_later(function, arguments, keywords)
    loop = getattr(THIS_THREAD, "loop", None)
    if loop is None:
        return function.call_and_wait(arguments, keywords, TASK.get())
    was_waiting = loop.is_waiting
    try:
        loop.is_waiting = True
        return function.call_and_wait(arguments, keywords, TASK.get())
    finally:
        loop.is_waiting = was_waiting


def is_awaiting_call(frame):
    """Whether the frame is at `await f()`, which a plain result would fail."""
    if frame is None or not frame.f_code.co_flags & MAY_AWAIT:
        return False
    from opcode import opname

    following = (opname[code] for code in frame.f_code.co_code[frame.f_lasti + 2 :: 2])
    return next(name for name in following if name != "CACHE") == "GET_AWAITABLE"


def call_later(function, arguments, keywords):
    promise = Promise(function)
    function.call_later(arguments, keywords, promise)
    return promise


class Promise:
    """An outcome that JavaScript gives later. `home` is any object of the thread that gives it."""

    def __init__(self, home):
        from concurrent.futures import Future

        self.home, self.outcome, self.unseen = home, Future(), None
        # From now on, a waiter that is cancelled cannot cancel it for the others.
        self.outcome.set_running_or_notify_cancel()

    def __await__(self):
        return self.wait().__await__()

    async def wait(self):
        import asyncio

        if not self.outcome.done():
            if self.home.is_here():
                raise RuntimeError(
                    "a JavaScript promise cannot settle while its own thread awaits it; "
                    "use py.run() or py.callAsync()"
                )
            patience, settled = self.home.patience(), asyncio.wrap_future(self.outcome)
            while not (await asyncio.wait([settled], timeout=PROMISE_TICK))[0]:
                patience.check()
        value, error = self.outcome.result()
        self.unseen = None
        if error is not None:
            raise error
        return await value if hasattr(type(value), "__await__") else value

    def __del__(self):
        # Python reports it, as Node does a rejection that nobody handles.
        if self.unseen is not None:
            raise self.unseen


def fulfil_promise(promise, value):
    promise.outcome.set_result((value, None))


def reject_promise(promise, thrown, cause):
    promise.unseen = exception_for(thrown, cause)
    promise.outcome.set_result((None, promise.unseen))
