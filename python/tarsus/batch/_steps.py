"""How a source is read, and what is done to it before its job."""

import hashlib
import os
import pathlib
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from .. import smpl
from .._motion import Scene
from ._inputs import status_of

_ENDINGS = (".bvh", ".gltf", ".glb", ".vrm", ".vrma", ".fbx", ".dae")


def _settled(rest: Any) -> tuple[Any, object]:
    """A body model as any worker can read it, and what changes when it does."""
    if isinstance(rest, Mapping):
        parts = {gender: _settled(own) for gender, own in rest.items()}
        return {g: part[0] for g, part in parts.items()}, {g: part[1] for g, part in parts.items()}
    joints = smpl._rest_joints(rest, None, "neutral")
    if isinstance(rest, str | os.PathLike):
        return os.path.abspath(rest), status_of(pathlib.Path(rest))
    return joints, hashlib.sha256(np.ascontiguousarray(joints).tobytes()).hexdigest()


@dataclass(frozen=True)
class Steps:
    """Its repr stands for its settings when a run is resumed."""

    edits: dict[str, Any]
    is_canonical: bool
    #: Of .npz sources.
    rest: Any = field(repr=False)
    rest_version: object

    @staticmethod
    def of(edits: dict[str, Any], is_canonical: bool, rest: smpl.Rest | None) -> "Steps":
        return Steps(edits, is_canonical, *((None, None) if rest is None else _settled(rest)))

    @property
    def endings(self) -> tuple[str, ...]:
        return _ENDINGS if self.rest is None else (*_ENDINGS, ".npz")

    def ignores(self, name: str) -> bool:
        """AMASS keeps each subject's shape in a file without motion."""
        last = name.rpartition("/")[2]
        return self.rest is not None and (last == "shape.npz" or last.endswith("_stagei.npz"))

    def open(self, path: pathlib.Path, unit: float | None = None) -> Scene:
        """`unit` is for BVH alone."""
        if path.name.lower().endswith(".npz"):
            return smpl.load(path, self.rest)
        return Scene.open(path, unit=unit if path.name.lower().endswith(".bvh") else None)

    def apply(self, scene: Scene, is_mirrored: bool) -> Scene:
        if self.edits:
            scene = scene.edit(**self.edits)
        if is_mirrored and scene.clips:
            scene = scene.mirror()
        return scene.canonical() if self.is_canonical and scene.clips else scene
