"""What a skeleton allows: the bones that leave one joint rotate together, and keep their shape."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from .._arguments import Floats

_PROCRUSTES_ROUNDS = 3


def _best_rotations(shape: Floats, seen: Floats) -> Floats:
    """Kabsch: the rotation of `shape` that is nearest to each of `seen` (frames, bones, 3)."""
    u, _, v = np.linalg.svd(seen.swapaxes(1, 2) @ shape)
    u[..., 2] *= np.linalg.det(u @ v)[:, np.newaxis]
    rotations: Floats = u @ v
    return rotations


class Bones:
    """Each joint but a root ends one bone. A *shape* is (bones, 3), as a rig's offsets are."""

    def __init__(self, parents: NDArray[Any]) -> None:
        self.ends = np.flatnonzero(parents >= 0)
        self.starts = parents[self.ends]
        identity = np.eye(len(parents))
        #: Takes joints to bones.
        self.of_joints: Floats = identity[self.ends] - identity[self.starts]
        steps = identity.copy()
        steps[self.ends] = self.of_joints
        #: Takes roots and bones back to joints.
        self.chains: Floats = np.linalg.inv(steps).round()
        groups = [np.flatnonzero(self.starts == start) for start in np.unique(self.starts)]
        self.forks = [group for group in groups if len(group) > 1]

    def lengths(self, points: Floats) -> Floats:
        found: Floats = np.linalg.norm(points[:, self.ends] - points[:, self.starts], axis=-1)
        return found

    def nearest(self, shape: Floats, points: Floats) -> Floats:
        """(frames, bones, 3): the shape, rotated to lie as near to the points' bones as it can."""
        seen = self.of_joints @ points
        sizes = np.maximum(np.linalg.norm(seen, axis=-1, keepdims=True), 1e-12)
        placed: Floats = seen / sizes * np.linalg.norm(shape, axis=-1, keepdims=True)
        for fork in self.forks:
            rotations = _best_rotations(shape[fork], seen[:, fork])
            placed[:, fork] = shape[fork] @ rotations.swapaxes(1, 2)
        return placed

    def mean_shape(self, points: Floats, is_seen: NDArray[np.bool_]) -> Floats:
        """By generalised Procrustes analysis, of the frames in which the joints were seen."""
        seen = self.of_joints @ points
        counts = is_seen[:, self.ends] & is_seen[:, self.starts]
        counts |= ~counts.any(axis=0)
        shape = np.zeros((len(self.ends), 3))
        shape[:, 0] = np.nanmedian(np.where(counts, self.lengths(points), np.nan), axis=0)
        for fork in self.forks:
            whole = counts[:, fork].all(axis=1)
            frames = seen[whole if whole.any() else slice(None)][:, fork]
            shape[fork] = frames[len(frames) // 2]
            for _ in range(_PROCRUSTES_ROUNDS):
                shape[fork] = np.median(frames @ _best_rotations(shape[fork], frames), axis=0)
        return shape

    def prefer(self, known: Floats, measured: Floats, tolerance: float) -> Floats:
        """The `known` shape, except where the `measured` one is plainly another body's."""
        fits = np.abs(np.linalg.norm(known, axis=1) - np.linalg.norm(measured, axis=1)) < tolerance
        for fork in self.forks:
            rotation = _best_rotations(known[fork], measured[np.newaxis, fork])[0]
            off = np.linalg.norm(known[fork] @ rotation.T - measured[fork], axis=1)
            fits[fork] = off.max() < tolerance
        return np.where(fits[:, np.newaxis], known, measured)


class Strain:
    """How far points are from keeping a shape, linearised about a motion that nearly does."""

    def __init__(self, bones: Bones, shape: Floats, points: Floats) -> None:
        self._bones = bones
        self._placed = bones.nearest(shape, points)
        sizes = np.linalg.norm(self._placed, axis=-1, keepdims=True)
        self._along = self._placed / np.maximum(sizes, 1e-12)
        self._is_point = np.linalg.norm(shape, axis=1) < 1e-9
        # For each fork, the projection that takes its rotations out of a change of its bones.
        self._rigid = []
        for fork in bones.forks:
            spins = np.cross(self._placed[:, fork, np.newaxis], np.eye(3)).swapaxes(2, 3)
            spins = spins.reshape(len(points), -1, 3)
            inertia = spins.swapaxes(1, 2) @ spins + 1e-12 * np.eye(3)
            free = spins @ np.linalg.solve(inertia, spins.swapaxes(1, 2))
            self._rigid.append(np.eye(3 * len(fork)) - free)

    def target(self) -> Floats:
        """What `times` gives for points that keep the shape."""
        return self._bones.of_joints.T @ self._placed

    def times(self, points: Floats) -> Floats:
        bones = self._bones.of_joints @ points
        strain = self._along * np.einsum("tbi,tbi->tb", self._along, bones)[..., np.newaxis]
        strain[:, self._is_point] = bones[:, self._is_point]
        for fork, rigid in zip(self._bones.forks, self._rigid, strict=True):
            change = rigid @ bones[:, fork].reshape(len(points), -1, 1)
            strain[:, fork] = change.reshape(len(points), -1, 3)
        forces: Floats = self._bones.of_joints.T @ strain
        return forces
