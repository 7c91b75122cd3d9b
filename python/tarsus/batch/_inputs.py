"""All that an output depends on besides its settings: the files that were read, and Tarsus."""

import functools
import hashlib
import os
import pathlib
from collections.abc import Callable
from typing import TypeVar

from .. import _core

_Result = TypeVar("_Result")

#: For each file, its size and the time of its last change; nothing if it was absent.
Inputs = dict[str, list[int]]


def status_of(path: pathlib.Path) -> list[int]:
    try:
        status = path.stat()
    except (OSError, ValueError):
        return []
    return [status.st_size, status.st_mtime_ns]


def watching(work: Callable[[], _Result], root: pathlib.Path) -> tuple[_Result, Inputs]:
    """Also the files that Tarsus read or missed, as they were just before. Those below `root` are
    named from there, so that the folder may move."""
    inputs: Inputs = {}

    def add(name: bytes) -> None:
        path = pathlib.Path(os.fsdecode(name)).absolute()
        key = path.relative_to(root) if path.is_relative_to(root) else path
        inputs.setdefault(str(key), status_of(path))

    result: _Result = _core.watch(work, add)
    return result, inputs


def are_unchanged(inputs: Inputs, root: pathlib.Path) -> bool:
    return all(status_of(root / name) == status for name, status in inputs.items())


def digest_of(path: pathlib.Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()[:32]


@functools.cache
def version_of_tarsus() -> tuple[str, ...]:
    """Its very code, since installs from git may differ under one version number."""
    scripts = sorted(pathlib.Path(__file__).parent.parent.rglob("*.py"))
    return tuple(digest_of(path) for path in [pathlib.Path(_core.__file__), *scripts])
