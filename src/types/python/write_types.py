"""Reads a request from `strided types` as JSON, and answers with declarations or a problem."""

from __future__ import annotations

import json
import os
import sys


def main() -> None:
    request = json.loads(sys.stdin.buffer.read())
    # A package may print as it is imported.
    answers = os.fdopen(os.dup(1), "w")
    os.dup2(2, 1)
    sys.path.insert(1, request["mypy"])
    from strided_types.analysis import Problem, analyse
    from strided_types.declarations import Declarations

    try:
        program = analyse(request["root"], request["files"], request["modules"])
        answer = {"declarations": Declarations(program).text()}
    except Problem as problem:
        answer = {"problem": str(problem)}
    json.dump(answer, answers)
    answers.flush()
    # Nothing waits for a package's threads, or for mypy's trees to be freed.
    os._exit(0)


main()
