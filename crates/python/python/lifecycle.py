"""Makes an interpreter inside Node.js start and end as a stand-alone one does."""

import _io
import atexit
import gc
import os
import signal
import sys

# The first thread to import it is taken for the main one.
import threading  # noqa: F401


def settle_in():
    """Runs once, on Python's main thread."""
    # Where Node has left SIGINT at its default, importing `signal` claims it.
    if signal.getsignal(signal.SIGINT) is signal.default_int_handler:
        signal.signal(signal.SIGINT, signal.SIG_DFL)
    # Keeps print() in step with console.log() when the output is a pipe.
    if sys.stdout is not None:
        sys.stdout.reconfigure(line_buffering=True)
    # Last, so that nothing in the working directory hides an installed package.
    if not getattr(sys.flags, "safe_path", False):
        sys.path.append("")
    import_openssl_apart()
    # Registered before the user's handlers, so it runs after them.
    atexit.register(flush_files)


def import_openssl_apart():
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


def flush_files():
    """Finalising misses the files that other threads and live views keep reachable."""
    for item in gc.get_objects():
        if issubclass(type(item), _io._IOBase):
            try:
                if item.writable():
                    item.flush()
            except Exception:
                pass  # Closed, detached or broken; Python ignores these at exit too.


def run_exit_handlers():
    """Stands in for finalising, when that is not safe."""
    atexit._run_exitfuncs()
