"""Scenes, which are exact, and archives, which are compressed. Neither ever changes."""

import os
import warnings
from collections.abc import Iterable
from typing import Any, Unpack

import numpy as np
from numpy.typing import ArrayLike

from . import _core
from ._arguments import Length, Path, Progress, floats, names, positive, read_bytes
from ._core import __version__
from ._declared import (
    ClipReport,
    CompressOptions,
    CompressReport,
    EditOptions,
    JointPair,
    LocomotionOptions,
    ReadOptions,
    RetargetOptions,
    SaveOptions,
)
from ._errors import OptionError, TarsusError
from ._record import Guard, plain, takes
from ._rig import Rig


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
    @takes(ReadOptions)
    def open(path: Path, **options: Unpack[ReadOptions]) -> "Scene":
        """Reads BVH, glTF, GLB, VRM, FBX, COLLADA, ozz or a robot, or decompresses an archive.

        BVH has no unit, so without `unit` Tarsus guesses and says so in the `notes`.
        """
        return Scene(*_core.open(os.fspath(path), plain(options)))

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

    @takes(LocomotionOptions)
    def find_locomotion(
        self, feet: Iterable[str] = (), /, **options: Unpack[LocomotionOptions]
    ) -> "Scene":
        """The same with each clip's `contacts` and root motion."""
        found = self._native.with_contacts(plain({"feet": feet, **options}))
        return Scene(found, self.unit, self.notes)

    @takes(EditOptions)
    def edit(self, **options: Unpack[EditOptions]) -> "Scene":
        """The same with the changes that `tarsus convert` makes."""
        return Scene(self._native.edited(plain(options)), self.unit, self.notes)

    def match_joints(self, rig: "Scene") -> list[JointPair]:
        """Pairs its joints with the rig's, by their names or their shape."""
        return [JointPair._of(pair) for pair in self._native.matched(_scene_in(rig))]

    @takes(RetargetOptions)
    def retarget(self, rig: "Scene", **options: Unpack[RetargetOptions]) -> "Scene":
        """The rig and its meshes, with this scene's clips in place of its own."""
        given = plain(options)
        if isinstance(pairs := given.get("map"), list):
            given["map"] = [plain(JointPair(*p)) if isinstance(p, list) else p for p in pairs]
        native, notes = self._native.retargeted(_scene_in(rig), given)
        return Scene(native, rig.unit, notes)

    @takes(CompressOptions)
    def compress(
        self,
        error: Length | None = None,
        /,
        *,
        on_progress: Progress = None,
        **options: Unpack[CompressOptions],
    ) -> "Archive":
        """An archive in which no vertex and no point near a joint is over `error` off at any time.

        Warns of each of its report's notes, such as a bound that had to be loosened. `on_progress`
        is told the fraction that is done, on any thread.
        """
        if error is not None and "error" in options:
            raise OptionError("'error' is given twice", "invalid-argument")
        archive = self._compress({"error": error, **options}, on_progress)
        for note in archive.report.notes if archive.report else ():
            warnings.warn(note, stacklevel=2)
        return archive

    def _compress(self, options: dict[str, Any], on_progress: Progress = None) -> "Archive":
        with Guard() as guard:
            content, table = _core.compress(self._native, plain(options), guard.around(on_progress))
        return Archive(content, CompressReport._of(table))

    @takes(SaveOptions)
    def save(
        self, path: Path, *, unit: Length | None = None, **options: Unpack[SaveOptions]
    ) -> list[str]:
        """Writes .glb, .gltf or .bvh, whole or not at all, and returns the files' paths.

        "{clip}" in the path gives each clip a file. `unit` is an `out_unit` for BVH alone. Warns of
        whatever the format cannot hold.
        """
        own = unit if os.fspath(path).lower().endswith(".bvh") else None
        paths, notes = self._native.save(os.fspath(path), plain({"out_unit": own, **options}))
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

    def __init__(self, content: bytes, report: CompressReport | None = None) -> None:
        self._content = bytes(memoryview(content))
        super().__init__(_core.archive_in(self._content))
        #: If it comes straight from `Scene.compress`; and the same report's `clips`.
        self.report = report
        self.reports: tuple[ClipReport, ...] = report.clips if report else ()

    @staticmethod
    def open(path: Path) -> "Archive":
        """Reads a .tarsus file or a packed GLB as it is, to be sampled through the runtime."""
        content = read_bytes(path)
        if content.startswith(b"glTF"):
            content = _core.read_as_archive(os.fspath(path))
        try:
            return Archive(content)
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
        return Archive, (self._content, self.report)
