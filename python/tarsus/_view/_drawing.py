"""A clip as lines on a square, seen by a camera that follows it over a grid on the floor."""

import math
from typing import NamedTuple

import numpy as np

from .. import _core
from .._arguments import Floats
from .._facing import Body
from .._motion import Scene
from .._rig import Clip
from .._rotations import about_y, matrices_of

_ELEVATION = math.radians(14)
_GRID_LINES = 7
_FRAMES_SURVEYED = 400
# Okabe and Ito's, which the colour-blind tell apart.
_LEFT, _RIGHT, _MIDDLE = "#0072b2", "#d55e00", "#333333"


class Layer(NamedTuple):
    colour: str
    #: As a fraction of the square's side.
    width: float
    #: (frames, lines, 2, 2): each line's ends, from (0, 0) at the top left to (1, 1).
    lines: Floats


def _body_of(clip: Clip) -> Body:
    rig = clip._rig
    if isinstance(rig, Scene):
        return Body(rig)
    return Body(Scene(_core.rig_of(rig.joints, rig.parents.tolist(), rig._rest)))


def heading_of(clip: Clip, time: float) -> float:
    body = _body_of(clip)
    return float(body.trajectory(clip, np.array([time]))[0, 2]) if body.girdles else 0


def _bones(clip: Clip, points: Floats) -> list[int]:
    """The joints that end a bone of the body, and not a tie to a root or to an IK control."""
    parents = clip._rig.parents
    lengths = np.linalg.norm(points - points[:, parents], axis=-1)
    hips, above = _body_of(clip).hips, {-1}
    while hips >= 0:
        above.add(hips := int(parents[hips]))
    is_rigid = np.ptp(lengths, axis=0) <= 0.5 * lengths.max(axis=0)
    ends = [j for j, parent in enumerate(parents) if parent not in above and is_rigid[j]]
    return ends or list(range(len(parents)))


def _round_step(length: float) -> float:
    power = 10.0 ** math.floor(math.log10(length))
    return max(power * digit for digit in (1, 2, 5) if power * digit <= length * 1.001)


def layers_of(clip: Clip, times: Floats, azimuth: float) -> list[Layer]:
    """From the back to the front. The camera is at `azimuth` about y, from +z."""
    parents = clip._rig.parents
    survey = clip.positions(np.linspace(times[0], times[-1], _FRAMES_SURVEYED)).astype(float)
    ends = np.array(_bones(clip, survey))
    starts = np.where(parents[ends] < 0, ends, parents[ends])
    shown = np.union1d(ends, starts)

    def centres(points: Floats) -> Floats:
        found: Floats = points[:, shown].mean(axis=1, keepdims=True) * [1, 0, 1]
        return found

    camera = matrices_of(np.array([_ELEVATION, 0, 0]), "axis-angle") @ about_y(np.array(-azimuth))
    extent = ((survey - centres(survey))[:, shown] @ camera.T).reshape(-1, 3)
    low, high = extent[:, 1].min(), extent[:, 1].max()
    # The floor stays in view, unless the body is nowhere near it.
    if 0 < low < 2 * (high - low):
        low = 0
    side = 1.3 * max(high - low, 2 * np.abs(extent[:, 0]).max(), 1e-3)

    def project(points: Floats) -> Floats:
        seen: Floats = 0.5 + ((points @ camera.T)[..., :2] - [0, (low + high) / 2]) * [1, -1] / side
        return seen

    points = clip.positions(times).astype(float)
    centre = centres(points)
    bones = (points - centre)[:, np.stack([starts, ends], axis=1)]
    step, reach = _round_step(side / 4), 0.34 * side
    marks = (np.arange(_GRID_LINES) - _GRID_LINES // 2)[:, np.newaxis] * step - centre % step
    marks = np.clip(marks, -reach, reach)
    grid = np.zeros((len(times), 2, _GRID_LINES, 2, 3))
    for which, (across, along) in enumerate([(0, 2), (2, 0)]):
        grid[:, which, :, :, across] = marks[..., across, np.newaxis]
        grid[:, which, :, :, along] = -reach, reach

    lefts, rights = np.array(_body_of(clip).sides(clip._rig.joints), int).reshape(-1, 2).T
    is_left, is_right = np.isin(ends, lefts), np.isin(ends, rights)
    layers = [
        Layer("#dddddd", 0.004, project(grid.reshape(len(times), -1, 2, 3))),
        Layer("#bbbbbb", 0.01, project(bones * [1, 0, 1])),
        Layer(_RIGHT, 0.013, project(bones[:, is_right])),
        Layer(_MIDDLE, 0.013, project(bones[:, ~is_left & ~is_right])),
        Layer(_LEFT, 0.013, project(bones[:, is_left])),
    ]
    return [layer for layer in layers if layer.lines.size]
