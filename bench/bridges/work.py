"""What each bridge calls."""

import itertools

numbers = itertools.repeat(1)


def call_back(function, count):
    return sum(function(1) for _ in range(count))


def echo(value):
    return value


def step():
    return next(numbers)


class Point:
    def __init__(self):
        self.x = 1

    def moved(self, by):
        return self.x + by
