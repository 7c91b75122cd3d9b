import pathlib
import re


def test_the_manuals_examples_run(mannequin, tmp_path, monkeypatch):
    manual = (pathlib.Path(__file__).parents[2] / "docs/python.md").read_text()
    monkeypatch.chdir(tmp_path)
    mannequin.save("hero.glb")
    (tmp_path / "takes").mkdir()
    for path in ("walk.bvh", "takes/walk.bvh"):
        mannequin.edit(clips=["walk"]).save(path)

    exec("".join(re.findall(r"```python\n(.*?)```", manual, re.DOTALL)), {})
    for name in ("hero-walk.glb", "mine.glb", "seen.bvh", "hexapod.tarsus", "training/walk.npz"):
        assert (tmp_path / name).stat().st_size > 1000
