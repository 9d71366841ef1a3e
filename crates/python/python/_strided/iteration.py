"""Python's blocking iterables, for `for…of` and `py.iterate`."""

from __future__ import annotations

from collections.abc import Generator, Iterable, Iterator

from ._native import MISSING


def step(iterator: Iterator[object]) -> object:
    return next(iterator, MISSING)


def is_async_iterable(value: object) -> bool:
    return hasattr(type(value), "__aiter__")


class Iteration:
    """Holds a blocking iterable for `py.iterate`. Its methods run on one thread, in order."""

    def __init__(self, iterable: Iterable[object]) -> None:
        self.iterable = iterable
        self.iterator: Iterator[object] | None = None

    def step(self) -> object:
        if self.iterator is None:
            self.iterator = iter(self.iterable)
        return next(self.iterator, MISSING)

    def close(self) -> None:
        iterator = self.iterable if self.iterator is None else self.iterator
        self.iterable, self.iterator = (), None
        # Not whatever has a close(): a file stays open, as after Python's own `break`.
        if isinstance(iterator, Generator):
            iterator.close()
