"""Makes an interpreter inside Node.js start and end as a stand-alone one does."""

import _io
import atexit
import gc
import io
import os
import select
import signal
import sys

# The first thread to import it is taken for the main one.
import threading  # noqa: F401


def configure():
    """Runs once, on Python's main thread."""
    # Where Node has left SIGINT at its default, importing `signal` claims it.
    if signal.getsignal(signal.SIGINT) is signal.default_int_handler:
        signal.signal(signal.SIGINT, signal.SIG_DFL)
    if os.name == "posix":
        leave_signals_to_node()
        let_children_inherit_streams()
        reopen("stdout")
        reopen("stderr")
    # Last, so that nothing in the working directory hides an installed package.
    if not getattr(sys.flags, "safe_path", False):
        sys.path.append("")
    import_openssl_apart()
    # Registered before the user's handlers, so it runs after them.
    atexit.register(flush_files)


class BlockingFile(io.FileIO):
    """Node makes its pipes non-blocking, and Python loses what does not fit into one of those."""

    def write(self, data):
        rest = whole = memoryview(data).cast("B")
        while rest:
            written = super().write(rest)
            if written is None:
                select.select([], [self], [])
            else:
                rest = rest[written:]
        return len(whole)


def reopen(name):
    """Replaces a standard stream. Buffering by lines keeps it in step with console.log()."""
    old = getattr(sys, name)
    if old is None:
        return
    file = BlockingFile(old.fileno(), "w", closefd=False)
    file.name = old.name
    new = io.TextIOWrapper(
        file if old.write_through else io.BufferedWriter(file),
        old.encoding,
        old.errors,
        line_buffering=True,
        write_through=old.write_through,
    )
    new.mode = "w"
    setattr(sys, name, new)
    setattr(sys, f"__{name}__", new)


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
