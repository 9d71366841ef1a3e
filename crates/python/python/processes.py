"""Signals and child processes, in a process that is Node's.

`is_nodes_signal` and `NodesSignals` come from Rust.
"""

import _imp
import _signal
import faulthandler
import functools
import operator
import os
import sys
import threading


def leave_signals_to_node():
    """A handler for one of Node's signals is only noted. It takes effect in a forked child."""
    install, installed = _signal.signal, _signal.getsignal
    noted = {}

    @functools.wraps(installed)
    def getsignal(number, /):
        if number in noted:
            return noted[number]
        handler = installed(number)
        # Code that saves a handler puts it back later, which None does not allow.
        return _signal.SIG_DFL if handler is None and is_nodes_signal(number) else handler

    @functools.wraps(install)
    def signal(number, handler, /):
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
            raise TypeError("signal handler must be signal.SIG_IGN, signal.SIG_DFL, or a callable object")
        return previous

    def install_in_child():
        for number in range(1, _signal.NSIG):
            if number in noted or callable(installed(number)):
                install(number, getsignal(number))
        noted.clear()

    _signal.signal, _signal.getsignal = signal, getsignal
    os.register_at_fork(after_in_child=install_in_child)
    # Native code installs handlers directly, mostly as it loads.
    for module, name in (_imp, "create_dynamic"), (_imp, "exec_dynamic"), (faulthandler, "register"):
        setattr(module, name, keeping_nodes_signals(getattr(module, name)))
    _signal.siginterrupt = unless_nodes_signal(_signal.siginterrupt)
    sys.modules["signal"].siginterrupt = _signal.siginterrupt


def keeping_nodes_signals(function):
    @functools.wraps(function)
    def wrapper(*arguments, **keywords):
        saved = NodesSignals()
        try:
            return function(*arguments, **keywords)
        finally:
            saved.restore()

    return wrapper


def unless_nodes_signal(function):
    @functools.wraps(function)
    def wrapper(number, *arguments):
        return None if is_nodes_signal(number) else function(number, *arguments)

    return wrapper


def let_children_inherit_streams():
    """Node closes its standard streams on exec, so a child of Python would start without them."""
    for descriptor in range(3):
        try:
            os.set_inheritable(descriptor, True)
        except OSError:
            pass  # It is closed.


def end_child(error):
    """Exits a forked child as the end of a script would, but without the parent's exit handlers."""
    status = error.code if isinstance(error, SystemExit) else int(error is not None)
    if not isinstance(error, (SystemExit, type(None))):
        sys.excepthook(type(error), error, error.__traceback__)
    elif not isinstance(status, (int, type(None))):
        print(status, file=sys.stderr)
        status = 1
    for stream in filter(None, (sys.stdout, sys.stderr)):
        stream.flush()
    os._exit(status or 0)
