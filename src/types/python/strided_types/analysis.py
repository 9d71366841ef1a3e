"""Has mypy read the modules. The project's own files are never run."""

from __future__ import annotations

import contextlib
import importlib
import importlib.util
import os
import pkgutil
import sys
import tempfile
from dataclasses import dataclass

from mypy import build
from mypy.errors import CompileError
from mypy.find_sources import InvalidSourceList, create_source_list
from mypy.modulefinder import BuildSource
from mypy.nodes import MypyFile
from mypy.options import Options

# Reading one of these takes minutes. Unless it is asked for, all that matters is its array class.
ARRAY_CLASSES = {"cupy": "ndarray", "jax": "Array", "torch": "Tensor"}
ARRAY_STUB = """
from typing import Any
class {}:
    def __dlpack__(self) -> Any: ...
    def __getattr__(self, name: str) -> Any: ...
def __getattr__(name: str) -> Any: ...
"""


class Problem(Exception):
    """What the user must mend."""


def top_of(module: str) -> str:
    return module.partition(".")[0]


@dataclass
class Program:
    trees: dict[str, MypyFile]
    # The modules that were asked for.
    wanted: list[str]
    # The top-level names of the project's own modules, and of the installed ones asked for.
    own: set[str]
    installed: set[str]

    def is_own(self, module: str) -> bool:
        return top_of(module) in self.own

    def is_declared(self, module: str) -> bool:
        return self.is_own(module) or top_of(module) in self.installed


def is_installed(name: str) -> bool:
    return name in sys.modules or importlib.util.find_spec(name) is not None


def with_submodules(name: str) -> list[str]:
    """Imports an installed module. Some, like SciPy, offer submodules that no source imports."""
    try:
        module = importlib.import_module(name)
    except (Exception, SystemExit) as error:
        remedy = "; `strided python add` installs a package" * (not is_installed(top_of(name)))
        raise Problem(f"cannot import {name} in {sys.executable}: {error!r}{remedy}") from error
    inside = {each.name for each in pkgutil.iter_modules(getattr(module, "__path__", []))}
    offered = sorted(inside.intersection(getattr(module, "__all__", ())))
    for each in offered:
        # It may need a package that is missing, and then only lacks its docstrings.
        with contextlib.suppress(Exception):
            importlib.import_module(f"{name}.{each}")
    return [name, *(f"{name}.{each}" for each in offered)]


def names_in(folder: str) -> set[str]:
    stems = {os.path.splitext(name)[0] for name in os.listdir(folder)}
    return {stem for stem in stems if stem.isidentifier() and not is_installed(stem)}


def options_for(followed: set[str], folders: list[str]) -> Options:
    options = Options()
    options.incremental = False
    options.cache_dir = os.devnull
    options.ignore_errors = options.ignore_missing_imports = options.follow_untyped_imports = True
    options.mypy_path = folders
    # Stubs are read even so, which covers the standard library.
    options.follow_imports = "skip"
    options.per_module_options = {f"{name}.*": {"follow_imports": "normal"} for name in followed}
    return options


def analyse(root: str, files: list[str], modules: list[str]) -> Program:
    try:
        sources = create_source_list(files, Options())
    except InvalidSourceList as error:
        raise Problem(str(error)) from error
    folders = [*dict.fromkeys(source.base_dir or root for source in sources), root]
    own = {top_of(source.module) for source in sources}.union(*map(names_in, folders))
    for name in modules:
        if not all(part.isidentifier() for part in name.split(".")):
            raise Problem(f"{name!r} is no module's name; write a file's path with its .py")
    installed = [name for name in modules if top_of(name) not in own]
    wanted = [source.module for source in sources] + [n for n in modules if n not in installed]
    wanted += [each for name in installed for each in with_submodules(name)]
    imports = "".join(f"import {name}\n" for name in wanted[len(sources) :])
    program = Program({}, sorted(set(wanted)), own, set(map(top_of, installed)))

    with tempfile.TemporaryDirectory() as stubs:
        for package in ARRAY_CLASSES.keys() - own - program.installed:
            with open(os.path.join(stubs, f"{package}.pyi"), "w") as file:
                file.write(ARRAY_STUB.format(ARRAY_CLASSES[package]))
        options = options_for({"numpy", *own, *program.installed}, folders)
        try:
            sources.append(BuildSource(None, "__strided_imports__", imports))
            program.trees = build.build(sources, options, alt_lib_path=stubs).files
        except CompileError as error:
            raise Problem("\n".join(error.messages)) from error
    for name in program.wanted:
        if program.is_own(name) and name not in program.trees:
            raise Problem(f"there is no module {name} in {root}, or in {sys.executable}")
    return program
