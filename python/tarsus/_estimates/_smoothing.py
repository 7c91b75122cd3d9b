"""A Wiener smoother whose spectrum is learnt from the motion itself (empirical Bayes).

Each window of frames is written in the Demmler-Reinsch basis, which is like the cosines but has no
kink at its ends. In each band of frequencies, the joints' covariance is first fitted as that of a
root and bones that move independently (MacKay's fixed point), and then drawn towards what was seen
(EM under an inverse-Wishart prior). So a still trunk is averaged over many frames and joints, while
a quick foot is not. The posterior mean, with each sample's own weight and with the bones held
rigid, is found by conjugate gradients. Lengths are in standard deviations of the usual noise.
"""

import functools
import math
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .._arguments import Floats
from ._bones import Bones, Strain

_WINDOW_SECONDS = 2.5
_WINDOW_FRAMES = (32, 150)
_BAND_RATIO = 1.35
#: In samples: how far a bone's variance leans on the next bands', and a covariance on the bones'.
_NEIGHBOUR_WEIGHT = 10
_STRUCTURE_WEIGHT = 10
#: How much of each side's covariance is taken from the other side.
_SYMMETRY = 0.4
#: The weight of a bone's shape, and of the first guess at a missing sample, beside a sample's 1.
_STIFFNESS = 25
_GUESS_WEIGHT = 1e-4
_MOST_ITERATIONS = 40


@functools.lru_cache(maxsize=8)
def _basis(frames: int) -> Floats:
    bending = np.diff(np.eye(frames), 2, axis=0)
    columns = np.linalg.eigh(bending.T @ bending)[1]
    columns[:, :2] = np.vander(np.linspace(-1, 1, frames), 2, increasing=True)
    return np.linalg.qr(columns)[0]


def _band_edges(frames: int) -> NDArray[Any]:
    edges = [0, 1]
    while (edge := max(edges[-1] + 2, int(edges[-1] * _BAND_RATIO))) < 0.9 * frames:
        edges.append(edge)
    return np.array([*edges, frames])


def _bone_variances(seen: Floats, counts: Floats, noise: Floats, chains: Floats) -> Floats:
    steps = np.linalg.inv(chains)
    variances: Floats = ((steps @ seen) * steps).sum(axis=2) + 0.1
    for _ in range(20):
        covariances = (chains * variances[:, np.newaxis]) @ chains.T
        solved = np.linalg.inv(covariances + noise) @ chains
        explained = counts * (solved * (seen @ solved)).sum(axis=1) * variances**2
        determined = counts * (chains * solved).sum(axis=1) * variances
        expected = variances.copy()
        expected[2:-1] = np.sqrt(variances[1:-2] * variances[3:])
        expected[-1] = variances[-2] / math.e
        variances = (explained + _NEIGHBOUR_WEIGHT * expected) / (determined + _NEIGHBOUR_WEIGHT)
        variances = np.maximum(variances, 1e-4)
    return variances


@dataclass(frozen=True)
class Smoother:
    bones: Bones
    rate: float
    #: Each joint's partner on the other side, or itself.
    partners: NDArray[Any]
    #: (joints, 3): of the noise.
    variances: Floats

    def smooth(
        self, points: Floats, trust: Floats, guess: Floats, shape: Floats | None = None
    ) -> Floats:
        """`trust` (frames, joints) is 1 for a usual sample and 0 for none. With a `shape`, which
        the `guess` must nearly keep, the bones are rigid."""
        wanted = np.clip(round(_WINDOW_SECONDS * self.rate), *_WINDOW_FRAMES)
        size = min(len(points), int(wanted))
        count = math.ceil((len(points) - size) / (0.6 * size)) + 1
        fade = np.hanning(size + 2)[1:-1, np.newaxis, np.newaxis]
        total, weights = np.zeros_like(guess), np.zeros((len(points), 1, 1))
        for first in np.linspace(0, len(points) - size, count).astype(int):
            part = slice(first, first + size)
            middle = guess[part].mean(axis=(0, 1))
            window = self._window(points[part] - middle, trust[part], guess[part] - middle, shape)
            total[part] += fade * (window + middle)
            weights[part] += fade
        return total / weights

    def _window(self, points: Floats, trust: Floats, guess: Floats, shape: Floats | None) -> Floats:
        trust = trust[..., np.newaxis]
        points = np.where(trust > 0, points, guess)
        weights = np.maximum(trust, _GUESS_WEIGHT) / self.variances
        # A doubtful sample is drawn to the guess, so that its noise is not learnt as motion.
        covariances = self._learn(guess + np.sqrt(np.minimum(trust, 1)) * (points - guess))
        if shape is None:
            return self._solve(points, weights, guess, covariances, None)
        for _ in range(2):
            strain = Strain(self.bones, shape, guess)
            guess = self._solve(points, weights, guess, covariances, strain)
        return guess

    def _learn(self, points: Floats) -> Floats:
        """(bands, joints, joints): the covariances of the motion without its noise."""
        edges = _band_edges(len(points))
        waves = np.tensordot(_basis(len(points)).T, points, 1)
        counts = 3.0 * np.diff(edges)[:, np.newaxis]
        seen = np.add.reduceat(waves @ waves.swapaxes(1, 2), edges[:-1]) / counts[..., np.newaxis]
        noise = np.diag(self.variances.mean(axis=1))
        seen, noise = (
            (1 - _SYMMETRY) * both + _SYMMETRY * both[..., self.partners, :][..., self.partners]
            for both in (seen, noise)
        )
        chains = self.bones.chains
        variances = _bone_variances(seen, counts, noise, chains)
        structure: Floats = (chains * variances[:, np.newaxis]) @ chains.T
        share = (counts / (counts + _STRUCTURE_WEIGHT))[..., np.newaxis]
        covariances = structure
        for _ in range(6):
            gain = covariances @ np.linalg.inv(covariances + noise)
            expected = gain @ seen @ gain.swapaxes(1, 2) + gain @ noise
            covariances = (1 - share) * structure + share * (expected + expected.swapaxes(1, 2)) / 2
        return covariances

    def _solve(
        self, points: Floats, weights: Floats, x: Floats, covariances: Floats, strain: Strain | None
    ) -> Floats:
        basis = _basis(len(points))
        widths = np.diff(_band_edges(len(points)))
        precisions = np.linalg.inv(covariances)
        usual = np.diag(1 / self.variances.mean(axis=1) + (_STIFFNESS / 5 if strain else 0))
        conditioners = np.repeat(np.linalg.inv(precisions + usual), widths, axis=0)
        precisions = np.repeat(precisions, widths, axis=0)

        def by_band(matrices: Floats, v: Floats) -> Floats:
            return np.tensordot(basis, matrices @ np.tensordot(basis.T, v, 1), 1)

        def times(v: Floats) -> Floats:
            held = _STIFFNESS * strain.times(v) if strain else 0
            return by_band(precisions, v) + weights * v + held

        residual = weights * points + (_STIFFNESS * strain.target() if strain else 0) - times(x)
        direction = by_band(conditioners, residual)
        size = np.vdot(residual, direction)
        for _ in range(_MOST_ITERATIONS):
            if size < 1e-5 * x.size:
                break
            change = times(direction)
            step = size / np.vdot(direction, change)
            x, residual = x + step * direction, residual - step * change
            conditioned = by_band(conditioners, residual)
            size, before = np.vdot(residual, conditioned), size
            direction = conditioned + size / before * direction
        return x
