"""An asyncio loop that has a thread of its own.

asyncio takes long to import, so this module is imported at its first use.
"""

from __future__ import annotations

import asyncio
import atexit
import functools
import threading
from collections.abc import Awaitable, Callable, Coroutine
from typing import Any

from ._native import Task

# Seconds that cancelled coroutines get as the process exits.
EXIT_TIMEOUT = 2


class Loop:
    def __init__(self) -> None:
        self.loop = asyncio.new_event_loop()
        self.soon = self.loop.call_soon_threadsafe
        self.is_stopped = False
        # asyncio holds its tasks only weakly.
        self.tasks: set[asyncio.Task[object]] = set()
        self.thread = threading.Thread(target=self.serve, name="strided-asyncio", daemon=True)
        self.thread.start()
        atexit.register(self.stop)

    def serve(self) -> None:
        asyncio.set_event_loop(self.loop)
        while not self.is_stopped:
            try:
                self.loop.run_forever()
            except BaseException:
                pass  # A task that raises SystemExit stops the loop, and keeps the exception.

    def spawn(
        self, function: Callable[..., Coroutine[Any, Any, object]], *arguments: object
    ) -> asyncio.Task[object]:
        running = self.loop.create_task(function(*arguments))
        self.tasks.add(running)
        running.add_done_callback(self.tasks.discard)
        return running

    def run(self, task: Task, awaitable: Awaitable[object]) -> None:
        """Gives `task` the outcome, later. It is for other threads."""
        self.soon(self.spawn, complete, task, awaitable)

    def stop(self) -> None:
        self.soon(self.spawn, self.cancel_all)
        self.thread.join(EXIT_TIMEOUT)

    async def cancel_all(self) -> None:
        others = asyncio.all_tasks() - {asyncio.current_task()}
        for other in others:
            other.cancel()
        await asyncio.gather(*others, return_exceptions=True)
        await self.loop.shutdown_asyncgens()
        self.is_stopped = True
        self.loop.stop()


async def complete(task: Task, awaitable: Awaitable[object]) -> bool:
    """Gives `task` the outcome, and returns whether that was a value."""
    running = asyncio.current_task()

    def cancel() -> None:
        if running is not None:
            running.cancel()

    try:
        soon = asyncio.get_running_loop().call_soon_threadsafe
        if not task.start(functools.partial(soon, cancel)):
            # This spares a coroutine that never starts Python's warning.
            if isinstance(awaitable, Coroutine):
                awaitable.close()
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
