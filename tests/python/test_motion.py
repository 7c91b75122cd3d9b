import json
import pathlib
import pickle
import subprocess
import sys
import threading

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import tarsus

ARM = """HIERARCHY
ROOT shoulder { OFFSET 0 0 0 CHANNELS 6 Xposition Yposition Zposition Zrotation Xrotation Yrotation
  JOINT hand { OFFSET 100 0 0 CHANNELS 3 Zrotation Xrotation Yrotation End Site { OFFSET 1 0 0 } } }
MOTION
Frames: 2
Frame Time: 1
0 0 0 0 0 0 0 0 0
0 0 200 90 0 0 0 0 0
"""


def program(*words):
    path = pathlib.Path(sys.executable).with_name("tarsus")
    return json.loads(subprocess.check_output([path, *map(str, words), "--json"]))


@pytest.fixture
def arm(tmp_path):
    (tmp_path / "arm.bvh").write_text(ARM)
    return tarsus.Scene.open(tmp_path / "arm.bvh", unit="cm")


def test_a_bvh_means_what_its_format_says(arm):
    assert arm.joints == ("shoulder", "hand")
    assert_array_equal(arm.parents, [-1, 0])
    clip, half = arm.clip("arm"), np.sqrt(0.5)
    assert_allclose(clip.positions([1, 0.5])[:, 1], [[0, 1, 2], [half, half, 1]], atol=1e-12)
    assert_allclose(clip.rotations(1)[0], [0, 0, half, half], atol=1e-12)
    assert_allclose(clip.matrices(1)[0] @ [1, 0, 0, 1], [0, 1, 2, 1], atol=1e-12)
    assert clip.translations(np.zeros((4, 5))).shape == (4, 5, 2, 3)
    assert clip.positions([]).shape == (0, 2, 3)


def test_an_archive_plays_the_programs_bits(mannequin_path):
    (pose,) = program("pose", mannequin_path, "--clip", "run", "--time", 0.3)["poses"]
    matrices = tarsus.Archive.open(mannequin_path).clip("run").matrices(0.3)
    assert matrices.dtype == np.float32
    assert_array_equal(matrices.swapaxes(1, 2).reshape(-1, 16), np.float32(pose["matrices"]))


def test_compressing_gives_the_programs_bytes_within_the_error(mannequin, tmp_path):
    (path,) = mannequin.edit(clips=["walk"]).save(tmp_path / "walk.glb")
    program("compress", path, "--error", "2mm", "-o", tmp_path / "walk.tarsus")
    scene = tarsus.Scene.open(path)
    archive = scene.compress("2mm")
    assert bytes(archive) == (tmp_path / "walk.tarsus").read_bytes()
    off = np.linalg.norm(archive.clip().positions() - scene.clip().positions(), axis=-1).max()
    assert 1e-4 < off <= 0.002


def test_a_kilometre_of_travel_gets_a_looser_bound_and_says_so(far_travel):
    with pytest.warns(UserWarning, match="clip 'far': single precision cannot hold 0.1 mm") as told:
        archive = far_travel.compress()
    (report,) = archive.reports
    assert report.is_loosened
    assert 1e-4 < report.error_bound <= 0.005
    assert str(told[0].message).endswith(f"within {1000 * report.error_bound:g} mm")
    assert told[0].filename == __file__
    times = np.random.default_rng(1).uniform(0, archive.clip().duration, 1000)
    off = archive.clip().positions(times) - far_travel.clip().positions(times)
    assert np.linalg.norm(off, axis=-1).max() <= report.max_error <= report.error_bound

    with pytest.raises(tarsus.TarsusError) as caught:
        far_travel.compress("0.1mm")
    assert caught.value.code == "no-solution"


@pytest.mark.filterwarnings("error")
def test_a_report_states_its_bound_and_is_still_a_tuple_of_six(arm):
    assert arm.compress("2mm").reports[0].error_bound == 0.002
    archive = arm.compress()
    (report,) = archive.reports
    name, _frames, _raw_bytes, _bytes, max_error, between_frames = report
    assert name == "arm"
    assert between_frames <= max_error <= 1e-4
    for same in (report, pickle.loads(pickle.dumps(archive)).reports[0], report._replace(name="a")):
        assert (same.error_bound, same.is_loosened) == (1e-4, False)
    assert ", error_bound=0.0001, is_loosened=False" in repr(report)


def test_arrays_become_a_clip(mannequin):
    walk = mannequin.clip("walk")
    rig = tarsus.Scene.from_joints(mannequin.joints, mannequin.parents, mannequin.offsets)
    made = rig.with_clip("again", 30, walk.rotations(), walk.translations()[:, 0])
    assert_allclose(made.clip("again").positions(), walk.positions(), atol=1e-5)


def test_scales_go_out_to_arrays_and_come_back(arm):
    scales = np.tile([[2.0, 1, 1], [1, 1, 3]], (2, 1, 1))
    clip = arm.with_clip("big", 1, arm.clip().rotations(), scales=scales).clip("big")
    assert_allclose(clip.positions()[:, 1], [[2, 0, 0], [0, 2, 0]], atol=1e-6)
    assert_array_equal(clip.scales(), scales)
    assert_array_equal(arm.rest_scales, 1)


def test_an_archive_is_not_saved_under_another_formats_name(arm, tmp_path):
    with pytest.raises(tarsus.TarsusError, match=r"arm\.bvh: an archive is a \.tarsus file"):
        arm.compress().save(tmp_path / "arm.bvh")
    assert (tmp_path / "arm.bvh").read_text() == ARM


def test_positions_become_a_bvh_that_has_them(mannequin, tmp_path):
    positions = mannequin.clip("run").positions()
    rig = tarsus.Scene.from_joints(mannequin.joints, mannequin.parents)
    (path,) = rig.fit_rotations("run", 30, positions).save(tmp_path / "run.bvh")
    again = tarsus.Scene.open(path, unit="cm")
    order = [again.joints.index(name) for name in mannequin.joints]
    assert_allclose(again.clip().positions()[:, order], positions, atol=1e-5)


def test_a_joint_with_several_children_gets_the_least_squares_turn():
    random = np.random.default_rng(1)
    offsets = np.vstack([np.zeros(3), random.normal(size=(3, 3))])
    seen = np.concatenate([np.zeros((50, 1, 3)), random.normal(size=(50, 3, 3))], axis=1)
    rig = tarsus.Scene.from_joints(list("abcd"), [-1, 0, 0, 0], offsets)
    turns = rig.fit_rotations("fit", 30, seen, noise=0).clip().matrices()[:, 0, :3, :3]
    for turn, points in zip(turns, seen, strict=True):
        u, _, v = np.linalg.svd(points.T @ offsets)
        kabsch = u @ np.diag([1, 1, np.linalg.det(u @ v)]) @ v
        assert_allclose(turn, kabsch, atol=1e-3)


def test_contacts_are_where_the_mannequin_was_told_to_stand(mannequin):
    contacts = mannequin.find_locomotion(["foot.R"]).clip("walk").contacts
    assert [mannequin.joints[contact.joint] for contact in contacts] == ["foot.R"]
    assert_allclose(contacts[0][1:], [0.2, 0.8], atol=0.04)


def test_retargeting_scales_travel_by_the_legs(mannequin):
    giant = mannequin.edit(scale=2, rename={"hips": "pelvis"})
    assert ("hips", "hips", "pelvis") in mannequin.match_joints(giant)
    moved = mannequin.retarget(giant, plant_feet=False)
    assert_allclose(moved.clip("run").positions(), 2 * mannequin.clip("run").positions(), atol=1e-4)


@pytest.mark.parametrize("name", ["gltf/RobotExpressive.glb", "fbx/quaternius_dolphin.fbx"])
def test_a_pickled_scene_writes_the_same_file(corpus, tmp_path, name):
    scene = tarsus.Scene.open(corpus / name)
    scene.save(tmp_path / "a.glb")
    pickle.loads(pickle.dumps(scene)).save(tmp_path / "b.glb")
    assert (tmp_path / "a.glb").read_bytes() == (tmp_path / "b.glb").read_bytes()


def test_clips_archives_and_errors_pickle(arm):
    for rig in (arm, arm.compress()):
        again = pickle.loads(pickle.dumps(rig.clip()))
        assert_array_equal(again.matrices(0.3), rig.clip().matrices(0.3))
    assert pickle.loads(pickle.dumps(tarsus.TarsusError("no", "limit"))).code == "limit"


def test_errors_have_the_sentence_and_the_code(tmp_path):
    (tmp_path / "cut.bvh").write_text(ARM.replace("200 90", "200"))
    with pytest.raises(tarsus.TarsusError, match=r"cut\.bvh:8: .* 8 values") as caught:
        tarsus.Scene.open(tmp_path / "cut.bvh")
    assert caught.value.code == "bad-input"
    with pytest.raises(tarsus.TarsusError, match=r"none\.tarsus") as caught:
        tarsus.Archive.open(tmp_path / "none.tarsus")
    assert caught.value.code == "io"


def test_wrong_arrays_are_explained(arm):
    with pytest.raises(ValueError, match=r"shape \(frames, 2, 4\), not \(5, 2, 3\)"):
        arm.with_clip("a", 30, np.zeros((5, 2, 3)))
    with pytest.raises(TypeError, match="times must hold real numbers, not complex128"):
        arm.clip().positions([1j])
    with pytest.raises(ValueError, match=r"times\[1\] is not finite"):
        arm.clip().positions([0, np.nan])
    with pytest.raises(tarsus.TarsusError, match="no joint is seen in any frame"):
        arm.fit_rotations("a", 30, [[[0, 0, 0], [np.nan, 0, 0]]])
    with pytest.raises(tarsus.TarsusError, match="no clip is named 'leg'; there are 'arm'"):
        arm.clip("leg")
    with pytest.raises(tarsus.TarsusError, match="ancestor"):
        tarsus.Scene.from_joints(["a", "b"], [1, 0])


def test_another_thread_runs_during_a_long_call(mannequin):
    # With so long a turn, the main thread gets back in only if the call lets go of the GIL.
    interval = sys.getswitchinterval()
    sys.setswitchinterval(1000)
    try:
        done = []
        thread = threading.Thread(target=lambda: done.append(mannequin.compress(1e-5)))
        thread.start()
        was_running = not done
        thread.join()
    finally:
        sys.setswitchinterval(interval)
    assert was_running
    assert done
