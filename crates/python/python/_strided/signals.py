"""Signals, in a process that is Node's. It is imported on POSIX only."""

from __future__ import annotations

import _imp
import faulthandler
import functools
import operator
import os
import sys
import threading
from collections.abc import Callable
from typing import Any

from ._native import NodesSignals, is_nodes_signal

# `signal` calls this module for all that it does, and so does whoever has imported from that.
_signal: Any = __import__("_signal")


def leave_signals_to_node() -> None:
    """A handler for one of Node's signals is only noted. It takes effect in a forked child."""
    install, installed = _signal.signal, _signal.getsignal
    noted: dict[int, object] = {}

    @functools.wraps(installed)
    def getsignal(number: int, /) -> object:
        if number in noted:
            return noted[number]
        handler = installed(number)
        # Code that saves a handler puts it back later, which None does not allow.
        return _signal.SIG_DFL if handler is None and is_nodes_signal(number) else handler

    @functools.wraps(install)
    def signal(number: int, handler: object, /) -> object:
        number = operator.index(number)
        previous = getsignal(number)
        if not is_nodes_signal(number):
            install(number, handler)
            noted.pop(number, None)
        elif threading.current_thread() is not threading.main_thread():
            raise ValueError("signal only works in main thread of the main interpreter")
        elif callable(handler) or handler in (_signal.SIG_DFL, _signal.SIG_IGN):
            noted[number] = handler
        else:
            raise TypeError(
                "signal handler must be signal.SIG_IGN, signal.SIG_DFL, or a callable object"
            )
        return previous

    def install_in_child() -> None:
        for number in range(1, _signal.NSIG):
            if number in noted or callable(installed(number)):
                install(number, getsignal(number))
        noted.clear()

    _signal.signal, _signal.getsignal = signal, getsignal
    os.register_at_fork(after_in_child=install_in_child)
    # Native code installs handlers directly, mostly as it loads.
    installers = (_imp, "create_dynamic"), (_imp, "exec_dynamic"), (faulthandler, "register")
    for module, name in installers:
        setattr(module, name, keeping_nodes_signals(getattr(module, name)))
    _signal.siginterrupt = unless_nodes_signal(_signal.siginterrupt)
    vars(sys.modules["signal"])["siginterrupt"] = _signal.siginterrupt


def keeping_nodes_signals(function: Callable[..., object]) -> Callable[..., object]:
    @functools.wraps(function)
    def wrapper(*arguments: object, **keywords: object) -> object:
        saved = NodesSignals()
        try:
            return function(*arguments, **keywords)
        finally:
            saved.restore()

    return wrapper


def unless_nodes_signal(function: Callable[..., object]) -> Callable[..., object]:
    @functools.wraps(function)
    def wrapper(number: int, *arguments: object) -> object:
        return None if is_nodes_signal(number) else function(number, *arguments)

    return wrapper
