"""Frames in which an estimator has given a left limb's joints to the right limb.

A swap reverses the vector from a right joint to its left partner, which no motion does in one
frame. The Viterbi algorithm finds the swaps that leave those vectors the least acceleration, and
the bones nearest to their lengths. Limbs that pass close by each other can mislead it, so a swap is
undone only if the other signs agree.
"""

import itertools
from collections import defaultdict
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .._arguments import Floats
from ._noise import median

#: A limb is swapped from one of its first so many joints outwards.
_MOST_STARTS = 5
#: As multiples of a joint's usual acceleration: the cost of a swap's start or end, and of a frame
#: of it, for the estimator is right most of the time.
_SWITCH_COST = 3
_FRAME_COST = 0.25
#: Of the joints' step where a swap starts or ends: the most that is left once it is undone.
_MOST_OF_JUMP = 0.7


def _limbs(pairs: list[tuple[int, int]], parents: NDArray[Any]) -> list[NDArray[Any]]:
    """For each pair of limbs, rows of a left joint, its partner, and its depth in the limb."""
    lefts = {left for left, _ in pairs}
    limbs = defaultdict(list)
    for left, right in pairs:
        top, depth = left, 0
        while parents[top] in lefts:
            top, depth = parents[top], depth + 1
        limbs[top].append((left, right, depth))
    return [np.array(rows) for rows in limbs.values()]


def _accelerations(across: Floats, frames: NDArray[Any]) -> Floats:
    """(frames - 2, pairs, 2, 2): with the frame before reversed or not, and the one after."""
    steps = np.diff(frames).reshape(-1, 1, 1)
    share = steps[1:] / (steps[1:] + steps[:-1])
    sizes = [
        np.linalg.norm(
            a * share * across[:-2] - across[1:-1] + b * (1 - share) * across[2:], axis=2
        )
        for a, b in itertools.product((1, -1), repeat=2)
    ]
    return np.stack(sizes, axis=-1).reshape(len(frames) - 2, -1, 2, 2)


def _stretch(points: Floats, parents: NDArray[Any], limb: NDArray[Any], start: float) -> Floats:
    """For each frame, what a swap from this depth outwards adds to the error of bones' lengths."""
    ends = limb[limb[:, 2] == start, :2]
    ends = ends[(parents[ends] >= 0).all(axis=1)]
    own, other = (
        np.linalg.norm(points[:, to] - points[:, parents[ends]], axis=-1)
        for to in (ends, ends[:, ::-1])
    )
    usual = median(own, 0)
    added: Floats = np.nansum(np.abs(other - usual) - np.abs(own - usual), axis=(1, 2))
    return added


def _cheapest_states(sizes: Floats, staying: Floats, states: NDArray[np.bool_]) -> NDArray[Any]:
    """For each frame, a row of `states`, which says for each pair whether it is swapped."""
    differs = (states[:, np.newaxis] != states).astype(int)
    before, after = differs[:, :, np.newaxis], differs[np.newaxis]
    pairs = np.arange(states.shape[1])
    switching = _SWITCH_COST * differs.any(axis=2)
    # The cost so far, by the states of the last two frames. Outside the clip, none is swapped.
    costs = (switching[0] + staying[0])[:, np.newaxis] + switching + staying[1]
    choices = []
    for size, stay in zip(sizes, staying[2:], strict=True):
        totals = costs[..., np.newaxis] + size[pairs, before, after].sum(axis=-1) + switching + stay
        choices.append(totals.argmin(axis=0))
        costs = totals.min(axis=0)
    path = [*map(int, np.unravel_index((costs + switching[0]).argmin(), costs.shape))][::-1]
    for choice in reversed(choices):
        path.append(choice[path[-1], path[-2]])
    return np.array(path[::-1])


def _leftward(points: Floats, pairs: NDArray[Any], swapped: NDArray[np.bool_]) -> Floats:
    """(frames, 3): across the hips and the shoulders, where they are seen and not in doubt."""
    across = points[:, pairs[:, 0]] - points[:, pairs[:, 1]]
    leftward: Floats = np.nansum(across * ~swapped[..., np.newaxis], axis=1)
    return leftward


def _is_clear(across: Floats, swapped: NDArray[np.bool_], leftward: Floats, run: slice) -> bool:
    """Whether a run of frames has its left on the body's right, and a jump at each end."""
    sides = np.nansum(np.einsum("tpi,ti->tp", across[run], leftward[run]) * swapped[run])
    if sides > 0:
        return False
    for edge, inside in ((run.start, run.start), (run.stop, run.stop - 1)):
        if edge in (0, len(across)):
            # With one end to go by, the body must confirm it.
            if sides == 0:
                return False
            continue
        before, after = across[edge - 1 : edge + 1, swapped[inside]]
        given, mended = (np.nansum(np.linalg.norm(before - s * after, axis=1)) for s in (1, -1))
        if mended > _MOST_OF_JUMP * given:
            return False
    return True


def _clear_swaps(
    across: Floats, swapped: NDArray[np.bool_], leftward: Floats, stretch: Floats
) -> NDArray[np.bool_]:
    """Those that are clear, and stretch the bones by no more than is usual for a frame."""
    clear = swapped.copy()
    edges = np.flatnonzero(np.diff(swapped.any(axis=1), prepend=False, append=False))
    for run in itertools.starmap(slice, edges.reshape(-1, 2)):
        clear[run] &= stretch[run].mean() < 1 and _is_clear(across, swapped, leftward, run)
    # An estimator is right most of the time.
    clear &= clear.any(axis=1).mean() < 0.5
    return clear


def find_swaps(
    points: Floats, pairs: list[tuple[int, int]], parents: NDArray[Any], least: float
) -> NDArray[Any]:
    """(frames, joints): for each joint, the one whose position is really its own. An
    acceleration under `least`, which is a length, is taken as usual."""
    order = np.tile(np.arange(points.shape[1]), (len(points), 1))
    limbs = _limbs(pairs, parents)
    girdles = np.array([row for limb in limbs for row in limb if row[2] == 0])
    for limb in limbs:
        left, right, depth = limb.T
        across = points[:, left] - points[:, right]
        frames = np.flatnonzero(np.isfinite(across[..., 0]).any(axis=1))
        if len(frames) < 5:
            continue
        sizes = _accelerations(across[frames], frames)
        usual = np.fmax(median(sizes[..., 0, 0]), least)
        # No swap jumps farther than its joints are apart, so an outlier counts for no more.
        sizes = np.minimum(sizes, median(np.linalg.norm(across, axis=2), 0).reshape(-1, 1, 1))
        starts = [np.inf, *range(min(depth.max() + 1, _MOST_STARTS))]
        states = np.array([depth >= start for start in starts])
        stretches = np.stack([_stretch(points, parents, limb, start) for start in starts], axis=1)
        staying = stretches[frames] / usual + _FRAME_COST * states.any(axis=1)
        chosen = _cheapest_states(np.nan_to_num(sizes) / usual, staying, states)
        swapped = states[chosen]
        in_doubt = swapped @ (left[:, np.newaxis] == girdles[:, 0])
        leftward = _leftward(points[frames], girdles, in_doubt)
        swapped = _clear_swaps(across[frames], swapped, leftward, stretches[frames, chosen] / usual)
        order[frames[:, np.newaxis], left] = np.where(swapped, right, left)
        order[frames[:, np.newaxis], right] = np.where(swapped, left, right)
    return order


def mends_every_jump(points: Floats, order: NDArray[Any]) -> bool:
    """Whether the motion runs on where the swaps start and end, as it does not at a cut."""
    mended = np.take_along_axis(points, order[..., np.newaxis], 1)
    changes = np.diff(order, axis=0) != 0
    before, after = (
        np.nansum(np.linalg.norm(np.diff(both, axis=0), axis=-1) * changes, axis=1)
        for both in (points, mended)
    )
    return bool((after <= 0.7 * before).all() and after.sum() < 0.5 * before.sum())
