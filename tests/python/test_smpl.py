"""SMPL's arrays, judged by the model's own forward kinematics, which are written out here."""

import pickle

import numpy as np
import pytest
from numpy.testing import assert_allclose

import tarsus
from tarsus import batch, smpl

BODY = [-1, 0, 0, 0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 9, 9, 12, 13, 14, 16, 17, 18, 19]
Z_UP = np.array([[1, 0, 0], [0, 0, -1], [0, 1, 0]])


def fingers(first):
    return [first + i - 1 if i % 3 else 20 + i // 15 for i in range(30)]


PARENTS = {22: BODY, 24: [*BODY, 20, 21], 52: BODY + fingers(22), 55: BODY + [15] * 3 + fingers(25)}


def rest_of(body, count):
    joints = list(body[:22])
    for parent in PARENTS[count][22:]:
        joints.append(joints[parent] + np.random.default_rng(len(joints)).normal(size=3) * 0.02)
    return np.array(joints)


def rodrigues(vectors):
    angles = np.linalg.norm(vectors, axis=-1)[..., None, None] + 1e-30
    k = np.cross(np.eye(3), vectors[..., None, :]) / angles
    return np.eye(3) + np.sin(angles) * k + (1 - np.cos(angles)) * k @ k


def model_joints(poses, trans, rest):
    turns = rodrigues(poses.reshape(len(poses), -1, 3))
    points = np.tile(rest, (len(poses), 1, 1))
    for joint, parent in list(enumerate(PARENTS[len(rest)]))[1:]:
        points[:, joint] = points[:, parent] + turns[:, parent] @ (rest[joint] - rest[parent])
        turns[:, joint] = turns[:, parent] @ turns[:, joint]
    return points + trans[:, None]


def motion(count, root=(0, 0, 0), lift=(0, 1.18, 0)):
    random = np.random.default_rng(count)
    poses = random.normal(size=(9, count, 3)) * 0.15
    poses[:, 0] += root
    return poses.reshape(9, -1), random.normal(size=(9, 3)) * 0.01 + lift


def amass_motion(count):
    return motion(count, (np.pi / 2, 0, 0), (2, 1, 0.92))


@pytest.mark.parametrize("count", PARENTS)
def test_joints_are_where_the_model_puts_them_and_go_out_as_they_came(smpl_rest, count):
    rest, (poses, trans) = rest_of(smpl_rest, count), motion(count)
    scene = smpl.from_arrays(poses, trans, 20, rest)
    assert list(scene.parents) == PARENTS[count]
    assert_allclose(scene.clip().positions(), model_joints(poses, trans, rest), atol=1e-5)
    again = smpl.to_arrays(scene, rest)
    assert_allclose(again["poses"], poses, atol=1e-5)
    assert_allclose(again["trans"], trans, atol=1e-5)
    assert again["mocap_framerate"] == 20


@pytest.mark.parametrize(
    ("form", "write"),
    [
        ("matrix", lambda m: m),
        ("6d", lambda m: np.concatenate([m[..., 0], m[..., 1]], axis=-1)),
        ("6d-rows", lambda m: np.concatenate([m[..., 0, :], m[..., 1, :]], axis=-1)),
        ("6d-interleaved", lambda m: m[..., :2].reshape(9, 24, 6)),
    ],
)
def test_each_form_of_rotation_is_read_and_written(smpl_rest, form, write):
    poses, trans = motion(24, root=(0, np.pi, 0))
    given = write(rodrigues(poses.reshape(9, 24, 3)))
    # A network's six numbers are not of unit length.
    scaled = given if form == "matrix" else 1.7 * given.reshape(9, -1)
    scene = smpl.from_arrays(scaled, trans, 30, smpl_rest, rotations=form)
    assert_allclose(scene.clip().positions(), model_joints(poses, trans, smpl_rest), atol=1e-5)
    assert_allclose(smpl.to_arrays(scene, smpl_rest, rotations=form)["poses"], given, atol=1e-5)


@pytest.mark.parametrize(("count", "key"), [(52, "mocap_framerate"), (55, "mocap_frame_rate")])
def test_an_amass_file_is_turned_to_y_up_and_saved_back(smpl_rest, tmp_path, count, key):
    rest, (poses, trans) = rest_of(smpl_rest, count), amass_motion(count)
    # Some of AMASS's own members are pickles, which must not be loaded.
    extras = {key: 120.00004578, "markers_latent_vids": np.array({"a": 1})}
    np.savez(tmp_path / "a.npz", poses=poses, trans=trans, **extras)
    scene = smpl.load(tmp_path / "a.npz", rest)
    assert_allclose(scene.clip().frame_times, np.arange(9) / 120, atol=1e-9)
    assert_allclose(scene.clip().positions(), model_joints(poses, trans, rest) @ Z_UP, atol=1e-5)
    smpl.save(scene, tmp_path / "b.npz", rest)
    saved = np.load(tmp_path / "b.npz")
    assert_allclose(saved["poses"], poses, atol=1e-5)
    assert_allclose(saved["trans"], trans, atol=1e-5)
    assert saved[key] == 120

    body = smpl.load(tmp_path / "a.npz", smpl_rest)
    assert_allclose(body.clip().positions(), scene.clip().positions()[:, :22], atol=1e-5)
    assert f"{count - 22} joints were left out" in body.notes[0]
    parts = {"root_orient": poses[:, :3], "pose_body": poses[:, 3:66]}
    np.savez(tmp_path / "c.npz", trans=trans, fps=120, **parts)
    split = smpl.load(tmp_path / "c.npz", rest)
    assert_allclose(split.clip().positions(), body.clip().positions(), atol=1e-5)


def test_the_up_axis_is_told_from_the_body_and_the_floor(smpl_rest, tmp_path):
    def head_height(scene):
        return scene.clip().positions()[:, 15, 1].mean()

    assert head_height(smpl.from_arrays(*amass_motion(24), 30, smpl_rest)) > 1.4
    in_camera = motion(24, (np.pi, 0, 0), (0, 0.3, 5))
    assert 1.4 < head_height(smpl.from_arrays(*in_camera, 30, smpl_rest)) < 1.7
    lying = motion(24, (np.pi / 2, 0, 0), (0, 0.45, 3))
    assert head_height(smpl.from_arrays(*lying, 30, smpl_rest)) < 0.4
    # Lying in AMASS's world, along y.
    poses, trans = motion(24, lift=(0, 3, 0.2))
    np.savez(tmp_path / "a.npz", poses=poses, trans=trans, mocap_framerate=30)
    assert head_height(smpl.load(tmp_path / "a.npz", smpl_rest)) < 0.4


def test_a_model_file_is_shaped_by_the_betas_and_chosen_by_the_gender(smpl_rest, tmp_path):
    vertices = np.repeat(smpl_rest, 2, axis=0)
    shapes = np.random.default_rng(1).normal(size=(48, 3, 10)) * 0.003
    regressor = np.repeat(np.eye(24), 2, axis=1) / 2
    np.savez(tmp_path / "model.npz", v_template=vertices, shapedirs=shapes, J_regressor=regressor)
    (poses, trans), betas = amass_motion(24), np.linspace(-1, 1, 16)
    facts = {"betas": betas, "gender": b"female", "mocap_framerate": 30}
    np.savez(tmp_path / "a.npz", poses=poses, trans=trans, **facts)
    scene = smpl.load(tmp_path / "a.npz", {"female": tmp_path / "model.npz", "male": smpl_rest})
    shaped = regressor @ (vertices + shapes @ betas[:10])
    assert_allclose(scene.clip().positions(), model_joints(poses, trans, shaped) @ Z_UP, atol=1e-5)
    with pytest.raises(tarsus.TarsusError, match=r"a\.npz: rest has no model for 'female'"):
        smpl.load(tmp_path / "a.npz", {"male": smpl_rest})


def test_mistakes_are_named(smpl_rest, tmp_path):
    poses, trans = motion(24)
    for message, given, rest in [
        ("three conventions", np.ones((9, 24, 6)), smpl_rest),
        (r"24 \(SMPL\).*not the shape \(9, 69\)", poses[:, 3:], smpl_rest),
        ("joint 0 of frame 0 is no rotation", np.zeros((9, 24, 3, 3)), smpl_rest),
        ("not their offsets", poses, smpl_rest - smpl_rest[PARENTS[24]]),
        ("with y up", poses, smpl_rest @ Z_UP.T),
        ("in metres", poses, smpl_rest * 100),
    ]:
        with pytest.raises(ValueError, match=message):
            smpl.from_arrays(given, trans, 30, rest)
    (tmp_path / "model.pkl").write_bytes(pickle.dumps(smpl_rest))
    with pytest.raises(tarsus.TarsusError, match="A pickle can run code"):
        smpl.rig(tmp_path / "model.pkl")
    np.savez(tmp_path / "a.npz", poses=poses, trans=trans)
    with pytest.raises(tarsus.TarsusError, match="give its `rate`"):
        smpl.load(tmp_path / "a.npz", smpl_rest)
    with pytest.raises(tarsus.TarsusError, match=r"tarsus\.smpl\.load reads AMASS"):
        tarsus.Scene.open(tmp_path / "a.npz")


def directions(points, bones):
    vectors = np.stack([points[:, b] - points[:, a] for a, b in bones], axis=1)
    return vectors / np.linalg.norm(vectors, axis=-1, keepdims=True)


@pytest.mark.filterwarnings("ignore::UserWarning")
def test_a_capture_goes_out_as_smpl_and_on_to_a_character(capture, smpl_rest, mannequin):
    scene = capture("accad_B03_Walk1")
    arrays = smpl.to_arrays(scene, smpl_rest)
    points = model_joints(arrays["poses"], arrays["trans"], smpl_rest)
    moved = smpl.from_arrays(arrays["poses"], arrays["trans"], 30, smpl_rest).retarget(mannequin)

    def limbs(of, *names):
        a, b, c, d = map(of.joints.index, names)
        return directions(of.clip().positions(), [(a, b), (c, d)])

    wanted = limbs(scene, "LeftUpLeg", "LeftLeg", "RightArm", "RightForeArm")
    on_model = directions(points, [(1, 4), (17, 19)])
    for got in (on_model, limbs(moved, "thigh.L", "shin.L", "arm.R", "forearm.R")):
        assert np.degrees(np.arccos((got * wanted).sum(axis=-1).clip(-1, 1))).mean() < 5
    assert 0 < np.median(points[..., 1].min(axis=1)) < 0.05


def test_a_folder_goes_out_as_amass_and_from_there_onto_the_g1(
    corpus, g1_path, smpl_rest, tmp_path
):
    (tmp_path / "takes").mkdir()
    for name in ("accad_B03_Walk1.bvh", "accad_C03_Run.bvh"):
        (tmp_path / "takes" / name).write_bytes((corpus / "bvh" / name).read_bytes())
    assert not batch.to_smpl(tmp_path / "takes", tmp_path / "amass", rest=smpl_rest).failed
    np.savez(tmp_path / "amass/shape.npz", betas=np.zeros(16))
    (tmp_path / "amass/cut.npz").write_bytes(
        (tmp_path / "amass/accad_C03_Run.npz").read_bytes()[:999]
    )

    def run(rest):
        return batch.retarget(
            tmp_path / "amass", tmp_path / "g1", rig=g1_path, smpl=rest, workers=1
        )

    results = run(smpl_rest)
    assert [row.source for row in results.failed] == ["cut.npz"] and len(results.rows) == 3
    batch.retarget(tmp_path / "takes", tmp_path / "direct", rig=g1_path, workers=1)
    for name, report in results.reports.items():
        assert report.sliding.value < 1e-3
        ours, direct = (np.load(tmp_path / at / name)["body_pos_w"] for at in ("g1", "direct"))
        off = (ours - ours[:, :1]) - (direct - direct[:, :1])
        assert np.linalg.norm(off, axis=-1).mean() < 0.03
    assert (run(smpl_rest).resumed, run(smpl_rest * 1.01).resumed) == (2, 0)
    unread = batch.arrays(tmp_path / "amass", tmp_path / "none").failed
    assert all("smpl=" in row.error for row in unread) and len(unread) == 4
