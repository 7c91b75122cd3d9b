"""What scenes and archives share: joints, and clips to sample."""

import html
from difflib import get_close_matches
from functools import cached_property
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _core
from ._arguments import Floats, floats
from ._errors import TarsusError


def _shown(item: "Rig | Clip") -> str:
    # Here, since views are made of rigs.
    from ._view import View

    return View(item)._repr_html_()


class Event(NamedTuple):
    """An animation event: a named instant of a clip."""

    time: float
    name: str


class Contact(NamedTuple):
    """A foot contact: an interval in which the joint of this index rests on the ground."""

    joint: int
    begin: float
    end: float


class Rig:
    """Joints in the order of their source, which is that of every array, and their clips."""

    def __init__(self, native: _core.Scene | _core.Archive) -> None:
        self._native = native
        joints = native.joints()
        #: The joints' names.
        self.joints: tuple[str, ...] = tuple(name for name, _, _ in joints)
        #: The index of each joint's parent, which may come after it; -1 for a root.
        self.parents: NDArray[np.int32] = np.array([parent for _, parent, _ in joints], np.int32)
        self._rest = np.array([rest for _, _, rest in joints], np.float64).reshape(-1, 10)
        self.parents.flags.writeable = self._rest.flags.writeable = False

    @property
    def offsets(self) -> Floats:
        """(joints, 3): where each joint is in its parent's frame, at rest."""
        return self._rest[:, :3]

    @property
    def rest_rotations(self) -> Floats:
        """(joints, 4), each relative to its parent."""
        return self._rest[:, 3:7]

    @property
    def rest_scales(self) -> Floats:
        """(joints, 3), each along the joint's own axes."""
        return self._rest[:, 7:]

    @property
    def clips(self) -> tuple["Clip", ...]:
        """In the order of their source."""
        return tuple(Clip(self, index) for index in range(len(self._clip_facts)))

    def clip(self, name: str | None = None) -> "Clip":
        """The clip of this name; by default the first."""
        known = [facts[0] for facts in self._clip_facts]
        if name in known or (name is None and known):
            return Clip(self, 0 if name is None else known.index(name))
        some = ", ".join(map(repr, get_close_matches(name or "", known, 8, 0))) or "none"
        raise TarsusError(f"no clip is named {name!r}; there are {some}", "invalid-argument")

    @cached_property
    def _clip_facts(self) -> list["_core._Clip"]:
        return self._native.clips()

    def __repr__(self) -> str:
        return f"<{type(self).__name__}: {len(self.joints)} joints, {len(self._clip_facts)} clips>"

    def _repr_html_(self) -> str:
        return f"<p>{html.escape(repr(self))}</p>{_shown(self) if self.joints else ''}"


class Clip:
    """One motion of a rig.

    Each method takes a time or an array of times, in any order, and by default the clip's frames.
    Times are clamped to the clip. Results have the times' shape and then the one that is given.
    A scene's are exact doubles; an archive's are the runtime's floats, bit for bit.
    """

    def __init__(self, rig: Rig, index: int) -> None:
        self._rig = rig
        self._index = index
        name, duration, events, contacts = rig._clip_facts[index]
        self.name: str = name
        self.duration: float = duration
        self.events: tuple[Event, ...] = tuple(Event(*event) for event in events)
        #: A scene has none until `find_locomotion`.
        self.contacts: tuple[Contact, ...] = tuple(Contact(*contact) for contact in contacts)

    @property
    def frame_times(self) -> Floats:
        """The time of each frame."""
        return self._rig._native.times(self._index)

    def rotations(self, times: ArrayLike | None = None) -> Floats:
        """(joints, 4), each relative to its parent."""
        return self._sample(times, 10)[..., 3:7]

    def translations(self, times: ArrayLike | None = None) -> Floats:
        """(joints, 3), each in its parent's frame."""
        return self._sample(times, 10)[..., :3]

    def scales(self, times: ArrayLike | None = None) -> Floats:
        """(joints, 3), each along the joint's own axes."""
        return self._sample(times, 10)[..., 7:]

    def positions(self, times: ArrayLike | None = None) -> Floats:
        """(joints, 3), in model space."""
        return self._sample(times, 3)

    def matrices(self, times: ArrayLike | None = None) -> Floats:
        """(joints, 4, 4), in model space, so that `matrix @ point` transforms."""
        columns = self._sample(times, 16)
        return columns.reshape(*columns.shape[:-1], 4, 4).swapaxes(-1, -2)

    def _sample(self, times: ArrayLike | None, width: int) -> Floats:
        given = self.frame_times if times is None else times
        shape = np.shape(given)
        flat = floats("times", given, *shape).reshape(-1)
        native = self._rig._native
        dtype = np.float64 if isinstance(native, _core.Scene) else np.float32
        out: Floats = np.empty((len(flat), len(self._rig.joints), width), dtype)
        native.sample(self._index, flat, out)
        return out.reshape(*shape, *out.shape[1:])

    def __repr__(self) -> str:
        return f"<Clip {self.name!r}: {self.duration:g} s>"

    def _repr_html_(self) -> str:
        return _shown(self)
