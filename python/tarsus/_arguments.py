"""Checks of what users pass, since the native module trusts shapes."""

import math
import os
import pathlib
from collections.abc import Callable, Iterable
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _core
from ._errors import TarsusError

Floats = NDArray[np.floating[Any]]
Path = str | os.PathLike[str]
#: Metres, or a text with a unit: "0.1mm", "cm".
Length = float | str
#: Told the fraction of the work that is done, from 0 to 1.
Progress = Callable[[float], object] | None


def floats(name: str, value: ArrayLike, *shape: int | str, finite: bool = True) -> Floats:
    """`value` as contiguous doubles. A text in `shape` names an axis of any length but 0."""
    try:
        array = np.asarray(value)
    except ValueError as error:
        raise ValueError(f"{name} has rows of different lengths") from error
    if array.dtype.kind not in "fiu":
        raise TypeError(f"{name} must hold real numbers, not {array.dtype}")
    fits = array.ndim == len(shape) and all(
        size > 0 if isinstance(wanted, str) else size == wanted
        for size, wanted in zip(array.shape, shape, strict=True)
    )
    if not fits:
        wanted = ", ".join(map(str, shape))
        raise ValueError(f"{name} must have the shape ({wanted}), not {array.shape}")
    if finite and not np.isfinite(array).all():
        place = ", ".join(map(str, np.argwhere(~np.isfinite(array))[0]))
        raise ValueError(f"{name}[{place}] is not finite")
    return np.ascontiguousarray(array, np.float64)


def rows(name: str, value: ArrayLike, *shape: int) -> Floats:
    """The same for a batch. One item alone is a batch of one."""
    if np.ndim(value) == len(shape):
        return floats(name, value, *shape)[np.newaxis]
    return floats(name, value, "n", *shape)


def together(**batches: Floats) -> list[Floats]:
    """Repeats each batch of one to the length of the others."""
    count = max(map(len, batches.values()))
    if any(len(batch) not in (1, count) for batch in batches.values()):
        lengths = ", ".join(f"{name} has {len(batch)}" for name, batch in batches.items())
        raise ValueError(f"batches must be equally long: {lengths}")
    return [
        np.ascontiguousarray(np.broadcast_to(b, (count, *b.shape[1:]))) for b in batches.values()
    ]


def positive(name: str, value: float) -> float:
    if not 0 < value < math.inf:
        raise ValueError(f"{name} must be above 0, not {value}")
    return float(value)


def maybe_metres(name: str, value: Length | None) -> float | None:
    if value is None:
        return None
    return positive(name, _core.parse_length(value) if isinstance(value, str) else value)


def read_bytes(path: Path) -> bytes:
    try:
        return pathlib.Path(path).read_bytes()
    except OSError as error:
        raise TarsusError(f"{os.fspath(path)}: {error.strerror}", "io") from error


def names(value: str | Iterable[str]) -> list[str]:
    return [value] if isinstance(value, str) else [str(name) for name in value]
