"""Imports a module by its file, and tells which package a failed import lacks."""

from __future__ import annotations

import importlib
import os
import sys
from importlib.machinery import ModuleSpec
from types import ModuleType

# The folders of the program's own modules, as against those of installed packages.
own_folders: list[str] = []


def add_folder(folder: str) -> None:
    """It goes last, so that nothing in it hides an installed package."""
    if folder not in own_folders:
        own_folders.append(folder)
    if folder not in sys.path:
        sys.path.append(folder)


def add_project(root: str) -> None:
    if not getattr(sys.flags, "safe_path", False):
        add_folder(os.path.realpath(root))


class Aliases:
    """Finds the files whose own names are taken, or are no names."""

    def __init__(self) -> None:
        self.paths: dict[str, str] = {}

    def name_for(self, path: str, stem: str) -> str:
        import zlib

        name = f"{stem.replace('.', '_')}_{zlib.crc32(os.fsencode(path)):08x}"
        self.paths[name] = path
        if self not in sys.meta_path:
            sys.meta_path.append(self)
        return name

    def find_spec(self, name: str, *_: object) -> ModuleSpec | None:
        from importlib.util import spec_from_file_location

        return spec_from_file_location(name, self.paths[name]) if name in self.paths else None


aliases = Aliases()


def file_of(name: str) -> str | None:
    """Where `import name` leads. Nothing is imported."""
    from importlib.util import find_spec

    try:
        spec = None if "." in name else find_spec(name)
    except ValueError:
        return None  # A module such as `__main__`, which has no spec.
    return os.path.realpath(spec.origin) if spec and spec.origin and spec.has_location else None


def check_neighbours(path: str, folder: str) -> None:
    """A process has one module of each name, so a file could get another folder's `utils`."""
    import ast

    with open(path, "rb") as file:
        tree = ast.parse(file.read(), path)
    for node in ast.walk(tree):
        names = [each.name for each in node.names] if isinstance(node, ast.Import) else []
        if isinstance(node, ast.ImportFrom) and node.level == 0:
            names = [node.module or ""]
        for name in (each.partition(".")[0] for each in names):
            for ending in (f"{name}.py", os.path.join(name, "__init__.py")):
                meant = os.path.join(folder, ending)
                found = file_of(name) if os.path.isfile(meant) else None
                others = [os.path.join(each, ending) for each in (os.getcwd(), *own_folders)]
                if found != meant and found in others:
                    raise ImportError(
                        f"{path} imports {name}, which in this process is {found} and not {meant}; "
                        f"rename one, or add an __init__.py and write `from . import {name}`"
                    )


def import_file(given: str) -> ModuleType:
    """Gives the module that its name would, and a file inside a package is part of that."""
    path = os.path.realpath(given)
    if os.path.isdir(path):
        path = os.path.join(path, "__init__.py")
    os.stat(path)
    folder, name = os.path.split(path)
    stem, ending = os.path.splitext(name)
    if ending != ".py":
        raise ImportError(f"{given} is no .py file, nor the folder of a package")
    top, parts = path, [] if stem == "__init__" else [stem]
    while "." not in stem and os.path.isfile(marker := os.path.join(folder, "__init__.py")):
        folder, package = os.path.split(folder)
        if not package:
            break
        top, parts = marker, [package, *parts]
    add_folder(folder)
    importlib.invalidate_caches()
    if file_of(parts[0]) != top:
        parts[0] = aliases.name_for(top, parts[0])
    if (name := ".".join(parts)) not in sys.modules:
        check_neighbours(path, folder)
    return importlib.import_module(name)


def missing_package(error: BaseException) -> str | None:
    """The name to install for this error; empty if installing would not help."""
    if not isinstance(error, ModuleNotFoundError):
        return None
    name = error.name if isinstance(error.name, str) else ""
    is_standard = name in getattr(sys, "stdlib_module_names", ())
    return name if name.isidentifier() and name[0] != "_" and not is_standard else ""
