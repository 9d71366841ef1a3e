"""Python's side of the tests of callbacks, coroutines, iteration and aborts."""

import asyncio
import threading
import time
from concurrent.futures import Future

ident = threading.get_ident


def call(function, *arguments, **keywords):
    return function(*arguments, **keywords)


def attempt(function, *arguments):
    """What a call gives, or the type and text of what it raises."""
    try:
        return function(*arguments)
    except BaseException as error:
        return f"{type(error).__name__}: {error}"


def in_threads(function, count):
    """Calls it on that many threads."""
    outcomes = [Future() for _ in range(count)]

    def work(index):
        try:
            outcomes[index].set_result(function(index))
        except BaseException as error:
            outcomes[index].set_exception(error)

    threads = [threading.Thread(target=work, args=[index]) for index in range(count)]
    for thread in threads:
        thread.start()
    for thread in threads:
        thread.join()
    return [outcome.result() for outcome in outcomes]


def in_background(function, log, daemon=False):
    thread = threading.Thread(target=lambda: log.append(attempt(function)), daemon=daemon)
    thread.start()
    return thread


def spin(log, *_held):
    log.append("started")
    try:
        while True:
            try:
                time.sleep(0.001)
            except Exception:
                pass
    except BaseException as error:
        log.append(type(error).__name__)
        raise


def count(log, limit=None):
    number = 0
    try:
        while number != limit:
            log.append(number)
            yield number
            number += 1
    finally:
        log.append("closed")


def stuck(log):
    try:
        yield 0
        spin(log)
    finally:
        log.append("closed")


async def acount(log, limit=None):
    number = 0
    try:
        while number != limit:
            await asyncio.sleep(0)
            log.append(number)
            yield number
            number += 1
    finally:
        await asyncio.sleep(0.001)
        log.append("closed")


async def astuck(log):
    try:
        yield 0
        await sleep(log)
    finally:
        await asyncio.sleep(0.001)
        log.append("closed")


async def sleep(log, *_held):
    log.append("started")
    try:
        await asyncio.sleep(1000)
    except BaseException as error:
        log.append(type(error).__name__)
        raise


async def acall(function, *arguments):
    return function(*arguments)


async def await_call(function, *arguments):
    return await function(*arguments)


async def await_value(awaitable):
    return await awaitable
