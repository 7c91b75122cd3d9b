"""A machine with legs, and its kinematics in batches."""

import hashlib
import os
import pathlib
import tempfile
from typing import Any, NamedTuple, Unpack

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _core
from ._arguments import Floats, Path, floats, positive, read_bytes, rows, together
from ._declared import RobotOptions
from ._errors import TarsusError
from ._motion import Scene
from ._record import plain, takes
from ._robot_motion import prepare

_AT_ORIGIN = (0, 0, 0, 0, 0, 0, 1)
_Options = dict[str, Any]


class Leg(NamedTuple):
    """The joints from the body to one foot."""

    name: str
    #: Indices among the robot's joints, from the body outwards.
    joints: tuple[int, ...]
    #: The index of the link whose origin is the foot.
    tip: int


class Solutions(NamedTuple):
    """A row for each goal. The numbers of one that failed are NaN."""

    solved: NDArray[np.bool_]
    #: "ok", "ok-air", "blocked", "femur-too-long" and others; `Robot.explain` says more.
    outcomes: list[str]
    angles: Floats
    #: Metres by which the centre of mass is inside the feet that are down.
    margins: Floats


class Robot:
    """A machine with legs. Make one with `Robot.open`.

    Space is as in URDF: x is forward, y left and z up. A *body* is seven numbers: its position in
    the world, then its quaternion. Methods take batches, in which one item may stand for all.
    """

    @staticmethod
    @takes(RobotOptions)
    def open(source: Path, **options: Unpack[RobotOptions]) -> "Robot":
        """A preset ("hexapod", "quadruped", "octopod"), or a TOML, URDF, xacro or MJCF file."""
        return Robot(os.fspath(source), plain(options))

    def __init__(self, source: str, options: _Options) -> None:
        # A file is read again for retargeting, perhaps from another folder.
        self._source = os.path.abspath(source) if os.path.isfile(source) else source
        self._options = options
        self._native = _core.open_robot(source, options)
        # A xacro file takes in others beside it, so a pickle can only name it.
        path = pathlib.Path(self._source)
        self._version = _version_of(self._source)
        self._text = path.read_bytes() if path.suffix.lower() in (".toml", ".urdf") else None

        name, links, joints, legs, gaits, notes = self._native.describe()
        self.name: str = name
        self.links: tuple[str, ...] = tuple(links)
        #: The driven ones, in the order of every array of angles.
        self.joints: tuple[str, ...] = tuple(joint[0] for joint in joints)
        #: (joints, 2): the lower and the upper.
        self.limits: Floats = np.array([joint[1:3] for joint in joints]).reshape(-1, 2)
        self.rest_angles: Floats = np.array([joint[3] for joint in joints])
        self.legs: tuple[Leg, ...] = tuple(Leg(leg, tuple(own), foot) for leg, own, foot in legs)
        #: The usual one first.
        self.gaits: tuple[str, ...] = tuple(dict.fromkeys(gaits))
        self.notes: tuple[str, ...] = tuple(notes)

    def stance(self) -> tuple[Floats, Floats]:
        """Its body (7) and its feet (legs, 3) when it stands: a goal to start from."""
        body, feet = np.empty(7), np.empty((len(self.legs), 3))
        self._native.stance(body, feet)
        return body, feet

    def place_links(self, angles: ArrayLike, body: ArrayLike = _AT_ORIGIN) -> Floats:
        """Forward kinematics: (n, links, 7), each link's position and quaternion in the world."""
        poses, bodies = together(
            angles=rows("angles", angles, len(self.joints)), body=_bodies(body)
        )
        links = np.empty((len(poses), len(self.links), 7))
        self._native.place(poses, bodies, links)
        return links

    def solve(self, body: ArrayLike, feet: ArrayLike) -> Solutions:
        """Inverse kinematics of every leg, for bodies (n, 7) and feet (n, legs, 3) in the world."""
        bodies, targets = together(body=_bodies(body), feet=rows("feet", feet, len(self.legs), 3))
        angles = np.full((len(bodies), len(self.joints)), np.nan)
        margins = np.full(len(bodies), np.nan)
        outcomes = self._native.solve(bodies, targets, angles, margins)
        return Solutions(~np.isnan(margins), outcomes, angles, margins)

    def explain(self, body: ArrayLike, feet: ArrayLike) -> str:
        """Why one goal fails or falls short, and a move that would help; otherwise ""."""
        one = _bodies(floats("body", body, 7))
        return self._native.explain(one, floats("feet", feet, len(self.legs), 3))

    def scene_of(
        self,
        name: str,
        rate: float,
        angles: ArrayLike,
        body: ArrayLike,
        planted: ArrayLike | None = None,
    ) -> Scene:
        """Frames of angles and bodies as a clip, with y up. `planted` (n, legs) gives contacts."""
        poses, bodies = together(
            angles=rows("angles", angles, len(self.joints)), body=_bodies(body)
        )
        down: Floats = np.zeros((len(poses), 0))
        if planted is not None:
            down = floats("planted", np.asarray(planted, float), len(poses), len(self.legs))
        return Scene(self._native.scene_of(name, positive("rate", rate), poses, bodies, down != 0))

    def _rig(self, output: str | None) -> tuple[_core.RobotRig, list[str]]:
        if _version_of(self._source) != self._version:
            message = "it has changed or gone since the robot was opened. Open it again"
            raise TarsusError(f"{self._source}: {message}", "io")
        return prepare(self._source, self._options, output, self._version)

    def __reduce__(self) -> tuple[Any, ...]:
        return _unpickle_robot, (self._source, self._text, self._options)

    def __repr__(self) -> str:
        return f"<Robot {self.name!r}: {len(self.legs)} legs, {len(self.joints)} joints>"


def _version_of(source: str) -> str:
    return hashlib.sha256(read_bytes(source)).hexdigest() if os.path.isfile(source) else ""


def _bodies(body: ArrayLike) -> Floats:
    bodies = rows("body", body, 7)
    if (np.abs(np.linalg.norm(bodies[:, 3:], axis=1) - 1) > 0.01).any():
        raise ValueError("the last four numbers of a body must be a unit quaternion: x, y, z, w")
    return bodies


def _unpickle_robot(source: str, text: bytes | None, options: _Options) -> Robot:
    # Its meshes lie beside the file.
    if os.path.isfile(source) and read_bytes(source) == text:
        return Robot(source, options)
    with tempfile.TemporaryDirectory() as folder:
        copy = pathlib.Path(folder, os.path.basename(source))
        if text is not None:
            copy.write_bytes(text)
        robot = Robot(source if text is None else str(copy), options)
    robot._source = source
    return robot
