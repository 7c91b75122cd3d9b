"""A scene as the arrays that motion models are trained on."""

from typing import Any

import numpy as np

from .._arguments import Floats
from .._errors import TarsusError
from .._facing import Body
from .._motion import Scene
from .._rig import Clip
from .._rotations import about_y, in_form


def _continuous(quaternions: Floats) -> Floats:
    """Of q and -q, each frame gets the one nearer to the frame before; the first has w >= 0."""
    nearness = np.sum(quaternions[1:] * quaternions[:-1], axis=-1)
    flips = np.concatenate([quaternions[:1, :, 3], nearness]) < 0
    signs: Floats = np.where(np.cumsum(flips, axis=0) % 2, -1.0, 1.0)
    return quaternions * signs[..., np.newaxis]


def _frames_of(clip: Clip, turned: Clip | None, rate: float, is_6d: bool) -> dict[str, Any]:
    """`turned` is the clip without its heading, if that is wanted."""
    times = np.arange(int(clip.duration * rate + 1e-3) + 1) / rate
    positions = clip.positions(times)
    contacts = np.zeros(positions.shape[:2], bool)
    for joint, begin, end in clip.contacts:
        contacts[(begin <= times) & (times <= end + 1e-5), joint] = True
    velocities = np.gradient(positions, 1 / rate, axis=0) if len(times) > 1 else 0 * positions
    more = {}
    if turned is not None:
        assert isinstance(clip._rig, Scene)
        own = Body(clip._rig).trajectory(clip, clip.frame_times)
        path = np.column_stack([np.interp(times, clip.frame_times, part) for part in own.T])
        more["trajectory"] = path.astype(np.float32)
        velocities = velocities @ about_y(path[:, 2])
        clip, positions = turned, turned.positions(times)
    turns = clip.rotations(times)
    rotations = in_form(turns, "6d") if is_6d else _continuous(turns)
    return {
        **more,
        "rotations": rotations.astype(np.float32),
        "translations": clip.translations(times).astype(np.float32),
        "positions": positions.astype(np.float32),
        "velocities": velocities.astype(np.float32),
        "contacts": contacts,
    }


def training_arrays(scene: Scene, rate: float, is_6d: bool, per_frame: bool) -> dict[str, Any]:
    if not scene.clips:
        raise TarsusError("it has no clip")
    turned = scene.canonical(per_frame=True, up="y") if per_frame else None
    clips = [
        _frames_of(clip, turned.clip(clip.name) if turned else None, rate, is_6d)
        for clip in scene.find_locomotion().clips
    ]
    return {
        "joints": np.array(scene.joints),
        "parents": scene.parents,
        "offsets": scene.offsets.astype(np.float32),
        "rate": np.float64(rate),
        "clips": np.array([clip.name for clip in scene.clips]),
        "starts": np.cumsum([0] + [len(clip["positions"]) for clip in clips]),
        **{key: np.concatenate([clip[key] for clip in clips]) for key in clips[0]},
    }
