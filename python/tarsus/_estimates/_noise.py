"""How noisy positions are, and which of them are not to be believed. A missing one is NaN."""

import math
from typing import Any

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray

from .._arguments import Floats
from ._bones import Bones

#: From a median absolute deviation to a normal distribution's standard one.
_MAD = 1.4826
_DIFFERENCES = 4
#: Standard deviations from which a sample is an outlier.
OUTLIER = 5


def median(values: Floats, axis: int | tuple[int, ...] | None = None) -> Floats:
    """Of those that are not NaN; or NaN, without NumPy's warning."""
    is_empty = np.isnan(values).all(axis=axis, keepdims=True)
    found = np.nanmedian(np.where(is_empty, 0, values), axis=axis, keepdims=True)
    return np.squeeze(np.where(is_empty, np.nan, found), axis=axis)


def _stretches(bones: Bones, points: Floats) -> tuple[Floats, Floats]:
    """How far each bone is from its usual length in each frame, and the deviation of that."""
    lengths = bones.lengths(points)
    stretches = np.abs(lengths - median(lengths, 0))
    return stretches, _MAD * median(stretches, 0)


def noise_in_bones(bones: Bones, points: Floats) -> float:
    """The deviation along one axis that would stretch the longer bones as they are seen to. It is 0
    for a skeleton's own positions, however fast they move."""
    if len(bones.ends) == 0:
        return 0
    lengths = median(bones.lengths(points), 0)
    spreads = np.where(lengths >= median(lengths), _stretches(bones, points)[1], np.nan)
    return float(np.nan_to_num(median(spreads))) / math.sqrt(2)


def _beyond_chance(ratios: Floats, samples: float) -> Floats:
    logs = np.nan_to_num(np.log(np.clip(ratios, 0.2, 5)))
    found: Floats = np.exp(np.sign(logs) * np.maximum(np.abs(logs) - 3 / math.sqrt(samples), 0))
    return found


def noise_in_time(bones: Bones, points: Floats) -> tuple[float, Floats]:
    """The usual deviation along one axis, from differences of a high order, which leave little of
    the motion; and (joints, 3) multiples of it, since wrists and depths are often noisier."""
    gain = math.sqrt(math.comb(2 * _DIFFERENCES, _DIFFERENCES))
    jitter = _MAD / gain * np.abs(np.diff(points, _DIFFERENCES, axis=0))
    of_axes = median(median(jitter, 0), 0)
    if not (of_axes > 0).any():
        return math.inf, np.ones(points.shape[1:])
    usual = math.sqrt(np.mean(of_axes**2))
    of_axes = np.maximum(of_axes, usual / 5)
    of_joints = median(jitter / of_axes, (0, 2))
    # What does not stretch a joint's bone is quick motion.
    most = np.maximum(_stretches(bones, points)[1] / usual, 1)
    of_joints[bones.ends] = np.fmin(of_joints[bones.ends], most)
    by_joint = _beyond_chance(of_joints, 2 * len(jitter))
    return usual, np.outer(by_joint, _beyond_chance(of_axes / usual, jitter.size / 3))


def on_broken_bones(bones: Bones, points: Floats, least: float) -> NDArray[np.bool_]:
    """(frames, joints): both ends of each bone that is far from its length, and over `least`."""
    stretches, spreads = _stretches(bones, points)
    is_broken = stretches > np.maximum(OUTLIER * spreads, least)
    found: NDArray[np.bool_] = is_broken @ np.abs(bones.of_joints) > 0
    return found


def spikes(filled: Floats, least: float) -> NDArray[np.bool_]:
    """(frames, joints): Hampel's test, against the median of five frames."""
    padded = np.pad(filled, ((2, 2), (0, 0), (0, 0)), "reflect")
    off = np.linalg.norm(filled - np.median(sliding_window_view(padded, 5, 0), axis=-1), axis=-1)
    found: NDArray[np.bool_] = off > np.maximum(4 * np.quantile(off, 0.7, axis=0), least)
    return found


def cuts(points: Floats, least: float, fewest_frames: int) -> list[int]:
    """The frames at which the whole body has leapt for good, as when a video's shot changes."""
    steps = np.diff(points, axis=0)
    counts = np.isfinite(steps[..., 0]).sum(axis=1)
    # The mean step, which a swap of sides does not change.
    leaps = np.linalg.norm(np.nansum(steps, axis=1), axis=1) / np.maximum(counts, 1)
    found = []
    for i in map(int, np.flatnonzero((leaps > least) & (2 * counts > points.shape[1]))):
        around = np.delete(
            leaps[max(i - fewest_frames, 0) : i + fewest_frames + 1], min(i, fewest_frames)
        )
        if len(around) == 2 * fewest_frames and leaps[i] > 3 * around.max():
            found.append(i + 1)
    return found


def trust_in(confidences: Floats, errors: Floats, is_seen: NDArray[Any]) -> Floats:
    """Weights of about 1. Estimators' scores mean different things, so the power of the score that
    goes with the noise is fitted to the `errors`."""
    logs = np.log(np.where(is_seen, confidences, 1))
    logs = np.where(is_seen, logs - np.median(logs[is_seen]), 0)
    x, y = logs[is_seen] - logs[is_seen].mean(), np.log(errors[is_seen] + 1e-6)
    power = np.clip(-2 * (x @ y) / (x @ x + 1e-9), 0, 6)
    trust: Floats = np.clip(np.exp(power * logs), 1e-3, 10)
    return trust
