"""Python's names and docstrings as TypeScript's text. None of them can become code."""

from __future__ import annotations

import json
import re
from collections.abc import Iterable

ANY = "any"
ARGUMENT = "$.PyArgument"
OPEN = "[name: string]: any;"

# Python allows these as the names of parameters, and TypeScript does not.
RESERVED = re.compile(
    "case|catch|const|debugger|default|delete|do|enum|export|extends|false|function|instanceof|new"
    "|null|super|switch|this|throw|true|typeof|var|void"
)


def literal(value: object) -> str:
    return json.dumps(value)


def identifier(name: str) -> str:
    return re.sub(r"^(?=\d)|\W", "_", name, flags=re.ASCII)


def label(name: str) -> str:
    """A parameter's name."""
    return f"{name}_" if RESERVED.fullmatch(name) else identifier(name)


def key(name: str) -> str:
    """A member's name. Unquoted, `new` would start a constructor."""
    return name if name == identifier(name) and name not in ("", "new") else literal(name)


def union(members: Iterable[str]) -> str:
    distinct = list(dict.fromkeys(members))
    widest = [each for each in (ANY, ARGUMENT) if each in distinct]
    return " | ".join(widest[:1] or distinct) or "never"


def comment(text: str | None) -> list[str]:
    """The lines of a doc comment."""
    if not text or not text.strip():
        return []
    # An @ could start a tag such as `@internal`, or a directive to the compiler.
    text = text.strip().replace("*/", "*\\/").replace("@", "\\@")
    lines = [
        "".join(each if each.isprintable() else ascii(each)[1:-1] for each in line.rstrip())
        for line in text.expandtabs().splitlines()
    ]
    if len(lines) == 1:
        return [f"/** {lines[0]} */"]
    return ["/**", *(f" * {line}".rstrip() for line in lines), " */"]


def interface(head: str, bases: list[str], lines: list[str], doc: str | None = None) -> str:
    extends = f" extends {', '.join(bases)}" if bases else ""
    return "\n".join([*comment(doc), f"{head}{extends} {{", *(f"  {line}" for line in lines), "}"])
