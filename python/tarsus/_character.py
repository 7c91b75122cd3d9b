"""Characters: a graph's instance, and the stages after it."""

import math
import weakref
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, Literal, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _core
from ._arguments import Floats, floats
from ._declared import Explanation, Placement
from ._errors import TarsusError
from ._graph import Graph
from ._record import Guard


class Ground(NamedTuple):
    """The hit of a ray cast. Ground that moves carries whoever stands on it."""

    height: float
    normal: Sequence[float] = (0.0, 1.0, 0.0)
    #: Of the point that was hit.
    velocity: Sequence[float] = (0.0, 0.0, 0.0)
    angular_velocity: Sequence[float] = (0.0, 0.0, 0.0)


#: From x, y and z, the height of the ground there, perhaps with its normal; a Ground; or None.
GroundQuery = Callable[[float, float, float], float | tuple[float, Sequence[float]] | Ground | None]

_NO_GROUND = Ground(math.nan)


@dataclass(frozen=True, eq=False)
class StageFrame:
    """What a stage of yours is given. It changes `locals` and `state` in place."""

    seconds: float
    #: (joints, 10): each one's translation, rotation and scale, relative to its parent.
    locals: NDArray[np.float32]
    #: (joints, 4, 4) in model space, as the pose came in.
    matrices: NDArray[np.float32]
    #: Its own bytes of the character's state, which are saved and rolled back. They start as zeros.
    state: NDArray[np.uint8]
    is_teleported: bool


def _point(name: str, value: ArrayLike) -> list[float]:
    point: list[float] = floats(name, value, 3).tolist()
    return point


def _hit_of(given: float | tuple[Any, ...] | None) -> Ground:
    if not isinstance(given, tuple):
        return _NO_GROUND if given is None else Ground(float(given))
    height, *vectors = Ground(*given)
    named = zip(Ground._fields[1:], vectors, strict=True)
    return Ground(
        float(height), *(_point(f"the ground's {name}", vector) for name, vector in named)
    )


class Character:
    """One instance of a graph, from parameters to matrices, with the graph's stages.

    It starts at the origin, with y up. The same updates give the same bits as in C++. What it is
    told shows in the next update.
    """

    def __init__(self, graph: Graph) -> None:
        self.graph = graph
        self._native = _core.Character(graph._native)
        self._guard = Guard()
        self._stages: list[tuple[str, Callable[[StageFrame], object], int, str]] = []
        self._callbacks: list[object] = []
        self._is_updating = False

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
        """Where it is in the world."""
        return Placement._of(self._native.root())

    @property
    def root_motion(self) -> Placement:
        """The step that its clips asked for in the last update, in its own frame."""
        return Placement._of(self._native.root_motion())

    @property
    def is_airborne(self) -> bool:
        """Whether the root was off the ground in the last update."""
        return self._native.is_airborne()

    def _facing(self, heading: float | None) -> float:
        return self.root.heading if heading is None else floats("heading", heading).item()

    def place(self, position: ArrayLike, heading: float | None = None) -> None:
        """Puts it at a point of the world, facing so many radians about +y. Clips move it on."""
        self._native.place(_point("position", position), self._facing(heading))

    def move_to(self, position: ArrayLike, heading: float | None = None) -> None:
        """The game owns the root in the next update, in height too. Strides fit its movement."""
        self._native.move_to(_point("position", position), self._facing(heading))

    def teleport(self, position: ArrayLike, heading: float | None = None) -> None:
        """Places it, however near, without that counting as a movement."""
        self._native.teleport(_point("position", position), self._facing(heading))

    def enter(
        self,
        state: str,
        *,
        seconds: float = 0.2,
        inertial: bool = False,
        sync: bool = False,
        offset: float = 0.0,
        curve: Literal["smooth", "linear", "ease-in", "ease-out"] = "smooth",
        layer: int | None = None,
    ) -> None:
        """Enters a state now, as a transition with these keys would."""
        if layer is not None and layer < 0:
            raise TarsusError(f"the graph has no layer {layer}", "invalid-argument")
        self._native.enter(state, seconds, bool(inertial), bool(sync), offset, curve, layer)

    def play(
        self,
        clip: str,
        *,
        slot: str = "",
        fade_in: float = 0.1,
        fade_out: float = 0.2,
        speed: float = 1.0,
        start: float = 0.0,
    ) -> None:
        """Plays any clip once: on the whole body, or in the slot of a layer or a joint."""
        self._native.play(clip, slot, fade_in, fade_out, speed, start)

    def stop(self, slot: str = "", seconds: float = 0.2) -> None:
        """Fades out what plays in a slot."""
        self._native.stop(slot, seconds)

    def playing(self, slot: str = "") -> str | None:
        """The clip that plays in a slot, unless it has ended or been stopped."""
        return self._native.playing(slot) or None

    def warp_to(
        self, position: ArrayLike | None, heading: float | None = None, time: float | None = None
    ) -> None:
        """Bends the root motion of the clip that plays once, to arrive at its `time` or end."""
        mark = None if position is None else _point("position", position)
        self._native.warp_to(mark, self._facing(heading), time)

    def inertialize(self, seconds: float = 0.2) -> None:
        """Any jump of the pose in the next update dies away over this time."""
        self._native.inertialize(seconds)

    def fade_from(self, matrices: ArrayLike, seconds: float = 0.4) -> None:
        """The same from a pose, such as a ragdoll's: (joints, 4, 4) in model space."""
        given = floats("matrices", matrices, len(self.graph.archive.joints), 4, 4)
        self._native.fade_from(np.ascontiguousarray(given.swapaxes(-1, -2), np.float32), seconds)

    def look_at(self, target: ArrayLike | None) -> None:
        """A point of the world to follow with the head, or None to look ahead again."""
        self._native.look_at(None if target is None else _point("target", target))

    def pin(
        self,
        joint: str,
        position: ArrayLike,
        rotation: ArrayLike | None = None,
        seconds: float = 0.2,
    ) -> None:
        """Holds a hand at a point of the world, or as near as it reaches."""
        turn = None if rotation is None else floats("rotation", rotation, 4).tolist()
        self._native.pin(joint, _point("position", position), turn, seconds)

    def unpin(self, joint: str, seconds: float = 0.2) -> None:
        """Lets go of it over this time."""
        self._native.unpin(joint, seconds)

    def set_wind(self, velocity: ArrayLike) -> None:
        """Metres a second in the world, for the spring bones."""
        self._native.set_wind(_point("velocity", velocity))

    def _check_idle(self) -> None:
        if self._is_updating:
            raise TarsusError(
                "this cannot be done during the character's update", "invalid-argument"
            )

    def add_stage(
        self,
        name: str,
        run: Callable[[StageFrame], object],
        state_bytes: int = 0,
        before: str = "springs",
    ) -> None:
        """Has `run` change the pose in each update, before another stage or with "" after all."""
        self._check_idle()
        joints = len(self.graph.archive.joints)
        local, columns = np.empty((joints, 10), np.float32), np.empty((joints, 4, 4), np.float32)
        state = np.zeros(state_bytes, np.uint8)

        def lend(seconds: float, is_teleported: bool) -> bool:
            run(StageFrame(seconds, local, columns.swapaxes(-1, -2), state, is_teleported))
            if not (np.isfinite(local).all() and local[:, 3:7].any(axis=1).all()):
                raise ValueError(
                    f"the stage '{name}' left a number that is not finite, or no rotation"
                )
            return True

        # The native side hides what it holds from the collector, so it gets no cycle to hold.
        guarded = self._guard.around(lend, False)
        self._native.add_stage(name, before, weakref.proxy(guarded), local, columns, state)
        self._callbacks.append(guarded)
        self._stages.append((name, run, state_bytes, before))

    def reload(self, graph: Graph) -> list[str]:
        """Goes on in a changed graph of the same joints. Returns the windows that close."""
        self._check_idle()
        events = self._native.reload(graph._native)
        self.graph = graph
        return events

    def update(self, seconds: float, ground: GroundQuery | None = None) -> list[str]:
        """Advances the graph and poses the character. Returns the events that fired."""
        self._check_idle()
        query = (lambda x, y, z: _hit_of(ground(x, y, z))) if ground else None
        self._is_updating = True
        try:
            with self._guard as guard:
                return self._native.update(seconds, guard.around(query, _NO_GROUND))
        finally:
            self._is_updating = False

    def close_windows(self) -> list[str]:
        """The closing event of each open window, as before the character is dropped."""
        return self._native.close_windows()

    def explain(self) -> Explanation:
        """Its states, clips and weights, and its last transitions. Printing it says the same."""
        return Explanation._of(self._native.explain())

    def __str__(self) -> str:
        return self._native.describe().rstrip()

    @property
    def locals(self) -> Floats:
        """(joints, 10) after the last update: translation, rotation and scale, from the parent."""
        values = np.empty((len(self.graph.archive.joints), 10), np.float32)
        self._native.locals(values)
        return values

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
        self._check_idle()
        self._native.restore(bytes(saved))

    def __reduce__(self) -> tuple[Any, ...]:
        return (
            Character,
            (self.graph,),
            (self.save(), self._stages) if self._stages else self.save(),
        )

    def __setstate__(self, state: bytes | tuple[bytes, list[Any]]) -> None:
        saved, stages = state if isinstance(state, tuple) else (state, [])
        for stage in stages:
            self.add_stage(*stage)
        self.restore(saved)
