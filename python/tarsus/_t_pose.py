"""The calibration pose that many captures begin with."""

from typing import TYPE_CHECKING

import numpy as np

from ._arguments import Floats
from ._rig import Clip

if TYPE_CHECKING:
    from ._motion import Scene

#: In sizes of the rig a second. A sprinter's foot reaches 7.
_LEAVING_SPEED = 8


def _down_to_hips(parents: list[int]) -> list[int]:
    """The joints from a root to the first from which two limbs of three joints or more part."""
    counts, depths = [1] * len(parents), [1] * len(parents)
    children: list[list[int]] = [[] for _ in range(len(parents) + 1)]
    for joint, parent in enumerate(parents):
        children[parent].append(joint)
        above, depth = parent, 2
        while above >= 0:
            counts[above] += 1
            depths[above] = max(depths[above], depth)
            above, depth = parents[above], depth + 1
    path = [-1]
    while below := children[path[-1]]:
        if path[-1] >= 0 and sum(depths[joint] >= 3 for joint in below) >= 2:
            return path[1:]
        path.append(max(below, key=counts.__getitem__))
    return []


def size_of(scene: "Scene") -> float:
    """About a character's height, whatever its pose: from the longest way along its bones."""
    parents = scene.parents
    points = scene.clip().positions(0) if scene.clips else scene.offsets
    bones = np.linalg.norm(points - points[parents], axis=1) * (parents >= 0)
    # A character may travel far from a root on the floor, so bones count as they are at rest.
    if scene.clips and len(parents) > 0:
        offsets = np.linalg.norm(scene.offsets, axis=1)
        moved = np.linalg.norm(scene.clip().translations(0), axis=1)
        bones *= np.divide(offsets, moved, out=np.zeros_like(offsets), where=moved > 0)
    # What lies above the hips is where the body is, and no part of it.
    bones[_down_to_hips(parents.tolist())] = 0
    reach = np.zeros(len(parents))
    above = np.arange(len(parents))
    while (above >= 0).any():
        reach += bones[above] * (above >= 0)
        above = np.where(above >= 0, parents[above], -1)
    return float(1.6 * reach.max(initial=0))


def joint_speeds(clip: Clip, times: Floats, size: float) -> Floats:
    """Of the fastest joint from each frame to the next, in sizes a second."""
    steps = np.linalg.norm(np.diff(clip.positions(times), axis=0), axis=-1).max(axis=1)
    speeds: Floats = steps / (size * np.maximum(np.diff(times), 1 / 120))
    return speeds


def frames_of_t_pose(clip: Clip, size: float) -> int:
    """How many frames go to a pose of their own and to leaving it, as CMU's converters add."""
    times = clip.frame_times[:40]
    if len(times) < 4 or size == 0:
        return 0
    speeds = joint_speeds(clip, times, size)
    usual = float(np.median(speeds))
    if speeds[0] < max(_LEAVING_SPEED, 3 * usual):
        return 0
    return int(np.argmin(speeds > max(_LEAVING_SPEED / 3, 2 * usual)))
