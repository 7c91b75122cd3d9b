"""What is made of one scene. A job's repr stands for its settings when a run is resumed."""

import io
import pathlib
from dataclasses import dataclass, field
from typing import Any, Protocol

import numpy as np

from .. import _core
from .._arguments import Path
from .._motion import Scene
from ._inputs import Inputs, watching
from ._training import training_arrays


class Job(Protocol):
    @property
    def ending(self) -> str: ...

    def write(self, scene: Scene, path: str) -> list[str]:
        """Returns what the format could not hold."""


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

    ending: str
    edits: dict[str, Any]
    options: dict[str, Any]

    def write(self, scene: Scene, path: str) -> list[str]:
        return _write(scene.edit(**self.edits) if self.edits else scene, path, self.options)


@dataclass(frozen=True)
class Retarget:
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

    def write(self, scene: Scene, path: str) -> list[str]:
        moved = scene.retarget(self.rig, **{"threads": 1, **self.options})
        return [*moved.notes, *self.then.write(moved, path)]


@dataclass(frozen=True)
class Arrays:
    ending: str
    rate: float
    is_6d: bool

    def write(self, scene: Scene, path: str) -> list[str]:
        content = io.BytesIO()
        np.savez(content, **training_arrays(scene, self.rate, self.is_6d))
        _core.write_file(path, content.getvalue())
        return []
