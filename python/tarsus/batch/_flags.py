"""What sets one file apart from its set."""

import numpy as np

from .._motion import Scene
from .._rig import Clip

#: A rig that is this many times larger or smaller than its set's is flagged.
_SIZE_RATIO = 1.5
#: In sizes of the rig a second: for a person, some 50 m/s. A thrown hand reaches half of that.
_JUMP_SPEED = 35
_FRAMES_AT_ONCE = 4096


def size_of(scene: Scene) -> float:
    """About a figure's height, whatever its pose: from the longest way along its bones."""
    parents = scene.parents
    points = scene.clip().positions(0) if scene.clips else scene.offsets
    bones = np.linalg.norm(points - points[parents], axis=1) * (parents >= 0)
    # A figure may have travelled far from a root on the floor, so bones count as they are at rest.
    if scene.clips and len(parents) > 0:
        offsets = np.linalg.norm(scene.offsets, axis=1)
        moved = np.linalg.norm(scene.clip().translations(0), axis=1)
        bones *= np.divide(offsets, moved, out=np.zeros_like(offsets), where=moved > 0)
    reach = np.zeros(len(parents))
    above = np.arange(len(parents))
    while (above >= 0).any():
        reach += bones[above] * (above >= 0)
        above = np.where(above >= 0, parents[above], -1)
    return float(1.6 * reach.max(initial=0))


def starts_with_t_pose(clip: Clip) -> bool:
    """Whether the first frame is a pose of its own, as the one that CMU's converter adds."""
    times = clip.times[:12]
    if len(times) < 4:
        return False
    turns = clip.rotations(times)
    cosines = np.abs(np.sum(turns[1:] * turns[:-1], axis=-1)).clip(max=1)
    steps = 2 * np.arccos(cosines).mean(axis=1)
    return bool(steps[0] > 0.1 and steps[0] > 4 * steps[1:].max())


def _jumps(clip: Clip, size: float) -> bool:
    times = clip.times[1:]
    for first in range(0, len(times) - 1, _FRAMES_AT_ONCE):
        some = times[first : first + _FRAMES_AT_ONCE + 1]
        steps = np.linalg.norm(np.diff(clip.positions(some), axis=0), axis=-1).max(axis=1)
        if (steps > _JUMP_SPEED * size * np.maximum(np.diff(some), 1 / 120)).any():
            return True
    return False


def flags_of(scene: Scene, usual_size: float) -> tuple[str, ...]:
    size = size_of(scene)
    flags = {
        "size": not usual_size / _SIZE_RATIO <= size <= usual_size * _SIZE_RATIO,
        "t-pose": any(starts_with_t_pose(clip) for clip in scene.clips),
        "jump": size > 0 and any(_jumps(clip, size) for clip in scene.clips),
    }
    return tuple(flag for flag, is_raised in flags.items() if is_raised)
