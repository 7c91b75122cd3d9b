"""A scene as the arrays that motion models are trained on."""

from typing import Any

import numpy as np

from .._arguments import Floats
from .._errors import TarsusError
from .._motion import Scene
from .._rig import Clip


def _continuous(quaternions: Floats) -> Floats:
    """Of q and -q, each frame gets the one nearer to the frame before; the first has w >= 0."""
    nearness = np.sum(quaternions[1:] * quaternions[:-1], axis=-1)
    flips = np.concatenate([quaternions[:1, :, 3], nearness]) < 0
    signs: Floats = np.where(np.cumsum(flips, axis=0) % 2, -1.0, 1.0)
    return quaternions * signs[..., np.newaxis]


def _first_two_columns(quaternions: Floats) -> Floats:
    x, y, z, w = np.moveaxis(quaternions, -1, 0)
    first = [1 - 2 * (y * y + z * z), 2 * (x * y + w * z), 2 * (x * z - w * y)]
    second = [2 * (x * y - w * z), 1 - 2 * (x * x + z * z), 2 * (y * z + w * x)]
    return np.stack(first + second, axis=-1)


def _frames_of(clip: Clip, rate: float, is_6d: bool) -> dict[str, Any]:
    times = np.arange(int(clip.duration * rate + 1e-3) + 1) / rate
    positions = clip.positions(times)
    contacts = np.zeros(positions.shape[:2], bool)
    for joint, begin, end in clip.contacts:
        contacts[(begin <= times) & (times <= end + 1e-5), joint] = True
    velocities = np.gradient(positions, 1 / rate, axis=0) if len(times) > 1 else 0 * positions
    rotations = (_first_two_columns if is_6d else _continuous)(clip.rotations(times))
    return {
        "rotations": rotations.astype(np.float32),
        "translations": clip.translations(times).astype(np.float32),
        "positions": positions.astype(np.float32),
        "velocities": velocities.astype(np.float32),
        "contacts": contacts,
    }


def training_arrays(scene: Scene, rate: float, is_6d: bool) -> dict[str, Any]:
    if not scene.clips:
        raise TarsusError("it has no clip")
    clips = [_frames_of(clip, rate, is_6d) for clip in scene.find_locomotion().clips]
    return {
        "joints": np.array(scene.joints),
        "parents": scene.parents,
        "offsets": scene.offsets.astype(np.float32),
        "rate": np.float64(rate),
        "clips": np.array([clip.name for clip in scene.clips]),
        "starts": np.cumsum([0] + [len(clip["positions"]) for clip in clips]),
        **{key: np.concatenate([clip[key] for clip in clips]) for key in clips[0]},
    }
