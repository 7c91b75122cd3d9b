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
