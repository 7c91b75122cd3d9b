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
