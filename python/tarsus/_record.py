"""What reports share, and how options and reports cross to the native module."""

import dataclasses
import inspect
import os
import types
import typing
from collections.abc import Callable, Iterable, Iterator, Mapping
from functools import cache
from typing import Any, ClassVar, Self, TypeVar

import numpy as np

_Function = TypeVar("_Function", bound=Callable[..., Any])


@dataclasses.dataclass(frozen=True, eq=False)
class Record:
    """A report. It also unpacks as a tuple, of its first `_length` fields if that is set."""

    _length: ClassVar[int | None] = None

    def __iter__(self) -> Iterator[Any]:
        return iter(list(vars(self).values())[: self._length])

    def __len__(self) -> int:
        return len(tuple(iter(self)))

    def __getitem__(self, index: int | slice) -> Any:
        return tuple(self)[index]

    def __eq__(self, other: object) -> bool:
        if isinstance(other, Record):
            return vars(self) == vars(other)
        return isinstance(other, tuple) and tuple(self) == other

    def __hash__(self) -> int:
        return hash(tuple(self))

    def _asdict(self) -> dict[str, Any]:
        return dict(vars(self))

    def _replace(self, /, **fields: Any) -> Self:
        return dataclasses.replace(self, **fields)

    @classmethod
    def _of(cls, table: Mapping[str, Any]) -> Self:
        kind: type = cls
        hints = _hints(kind)
        return cls(**{name: _typed(table.get(name), hint) for name, hint in hints.items()})


@cache
def _hints(kind: type) -> dict[str, Any]:
    hints = typing.get_type_hints(kind)
    return {field.name: hints[field.name] for field in dataclasses.fields(kind)}


def _typed(value: Any, hint: Any) -> Any:
    if isinstance(hint, types.UnionType) and value is not None:
        hint = typing.get_args(hint)[0]
    if isinstance(value, dict):
        return hint._of(value)
    if isinstance(value, list):
        return tuple(_typed(item, typing.get_args(hint)[0]) for item in value)
    return np.frombuffer(value).copy() if isinstance(value, bytes) else value


def plain(value: Any, depth: int = 0) -> Any:
    """The same as dicts, lists, texts, numbers and booleans."""
    if isinstance(value, np.ndarray | np.generic):
        value = value.tolist()
    if value is None or isinstance(value, str | int | float):
        return value
    if isinstance(value, os.PathLike):
        return os.fspath(value)
    if hasattr(value, "_asdict"):
        value = value._asdict()
    if depth < 12 and isinstance(value, Mapping):
        return {str(key): plain(member, depth + 1) for key, member in value.items()}
    if depth < 12 and isinstance(value, Iterable) and not isinstance(value, bytes):
        return [plain(item, depth + 1) for item in value]
    raise TypeError(f"a {type(value).__name__} has no place among options")


def takes(options: type) -> Callable[[_Function], _Function]:
    """Appends the table of a function's keywords to its docstring."""

    def document(function: _Function) -> _Function:
        table = inspect.cleandoc(options.__doc__ or "").partition("\n\n")[2]
        function.__doc__ = f"{inspect.cleandoc(function.__doc__ or '')}\n\n{table}"
        return function

    return document


class Guard:
    """Holds an exception of a callback until the native call that makes it has run to its end."""

    def __init__(self) -> None:
        self._errors: list[BaseException] = []

    def around(self, callback: Callable[..., Any] | None, otherwise: Any = None) -> Any:
        errors = self._errors

        def guarded(*arguments: float) -> Any:
            try:
                return callback(*arguments) if callback else otherwise
            except BaseException as error:
                errors.append(error)
                return otherwise

        return guarded if callback else None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        if self._errors:
            error = self._errors[0]
            self._errors.clear()
            raise error
