"""Animation graphs, and the characters that play them."""

import math
import os
from collections.abc import Callable, Mapping, Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from . import _core
from ._arguments import Floats, Path, floats, read_bytes
from ._declared import Placement
from ._errors import TarsusError
from ._motion import Archive
from ._record import Guard, plain

#: From x, y and z, the height of the ground there, perhaps with its normal; or None.
GroundQuery = Callable[[float, float, float], float | tuple[float, Sequence[float]] | None]

_NO_GROUND = (math.nan, (0.0, 1.0, 0.0))


class Graph:
    """An animation graph: layers of state machines over an archive's clips and blend spaces.

    `description` has the keys of a graph in TOML, or is the bytes of such a file, which errors call
    `name`. Any number of characters share one graph.
    """

    def __init__(
        self, archive: Archive, description: Mapping[str, Any] | bytes, name: str = "graph"
    ) -> None:
        if not isinstance(archive, Archive):
            raise TypeError(f"archive must be an Archive, not {type(archive).__name__}")
        if isinstance(description, bytes):
            self._native = _core.read_graph(description, name, archive._native)
        elif isinstance(description, Mapping):
            description = table = plain(description)
            self._native = _core.graph_of(table, archive._native)
        else:
            raise TypeError("a graph is a dict; for a TOML file, use Graph.open(path, archive)")
        self.archive = archive
        self._source = description, name
        parameters, states, tracks = self._native.describe()
        self.parameters: tuple[str, ...] = tuple(parameters)
        #: The names of each layer's states.
        self.states: tuple[tuple[str, ...], ...] = tuple(map(tuple, states))
        #: The float tracks of all its clips, such as morph weights.
        self.tracks: tuple[str, ...] = tuple(tracks)

    @staticmethod
    def open(path: Path, archive: Archive) -> "Graph":
        """From a TOML file. An error has a line for each fault."""
        return Graph(archive, read_bytes(path), os.fspath(path))

    def __reduce__(self) -> tuple[Any, ...]:
        return Graph, (self.archive, *self._source)

    def __repr__(self) -> str:
        return f"<Graph: {len(self.states)} layers, {len(self.parameters)} parameters>"


class Character:
    """One instance of a graph, from parameters to matrices, with its foot IK and its look-at.

    It starts at the origin, with y up. The same updates give the same bits as in C++.
    """

    def __init__(self, graph: Graph) -> None:
        self.graph = graph
        self._native = _core.Character(graph._native)

    def set(self, parameter: str, value: float | bool) -> None:
        """True is 1. A trigger lasts until the next update."""
        if not math.isfinite(value):
            raise ValueError(f"{parameter} must be finite, not {value}")
        self._native.set(parameter, float(value))

    def get(self, parameter: str) -> float:
        """Its value after smoothing."""
        return self._native.get(parameter)

    def state(self, layer: int = 0) -> str:
        """The name of the state that a layer is in, or is fading to."""
        if not 0 <= layer < len(self.graph.states):
            raise TarsusError(f"the graph has no layer {layer}", "invalid-argument")
        return self.graph.states[layer][self._native.state(layer)]

    @property
    def root(self) -> Placement:
        """Where root motion has carried it."""
        return Placement._of(self._native.root())

    def place(self, position: ArrayLike, heading: float | None = None) -> None:
        """Puts it at a point of the world, facing so many radians about +y."""
        facing = self.root.heading if heading is None else floats("heading", heading).item()
        self._native.place(floats("position", position, 3).tolist(), facing)

    def look_at(self, target: ArrayLike | None) -> None:
        """A point of the world to follow with the head, or None to look ahead again."""
        self._native.look_at(None if target is None else floats("target", target, 3).tolist())

    def update(self, seconds: float, ground: GroundQuery | None = None) -> list[str]:
        """Advances the graph and poses the character. Returns the events that fired."""

        def query(x: float, y: float, z: float) -> tuple[float, Sequence[float]]:
            hit = ground(x, y, z) if ground else None
            if isinstance(hit, tuple):
                return float(hit[0]), floats("the ground's normal", hit[1], 3).tolist()
            return _NO_GROUND if hit is None else (float(hit), _NO_GROUND[1])

        with Guard() as guard:
            return self._native.update(seconds, guard.around(query if ground else None, _NO_GROUND))

    @property
    def matrices(self) -> Floats:
        """(joints, 4, 4) after the last update, in model space, so `matrix @ point` transforms."""
        columns = np.empty((len(self.graph.archive.joints), 4, 4), np.float32)
        self._native.matrices(columns)
        return columns.swapaxes(-1, -2)

    @property
    def tracks(self) -> Floats:
        """A value for each of the graph's `tracks`, blended as the poses are."""
        values = np.empty(len(self.graph.tracks), np.float32)
        self._native.tracks(values)
        return values

    def save(self) -> bytes:
        """All that changes in it, as the same bytes as C++ and JavaScript have."""
        return self._native.save()

    def restore(self, saved: bytes) -> None:
        """The next update goes on from a saved state. Changes nothing if it is not one."""
        self._native.restore(bytes(saved))

    def __reduce__(self) -> tuple[Any, ...]:
        return Character, (self.graph,), self.save()

    def __setstate__(self, saved: bytes) -> None:
        self.restore(saved)
