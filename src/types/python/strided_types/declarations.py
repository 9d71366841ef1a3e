"""Names each module, and each class that can be reached from one, and has it written once."""

from __future__ import annotations

from collections import deque
from collections.abc import Callable

from mypy import nodes, types

from .analysis import Program
from .classes import write_class, write_instance, write_typed_dict
from .modules import write_module
from .signatures import Signatures
from .text import ANY, identifier, interface, literal
from .values import OBJECT, Values


class Declarations:
    def __init__(self, program: Program) -> None:
        self.program = program
        self.values = Values(self)
        self.signatures = Signatures(self.values)
        self.names: dict[tuple[str, str], str] = {}
        self.waiting: deque[Callable[[], str]] = deque()
        self.modules: dict[str, str] = {}

    def text(self) -> str:
        for name in self.program.wanted:
            self.module(name)
        parts = []
        while self.waiting:
            self.values.receiver = None
            parts.append(self.waiting.popleft()())
        listed = [f"  {literal(name)}: {each};" for name, each in sorted(self.modules.items())]
        lines = ["interface StridedPythonModules {", *listed, "}"]
        head = ["import type * as $ from 'strided';", interface("declare global", [], lines)]
        return "\n\n".join([*head, *parts]) + "\n"

    def named(self, fullname: str, suffix: str, write: Callable[[str], str]) -> str:
        """The name of a declaration, which is written once, later."""
        if (fullname, suffix) not in self.names:
            name = identifier(fullname) + suffix
            while name in self.names.values():
                name += "_"
            self.names[fullname, suffix] = name
            self.waiting.append(lambda: write(name))
        return self.names[fullname, suffix]

    def is_declared(self, info: nodes.TypeInfo) -> bool:
        return self.program.is_declared(info.module_name)

    def module(self, name: str) -> str:
        is_private = any(part[0] == "_" for part in name.split("."))
        is_shown = self.program.is_own(name) or not is_private or name in self.program.wanted
        if not (self.program.is_declared(name) and is_shown):
            return OBJECT
        self.modules[name] = self.named(name, "$module", lambda own: write_module(self, own, name))
        return self.modules[name]

    def instance(self, info: nodes.TypeInfo) -> str:
        return self.named(info.fullname, "", lambda own: write_instance(self, own, info))

    def constructor(self, info: nodes.TypeInfo) -> str:
        if not self.is_declared(info):
            return OBJECT
        return self.named(info.fullname, "$class", lambda own: write_class(self, own, info))

    def typed_dict(self, given: types.TypedDictType, is_result: bool) -> str:
        info, suffix = given.fallback.type, "" if is_result else "$argument"
        if info.typeddict_type is None:
            return ANY
        return self.named(
            info.fullname, suffix, lambda own: write_typed_dict(self, own, info, is_result)
        )
