"""python bvh_readers.py FOLDER: from a BVH file's path to every joint's position in every frame.

All readers take the smallest file that they all can. The two fastest others then take every file.
"""

import contextlib
import importlib
import os
import pathlib
import sys
import time
import warnings
from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray

import tarsus

Positions = NDArray[Any]
Reader = Callable[[str], Positions]

# These have no types.
peer: Callable[[str], Any] = importlib.import_module


def with_tarsus(path: str) -> Positions:
    return tarsus.Scene.open(path, unit=1).clip().positions()


def with_pybvh(path: str) -> Positions:
    return np.asarray(peer("pybvh").read_bvh_file(path).joint_positions())


def with_pymotion(path: str) -> Positions:
    bvh = peer("pymotion.io.bvh").BVH()
    bvh.load(path)
    rotations, moves, parents, offsets, *_ = bvh.get_data()
    place = peer("pymotion.ops.skeleton").fk_quat
    return np.asarray(place(rotations, moves[:, 0], offsets, parents)[0])


def with_bvhio(path: str) -> Positions:
    root = peer("bvhio").readAsHierarchy(path)
    joints = [joint for joint, _, _ in root.layout()]
    frames = []
    for frame in range(len(root.Keyframes)):
        root.loadPose(frame)
        frames.append([tuple(joint.PositionWorld) for joint in joints])
    return np.array(frames)


def with_bvhtools(path: str) -> Positions:
    bvh = peer("bvhTools.bvhIO").readBvh(path)
    frames = (bvh.getFKAtFrame(frame) for frame in range(bvh.motion.numFrames))
    return np.array([[at for name, (_, at) in f.items() if "EndSite" not in name] for f in frames])


def with_bvhsdk(path: str) -> Positions:
    with contextlib.redirect_stdout(None):
        bvh = peer("bvhsdk").ReadFile(path)
    joints = bvh.getlistofjoints()
    return np.array([[joint.getPosition(frame) for joint in joints] for frame in range(bvh.frames)])


OTHERS: dict[str, Reader] = {
    "pybvh": with_pybvh,
    "upc-pymotion": with_pymotion,
    "bvhio": with_bvhio,
    "bvhTools": with_bvhtools,
    "bvhsdk": with_bvhsdk,
}


def compare(others: dict[str, Reader], paths: list[str], rounds: int) -> list[str]:
    """Prints a table, and returns the others' names from the fastest."""
    readers = {"Tarsus": with_tarsus, **others}
    seconds = np.full((len(readers), len(paths)), np.inf)
    apart = np.zeros_like(seconds)
    for column, path in enumerate(paths):
        ours = with_tarsus(path)
        size = np.ptp(ours[0], axis=0).max()
        for row, read in [*enumerate(readers.values())] * rounds:
            start = time.process_time()
            positions = read(path)
            seconds[row, column] = min(seconds[row, column], time.process_time() - start)
            apart[row, column] = np.abs(positions - ours).max() / size
            del positions  # Or the next reader would pay for freeing it.

    megabytes = sum(map(os.path.getsize, paths)) / 1e6
    print(f"\n{len(paths)} files, {megabytes:.1f} MB")
    print(f"{'':14}{'ms':>10}{'times':>8}{'least':>8}  farthest from Tarsus, in rigs' sizes")
    for name, own, far in zip(readers, seconds, apart, strict=True):
        ratios = f"{own.sum() / seconds[0].sum():8.1f}{(own / seconds[0]).min():8.1f}"
        print(f"{name:14}{1000 * own.sum():10.1f}{ratios}  {far.max():.1e}")
    return sorted(others, key=lambda name: seconds[list(readers).index(name)].sum())


def all_can_read(path: str) -> bool:
    try:
        return all(read(path).shape == with_tarsus(path).shape for read in OTHERS.values())
    except (IndexError, ValueError):
        return False


def main(folder: str) -> None:
    warnings.simplefilter("ignore")
    paths = sorted(map(str, pathlib.Path(folder).glob("*.bvh")), key=os.path.getsize)
    fastest = compare(OTHERS, [next(filter(all_can_read, paths))], 3)[:2]
    compare({name: OTHERS[name] for name in fastest}, paths, 5)


if __name__ == "__main__":
    main(*sys.argv[1:])
