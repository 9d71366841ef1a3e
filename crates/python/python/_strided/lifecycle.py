"""Makes an interpreter inside Node.js start and end as a stand-alone one does."""

from __future__ import annotations

import atexit
import io
import os
import signal
import sys

# The first thread to import it is taken for the main one.
import threading  # noqa: F401
from typing import NoReturn

from . import streams


def configure() -> None:
    """Runs once, on Python's main thread."""
    # Where Node has left SIGINT at its default, importing `signal` claims it.
    if signal.getsignal(signal.SIGINT) is signal.default_int_handler:
        signal.signal(signal.SIGINT, signal.SIG_DFL)
    if os.name == "posix":
        from .signals import leave_signals_to_node

        leave_signals_to_node()
        streams.let_children_inherit()
        streams.reopen("stdout")
        streams.reopen("stderr")
    else:
        configure_for_windows()
    # Last, so that nothing in the working directory hides an installed package.
    if not getattr(sys.flags, "safe_path", False):
        sys.path.append("")
    import_openssl_apart()
    # Registered before the user's handlers, so it runs after them.
    atexit.register(streams.flush_files)


def configure_for_windows() -> None:
    if isinstance(sys.stdout, io.TextIOWrapper):
        # This keeps it in step with console.log().
        sys.stdout.reconfigure(line_buffering=True)
    base = os.path.join(sys.base_prefix, "python.exe")
    if sys.version_info < (3, 11) and os.path.exists(base):
        # A virtual environment's executable only launches this one, and a child of
        # multiprocessing that is started through it waits for ever.
        vars(sys)["_base_executable"] = base


def import_openssl_apart() -> None:
    """Node exports its own OpenSSL, and these crash if they bind to it instead of to theirs."""
    if not hasattr(os, "RTLD_DEEPBIND"):
        return
    flags = sys.getdlopenflags()
    sys.setdlopenflags(flags | os.RTLD_DEEPBIND)
    try:
        for name in ("_hashlib", "_ssl"):
            try:
                __import__(name)
            except ImportError:
                pass  # Python may be built without them.
    finally:
        sys.setdlopenflags(flags)


def run_exit_handlers() -> None:
    """Stands in for finalising, when that is not safe."""
    atexit._run_exitfuncs()


def end_child(error: BaseException | None) -> NoReturn:
    """Exits a forked child as a script's end would, but without the parent's exit handlers."""
    status = error.code if isinstance(error, SystemExit) else int(error is not None)
    if error is not None and not isinstance(error, SystemExit):
        sys.excepthook(type(error), error, error.__traceback__)
    if status is not None and not isinstance(status, int):
        print(status, file=sys.stderr)
        status = 1
    for stream in filter(None, (sys.stdout, sys.stderr)):
        stream.flush()
    os._exit(status or 0)
