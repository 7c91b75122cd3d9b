"""Scenes and data sets onto a robot. They must give what the job gives, which MuJoCo judges."""

import csv
import pickle
import shutil

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import tarsus
from tarsus import batch

WALK = "accad_B03_Walk1"


@pytest.fixture(scope="module")
def g1(g1_path):
    return tarsus.Robot.open(g1_path)


def test_a_scene_on_a_robot_has_the_jobs_angles_and_files(capture, corpus, g1, g1_path, tmp_path):
    motion = pickle.loads(pickle.dumps(capture(WALK).retarget(g1)))
    source = corpus / f"bvh/{WALK}.bvh"
    report = tarsus.retarget(source, to=g1_path, unit="cm", output=tmp_path / "job.csv")
    assert motion.report == report.robot_clips[0] and motion.rate == 30
    table = np.loadtxt(tmp_path / "job.csv", delimiter=",", skiprows=1)
    assert_allclose(
        np.hstack([motion.angles, motion.body, motion.planted]), table[:, 1:], atol=1e-5
    )
    assert (g1.limits[:, 0] <= motion.angles).all() and (motion.angles <= g1.limits[:, 1]).all()
    for name, options in [("a.npz", {}), ("a.csv", {"csv": "trainer"})]:
        motion.save(tmp_path / name, **options)
        tarsus.retarget(source, to=g1_path, unit="cm", output=tmp_path / f"job-{name}", **options)
        assert (tmp_path / name).read_bytes() == (tmp_path / f"job-{name}").read_bytes()


def test_a_robots_scene_is_not_taken_for_a_character(mannequin, g1, g1_path, tmp_path):
    motion = mannequin.retarget(g1, clip=["walk"])
    motion.save(tmp_path / "g1.glb")
    exported = tarsus.Scene.open(tmp_path / "g1.glb")
    motion.save(tmp_path / "g1.tarsus")
    archived = tarsus.Scene.open(tmp_path / "g1.tarsus")
    for rig in (tarsus.Scene.open(g1_path), motion.scene(), exported, archived):
        with pytest.raises(tarsus.TarsusError, match=r"the rig is a robot.*Robot\.open"):
            mannequin.retarget(pickle.loads(pickle.dumps(rig)))
    # The job that the browser runs too.
    mannequin.edit(clips=["walk"]).compress().save(tmp_path / "walk.tarsus")
    with pytest.raises(tarsus.TarsusError, match="the rig is a robot"):
        tarsus.retarget(tmp_path / "walk.tarsus", to=tmp_path / "g1.glb", output=tmp_path / "a.glb")
    with pytest.raises(TypeError, match=r"Robot\.open"):
        mannequin.retarget(g1_path)
    with pytest.raises(tarsus.TarsusError, match="Choose with `clip`"):
        mannequin.retarget(g1)
    with pytest.raises(tarsus.TarsusError, match="two legs|four legs"):
        mannequin.retarget(tarsus.Robot.open("hexapod"), clip=["walk"])


def test_a_robot_whose_file_has_changed_is_not_retargeted_onto(corpus, tmp_path):
    path = shutil.copy(corpus.parent / "robots/urdf/go2.urdf", tmp_path)
    robot, fox = tarsus.Robot.open(path), tarsus.Scene.open(corpus / "gltf/Fox.glb")
    assert fox.retarget(robot, clip="Walk").planted.shape[1] == 4
    with open(path, "a") as file:
        file.write("\n")
    with pytest.raises(tarsus.TarsusError, match="has changed"):
        fox.retarget(robot, clip="Walk")


def test_a_data_set_goes_onto_a_robot_clip_by_clip(
    corpus, g1_path, mannequin, far_travel, tmp_path
):
    takes, out = tmp_path / "takes", tmp_path / "out"
    takes.mkdir()
    shutil.copy(corpus / f"bvh/{WALK}.bvh", takes / "walk.bvh")
    mannequin.edit(clips=["walk", "run"]).save(takes / "hero.glb")
    far_travel.save(takes / "stick.glb")

    results = batch.retarget(takes, out, rig=g1_path, workers=2)
    assert [row.source for row in results.failed] == ["stick.glb"]
    assert "no humanoid" in results.failed[0].error
    assert list(results.reports) == ["hero_run.npz", "hero_walk.npz", "walk.npz"]
    job = tarsus.retarget(takes / "walk.bvh", to=g1_path, output=tmp_path / "job.npz")
    assert results.reports["walk.npz"] == job.robot_clips[0]
    assert (out / "walk.npz").read_bytes() == (tmp_path / "job.npz").read_bytes()
    with (out / "results.csv").open() as file:
        table = {row["output"]: row for row in csv.DictReader(file)}
    assert float(table["walk.npz"]["sliding"]) == job.robot_clips[0].sliding.value

    again = batch.retarget(takes, out, rig=tarsus.Robot.open(g1_path), workers=1)
    assert again.resumed == 3 and again.reports == results.reports

    options = {"to": "csv", "csv": "trainer", "joint_speed": 3, "clip": "run", "workers": 1}
    slow = batch.retarget(takes, tmp_path / "slow", rig=g1_path, **options)
    assert list(slow.reports) == ["hero_run.csv"]
    rows = np.loadtxt(tmp_path / "slow/hero_run.csv", delimiter=",")
    assert_array_equal(rows.shape[1], 7 + 29)
    assert 2.5 < np.abs(np.diff(rows[:, 7:], axis=0)).max() * 30 <= 3


def test_a_bad_robot_stops_a_batch_before_it_starts(tmp_path):
    with pytest.raises(tarsus.TarsusError, match=r"none\.urdf"):
        batch.retarget(tmp_path, tmp_path / "out", rig=tmp_path / "none.urdf")
    assert not (tmp_path / "out").exists()
