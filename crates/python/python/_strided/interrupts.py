"""Stops a thread that is inside the standard library's locking code, as it leaves that code.

An exception at any bytecode could land between taking a lock and the `try` that gives it back. And
a loop over a queue or a logger spends nearly all its time there, so trying again would never do.

Only the thread itself can start to watch its calls, by `sys.setprofile`. So the frame that it is in
is given an object, whose finalizer the thread runs as it ends that frame.
"""

from __future__ import annotations

import sys
import threading
from types import FrameType
from typing import Any

from ._native import Interrupt, is_locking

WAIT = threading.Condition.wait.__code__


def is_safe(frame: FrameType, event: str) -> bool:
    """Whether an exception now is one that the caller of this frame must expect anyway."""
    if event == "call":
        return frame.f_code is WAIT
    name = frame.f_code.co_name
    has_taken_lock = name == "__enter__" or "acquire" in name
    is_leaving = event == "return" and is_locking(frame) and not is_locking(frame.f_back)
    return is_leaving and not has_taken_lock and frame.f_globals is not globals()


class Watcher:
    """Starts to watch the thread's calls, once that thread has dropped it."""

    def __init__(self, interrupt: Interrupt) -> None:
        self.interrupt = interrupt

    def __call__(self, *_: object) -> None:
        """It lies where a debugger keeps its trace function, so it may be called as one."""

    def __del__(self) -> None:
        interrupt = self.interrupt

        def on_event(frame: FrameType, event: str, _argument: object) -> None:
            if not interrupt.is_wanted():
                sys.setprofile(None)
            elif is_safe(frame, event):
                interrupt.raise_here(frame)

        if threading.get_ident() == interrupt.thread and interrupt.is_wanted():
            sys.setprofile(on_event)


def watch(interrupt: Interrupt) -> bool:
    """Leaves a `Watcher` in the thread's innermost frame, and returns whether that has one."""
    frame = sys._current_frames().get(interrupt.thread)
    if frame is None or frame.f_globals is globals():
        return False
    if frame.f_trace is None:
        frame.f_trace = Watcher(interrupt)
    return isinstance(frame.f_trace, Watcher)


def wait_of(thread: int) -> tuple[Any, Any]:
    """The condition and the lock on which the thread waits for a queue, an event or the like."""
    frame = sys._current_frames().get(thread)
    if frame is None or frame.f_code is not WAIT or not is_locking(frame.f_back):
        return None, None
    return frame.f_locals.get("self"), frame.f_locals.get("waiter")


def raise_on_leaving(interrupt: Interrupt) -> None:
    """Has the thread raise as it leaves the locking code, and wakes it if it waits in there."""
    condition, waiter = wait_of(interrupt.thread)
    if condition is None or not condition.acquire(False):
        watch(interrupt)
        return
    # With the condition held, nobody can notify it, and the thread cannot leave its wait.
    try:
        waiters = condition._waiters
        if watch(interrupt) and waiter in waiters:
            waiters.remove(waiter)
            waiter.release()
    finally:
        condition.release()
