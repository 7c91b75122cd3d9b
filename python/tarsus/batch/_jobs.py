"""What is made of one scene. A job's repr stands for its settings when a run is resumed."""

import io
import os
import pathlib
from dataclasses import dataclass, field
from typing import Any, ClassVar, NamedTuple, Protocol

import numpy as np

from .. import _core, smpl
from .._arguments import Floats, Path
from .._declared import RobotClip
from .._motion import Scene
from .._robot_motion import prepare, solve
from ._inputs import Inputs, watching
from ._training import training_arrays


class Written(NamedTuple):
    #: What the format could not hold.
    notes: list[str]
    report: RobotClip | None = None


class Job(Protocol):
    #: Whether each clip of a source gets an output of its own.
    splits: ClassVar[bool]

    @property
    def ending(self) -> str: ...

    def write(self, scene: Scene, path: str) -> Written: ...


def _write(scene: Scene, path: str, options: dict[str, Any]) -> list[str]:
    # Not Scene.save or Scene.compress, whose warnings would go to a worker's log.
    if not path.endswith(".tarsus"):
        return scene._native.save(path, options)[1]
    archive = scene._compress({"threads": 1, **options})
    archive.save(path)
    return list(archive.report.notes if archive.report else ())


@dataclass(frozen=True)
class Write:
    """Compresses or converts, as the ending says."""

    splits: ClassVar[bool] = False
    ending: str
    edits: dict[str, Any]
    options: dict[str, Any]

    def write(self, scene: Scene, path: str) -> Written:
        return Written(
            _write(scene.edit(**self.edits) if self.edits else scene, path, self.options)
        )


@dataclass(frozen=True)
class Retarget:
    splits: ClassVar[bool] = False
    then: Write
    options: dict[str, Any]
    rig: Scene = field(repr=False)
    rig_files: Inputs

    @staticmethod
    def onto(rig: Path, options: dict[str, Any], then: Write) -> "Retarget":
        path = pathlib.Path(rig).absolute()
        return Retarget(then, options, *watching(lambda: Scene.open(path), path.parent))

    @property
    def ending(self) -> str:
        return self.then.ending

    def write(self, scene: Scene, path: str) -> Written:
        moved = scene.retarget(self.rig, **{"threads": 1, **self.options})
        return Written([*moved.notes, *self.then.write(moved, path).notes])


@dataclass(frozen=True)
class RetargetRobot:
    splits: ClassVar[bool] = True
    ending: str
    robot: str
    robot_options: dict[str, Any]
    options: dict[str, Any]
    robot_files: Inputs

    @staticmethod
    def onto(
        robot: str, robot_options: dict[str, Any], ending: str, options: dict[str, Any]
    ) -> "RetargetRobot":
        """Reads the robot first, so that a bad one fails the run and not each row."""
        robot = os.path.abspath(robot) if os.path.isfile(robot) else robot
        job = {"input": "none", "to": robot, "output": "any" + ending, **options}
        _core.check_options("RetargetJob", job)
        folder = pathlib.Path(robot).absolute().parent
        files = watching(lambda: _core.open_robot_rig(job, robot_options), folder)[1]
        return RetargetRobot(ending, robot, robot_options, options, files)

    def write(self, scene: Scene, path: str) -> Written:
        meshes_for = path if self.options.get("meshes", True) else None
        rig, _ = prepare(self.robot, self.robot_options, meshes_for, self.robot_files)
        report, _ = solve(scene, rig, self.robot, {"threads": 1, **self.options, "output": path})
        notes = [note.removeprefix(f"the scene onto {self.robot}: ") for note in report.notes]
        return Written(notes, report.robot_clips[0])


@dataclass(frozen=True)
class Smpl:
    splits: ClassVar[bool] = True
    ending: str
    #: A list, since an array's repr is rounded.
    joints: list[list[float]]
    betas: list[float] | None
    gender: str
    options: dict[str, Any]

    def write(self, scene: Scene, path: str) -> Written:
        joints: Floats = np.array(self.joints)
        options = {"threads": 1, **self.options}
        arrays, notes = smpl._arrays(
            scene, joints, smpl._rate_in(options), "axis-angle", "z", options
        )
        smpl._write(path, arrays, self.betas, self.gender)
        return Written(list(notes))


@dataclass(frozen=True)
class Arrays:
    splits: ClassVar[bool] = False
    ending: str
    rate: float
    is_6d: bool
    per_frame: bool

    def write(self, scene: Scene, path: str) -> Written:
        content = io.BytesIO()
        np.savez(content, **training_arrays(scene, self.rate, self.is_6d, self.per_frame))
        _core.write_file(path, content.getvalue())
        return Written([])
