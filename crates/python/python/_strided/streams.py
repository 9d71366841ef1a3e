"""Python's standard streams and open files, in a process that is Node's."""

from __future__ import annotations

import _io
import gc
import io
import os
import select
import sys
from typing import Any


class BlockingFile(io.FileIO):
    """Node makes its pipes non-blocking, and Python loses what does not fit into one of those."""

    def write(self, data: Any) -> int:
        rest = whole = memoryview(data).cast("B")
        while rest:
            written: int | None = super().write(rest)
            if written is None:
                select.select([], [self], [])
            else:
                rest = rest[written:]
        return len(whole)


def reopen(name: str) -> None:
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
    vars(new)["mode"] = "w"
    setattr(sys, name, new)
    setattr(sys, f"__{name}__", new)


def let_children_inherit() -> None:
    """Node closes its standard streams on exec, so a child of Python would start without them."""
    for descriptor in range(3):
        try:
            os.set_inheritable(descriptor, True)
        except OSError:
            pass  # It is closed.


def flush_files() -> None:
    """Finalising misses the files that other threads and live views keep reachable."""
    for item in gc.get_objects():
        if issubclass(type(item), _io._IOBase):
            try:
                if item.writable():
                    item.flush()
            except Exception:
                pass  # Closed, detached or broken; Python ignores these at exit too.
