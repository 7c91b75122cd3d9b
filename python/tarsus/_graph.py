"""Animation graphs."""

import os
from collections.abc import Mapping, Sequence
from functools import partial
from typing import Any

from . import _core
from ._arguments import Path, read_bytes
from ._motion import Archive
from ._record import plain


class Graph:
    """An animation graph: layers of state machines over an archive's clips and blend spaces.

    `description` has the keys of a graph in TOML, or is the bytes of such a file, which errors call
    `name`. The archives in `clips` lend theirs to the first, and may have other proportions. Any
    number of characters share one graph.
    """

    def __init__(
        self,
        archive: Archive,
        description: Mapping[str, Any] | bytes,
        name: str = "graph",
        *,
        clips: Sequence[Archive] = (),
    ) -> None:
        clips = (clips,) if isinstance(clips, Archive) else tuple(clips)
        for given in (archive, *clips):
            if not isinstance(given, Archive):
                raise TypeError(f"archive must be an Archive, not {type(given).__name__}")
        more = [lender._native for lender in clips]
        if isinstance(description, bytes):
            self._native = _core.read_graph(description, name, archive._native, more)
        elif isinstance(description, Mapping):
            description = table = plain(description)
            self._native = _core.graph_of(table, archive._native, more)
        else:
            raise TypeError("a graph is a dict; for a TOML file, use Graph.open(path, archive)")
        self.archive = archive
        self._source = description, name, clips
        parameters, states, tracks, warnings = self._native.describe()
        self.parameters: tuple[str, ...] = tuple(parameters)
        #: The names of each layer's states.
        self.states: tuple[tuple[str, ...], ...] = tuple(map(tuple, states))
        #: The float tracks of all its clips, such as morph weights.
        self.tracks: tuple[str, ...] = tuple(tracks)
        #: A line for each state that is unreachable, and each transition that is never taken.
        self.warnings: tuple[str, ...] = tuple(warnings)

    @staticmethod
    def open(path: Path, archive: Archive, *, clips: Sequence[Archive] = ()) -> "Graph":
        """From a TOML file. An error has a line for each fault."""
        return Graph(archive, read_bytes(path), os.fspath(path), clips=clips)

    def __reduce__(self) -> tuple[Any, ...]:
        description, name, clips = self._source
        return partial(Graph, clips=clips), (self.archive, description, name)

    def __repr__(self) -> str:
        return f"<Graph: {len(self.states)} layers, {len(self.parameters)} parameters>"
