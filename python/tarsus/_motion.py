"""Scenes, which are exact, and archives, which are compressed. Neither ever changes."""

import os
import warnings
from collections.abc import Iterable
from typing import TYPE_CHECKING, Any, Unpack, overload

import numpy as np
from numpy.typing import ArrayLike

from . import _core
from ._arguments import (
    Floats,
    Length,
    Path,
    Progress,
    floats,
    maybe_metres,
    names,
    positive,
    read_bytes,
)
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
from ._estimates import FitReport, clean
from ._facing import Body, Up, canonical, mirrored
from ._record import Guard, plain, takes
from ._rig import Rig
from ._robot_motion import RobotMotion, retarget_onto

if TYPE_CHECKING:
    from ._robot import Robot


class Scene(Rig):
    """Exact motion on a rig, with its meshes. Make one with `Scene.open` or `Scene.from_joints`."""

    _native: _core.Scene

    def __init__(
        self,
        native: _core.Scene,
        unit: float = 1,
        notes: Iterable[str] = (),
        fit: FitReport | None = None,
    ) -> None:
        super().__init__(native)
        #: Metres for each unit of its file: as asked for, defined by the format, or guessed.
        self.unit = unit
        #: What to know about how it was read, fitted or retargeted.
        self.notes: tuple[str, ...] = tuple(notes)
        #: If it comes straight from `fit_rotations`.
        self.fit = fit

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

    def fit_rotations(
        self,
        name: str,
        rate: float,
        positions: ArrayLike,
        confidences: ArrayLike | None = None,
        *,
        noise: Length | None = None,
        swaps: bool = True,
    ) -> "Scene":
        """The same with a clip whose joints follow `positions` as nearly as its bones allow.

        `positions` is (frames, joints, 3), in model space. A position is missing if it is NaN, all
        zeros, or of 0 in `confidences` (frames, joints). Gaps are filled, noise is smoothed, and
        outliers and swaps of left and right are mended; the result's `fit` says where. Warns of a
        gap that is too long to fill. `noise` is the standard deviation along one axis. By default
        it is measured, and is 0 if the bones keep their lengths. At 0, nothing is smoothed.
        Without `swaps`, each position stays on the side that it was given for.

        A rig whose offsets are all 0 takes the first frame as its rest pose, with each bone at its
        median length. Positions cannot show a bone's twist, so it gets the least.
        """
        rate = positive("rate", rate)
        points = floats("positions", positions, "frames", len(self.joints), 3, finite=False)
        scores = None
        if confidences is not None:
            scores = floats(
                "confidences", np.asarray(confidences) * 1, *points.shape[:2], finite=False
            )
        deviation = 0 if noise == 0 else maybe_metres("noise", noise)
        points, report = clean(self, rate, points, scores, deviation, swaps)
        is_unseen = report.missing.all(axis=0)
        if self.offsets[is_unseen].any():
            # Without its length, a bone that was never seen leaves its joint's rotation at rest.
            rest = self._rest.copy()
            rest[is_unseen, :3] = 0
            stumps = _core.rig_of(self.joints, self.parents.tolist(), rest)
            clip = Scene(stumps.with_fit(name, rate, points, False)).clip()
            places = np.where(np.expand_dims(is_unseen, 1), self.offsets, clip.translations())
            native = self.with_clip(name, rate, clip.rotations(), places)._native
        else:
            native = self._native.with_fit(name, rate, points, not self.offsets.any())
        if report.long_gaps:
            warnings.warn(report.notes[-1], stacklevel=2)
        return Scene(native, self.unit, report.notes, report)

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

    def mirror(self, *, up: Up | None = None) -> "Scene":
        """The same with left and right swapped in every clip, whatever its bones' own axes.

        `up` is the axis that is up in the clips, and stays so. By default the data tell it.
        """
        return mirrored(self, up)

    def canonical(self, *, per_frame: bool = False, up: Up | None = None) -> "Scene":
        """The same with y up, and with each clip starting above the origin and facing +z.

        A T-pose that a capture begins with does not count as its start.
        With `per_frame`, every frame is so, and `trajectory` gives what was taken out. Heights
        stay. `up` is the axis that is up now. By default the data tell it.
        """
        return canonical(self, per_frame, up)

    def trajectory(self, clip: str | None = None) -> Floats:
        """(frames, 3): the x and z of the hips, and the heading, in a clip that has y up.

        The heading is the angle about y from +z to where the hips and shoulders face, without
        jumps of a whole turn. It is interpolated while the trunk is upside down.
        """
        chosen = self.clip(clip)
        return Body(self).trajectory(chosen, chosen.frame_times)

    def match_joints(self, rig: "Scene") -> list[JointPair]:
        """Pairs its joints with the rig's, by their names or their shape."""
        return [JointPair._of(pair) for pair in self._native.matched(_scene_in(rig))]

    @overload
    def retarget(self, rig: "Scene", **options: Unpack[RetargetOptions]) -> "Scene": ...

    @overload
    def retarget(
        self, rig: "Robot", *, slow: bool = False, **options: Unpack[RetargetOptions]
    ) -> RobotMotion: ...

    @takes(RetargetOptions)
    def retarget(self, rig: "Scene | Robot", **options: Any) -> "Scene | RobotMotion":
        """The rig and its meshes, with this scene's clips in place of its own.

        Onto a `Robot`, it gives one clip's verified angles and root poses, or raises if a guarantee
        cannot be kept. `slow` then takes more time where the motion is too fast for a joint.
        """
        # Here, since robots make scenes.
        from ._robot import Robot

        given = plain(options)
        if isinstance(pairs := given.get("map"), list):
            given["map"] = [plain(JointPair(*p)) if isinstance(p, list) else p for p in pairs]
        if isinstance(rig, Robot):
            return retarget_onto(self, rig, given)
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
        return _unpickle_scene, (
            __version__,
            self._native.packed(),
            self.unit,
            self.notes,
            self.fit,
        )


def _scene_in(rig: object) -> _core.Scene:
    if not isinstance(rig, Scene):
        kind = type(rig).__name__
        raise TypeError(
            f"rig must be a Scene, as Scene.open() gives, not {kind}. "
            "For a robot's file, retarget onto Robot.open()"
        )
    return rig._native


def _unpickle_scene(
    version: str, packed: bytes, unit: float, notes: tuple[str, ...], fit: FitReport | None = None
) -> Scene:
    if version != __version__:
        message = (
            f"Tarsus {version} pickled this scene, and this is {__version__}. Save a .glb instead."
        )
        raise TarsusError(message, "unsupported")
    return Scene(_core.unpack_scene(packed), unit, notes, fit)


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
