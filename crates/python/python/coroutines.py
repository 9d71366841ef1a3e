"""Awaitables and async iterables, on an asyncio loop that has a thread of its own.

A `task` comes from Rust, and takes one outcome to JavaScript. Only one thread starts them. asyncio
takes long to import, so that waits for the first use.
"""

import atexit
import collections
import functools
import threading
from collections.abc import AsyncGenerator, Coroutine

LOOPS = []

# Seconds that cancelled coroutines get as the process exits.
EXIT_TIMEOUT = 2


class Loop:
    def __init__(self):
        global asyncio
        import asyncio

        self.loop = asyncio.new_event_loop()
        self.soon = self.loop.call_soon_threadsafe
        # Whether its thread is waiting for a callback.
        self.is_waiting = False
        self.is_stopped = False
        # asyncio holds its tasks only weakly.
        self.tasks = set()
        self.thread = threading.Thread(target=self.serve, name="strided-asyncio", daemon=True)
        self.thread.start()
        atexit.register(self.stop)

    def serve(self):
        THIS_THREAD.loop = self
        asyncio.set_event_loop(self.loop)
        while not self.is_stopped:
            try:
                self.loop.run_forever()
            except BaseException:
                pass  # A task that raises SystemExit stops the loop, and keeps the exception.

    def spawn(self, function, *arguments):
        running = self.loop.create_task(function(*arguments))
        self.tasks.add(running)
        running.add_done_callback(self.tasks.discard)
        return running

    def stop(self):
        self.soon(self.spawn, self.cancel_all)
        self.thread.join(EXIT_TIMEOUT)

    async def cancel_all(self):
        others = asyncio.all_tasks() - {asyncio.current_task()}
        for other in others:
            other.cancel()
        await asyncio.gather(*others, return_exceptions=True)
        await self.loop.shutdown_asyncgens()
        self.is_stopped = True
        self.loop.stop()


def loop_for(is_callbacks):
    """The first loop. But a callback's coroutine avoids a loop that may be waiting for that callback."""
    for loop in LOOPS:
        if not (is_callbacks and loop.is_waiting):
            return loop
    LOOPS.append(Loop())
    return LOOPS[-1]


def discard(awaitable):
    """Spares a coroutine that never starts Python's warning."""
    if isinstance(awaitable, Coroutine):
        awaitable.close()


async def complete(task, awaitable):
    """Gives `task` the outcome, and returns whether that was a value."""
    running = asyncio.current_task()

    def cancel():
        if running is not None:
            task.note_cancelled()
            running.cancel()

    try:
        TASK.set(task)
        if not task.start(functools.partial(running.get_loop().call_soon_threadsafe, cancel)):
            discard(awaitable)
            raise asyncio.CancelledError
        value = await awaitable
    except BaseException as error:
        task.reject(error)
        return False
    else:
        task.resolve(value)
        return True
    finally:
        running = None


def starter_of(awaitable, is_callbacks):
    def start(task):
        loop = loop_for(is_callbacks)
        loop.soon(loop.spawn, complete, task, awaitable)

    return start


class AsyncIteration:
    """Holds an async iterable for JavaScript, which asks for one thing at a time."""

    def __init__(self, iterable, is_callbacks):
        self.iterable, self.is_callbacks, self.reader = iterable, is_callbacks, None

    def started(self):
        if self.reader is None:
            self.reader = Reader(loop_for(self.is_callbacks), self.iterable)
            self.iterable = None
        return self.reader

    def step(self, task):
        reader = self.started()
        reader.loop.soon(reader.ask, task)

    def close(self, task):
        reader = self.started()
        reader.loop.soon(lambda: reader.loop.spawn(complete, task, reader.close()))

    def __del__(self):
        if self.reader is not None:
            self.reader.loop.soon(self.reader.ask, None)


class Reader:
    """Takes every step in one asyncio task, as context variables and cancel scopes require."""

    def __init__(self, loop, iterable):
        self.loop, self.iterable, self.iterator = loop, iterable, None
        # The tasks that want an item. None asks for the end.
        self.wanted = collections.deque()
        self.running = self.wakeup = None

    def ask(self, task):
        self.wanted.append(task)
        if self.running is None:
            self.running = self.loop.spawn(self.read)
            self.running.add_done_callback(self.refuse)
        elif self.running.done():
            self.refuse(self.running)
        elif self.wakeup is not None and not self.wakeup.done():
            self.wakeup.set_result(None)

    def refuse(self, _running):
        """Something has cancelled the task between two items, such as the generator's own timeout."""
        while self.wanted:
            task = self.wanted.popleft()
            if task is not None:
                task.reject(asyncio.CancelledError())

    async def read(self):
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

    async def advance(self):
        if self.iterator is None:
            self.iterator = type(self.iterable).__aiter__(self.iterable)
        try:
            return await type(self.iterator).__anext__(self.iterator)
        except StopAsyncIteration:
            return MISSING

    async def close(self):
        self.ask(None)
        await asyncio.wait([self.running])
        if not self.running.cancelled():
            self.running.result()
