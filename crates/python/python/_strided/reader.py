"""Reads an async iterable on the asyncio loop. It is imported at its first use."""

from __future__ import annotations

import asyncio
import collections
from collections.abc import AsyncGenerator
from typing import Any

from ._native import MISSING, Task
from .loop import Loop, complete


class Reader:
    """Takes every step in one asyncio task, as context variables and cancel scopes require."""

    def __init__(self, loop: Loop, iterable: Any) -> None:
        self.loop, self.iterable = loop, iterable
        self.iterator: Any = None
        # The tasks that want an item. None asks for the end.
        self.wanted: collections.deque[Task | None] = collections.deque()
        self.running: asyncio.Task[object] | None = None
        self.wakeup: asyncio.Future[None] | None = None

    def ask(self, task: Task | None) -> asyncio.Task[object]:
        self.wanted.append(task)
        if self.running is None:
            self.running = self.loop.spawn(self.read)
            self.running.add_done_callback(self.refuse)
        elif self.running.done():
            self.refuse(self.running)
        elif self.wakeup is not None and not self.wakeup.done():
            self.wakeup.set_result(None)
        return self.running

    def refuse(self, _running: object) -> None:
        """Something has cancelled the task between two items, such as the generator's timeout."""
        while self.wanted:
            task = self.wanted.popleft()
            if task is not None:
                task.reject(asyncio.CancelledError())

    async def read(self) -> None:
        try:
            while True:
                if not self.wanted:
                    self.wakeup = self.loop.loop.create_future()
                    await self.wakeup
                task = self.wanted.popleft()
                if task is None or not await complete(task, self.advance()):
                    return
        finally:
            iterator = self.iterable if self.iterator is None else self.iterator
            self.iterable = self.iterator = None
            if isinstance(iterator, AsyncGenerator):
                await iterator.aclose()

    async def advance(self) -> object:
        if self.iterator is None:
            self.iterator = type(self.iterable).__aiter__(self.iterable)
        try:
            return await type(self.iterator).__anext__(self.iterator)
        except StopAsyncIteration:
            return MISSING

    async def close(self) -> None:
        running = self.ask(None)
        await asyncio.wait([running])
        if not running.cancelled():
            running.result()
