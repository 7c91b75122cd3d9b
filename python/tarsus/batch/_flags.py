"""What sets one file apart from its set."""

from .._motion import Scene
from .._rig import Clip
from .._t_pose import frames_of_t_pose, joint_speeds, size_of

#: A rig that is this many times larger or smaller than its set's is flagged.
_SIZE_RATIO = 1.5
#: In sizes of the rig a second: for a person, some 50 m/s. A thrown hand reaches half of that.
_JUMP_SPEED = 35
_FRAMES_AT_ONCE = 4096


def _jumps(clip: Clip, size: float) -> bool:
    times = clip.frame_times[frames_of_t_pose(clip, size) :]
    return any(
        joint_speeds(clip, times[first : first + _FRAMES_AT_ONCE + 1], size).max() > _JUMP_SPEED
        for first in range(0, len(times) - 1, _FRAMES_AT_ONCE)
    )


def is_usual(size: float, usual_size: float) -> bool:
    return usual_size / _SIZE_RATIO <= size <= usual_size * _SIZE_RATIO


def flags_of(scene: Scene, usual_size: float) -> tuple[str, ...]:
    size = size_of(scene)
    flags = {
        "size": not is_usual(size, usual_size),
        "t-pose": any(frames_of_t_pose(clip, size) for clip in scene.clips),
        "jump": size > 0 and any(_jumps(clip, size) for clip in scene.clips),
    }
    return tuple(flag for flag, is_raised in flags.items() if is_raised)
