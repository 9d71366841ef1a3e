"""Ways to start a child process. A spawned child imports this module too."""

import concurrent.futures
import multiprocessing
import os
import signal
import subprocess
import sys
import time


def terminated(method, number=signal.SIGTERM):
    """The exit code of a child that gets a signal as soon as it exists."""
    child = multiprocessing.get_context(method).Process(target=time.sleep, args=(60,))
    child.start()
    os.kill(child.pid, number)
    child.join()
    return child.exitcode


def pooled(method):
    with multiprocessing.get_context(method).Pool(2) as pool:
        return sum(pool.map(abs, [-1, -2]))


def executed(method):
    context = multiprocessing.get_context(method)
    with concurrent.futures.ProcessPoolExecutor(2, context) as executor:
        return sum(executor.map(abs, [-1, -2]))


def killed_subprocess():
    child = subprocess.Popen([sys.executable, "-c", "import time; time.sleep(60)"])
    child.terminate()
    return child.wait()


def forked(action):
    """The exit code of a forked child that runs `action`."""
    child = multiprocessing.get_context("fork").Process(target=action)
    child.start()
    child.join()
    return child.exitcode


def greet():
    print("from a child", flush=True)


def greeted():
    subprocess.run(["echo", "from a program"], check=True)
    child = multiprocessing.get_context("spawn").Process(target=greet)
    child.start()
    child.join()
