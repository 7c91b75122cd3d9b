"""Scenes, which are exact, and archives, which are compressed. Neither ever changes."""

import math
import os
import pathlib
import warnings
from collections.abc import Iterable, Mapping, Sequence
from typing import Any, Literal, NamedTuple, Self

import numpy as np
from numpy.typing import ArrayLike

from . import _core
from ._arguments import Length, Path, floats, maybe_metres, metres, names, positive
from ._core import __version__
from ._errors import TarsusError
from ._rig import Rig


class _ClipFields(NamedTuple):
    name: str
    frames: int
    raw_bytes: int
    bytes: int
    max_error: float
    max_error_between_frames: float


class ClipReport(_ClipFields):
    """What compression did to one clip. Errors are metres.

    `max_error` is proved: no point is farther off at any time. `max_error_between_frames` is
    measured half-way between frames, and is no more than that. As with `os.stat_result`, the tuple
    keeps its length, so `error_bound` and `is_loosened` are only attributes.
    """

    #: The bound that the clip was held to, which `max_error` is within.
    error_bound: float = math.inf
    #: Whether single precision could not hold the default error, so that `error_bound` is more.
    is_loosened: bool = False

    def _replace(self, /, **fields: Any) -> Self:
        report = super()._replace(**fields)
        vars(report).update(vars(self))
        return report

    def __repr__(self) -> str:
        bound = f"error_bound={self.error_bound!r}, is_loosened={self.is_loosened!r}"
        return f"{super().__repr__().removesuffix(')')}, {bound})"


class JointPair(NamedTuple):
    """A joint of the source, and the one of the rig that follows it. "" stands for none."""

    role: str
    source: str
    target: str


class Scene(Rig):
    """Exact motion on a rig, with its meshes. Make one with `Scene.open` or `Scene.from_joints`."""

    _native: _core.Scene

    def __init__(self, native: _core.Scene, unit: float = 1, notes: Iterable[str] = ()) -> None:
        super().__init__(native)
        #: Metres for each unit of its file: as asked for, defined by the format, or guessed.
        self.unit = unit
        #: What to know about how it was read or retargeted.
        self.notes: tuple[str, ...] = tuple(notes)

    @staticmethod
    def open(
        path: Path,
        *,
        unit: Length | None = None,
        skeleton: Path | None = None,
        allow_outside_files: bool = False,
    ) -> "Scene":
        """Reads BVH, glTF, GLB, FBX, COLLADA, ozz or a robot, or decompresses a .tarsus file.

        `unit` is the length of the file's unit. BVH has none, so without it Tarsus guesses and
        says so in the `notes`. `skeleton` is that of an ozz animation.
        """
        native, found, notes = _core.open(
            os.fspath(path),
            maybe_metres("unit", unit),
            None if skeleton is None else os.fspath(skeleton),
            allow_outside_files,
        )
        return Scene(native, found, notes)

    @staticmethod
    def from_joints(
        joints: Iterable[str], parents: ArrayLike, offsets: ArrayLike | None = None
    ) -> "Scene":
        """A rig without clips. If it has no `offsets`, `fit_rotations` finds them."""
        known = names(joints)
        indices = floats("parents", parents, len(known))
        if (indices != indices.round()).any():
            raise ValueError("parents must be indices, with -1 for a root")
        rest = np.tile([0.0, 0, 0, 0, 0, 0, 1, 1, 1, 1], (len(known), 1))
        if offsets is not None:
            rest[:, :3] = floats("offsets", offsets, len(known), 3)
        return Scene(_core.rig_of(known, [int(index) for index in indices], rest))

    def with_clip(
        self,
        name: str,
        rate: float,
        rotations: ArrayLike,
        translations: ArrayLike | None = None,
        scales: ArrayLike | None = None,
    ) -> "Scene":
        """The same with one more clip, in place of any of that name. It is kept as floats.

        `rotations` is (frames, joints, 4). `translations` is (frames, joints, 3), or (frames, 3)
        for the first root alone; `scales` is (frames, joints, 3). By default both are as at rest.
        """
        turns = floats("rotations", rotations, "frames", len(self.joints), 4)
        frames = np.tile(self._rest.astype(np.float32), (len(turns), 1, 1))
        frames[..., 3:7] = turns
        if translations is not None and np.ndim(translations) == 2:
            frames[:, np.argmin(self.parents), :3] = floats(
                "translations", translations, len(turns), 3
            )
        elif translations is not None:
            frames[..., :3] = floats("translations", translations, *turns.shape[:2], 3)
        if scales is not None:
            frames[..., 7:] = floats("scales", scales, *turns.shape[:2], 3)
        return Scene(self._native.with_frames(name, positive("rate", rate), frames), self.unit)

    def fit_rotations(self, name: str, rate: float, positions: ArrayLike) -> "Scene":
        """The same with a clip whose joints come as near to `positions` as its bones allow.

        `positions` is (frames, joints, 3), in model space. A rig whose offsets are all 0 takes the
        first frame as its rest pose, with each bone at its median length. Positions cannot show a
        bone's twist, so it gets the least.
        """
        points = floats("positions", positions, "frames", len(self.joints), 3, finite=False)
        fitted = self._native.with_fit(name, positive("rate", rate), points, not self.offsets.any())
        return Scene(fitted, self.unit)

    def find_locomotion(self, feet: Iterable[str] = ()) -> "Scene":
        """The same with each clip's `contacts` and root motion. `feet` are by default found."""
        return Scene(self._native.with_contacts(names(feet)), self.unit, self.notes)

    def edit(
        self,
        *,
        clips: Iterable[str] | None = None,
        start: float | None = None,
        end: float | None = None,
        loop: bool = False,
        in_place: bool = False,
        rate: float | None = None,
        scale: float = 1,
        up: Literal["x", "y", "z"] = "y",
        rename: Mapping[str, str] | None = None,
    ) -> "Scene":
        """Keeps only `clips` and changes them, as `tarsus convert` does. `up` is turned to y."""
        chosen = None if clips is None else names(clips)
        factor = positive("scale", scale)
        edited = self._native.edited(
            chosen, start, end, loop, in_place, rate, factor, up, dict(rename or {})
        )
        return Scene(edited, self.unit, self.notes)

    def match_joints(self, rig: "Scene") -> list[JointPair]:
        """Pairs its joints with the rig's, by their names or their shape."""
        return [JointPair(*pair) for pair in self._native.matched(_scene_in(rig))]

    def retarget(
        self, rig: "Scene", *, map: Sequence[JointPair] | None = None, plant_feet: bool = True
    ) -> "Scene":
        """The rig and its meshes, with this scene's clips in place of its own."""
        native, notes = self._native.retargeted(_scene_in(rig), map, plant_feet)
        return Scene(native, rig.unit, notes)

    def compress(
        self,
        error: Length | None = None,
        *,
        shell: Length | None = None,
        rate: float | None = None,
        effort: Literal["fast", "default"] = "default",
        meshes: bool = True,
    ) -> "Archive":
        """An archive in which no vertex and no point near a joint is over `error` off at any time.

        Without an `error`, a clip gets 0.1 mm or, with a warning, the finest round bound that
        single precision holds. An `error` that cannot be met raises TarsusError. `shell` is the
        radius of the ball around each joint, by default 3 cm; if given, it replaces the meshes.
        `rate` is the grid to start from: poses are added where the bound needs them.
        """
        if effort not in ("fast", "default"):
            raise ValueError(f"effort must be 'fast' or 'default', not {effort!r}")
        bounds = maybe_metres("error", error), maybe_metres("shell", shell)
        archive, notes = self._compress(*bounds, rate, effort == "fast", meshes)
        for note in notes:
            warnings.warn(note, stacklevel=2)
        return archive

    def _compress(
        self, error: float | None, shell: float | None, rate: float | None, fast: bool, meshes: bool
    ) -> tuple["Archive", list[str]]:
        """The archive, and a note for each bound that was loosened."""
        content, clips = _core.compress(self._native, error, shell, rate, fast, meshes)
        reports, notes = [], []
        for clip in clips:
            report = ClipReport(*clip[:6])
            report.error_bound, report.is_loosened, track_bound = clip[6:]
            reports.append(report)
            cause = f"clip '{report.name}': single precision cannot hold"
            if report.is_loosened:
                usual, held = 1000 * _core.DEFAULT_ERROR, 1000 * report.error_bound
                notes.append(f"{cause} {usual:g} mm, so it is verified within {held:g} mm")
            if track_bound > (usual := _core.DEFAULT_TRACK_ERROR):
                notes.append(f"{cause} its tracks to {usual:g}, so they are within {track_bound:g}")
        return Archive(content, reports), notes

    def save(
        self, path: Path, *, unit: Length = "cm", order: str = "zxy", meshes: bool = True
    ) -> list[str]:
        """Writes .glb, .gltf or .bvh, whole or not at all, and returns the files' paths.

        "{clip}" in the path gives each clip a file. `unit` and `order` are a BVH's. Warns of
        whatever the format cannot hold.
        """
        paths, notes = self._native.save(os.fspath(path), metres("unit", unit), order, meshes)
        for note in notes:
            warnings.warn(note, stacklevel=2)
        return paths

    def __reduce__(self) -> tuple[Any, ...]:
        return _unpickle_scene, (__version__, self._native.packed(), self.unit, self.notes)


def _scene_in(rig: object) -> _core.Scene:
    if not isinstance(rig, Scene):
        raise TypeError(f"rig must be a Scene, as Scene.open() gives, not {type(rig).__name__}")
    return rig._native


def _unpickle_scene(version: str, packed: bytes, unit: float, notes: tuple[str, ...]) -> Scene:
    if version != __version__:
        message = (
            f"Tarsus {version} pickled this scene, and this is {__version__}. Save a .glb instead."
        )
        raise TarsusError(message, "unsupported")
    return Scene(_core.unpack_scene(packed), unit, notes)


class Archive(Rig):
    """A .tarsus file, from its bytes, which are all checked. `bytes(archive)` gives them back."""

    _native: _core.Archive

    def __init__(self, content: bytes, reports: Iterable[ClipReport] = ()) -> None:
        self._content = bytes(memoryview(content))
        super().__init__(_core.archive_in(self._content))
        #: One for each clip, if it comes straight from `Scene.compress`.
        self.reports: tuple[ClipReport, ...] = tuple(reports)

    @staticmethod
    def open(path: Path) -> "Archive":
        """Reads a .tarsus file as it is, to be sampled through the runtime."""
        try:
            return Archive(pathlib.Path(path).read_bytes())
        except OSError as error:
            raise TarsusError(f"{os.fspath(path)}: {error.strerror}", "io") from error
        except TarsusError as error:
            raise TarsusError(f"{os.fspath(path)}: {error}", error.code) from None

    def decompress(self) -> Scene:
        """Its rig, its meshes, and its clips as curves that play the same."""
        return Scene(self._native.decompress())

    def save(self, path: Path) -> None:
        """Writes it, whole or not at all. For another format, `decompress` it first."""
        if _core.is_named_as_source(os.fspath(path)):
            message = "an archive is a .tarsus file. For this format, use decompress().save()."
            raise TarsusError(f"{os.fspath(path)}: {message}", "invalid-argument")
        _core.write_file(os.fspath(path), self._content)

    def __bytes__(self) -> bytes:
        return self._content

    def __reduce__(self) -> tuple[Any, ...]:
        return Archive, (self._content, self.reports)
