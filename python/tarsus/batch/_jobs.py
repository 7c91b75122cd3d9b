"""What is made of one scene. A job's repr stands for its settings when a run is resumed."""

import hashlib
import io
from dataclasses import dataclass, field
from typing import Protocol

import numpy as np

from .. import _core
from .._motion import Scene
from ._training import training_arrays


class Job(Protocol):
    @property
    def ending(self) -> str: ...

    def write(self, scene: Scene, path: str) -> list[str]:
        """Returns what the format could not hold."""


def _save(scene: Scene, path: str, meshes: bool) -> list[str]:
    # Not Scene.save, whose warnings would go to a worker's log.
    _, notes = scene._native.save(path, 0.01, "zxy", meshes)
    return notes


def _compress(scene: Scene, path: str, error: float | None, meshes: bool) -> list[str]:
    # Not Scene.compress, for the same reason.
    archive, notes = scene._compress(error, shell=None, rate=None, fast=False, meshes=meshes)
    archive.save(path)
    return notes


@dataclass(frozen=True)
class Compress:
    ending: str
    error: float | None
    meshes: bool

    def write(self, scene: Scene, path: str) -> list[str]:
        return _compress(scene, path, self.error, self.meshes)


@dataclass(frozen=True)
class Convert:
    ending: str

    def write(self, scene: Scene, path: str) -> list[str]:
        return _save(scene, path, meshes=True)


@dataclass(frozen=True)
class Retarget:
    ending: str
    meshes: bool
    rig: Scene = field(repr=False)
    rig_digest: str

    @staticmethod
    def onto(rig: Scene, ending: str, meshes: bool) -> "Retarget":
        facts = repr(rig.joints).encode() + rig.parents.tobytes() + rig._rest.tobytes()
        return Retarget(ending, meshes, rig, hashlib.sha256(facts).hexdigest())

    def write(self, scene: Scene, path: str) -> list[str]:
        moved = scene.retarget(self.rig)
        if self.ending != ".tarsus":
            return [*moved.notes, *_save(moved, path, self.meshes)]
        return [*moved.notes, *_compress(moved, path, None, self.meshes)]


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
