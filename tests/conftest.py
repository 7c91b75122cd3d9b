import pathlib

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
