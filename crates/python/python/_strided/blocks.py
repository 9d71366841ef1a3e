"""Python's `with`, for `py.with`."""

from __future__ import annotations

import functools
from typing import Any

from .classes import type_name
from .errors import Frames


class Block:
    """Holds a context manager from `enter` to `leave`."""

    def __init__(self, manager: Any) -> None:
        if not all(hasattr(type(manager), name) for name in ("__enter__", "__exit__")):
            raise TypeError(f"{type_name(manager)!r} object is not a context manager")
        self.manager = manager


def enter(block: Block) -> object:
    return type(block.manager).__enter__(block.manager)


def leave(block: Block, error: BaseException | str | None, frames: Frames | None) -> bool:
    """Returns whether the manager swallowed `error`: None, an exception, or JavaScript's text."""
    if frames is not None:
        frames.restore()
    finish = functools.partial(type(block.manager).__exit__, block.manager)
    if error is None:
        finish(None, None, None)
        return False
    if isinstance(error, str):
        error = RuntimeError(error)
    return bool(finish(type(error), error, error.__traceback__))
