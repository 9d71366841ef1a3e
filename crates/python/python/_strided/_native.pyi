"""What the addon gives the package. `lifecycle/boot.rs` builds this module."""

from collections.abc import Callable
from types import FrameType
from typing import Any

from .promises import Promise

# Becomes `undefined`.
MISSING: object

ARGUMENT_CODE: str
PROTOCOL_CODE: str
PYTHON_CODE: str
CUDA_DEVICE: int
CUDA_MANAGED_DEVICE: int
DLPACK_VERSION: tuple[int, int]

# exchange/
class View:
    @property
    def _interface(self) -> dict[str, Any]: ...
    @property
    def __array_interface__(self) -> dict[str, Any]: ...
    def __dlpack_device__(self) -> tuple[int, int]: ...

def address_of(memory: memoryview) -> int: ...
def keep_tensor(tensor: object) -> object: ...

# javascript/
class JsValue:
    def is_here(self) -> bool: ...

# calls/
class Task:
    def start(self, cancel: Callable[[], object]) -> bool: ...
    def resolve(self, value: object) -> None: ...
    def reject(self, error: BaseException) -> None: ...

class Patience:
    def __init__(self, home: JsValue) -> None: ...
    def check(self) -> None: ...

def call_now(
    function: JsValue, arguments: tuple[object, ...], keywords: dict[str, object]
) -> object: ...
def call_and_wait(
    function: JsValue,
    arguments: tuple[object, ...],
    keywords: dict[str, object],
    is_on_loop: bool,
) -> object: ...
def call_later(
    function: JsValue, arguments: tuple[object, ...], keywords: dict[str, object], promise: Promise
) -> None: ...

# interpreter/
class Interrupt:
    thread: int
    def is_wanted(self) -> bool: ...
    def raise_here(self, frame: FrameType) -> None: ...

def is_locking(frame: FrameType | None) -> bool: ...

# interpreter/, on POSIX only
class NodesSignals:
    def restore(self) -> None: ...

def is_nodes_signal(number: int) -> bool: ...
