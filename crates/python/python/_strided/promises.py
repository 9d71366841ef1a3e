"""JavaScript's promises as awaitables."""

from __future__ import annotations

from collections.abc import Coroutine, Generator
from typing import Any

from ._native import JsValue, Patience
from .errors import exception_for

# Seconds between checks that a promise can still settle.
PROMISE_TICK = 0.1


class Promise(Coroutine[Any, Any, object]):
    """An outcome that JavaScript gives later. `home` is any object of the giving thread.

    It is a coroutine, as `create_task` demands, but can be awaited any number of times.
    """

    def __init__(self, home: JsValue) -> None:
        from concurrent.futures import Future

        self.home = home
        self.outcome: Future[tuple[Any, BaseException | None]] = Future()
        self.unseen: BaseException | None = None
        # The waits under way, by the asyncio task that drives each.
        self.waits: dict[object, Coroutine[Any, Any, object]] = {}
        # From now on, a waiter that is cancelled cannot cancel it for the others.
        self.outcome.set_running_or_notify_cancel()

    def __await__(self) -> Generator[Any, None, object]:
        return self.wait().__await__()

    def send(self, value: object) -> object:
        return self.advance("send", value)

    def throw(self, *error: Any) -> object:
        return self.advance("throw", *error)

    def close(self) -> None:
        """JavaScript's work cannot be stopped, and others may still wait for it."""

    def advance(self, method: str, *arguments: object) -> object:
        import asyncio

        task = asyncio.current_task()
        wait = self.waits.pop(task, None) or self.wait()
        awaited = getattr(wait, method)(*arguments)
        self.waits[task] = wait
        return awaited

    async def wait(self) -> object:
        import asyncio

        if not self.outcome.done():
            if self.home.is_here():
                raise RuntimeError(
                    "a JavaScript promise cannot settle while its own thread awaits it; "
                    "use py.run() or py.callAsync()"
                )
            patience, settled = Patience(self.home), asyncio.wrap_future(self.outcome)
            while not (await asyncio.wait([settled], timeout=PROMISE_TICK))[0]:
                patience.check()
        value, error = self.outcome.result()
        self.unseen = None
        if error is not None:
            raise error
        return await value if hasattr(type(value), "__await__") else value

    def __del__(self) -> None:
        # Python reports it, as Node does a rejection that nobody handles.
        if self.unseen is not None:
            raise self.unseen


def fulfil_promise(promise: Promise, value: object) -> None:
    promise.outcome.set_result((value, None))


def reject_promise(promise: Promise, thrown: JsValue, cause: BaseException | str) -> None:
    promise.unseen = exception_for(thrown, cause)
    promise.outcome.set_result((None, promise.unseen))
