"""Imports the package `_strided` from the addon, which carries its source."""

from __future__ import annotations

import importlib
import itertools
import sys
from importlib.machinery import ModuleSpec
from types import ModuleType


class Importer:
    """Finds and loads the package's modules. `sources` has their text, by name."""

    def __init__(self, package: str, sources: dict[str, str]) -> None:
        self.package, self.sources = package, sources

    def stem_of(self, name: str) -> str | None:
        package, _, stem = name.partition(".")
        stem = stem or "__init__"
        return stem if package == self.package and stem in self.sources else None

    def find_spec(self, name: str, *_: object) -> ModuleSpec | None:
        stem = self.stem_of(name)
        if stem is None:
            return None
        # The base class of loaders is slow to import, and Python does not ask for it.
        return ModuleSpec(name, self, is_package=stem == "__init__")  # type: ignore[arg-type]

    def create_module(self, _spec: ModuleSpec) -> None:
        return None

    def exec_module(self, module: ModuleType) -> None:
        name = module.__name__
        file = f"{self.package}/{self.stem_of(name)}.py"
        exec(compile(self.get_source(name), file, "exec", dont_inherit=True), vars(module))

    def get_source(self, name: str) -> str:
        """Tracebacks take their lines from here."""
        return self.sources[self.stem_of(name) or name]


def install(sources: dict[str, str], native: ModuleType) -> str:
    """Makes the package importable, and gives its name. Each installed copy gets its own."""
    for package in itertools.chain(["_strided"], (f"_strided{n}" for n in itertools.count(2))):
        if sys.modules.setdefault(f"{package}._native", native) is native:
            break
    sys.meta_path.insert(0, Importer(package, sources))
    importlib.import_module(package)
    return package
