"""A pose estimator's positions, filled and smoothed so that a skeleton can be fitted to them."""

import itertools
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from .._arguments import Floats
from .._errors import TarsusError
from .._rig import Rig
from .._sides import side_pairs
from . import _noise
from ._bones import Bones
from ._smoothing import Smoother
from ._swaps import find_swaps, mends_every_jump

_Mask = NDArray[np.bool_]

#: Seconds: about one step. What a limb did in a longer gap cannot be told from its ends.
_LONGEST_GAP = 0.4
_FEWEST_FRAMES = 6
# Fractions of the joints' median distance from the body's middle, which for a person is 0.4 m.
_EXACT = 1e-3
_NOISE_OF_EXACT = 4e-3
_LEAST_OUTLIER = 0.1
_NEAR_ORIGIN = 0.3
_LEAST_CUT = 0.5


class Gap(NamedTuple):
    """The times of the first and the last frame in a row in which a joint was not seen."""

    joint: str
    begin: float
    end: float


@dataclass(frozen=True, eq=False)
class FitReport:
    """What `Scene.fit_rotations` made of the positions. The arrays are (frames, joints)."""

    #: Metres: the standard deviation of the noise along one axis. At 0, nothing was smoothed.
    noise: float
    #: Not given, and filled.
    missing: _Mask = field(repr=False)
    #: Given, but too far from the motion to be believed, and filled.
    outliers: _Mask = field(repr=False)
    #: Given to the joint's partner on the other side, and taken back.
    swapped: _Mask = field(repr=False)
    #: Those over 0.4 s, whose filling is a guess.
    long_gaps: tuple[Gap, ...] = ()

    @property
    def notes(self) -> tuple[str, ...]:
        """The same in words."""
        counts = {
            "missing positions were filled": self.missing.sum(),
            "outliers were replaced": self.outliers.sum(),
            "positions were taken back from the other side": self.swapped.sum(),
        }
        notes = [f"{count} {what}" for what, count in counts.items() if count]
        if self.noise:
            notes.append(f"noise of {1000 * self.noise:.1f} mm along each axis was smoothed")
        if self.long_gaps:
            joint, begin, end = max(self.long_gaps, key=lambda gap: gap.end - gap.begin)
            others = len(self.long_gaps) - 1
            notes.append(
                f"'{joint}' was not seen from {begin:.2f} to {end:.2f} s, which is too long to "
                "fill but by a guess"
                + (f"; the report has {others} more such gaps" if others else "")
            )
        return tuple(notes)


def _radius(points: Floats) -> float:
    spread = np.linalg.norm(points - _noise.median(points, 1)[:, np.newaxis], axis=-1)
    return float(np.nan_to_num(_noise.median(spread)))


def _parents_first(bones: Bones) -> NDArray[Any]:
    return np.argsort(bones.chains.sum(axis=1), kind="stable")


def _false_zeros(points: Floats, parents: NDArray[Any], bones: Bones, is_trusted: bool) -> _Mask:
    """Estimators write zeros for what they miss. But a root, and what lies on it, may be at the
    origin: always, as in root-relative data, or in passing."""
    is_zero: _Mask = (points == 0).all(axis=-1)
    is_empty = (is_zero | np.isnan(points[..., 0])).all(axis=1) & (len(parents) > 1)
    if not is_zero.any():
        return is_zero
    given = np.where(is_zero[..., np.newaxis], np.nan, points)
    frames, near = np.arange(len(points)), _NEAR_ORIGIN * _radius(given)
    is_true = np.zeros_like(is_zero)
    for joint in _parents_first(bones):
        distances = np.linalg.norm(given[:, joint], axis=-1)
        known = np.isfinite(distances)
        may_be = is_zero[:, joint] & ~is_empty
        if parents[joint] >= 0:
            may_be &= is_true[:, parents[joint]]
        if known.any():
            may_be &= np.interp(frames, frames[known], distances[known]) < near
        elif parents[joint] < 0 and not is_trusted:
            # A root that was never seen is not at the origin if its children roam.
            reach = np.linalg.norm(given[:, parents == joint], axis=-1)
            may_be &= not (
                _noise.median(np.abs(reach - _noise.median(reach, 0)), 0) > near / 3
            ).any()
        is_true[:, joint] = may_be
    return is_zero & ~is_true


def _interpolated(values: Floats) -> Floats:
    frames, known = np.arange(len(values)), np.isfinite(values[:, 0])
    return np.stack([np.interp(frames, frames[known], axis[known]) for axis in values.T], axis=1)


def _filled(points: Floats, parents: NDArray[Any], bones: Bones) -> Floats:
    """A first guess: a missing joint rides along with its parent, and a root with a child."""
    filled = points.copy()
    for joint in _parents_first(bones):
        own = filled[:, joint]
        for other in np.flatnonzero(parents == joint) if parents[joint] < 0 else [parents[joint]]:
            if np.isfinite(bone := own - filled[:, other]).any():
                own = np.where(np.isnan(own), filled[:, other] + _interpolated(bone), own)
        filled[:, joint] = _interpolated(own)
    return filled


def _runs(mask: _Mask) -> list[tuple[int, int, int]]:
    """For each run of frames, its joint, its first frame, and the one after its last."""
    edges = np.argwhere(np.diff(mask.T, prepend=False, append=False)).reshape(-1, 4)
    return [(int(joint), int(begin), int(end)) for joint, begin, _, end in edges]


def _long_gaps(is_absent: _Mask, joints: tuple[str, ...], rate: float) -> tuple[Gap, ...]:
    return tuple(
        Gap(joints[joint], begin / rate, (end - 1) / rate)
        for joint, begin, end in _runs(is_absent)
        if end - begin > _LONGEST_GAP * rate or end - begin == len(is_absent)
    )


class _Cleaning:
    """Of joints that were all seen at some time."""

    def __init__(
        self, points: Floats, joints: list[str], parents: NDArray[Any], rate: float
    ) -> None:
        self.points, self.parents, self.rate = points, parents, rate
        self.bones = Bones(parents)
        self.pairs = side_pairs(joints)
        self.radius = _radius(points)
        self.noise = 0.0
        self.outliers = np.zeros(points.shape[:2], bool)
        self.order: NDArray[Any] = np.tile(np.arange(len(joints)), (len(points), 1))

    def run(
        self, offsets: Floats | None, confidences: Floats | None, noise: float | None, swaps: bool
    ) -> Floats:
        if len(self.points) < _FEWEST_FRAMES or self.radius == 0:
            return _filled(self.points, self.parents, self.bones)
        least = _LEAST_OUTLIER * self.radius
        is_exact = noise == 0 or (
            noise is None and _noise.noise_in_bones(self.bones, self.points) < _EXACT * self.radius
        )
        if noise != 0:
            # Exact positions are an estimator's only if a bone breaks for a moment.
            is_flawed = not is_exact or self._on_broken_bones(least, is_exact).any()
            order = find_swaps(self.points, self.pairs if swaps else [], self.parents, least)
            if is_flawed or mends_every_jump(self.points, order):
                self.order = order
            self.points = np.take_along_axis(self.points, self.order[..., np.newaxis], 1)
            if confidences is not None:
                confidences = np.take_along_axis(confidences, self.order, 1)
            if is_flawed:
                self._doubt(self._on_broken_bones(least / 20 if is_exact else least, is_exact))
        if is_exact:
            if np.isfinite(self.points).all() and not self.outliers.any():
                return self.points
            ratios: Floats = np.ones(self.points.shape[1:])
            filled = self._smooth(_NOISE_OF_EXACT * self.radius, ratios, offsets, None)
            return np.where(np.isnan(self._believed()), filled, self.points)
        in_time, ratios = _noise.noise_in_time(self.bones, self._believed())
        in_bones = _noise.noise_in_bones(self.bones, self._believed())
        # Quick motion adds to the one, and an estimator's slow errors to the other.
        self.noise = noise or max(min(in_time, 1.2 * in_bones), _EXACT * self.radius)
        spikes = _noise.spikes(_filled(self._believed(), self.parents, self.bones), least)
        self._doubt(self.outliers | spikes)
        return self._smooth(self.noise, ratios, offsets, confidences)

    def _on_broken_bones(self, least: float, is_exact: bool) -> _Mask:
        found = _noise.on_broken_bones(self.bones, self.points, least)
        # In exact positions, a bone that stays stretched for long is animated so.
        for joint, begin, end in _runs(found) if is_exact else ():
            found[begin:end, joint] = end - begin <= _LONGEST_GAP * self.rate
        return found

    def _doubt(self, outliers: _Mask) -> None:
        is_seen = np.isfinite(self.points[..., 0])
        self.outliers = outliers & is_seen & (is_seen & ~outliers).any(axis=0)

    def _believed(self) -> Floats:
        return np.where(self.outliers[..., np.newaxis], np.nan, self.points)

    def _smooth(
        self, unit: float, ratios: Floats, offsets: Floats | None, confidences: Floats | None
    ) -> Floats:
        partners = np.arange(len(self.parents))
        for left, right in self.pairs:
            partners[[left, right]] = right, left
        smoother = Smoother(self.bones, self.rate, partners, ratios**2)
        points = self.points / unit
        is_seen = np.isfinite(points[..., 0])
        trust: Floats = np.ones(is_seen.shape)
        guess = _filled(self._believed(), self.parents, self.bones) / unit
        for _ in range(3):
            before = self.outliers
            guess = smoother.smooth(points, trust * (is_seen & ~before), guess)
            errors = np.linalg.norm((points - guess) / ratios, axis=-1)
            if confidences is not None:
                trust = _noise.trust_in(confidences, errors, is_seen)
            is_far = np.linalg.norm(points - guess, axis=-1) * unit > _LEAST_OUTLIER * self.radius
            is_odd = errors * np.sqrt(trust) > _noise.OUTLIER if self.noise else before
            self._doubt(is_far & is_odd)
            if (self.outliers != before).mean() < 1e-3:
                break
        is_seen &= ~self.outliers
        shape = self.bones.mean_shape(guess if self.noise else np.nan_to_num(points), is_seen)
        if offsets is not None:
            tolerance = 0.5 + 4 / np.sqrt(len(points))
            shape = self.bones.prefer(offsets[self.bones.ends] / unit, shape, tolerance)
        return smoother.smooth(points, trust * is_seen, guess, shape) * unit


def _shots(points: Floats) -> list[slice]:
    """The frames between cuts, which must not be smoothed into each other."""
    edges = [0]
    for cut in _noise.cuts(points, _LEAST_CUT * _radius(points), _FEWEST_FRAMES):
        sides = points[edges[-1] : cut], points[cut:]
        if not any(np.isnan(side).all(axis=0).any() for side in sides):
            edges.append(cut)
    return [slice(*ends) for ends in itertools.pairwise([*edges, len(points)])]


def clean(
    rig: Rig,
    rate: float,
    positions: Floats,
    confidences: Floats | None,
    noise: float | None,
    swaps: bool,
) -> tuple[Floats, FitReport]:
    """Finite positions that keep the bones' shapes as far as their noise allows."""
    bones = Bones(rig.parents)
    missing: _Mask = ~np.isfinite(positions.sum(axis=-1))
    if confidences is not None:
        missing |= ~(confidences > 0)
    points = np.where(missing[..., np.newaxis], np.nan, positions)
    missing |= _false_zeros(points, rig.parents, bones, noise == 0)
    points[missing] = np.nan

    is_known: _Mask = np.count_nonzero(~missing, axis=0) > 0
    if not is_known.any():
        raise TarsusError("no joint is seen in any frame: all are NaN, zeros or of no confidence")
    for joint in np.flatnonzero((is_known @ bones.chains > 0) & ~is_known):
        name = rig.joints[joint]
        raise TarsusError(
            f"'{name}' is seen in no frame, though joints that hang on it are. Give it a position, "
            "such as the middle of its children, or leave it out of the rig"
        )
    known = np.flatnonzero(is_known)
    parents = np.where(rig.parents < 0, -1, np.cumsum(is_known)[rig.parents] - 1)[known]
    scales = np.exp(bones.chains @ np.log(np.abs(rig.rest_scales[:, :1]) + 1e-30))
    offsets = (rig.offsets * scales[rig.parents])[known] if rig.offsets.any() else None
    outliers, swapped, noises = np.zeros_like(missing), np.zeros_like(missing), []
    for shot in _shots(points[:, known]):
        cleaning = _Cleaning(points[shot, known], [rig.joints[i] for i in known], parents, rate)
        own = None if confidences is None else confidences[shot, known]
        points[shot, known] = cleaning.run(offsets, own, noise, swaps)
        outliers[shot, known] = cleaning.outliers
        missing[shot, known] = np.isnan(cleaning.points[..., 0])
        swapped[shot, known] = cleaning.order != np.arange(len(known))
        noises.append(cleaning.noise)
    for joint in _parents_first(bones):
        if not is_known[joint]:
            points[:, joint] = points[:, rig.parents[joint]] if rig.parents[joint] >= 0 else 0
    gaps = _long_gaps(missing | outliers, rig.joints, rate)
    return points, FitReport(max(noises), missing, outliers, swapped & ~missing, gaps)
