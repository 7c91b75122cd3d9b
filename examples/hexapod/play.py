"""python play.py hexapod.toml hello.tarsus [PORT]: prints the pose hash, and plays on servos."""

import sys

import numpy as np

import tarsus


def pose_hash(clip: tarsus.Clip) -> int:
    """FNV-1a over the bytes of every matrix, column by column, 60 times a second."""
    times = np.arange(round(60 * clip.duration) + 1) / 60
    value = 2166136261
    for byte in clip.matrices(times).swapaxes(-1, -2).tobytes():
        value = (value ^ byte) * 16777619 % 2**32
    return value


def main(robot: str, clip: str, port: str | None = None) -> None:
    archive = tarsus.Archive.open(clip)
    print(f"pose hash {pose_hash(archive.clip()):08x}")
    if port is not None:
        # This needs the robot's calibration, which lies beside it.
        with tarsus.Servos(tarsus.Robot.open(robot), port) as servos:
            servos.play(archive)


if __name__ == "__main__":
    main(*sys.argv[1:])
