"""A clip on a robot, as it was solved and verified."""

import functools
import json
import os
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, Literal

import numpy as np
from numpy.typing import NDArray

from . import _core
from ._arguments import Floats, Path
from ._declared import JointPair, RetargetReport, RobotClip
from ._errors import TarsusError
from ._record import plain

if TYPE_CHECKING:
    from ._motion import Scene
    from ._robot import Robot


@functools.lru_cache(maxsize=4)
def _prepared(key: str) -> tuple[_core.RobotRig, list[str]]:
    job, options, _ = json.loads(key)
    return _core.open_robot_rig(job, options)


def prepare(
    source: str, options: dict[str, Any], output: str | None, version: object
) -> tuple[_core.RobotRig, list[str]]:
    """The robot's hulls take as long as many clips do, so each process keeps them until `version`
    changes. `output` tells whether its meshes are wanted."""
    has_meshes = output is not None and not output.lower().endswith((".csv", ".npz"))
    job = {"input": "none", "to": source, "output": "any.glb" if has_meshes else None}
    return _prepared(json.dumps([job, options, version]))


def solve(
    scene: "Scene", rig: _core.RobotRig, robot_name: str, options: dict[str, Any]
) -> tuple[RetargetReport, list[NDArray[Any]]]:
    job = {"input": "the scene", "to": robot_name, **options}
    table, clips = rig.retarget(scene._native, job)
    return RetargetReport._of(table), clips


@dataclass(frozen=True, eq=False)
class RobotMotion:
    """What `Scene.retarget` gives for a `Robot`. Space is the robot's, with z up."""

    robot: "Robot"
    #: (frames, joints), in the order of `robot.joints`.
    angles: Floats = field(repr=False)
    #: (frames, 7): the body's position, and its quaternion x, y, z, w.
    body: Floats = field(repr=False)
    #: (frames, legs).
    planted: NDArray[np.bool_] = field(repr=False)
    #: Its name and rate, and the worst of each measure that was verified.
    report: RobotClip = field(repr=False)
    map: tuple[JointPair, ...] = field(repr=False)
    notes: tuple[str, ...] = field(repr=False)
    _source: "Scene" = field(repr=False)
    _options: dict[str, Any] = field(repr=False)

    @property
    def rate(self) -> float:
        """Frames a second."""
        return self.report.rate

    def scene(self) -> "Scene":
        """The links as a clip, with y up and without meshes."""
        return self.robot.scene_of(
            self.report.name, self.rate, self.angles, self.body, self.planted
        )

    def save(self, path: Path, *, csv: Literal["angles", "trainer"] = "angles") -> RetargetReport:
        """Writes .csv, .npz, .glb, .gltf or .tarsus, as `tarsus.retarget` does.

        Unless a `rate` was given, a trainer's file is solved and verified at the rate that trainers
        assume, and the returned report is of that.
        """
        output = os.fspath(path)
        options = {**self._options, "output": output, "csv": csv}
        rig = self.robot._rig(output)[0]
        return solve(self._source, rig, self.robot._source, options)[0]

    def _repr_html_(self) -> str:
        return self.scene()._repr_html_()


def retarget_onto(scene: "Scene", robot: "Robot", options: dict[str, Any]) -> RobotMotion:
    chosen = options.get("clips") or options.get("clip") or scene.clips
    if not isinstance(chosen, str) and len(chosen) > 1:
        message = f"a robot's motion is one clip, and there are {len(chosen)}. Choose with `clip`"
        raise TarsusError(message, "invalid-argument")
    _core.check_options("RetargetOptions", {k: v for k, v in options.items() if k != "slow"})
    rig, notes = robot._rig(None)
    report, (rows, *others) = solve(scene, rig, robot._source, plain(options))
    if others:
        raise TarsusError(
            "a robot's motion is one clip. Choose one with `clip`", "invalid-argument"
        )
    (clip,) = report.robot_clips
    body, angles, planted = np.split(rows.reshape(clip.frames, -1), [7, 7 + len(robot.joints)], 1)
    all_notes = (*notes, *report.notes)
    return RobotMotion(
        robot, angles, body, planted != 0, clip, report.map, all_notes, scene, options
    )
