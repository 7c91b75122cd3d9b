"""Rotation matrices to and from the forms that data sets keep them in."""

from typing import Literal

import numpy as np

from ._arguments import Floats

#: The three 6D forms are those of Zhou et al. and HumanML3D, of PyTorch3D, and of SPIN.
Form = Literal["axis-angle", "matrix", "6d", "6d-rows", "6d-interleaved"]


def matrices_of_quaternions(quaternions: Floats) -> Floats:
    x, y, z, w = np.moveaxis(quaternions, -1, 0)
    rows = [
        [1 - 2 * (y * y + z * z), 2 * (x * y - w * z), 2 * (x * z + w * y)],
        [2 * (x * y + w * z), 1 - 2 * (x * x + z * z), 2 * (y * z - w * x)],
        [2 * (x * z - w * y), 2 * (y * z + w * x), 1 - 2 * (x * x + y * y)],
    ]
    return np.moveaxis(np.array(rows), (0, 1), (-2, -1))


def quaternions_of_matrices(matrices: Floats) -> Floats:
    """With w >= 0. Shepperd's method: each row is the quaternion times one of its own parts."""
    (a, b, c), (d, e, f), (g, h, i) = np.moveaxis(matrices, (-2, -1), (0, 1))
    rows = [
        [1 + a - e - i, b + d, c + g, h - f],
        [b + d, 1 - a + e - i, f + h, c - g],
        [c + g, f + h, 1 - a - e + i, d - b],
        [h - f, c - g, d - b, 1 + a + e + i],
    ]
    products = np.moveaxis(np.array(rows), (0, 1), (-2, -1))
    largest = np.diagonal(products, axis1=-2, axis2=-1).argmax(axis=-1)
    found = np.take_along_axis(products, largest[..., np.newaxis, np.newaxis], -2)[..., 0, :]
    return _unit(np.where(found[..., 3:] < 0, -found, found))


def _unit(vectors: Floats) -> Floats:
    unit: Floats = vectors / np.linalg.norm(vectors, axis=-1, keepdims=True)
    return unit


def matrices_of(values: Floats, form: Form) -> Floats:
    """`values` has a last axis of 3, 9 or 6. Six numbers are made a rotation by Gram-Schmidt."""
    if form == "axis-angle":
        half = np.linalg.norm(values, axis=-1, keepdims=True) / 2
        axes = values / 2 * np.sinc(half / np.pi)
        return matrices_of_quaternions(np.concatenate([axes, np.cos(half)], axis=-1))
    if form == "matrix":
        return values.reshape(*values.shape[:-1], 3, 3)
    is_woven = form == "6d-interleaved"
    a, b = (values[..., ::2], values[..., 1::2]) if is_woven else np.split(values, 2, axis=-1)
    with np.errstate(invalid="ignore"):
        first, third = _unit(a), _unit(np.cross(a, b))
    return np.stack([first, np.cross(third, first), third], axis=-2 if form == "6d-rows" else -1)


def in_form(quaternions: Floats, form: Form) -> Floats:
    """An axis-angle is at most half a turn long."""
    if form == "axis-angle":
        near = np.where(quaternions[..., 3:] < 0, -quaternions, quaternions)
        half = np.arctan2(np.linalg.norm(near[..., :3], axis=-1, keepdims=True), near[..., 3:])
        vectors: Floats = 2 * near[..., :3] / np.sinc(half / np.pi)
        return vectors
    matrices = matrices_of_quaternions(quaternions)
    if form == "matrix":
        return matrices
    if form == "6d":
        matrices = matrices.swapaxes(-1, -2)
    pairs = matrices[..., :2] if form == "6d-interleaved" else matrices[..., :2, :]
    return pairs.reshape(*quaternions.shape[:-1], 6)


def about_y(angles: Floats) -> Floats:
    return matrices_of(np.multiply.outer(angles, [0, 1, 0]), "axis-angle")
