import pathlib

import numpy as np
import pytest

import tarsus

ROOT = pathlib.Path(__file__).parents[1]


@pytest.fixture(scope="session")
def mannequin_path():
    return ROOT / "tests/golden/characters/mannequin.tarsus"


@pytest.fixture(scope="session")
def mannequin(mannequin_path):
    return tarsus.Scene.open(mannequin_path)


@pytest.fixture(scope="session")
def corpus():
    folder = ROOT.parent / "shared/corpus"
    if not folder.exists():
        pytest.skip("there is no corpus in ../shared")
    return folder


@pytest.fixture(scope="session")
def far_travel():
    """A kilometre is too far for single precision to hold 0.1 mm."""
    rig = tarsus.Scene.from_joints(["body", "head"], [-1, 0], [[0, 0, 0], [0, 1, 0]])
    path = [[1000 * frame / 30, 0, 0] for frame in range(31)]
    return rig.with_clip("far", 30, [[[0, 0, 0, 1]] * 2] * len(path), path)


@pytest.fixture(scope="session")
def g1_path(corpus):
    return corpus.parent / "robots/g1/g1_29dof_rev_1_0.urdf"


@pytest.fixture(scope="session")
def capture(corpus):
    def open_bvh(name):
        unit = 0.056444 if name.startswith("cmu_") else 0.01
        return tarsus.Scene.open(corpus / f"bvh/{name}.bvh", unit=unit)

    return open_bvh


@pytest.fixture(scope="session")
def smpl_rest():
    """A made-up person in SMPL's order and frame: y is up, and the pelvis is under the origin."""
    middle = {0: (-0.23, 0.03), 3: (-0.12, 0), 6: (0.02, 0), 9: (0.08, 0.02), 12: (0.29, -0.02)}
    left = {
        1: (0.07, -0.32, 0.02),
        4: (0.1, -0.7, 0.02),
        7: (0.09, -1.1, -0.03),
        10: (0.11, -1.15, 0.09),
        13: (0.08, 0.2, -0.01),
        16: (0.17, 0.23, -0.02),
        18: (0.43, 0.22, -0.04),
        20: (0.68, 0.22, -0.04),
        22: (0.77, 0.22, -0.05),
    }
    joints = np.zeros((24, 3))
    for joint, place in {**middle, 15: (0.36, 0.03)}.items():
        joints[joint, 1:] = place
    for joint, (x, y, z) in left.items():
        joints[joint : joint + 2] = (x, y, z), (-x, y, z)
    return joints
