"""Hands awaitables and async iterables to the asyncio loop.

A `Task` takes one outcome to JavaScript. Only one thread starts them.
"""

from __future__ import annotations

from collections.abc import Awaitable, Callable, Coroutine
from typing import TYPE_CHECKING

from ._native import Task

if TYPE_CHECKING:
    from .loop import Loop
    from .reader import Reader

LOOPS: list[Loop] = []


def loop_for(is_callbacks: bool) -> Loop:
    """The first loop. But a callback's coroutine avoids one that may be waiting for it."""
    for loop in LOOPS:
        if not (is_callbacks and loop.is_waiting):
            return loop
    from .loop import Loop

    LOOPS.append(Loop())
    return LOOPS[-1]


def discard(awaitable: object) -> None:
    """Spares a coroutine that never starts Python's warning."""
    if isinstance(awaitable, Coroutine):
        awaitable.close()


def starter_of(awaitable: Awaitable[object], is_callbacks: bool) -> Callable[[Task], None]:
    return lambda task: loop_for(is_callbacks).run(task, awaitable)


class AsyncIteration:
    """Holds an async iterable for JavaScript, which asks for one thing at a time."""

    def __init__(self, iterable: object, is_callbacks: bool) -> None:
        self.iterable, self.is_callbacks = iterable, is_callbacks
        self.reader: Reader | None = None

    def started(self) -> Reader:
        if self.reader is None:
            from .reader import Reader

            self.reader = Reader(loop_for(self.is_callbacks), self.iterable)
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
