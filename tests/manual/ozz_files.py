"""Writes ozz-animation's raw skeletons and animations, of which Debian has no samples."""

import struct
from pathlib import Path

import numpy as np

import tarsus


def header(tag: str, version: int) -> bytes:
    little_endian = b"\1"
    return little_endian + tag.encode() + struct.pack("<xI", version)


def text(name: str) -> bytes:
    return struct.pack("<I", len(name.encode())) + name.encode()


def vector(items: list[bytes]) -> bytes:
    """A count and, unless that is 0, the elements' version and the elements."""
    return struct.pack("<II", len(items), 1) + b"".join(items) if items else struct.pack("<I", 0)


def children(scene: tarsus.Scene, parent: int) -> list[int]:
    return np.flatnonzero(scene.parents == parent).tolist()


def depth_first(scene: tarsus.Scene, parent: int = -1) -> list[int]:
    return [
        each for joint in children(scene, parent) for each in (joint, *depth_first(scene, joint))
    ]


def write_skeleton(scene: tarsus.Scene, path: Path) -> None:
    def joints_under(parent: int) -> bytes:
        return vector([subtree(joint) for joint in children(scene, parent)])

    def subtree(joint: int) -> bytes:
        rest = *scene.offsets[joint], *scene.rest_rotations[joint], *scene.rest_scales[joint]
        return text(scene.joints[joint]) + struct.pack("<10f", *rest) + joints_under(joint)

    path.write_bytes(header("ozz-raw_skeleton", 1) + joints_under(-1))


def write_animation(scene: tarsus.Scene, name: str, path: Path) -> None:
    clip = scene.clip(name)
    channels = clip.translations(), clip.rotations(), clip.scales()

    def track(joint: int) -> bytes:
        keys = [np.column_stack([clip.frame_times, values[:, joint]]) for values in channels]
        return b"".join(vector([key.astype("<f4").tobytes() for key in rows]) for rows in keys)

    tracks = vector([track(joint) for joint in depth_first(scene)])
    duration = struct.pack("<f", clip.duration)
    path.write_bytes(header("ozz-raw_animation", 3) + duration + tracks + text(name))
