"""The figures of docs/benchmarks.md: noisy positions with gaps, fitted, against the clean ones.

python bench/python/estimates.py FOLDER
"""

import itertools
import pathlib
import sys
import time
import warnings
from typing import Any

import numpy as np
from numpy.typing import NDArray

import tarsus

CLASSES = {
    "walks": ["accad_B03_Walk1", "accad_B15_WalkTurnAround180", "cmu_02_01", "cmudaz_02_02"],
    "runs": ["accad_C03_Run", "accad_C18_RunChangeDirection", "accad_C20_RunToJumpToWalk"],
    "dances": ["cmu_05_06", "cmu_05_20", "cmu_94_01", "cmudaz_indian_13", "cmudaz_pirouette"],
}
NOISE = 0.015
MISSING = 0.05
SEEDS = 3


def estimated(clean: NDArray[Any], rate: int, in_runs: bool, seed: int) -> NDArray[Any]:
    random = np.random.default_rng(seed)
    missing = np.zeros(clean.shape[:2], bool)
    while missing.mean() < MISSING:
        first = random.integers(len(clean))
        frames = round(random.uniform(0.1, 0.33) * rate) if in_runs else 1
        missing[first : first + frames, random.integers(clean.shape[1])] = True
    return np.where(missing[..., np.newaxis], np.nan, random.normal(clean, NOISE))


def main(folder: pathlib.Path) -> None:
    warnings.simplefilter("ignore")
    frames, start = 0, time.process_time()
    for (kind, names), rate in itertools.product(CLASSES.items(), (30, 120)):
        means = np.zeros((2, len(names), SEEDS))
        for i, name in enumerate(names):
            unit = 0.056444 if name.startswith("cmu_") else 0.01
            scene = tarsus.Scene.open(folder / f"{name}.bvh", unit=unit)
            # CMU's files begin with a T-pose, which no camera saw.
            first = 0.1 if name.startswith("cmu") else 0
            clean = scene.clip().positions(
                np.arange(first, min(scene.clip().duration, 8), 1 / rate)
            )
            bare = tarsus.Scene.from_joints(scene.joints, scene.parents)
            for in_runs, seed in itertools.product((0, 1), range(SEEDS)):
                fitted = bare.fit_rotations("a", rate, estimated(clean, rate, bool(in_runs), seed))
                off = np.linalg.norm(fitted.clip().positions() - clean, axis=-1)
                means[in_runs, i, seed] = 1000 * off.mean()
                frames += len(clean)
        cells = [f"{own.mean():.1f} ({own.mean(axis=1).max():.1f})" for own in means]
        print("|", " | ".join([kind, f"{rate} Hz", *cells]), "|", flush=True)
    print(f"{frames / (time.process_time() - start):.0f} frames a second")


if __name__ == "__main__":
    main(pathlib.Path(sys.argv[1]))
