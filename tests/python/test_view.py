import base64
import re
from xml.etree import ElementTree

import av
import numpy as np
import pytest
from PIL import Image

import tarsus

LEFT, RIGHT = (0, 0x72, 0xB2), (0xD5, 0x5E, 0)


def pixels_of(image, colour):
    """Rows and columns."""
    return np.nonzero(np.abs(np.asarray(image.convert("RGB"), int) - colour).sum(axis=-1) < 60)


def test_from_the_front_a_raised_left_arm_is_blue_high_and_on_the_right(tmp_path):
    offsets = [[0, 1, 0], [0.1, 0, 0], [-0.1, 0, 0], [0.4, 0.8, 0], [-0.4, -0.8, 0]]
    names = ["chest", "LeftArm", "RightArm", "LeftHand", "RightHand"]
    rig = tarsus.Scene.from_joints(names, [-1, 0, 0, 1, 2], offsets)
    tarsus.View(rig, azimuth=0, size=200).save(tmp_path / "a.png", frames=1)
    left, right = (np.mean(pixels_of(Image.open(tmp_path / "a.png"), c), 1) for c in (LEFT, RIGHT))
    assert left[0] < 80 < 120 < right[0] and right[1] < 90 < 110 < left[1]


def test_a_strip_has_a_row_for_each_clip_and_the_body_in_every_square(mannequin, tmp_path):
    view = tarsus.View(mannequin.clip("run"), mannequin.compress().clip("walk"), size=100)
    view.save(tmp_path / "a.png", frames=5)
    image = Image.open(tmp_path / "a.png")
    assert image.size == (500, 200)
    rows, columns = pixels_of(image, LEFT)
    assert len({*zip(rows // 100, columns // 100, strict=True)}) == 10


def test_videos_last_as_long_as_the_clip(mannequin, tmp_path):
    view = tarsus.View(mannequin.clip("walk"), mannequin.clip("run"), end=1, size=99)
    view.save(tmp_path / "a.gif")
    gif = Image.open(tmp_path / "a.gif")
    assert (gif.size, gif.n_frames, gif.info["duration"]) == ((200, 100), 26, 40)
    view.save(tmp_path / "a.mp4")
    with av.open(str(tmp_path / "a.mp4")) as video:
        frames = list(video.decode())
    assert [frame.time for frame in frames] == pytest.approx(np.arange(31) / 30)
    first, later = (frames[i].to_ndarray(format="gray")[20:].astype(int) for i in (0, 10))
    assert (np.abs(first - later) > 60).sum() > 50


def test_a_notebook_gets_one_moving_image_and_names_stay_text(mannequin):
    name = '"><script>alert(1)</script>'
    scene = mannequin.edit(clips=["walk"]).edit(rename={"walk": name})
    for item in (scene, scene.clip(), scene.compress(), tarsus.View(scene)):
        page = item._repr_html_()
        assert "<script" not in page and "&lt;script&gt;" in page
        (image,) = re.findall(r'src="data:image/svg\+xml;base64,([^"]*)"', page)
        drawn = ElementTree.fromstring(base64.b64decode(image)).findall(".//{*}animate")
        assert len(set(drawn[-1].get("values").split(";"))) > 25


def test_a_long_clip_does_not_fill_a_notebook(mannequin):
    turns = mannequin.clip("walk").rotations()
    page = mannequin.with_clip("long", 0.01, turns).clip("long")._repr_html_()
    assert len(page) < 2_500_000 and "0.0 to 20.0 of " in page


def test_mistakes_are_named(mannequin, tmp_path):
    with pytest.raises(ValueError, match=r"end the name in \.png"):
        tarsus.View(mannequin).save(tmp_path / "a.avi")
    with pytest.raises(ValueError, match="2 labels for 1 clips"):
        tarsus.View(mannequin, labels=["a", "b"])
    with pytest.raises(TypeError, match="not a str"):
        tarsus.View("walk.bvh")
