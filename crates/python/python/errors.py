"""Exceptions on their way to JavaScript, and JavaScript's errors as exceptions.

The error codes come from Rust.
"""

import sys

# In an exception's own dict: what the callback threw that raised it.
THROWN = "__strided_thrown__"


class Refusal(Exception):
    """Becomes a plain StridedError."""

    def __init__(self, message, code=PROTOCOL_CODE):
        super().__init__(message)
        self.code = code


class JavaScriptError(RuntimeError):
    """What a JavaScript callback threw."""


class Aborted(BaseException):
    """Stops a call whose signal has aborted. `except Exception` lets it pass."""


def exception_for(thrown, cause):
    """`cause` is the exception behind a PythonError, or the text of any other error."""
    error = JavaScriptError(cause) if isinstance(cause, str) else cause
    vars(error)[THROWN] = thrown
    return error


def throw(thrown, cause):
    raise exception_for(thrown, cause)


def chain_of(error):
    """An exception, and all that it links to, by identity."""
    found, waiting = {}, [error]
    while waiting:
        error = waiting.pop()
        if isinstance(error, BaseException) and id(error) not in found:
            found[id(error)] = error
            waiting += (error.__cause__, error.__context__)
            if derives(type(error), "builtins", "BaseExceptionGroup"):
                waiting += error.exceptions
    return found


class Frames:
    """Takes the tracebacks from an exception, which would else hold every variable of its frames."""

    def __init__(self, error):
        being_handled = chain_of(sys.exc_info()[1])
        links = [link for key, link in chain_of(error).items() if key not in being_handled]
        self.taken = [(link, link.__traceback__) for link in links]
        for link in links:
            link.with_traceback(None)

    def restore(self):
        for link, frames in self.taken:
            link.with_traceback(frames)


def describe_error(error):
    """What follows the tag of a failure."""
    if isinstance(error, Refusal):
        return error.code, None, str(error)
    import traceback

    frames = error.__traceback__
    while frames is not None and frames.tb_frame.f_globals is globals():
        frames = frames.tb_next
    try:
        message = clipped(str(error))
    except Exception:
        message = "<str() failed>"
    trace = clipped("".join(traceback.format_exception(type(error), error, frames)))
    return PYTHON_CODE, type_name(error), message, trace, error, Frames(error), vars(error).get(THROWN)
