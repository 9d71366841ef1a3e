"""Exceptions on their way to JavaScript, and JavaScript's errors as exceptions."""

from __future__ import annotations

import sys
from typing import NoReturn

from ._native import PROTOCOL_CODE, PYTHON_CODE, JsValue
from .classes import derives, type_name
from .display import clipped
from .modules import missing_package

# In an exception's own dict: what the callback threw that raised it.
THROWN = "__strided_thrown__"

# Those whose frames lie between JavaScript and the user's code.
OUTER_PACKAGES = (__package__, "importlib")


class Refusal(Exception):
    """Becomes a plain StridedError."""

    def __init__(self, message: str, code: str = PROTOCOL_CODE) -> None:
        super().__init__(message)
        self.code = code


class JavaScriptError(RuntimeError):
    """What a JavaScript callback threw."""

    __module__ = "strided"


class Aborted(BaseException):
    """Stops a call whose signal has aborted. `except Exception` lets it pass."""

    __module__ = "strided"


def exception_for(thrown: JsValue, cause: BaseException | str) -> BaseException:
    """`cause` is the exception behind a PythonError, or the text of any other error."""
    error = JavaScriptError(cause) if isinstance(cause, str) else cause
    vars(error)[THROWN] = thrown
    return error


def throw(thrown: JsValue, cause: BaseException | str) -> NoReturn:
    raise exception_for(thrown, cause)


def chain_of(error: BaseException | None) -> dict[int, BaseException]:
    """An exception, and all that it links to, by identity."""
    found: dict[int, BaseException] = {}
    waiting = [error]
    while waiting:
        link = waiting.pop()
        if isinstance(link, BaseException) and id(link) not in found:
            found[id(link)] = link
            waiting += (link.__cause__, link.__context__)
            if derives(type(link), "builtins", "BaseExceptionGroup"):
                waiting += link.exceptions  # type: ignore[attr-defined]
    return found


class Frames:
    """Takes an exception's tracebacks, which would else hold every variable of its frames."""

    def __init__(self, error: BaseException) -> None:
        being_handled = chain_of(sys.exc_info()[1])
        links = [link for key, link in chain_of(error).items() if key not in being_handled]
        self.taken = [(link, link.__traceback__) for link in links]
        for link in links:
            link.with_traceback(None)

    def restore(self) -> None:
        for link, frames in self.taken:
            link.with_traceback(frames)


def describe_error(error: BaseException) -> tuple[object, ...]:
    """What follows the tag of a failure."""
    if isinstance(error, Refusal):
        return error.code, None, str(error)
    import traceback

    # The traceback starts where the user's code does.
    frames = error.__traceback__
    while frames is not None and frames.tb_frame.f_globals.get("__package__") in OUTER_PACKAGES:
        frames = frames.tb_next
    try:
        message = clipped(str(error))
    except Exception:
        message = "<str() failed>"
    trace = clipped("".join(traceback.format_exception(type(error), error, frames)))
    thrown = vars(error).get(THROWN)
    missing = missing_package(error)
    return PYTHON_CODE, type_name(error), message, trace, error, Frames(error), thrown, missing
