import shutil

import numpy as np
import pytest
from pages import blocks


def test_the_examples_run(mannequin, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    mannequin.save("hero.glb")
    (tmp_path / "takes").mkdir()
    for path in ("walk.bvh", "takes/walk.bvh"):
        mannequin.edit(clips=["walk"]).save(path)

    exec("".join(blocks("docs/python.md", "python")), {})
    for name in ("hero-walk.glb", "mine.glb", "seen.bvh", "hexapod.tarsus", "training/walk.npz"):
        assert (tmp_path / name).stat().st_size > 1000


@pytest.mark.filterwarnings("ignore::UserWarning")
def test_the_examples_for_research_run(mannequin, g1_path, smpl_rest, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    mannequin.save("hero.glb")
    (tmp_path / "takes").mkdir()
    for path in ("walk.bvh", "takes/walk.bvh"):
        mannequin.edit(clips=["walk"]).save(path)
    shutil.copy(g1_path, "g1.urdf")
    shutil.copytree(g1_path.parent / "meshes", "meshes")
    np.save("joints.npy", smpl_rest)

    exec("".join(blocks("docs/research.md", "python")), {})
    for name in ("walk-g1.npz", "g1/walk_mirrored.npz", "amass-g1/walk.npz", "walk.mp4"):
        assert (tmp_path / name).stat().st_size > 1000
