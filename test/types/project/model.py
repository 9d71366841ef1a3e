"""A module with one of each thing that has a type."""

from __future__ import annotations

import enum
import functools
from collections.abc import AsyncIterator, Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from datetime import datetime
from pathlib import Path
from typing import Literal, NamedTuple, TypedDict, TypeVar, Union, overload

import numpy as np
from numpy.typing import NDArray
from shop.prices import total as total

RATE = 16000
"""Samples in a second."""

Tree = Union[int, list["Tree"]]
T = TypeVar("T")


class Colour(enum.Enum):
    RED = 1
    BLUE = 2


class Level(enum.IntEnum):
    LOW = 1


class Answer(TypedDict):
    label: str
    score: float


class Hints(TypedDict, total=False):
    top: int


class Point(NamedTuple):
    x: float
    y: float


@dataclass
class Config:
    """How a model is built."""

    name: str
    layers: list[int] = field(default_factory=list)


@dataclass(frozen=True)
class Version:
    major: int


class Base:
    def describe(self) -> str:
        return "base"

    def kind(self) -> int:
        return 1


class Model(Base):
    def __init__(self, config: Config, *, device: Literal["cpu", "cuda"] = "cpu"):
        self.config = config
        self.device = device

    @classmethod
    def load(cls, name: str) -> Model:
        return cls(Config(name))

    @staticmethod
    def double(n: int) -> int:
        return 2 * n

    @property
    def depth(self) -> int:
        return len(self.config.layers)

    def kind(self) -> str:
        return "model"

    def new(self) -> str:
        return "a method"

    def __call__(self, text: str) -> Answer:
        return {"label": text, "score": 0.5}


def name_of(item: Base) -> str:
    return item.describe()


def scale(value: float, by: float = 2.0, *, digits: int | None = None) -> float:
    """Multiplies a value."""
    return value * by if digits is None else round(value * by, digits)


def pick(mode: Literal["min", "max"], /, *values: int, must: bool) -> int | None:
    return {"min": min, "max": max}[mode](values) if must else None


def flags(**given: bool) -> dict[str, bool]:
    return given


def best(hints: Hints) -> list[Answer]:
    return [{"label": "cat", "score": 1.0}] * hints.get("top", 1)


def split(text: str) -> tuple[str, int]:
    return text, len(text)


def corner(colour: Colour) -> Point:
    return Point(colour.value, 0.5)


def join(words: Sequence[str]) -> str:
    return "-".join(words)


def leaves(tree: Tree) -> int:
    return sum(map(leaves, tree)) if isinstance(tree, list) else 1


def first(items: list[T]) -> T:
    return items[0]


def apply(step: Callable[[int], str]) -> str:
    return step(7)


def year_of(moment: datetime) -> int:
    return moment.year


def here() -> Path:
    return Path(__file__)


def halve(values: NDArray[np.float32]) -> NDArray[np.float32]:
    return np.asarray(values) / 2


def mean(values: np.ndarray) -> np.float32:
    return np.asarray(values).mean()


def untyped(a, b=1):
    return a + b


@overload
def twice(value: int) -> int: ...
@overload
def twice(value: str) -> str: ...
def twice(value):
    return 2 * value


@functools.cache
def cached(n: int) -> str:
    return str(n)


@contextmanager
def opened() -> Iterator[str]:
    yield "inside"


async def fetch(key: str) -> int:
    return len(key)


def count(stop: int) -> Iterator[int]:
    yield from range(stop)


async def words() -> AsyncIterator[str]:
    yield "a"


def größe(function: int, default: str = "", this: int = 0) -> int:
    """Ends a comment */ export const broken: number = 'text'; /* \u2028 @internal \x1b[31m"""
    return function


def odd(value: Literal["'\"`${x}\\\n*/"]) -> int:
    return len(value)
