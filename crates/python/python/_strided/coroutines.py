"""Hands awaitables and async iterables to the asyncio loop.

A `Task` takes one outcome to JavaScript. Only one thread starts them.
"""

from __future__ import annotations

import functools
from collections.abc import Awaitable, Callable, Coroutine
from typing import TYPE_CHECKING

from ._native import Task

if TYPE_CHECKING:
    from .loop import Loop
    from .reader import Reader


@functools.cache
def the_loop() -> Loop:
    from .loop import Loop

    return Loop()


def discard(awaitable: object) -> None:
    """Spares a coroutine that never starts Python's warning."""
    if isinstance(awaitable, Coroutine):
        awaitable.close()


def starter_of(awaitable: Awaitable[object]) -> Callable[[Task], None]:
    return lambda task: the_loop().run(task, awaitable)


class AsyncIteration:
    """Holds an async iterable for JavaScript, which asks for one thing at a time."""

    def __init__(self, iterable: object) -> None:
        self.iterable = iterable
        self.reader: Reader | None = None

    def started(self) -> Reader:
        if self.reader is None:
            from .reader import Reader

            self.reader = Reader(the_loop(), self.iterable)
            self.iterable = None
        return self.reader

    def step(self, task: Task) -> None:
        reader = self.started()
        reader.loop.soon(reader.ask, task)

    def close(self, task: Task) -> None:
        reader = self.started()
        reader.loop.run(task, reader.close())

    def __del__(self) -> None:
        if self.reader is not None:
            self.reader.loop.soon(self.reader.ask, None)
