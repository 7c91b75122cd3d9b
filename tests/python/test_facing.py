"""Mirroring and the canonical facing, judged by where the joints are."""

import numpy as np
import pytest
from numpy.testing import assert_allclose

import tarsus
from tarsus import batch

Z_UP = np.array([[1, 0, 0], [0, 0, -1], [0, 1, 0]])


def product(a, b):
    a, b = np.broadcast_arrays(a, b)
    vector = a[..., 3:] * b[..., :3] + b[..., 3:] * a[..., :3] + np.cross(a[..., :3], b[..., :3])
    scalar = a[..., 3:] * b[..., 3:] - (a[..., :3] * b[..., :3]).sum(axis=-1, keepdims=True)
    return np.concatenate([vector, scalar], axis=-1)


def turned(scene, axis, angle, shift=(0, 0, 0)):
    """With its clip turned and shifted, and its rest pose as it was."""
    clip, turn = scene.clip(), np.append(np.multiply(axis, np.sin(angle / 2)), np.cos(angle / 2))
    turns, places = clip.rotations(), clip.translations()
    turns[:, 0] = product(turn, turns[:, 0])
    place = np.append(places[:, 0], np.zeros((len(places), 1)), axis=1)
    places[:, 0] = product(product(turn, place), turn * [-1, -1, -1, 1])[:, :3] + shift
    return scene.with_clip(clip.name, 30, turns, places)


def partners(scene):
    swap = {".L": ".R", ".R": ".L", ".l": ".r", ".r": ".l"}
    return [scene.joints.index(n[:-2] + swap.get(n[-2:], n[-2:])) for n in scene.joints]


@pytest.fixture(scope="module")
def walk(mannequin):
    return turned(mannequin.edit(clips=["walk"]), (0, 1, 0), 2, (3, 0, -1))


@pytest.fixture(scope="module", params=["y", "z", "z with a y-up rest"])
def walk_and_axes(request, walk):
    if request.param == "y":
        return walk, np.eye(3)
    if request.param == "z":
        return walk.edit(out_up="z"), Z_UP
    return turned(walk, (1, 0, 0), np.pi / 2), Z_UP


def test_a_mirrored_clip_is_the_reflection_with_its_sides_swapped(walk_and_axes):
    scene, _ = walk_and_axes
    expected = scene.clip().positions()[:, partners(scene)] * [-1, 1, 1]
    assert_allclose(scene.mirror().clip().positions(), expected, atol=1e-4)
    assert_allclose(scene.mirror().mirror().clip().matrices(), scene.clip().matrices(), atol=1e-4)


def test_a_z_up_rig_whose_left_is_y_is_mirrored_upright(walk):
    x_forward = np.array([[0, 0, 1], [1, 0, 0], [0, 1, 0]])
    rest = walk.with_clip("walk", 1, [walk.rest_rotations]).clip().positions(0) @ x_forward.T
    offsets = rest - rest[walk.parents] * (walk.parents >= 0)[:, None]
    points = walk.clip().positions() @ x_forward.T
    fitted = tarsus.Scene.from_joints(walk.joints, walk.parents, offsets)
    scene = fitted.fit_rotations("a", 30, points).edit()
    expected = points[:, partners(scene)] * [1, -1, 1]
    assert_allclose(scene.mirror().clip().positions(), expected, atol=1e-4)


@pytest.mark.parametrize("name", ["AnimationLibrary_Godot_Standard.gltf", "Knight.glb"])
def test_sides_whose_bones_have_other_axes_are_mirrored(corpus, name):
    scene = tarsus.Scene.open(corpus / "gltf" / name)
    scene = scene.edit(clips=[next(c.name for c in scene.clips if "Walk" in c.name)])
    order = partners(scene)
    assert np.abs(scene.rest_rotations - scene.rest_rotations[order]).max() > 0.5
    expected = scene.clip().positions()[:, order] * [-1, 1, 1]
    assert_allclose(scene.mirror().clip().positions(), expected, atol=2e-3)


def test_a_humanoid_whose_names_say_no_side_is_mirrored(walk):
    nameless = walk.edit(rename={name: f"j{i}" for i, name in enumerate(walk.joints)})
    assert nameless.mirror().joints == nameless.joints
    assert_allclose(
        nameless.mirror().clip().positions(), walk.mirror().clip().positions(), atol=1e-4
    )


def test_a_rig_that_rests_in_a_fitted_first_frame_is_mirrored(walk):
    points = walk.clip().positions()
    fitted = tarsus.Scene.from_joints(walk.joints, walk.parents).fit_rotations("a", 30, points)
    expected = points[:, partners(walk)] * [-1, 1, 1]
    assert_allclose(fitted.mirror().clip().positions(), expected, atol=1e-4)


def test_a_fitted_rig_is_mirrored_once_it_has_been_saved(walk, tmp_path):
    points = walk.clip().positions()
    fitted = tarsus.Scene.from_joints(walk.joints, walk.parents).fit_rotations("a", 30, points)
    fitted.canonical().save(tmp_path / "fitted.glb")
    scene = tarsus.Scene.open(tmp_path / "fitted.glb")
    expected = scene.clip().positions()[:, partners(scene)] * [-1, 1, 1]
    assert_allclose(scene.mirror().clip().positions(), expected, atol=1e-3)


def with_zero_pose(scene, frames):
    """The same motion with each joint's axes turned by its row of `frames`, and no rest pose."""
    clip, back = scene.clip(), np.append(frames, [[0, 0, 0, 1]], axis=0)[scene.parents]
    back = back * [-1, -1, -1, 1]
    places = np.insert(clip.translations(), 3, 0, axis=-1)
    places = product(product(back, places), back * [-1, -1, -1, 1])[..., :3]
    turns = product(product(back, clip.rotations()), frames)
    rig = tarsus.Scene.from_joints(scene.joints, scene.parents, places[0])
    return rig.with_clip("walk", 30, turns, places)


@pytest.mark.parametrize("right", [(0, 0, 0, 1), (1, 0, 0, 0), (0, 1, 0, 0), (0, 0, 1, 0)])
def test_a_rig_whose_zero_pose_is_no_pose_is_mirrored_with_its_twists(mannequin, right):
    walk = mannequin.edit(clips=["walk"])
    # As in Bandai Namco's captures: bones lie along x, and the right side's axes are reversed.
    frames = np.tile([0, 0, np.sqrt(0.5), np.sqrt(0.5)], (len(walk.joints), 1))
    on_right = [name.lower().endswith(".r") for name in walk.joints]
    frames[on_right] = product(frames[on_right], np.array(right))
    expected = with_zero_pose(walk.mirror(), frames).clip().matrices()
    assert_allclose(with_zero_pose(walk, frames).mirror().clip().matrices(), expected, atol=1e-3)


@pytest.mark.parametrize("name", ["pab_walk.fbx", "pab_locomotions.fbx"])
def test_a_rig_that_rests_in_mid_stride_without_a_skin_is_mirrored(corpus, name):
    scene = tarsus.Scene.open(corpus / "fbx" / name)
    parts = ["Arm", "ForeArm", "UpLeg", "Leg", "Foot", "HandIndex1"]
    names = [side + part for part in parts for side in ("Left", "Right")]
    joints = np.array([scene.joints.index(n) for n in [*names, "Lefthand", "RightHand"]])
    clip, image = scene.clips[0], scene.mirror().clips[0]
    expected = clip.positions()[:, joints.reshape(-1, 2)[:, ::-1].ravel()] * [-1, 1, 1]
    # Its hips are 5 mm from symmetric.
    assert_allclose(image.positions()[:, joints], expected, atol=0.01)


def test_a_body_that_stands_along_x_is_turned_upright_and_mirrored_so(walk):
    axes = np.array([[0, -1, 0], [1, 0, 0], [0, 0, 1]])
    upright = walk.canonical().clip().positions()
    points = upright @ axes
    fitted = tarsus.Scene.from_joints(walk.joints, walk.parents).fit_rotations("a", 30, points)
    for scene in (fitted, fitted.edit()):
        assert_allclose(scene.canonical().clip().positions(), upright, atol=1e-4)
        assert "stood along x" in scene.canonical().notes[-1]
        heights = scene.mirror().clip().positions()[:, partners(walk), 0]
        assert_allclose(heights, points[..., 0], atol=1e-3)


def test_where_the_hips_rest_is_no_part_of_a_rigs_size(mannequin, tmp_path):
    clip = mannequin.clip("walk")
    parents = [-1, *(mannequin.parents + 1)]
    turns = np.insert(clip.rotations(), 0, [0, 0, 0, 1], axis=1)
    places = np.insert(clip.translations(), 0, 0, axis=1)
    (tmp_path / "in").mkdir()
    for name, away, scale in [("a", 0, 1), ("b", 0, 1), ("far", 5, 1), ("giant", 0, 2)]:
        offsets = np.insert(mannequin.offsets, 0, 0, axis=0)
        offsets[1, 2] += away
        rig = tarsus.Scene.from_joints(["floor", *mannequin.joints], parents, offsets)
        moved = places + offsets - np.insert(mannequin.offsets, 0, 0, axis=0)
        rig.with_clip("a", 30, turns, moved).edit(scale=scale).save(tmp_path / f"in/{name}.glb")
    results = batch.convert(tmp_path / "in", tmp_path / "out", to="glb", workers=1)
    assert [row.source for row in results.flagged] == ["giant.glb"]


def test_the_canonical_clip_is_the_same_wherever_and_however_it_was_written(
    walk_and_axes, mannequin
):
    scene, axes = walk_and_axes
    canonical = scene.canonical()
    points = canonical.clip().positions()
    assert_allclose(points, mannequin.canonical().clip("walk").positions(), atol=1e-4)
    assert_allclose(points[..., 1], (scene.clip().positions() @ axes)[..., 1], atol=1e-5)
    hips = scene.joints.index("hips")
    assert_allclose(points[0, hips, ::2], 0, atol=1e-6)
    travel = points[-1, hips] - points[0, hips]
    assert travel[2] > 1 and abs(travel[0]) < 0.1
    assert any("stood along z" in note for note in canonical.notes) == (axes is Z_UP)


def test_the_canonical_clip_keeps_its_events_and_its_contacts(mannequin):
    before, after = mannequin.clip("walk"), mannequin.canonical().clip("walk")
    assert before.contacts and (before.contacts, before.events) == (after.contacts, after.events)


@pytest.mark.parametrize("name", ["accad_B15_WalkTurnAround180", "accad_A08_CrouchToLie"])
def test_the_trajectory_is_what_each_frame_has_lost(capture, name):
    scene = capture(name)
    points = scene.canonical(per_frame=True).clip().positions()
    x, z, heading = scene.trajectory().T[..., None]
    c, s = np.cos(heading), np.sin(heading)
    again = [
        x + c * points[..., 0] + s * points[..., 2],
        z - s * points[..., 0] + c * points[..., 2],
    ]
    assert_allclose(np.stack(again, -1), scene.clip().positions()[..., ::2], atol=1e-6)
    assert np.abs(np.diff(heading, axis=0)).max() < 0.3
    if "Walk" in name:
        # As HumanML3D and Holden et al. take it: the line across the hips and the shoulders.
        at = {joint: points[:, i] for i, joint in enumerate(scene.joints)}
        across = at["LeftUpLeg"] - at["RightUpLeg"] + at["LeftArm"] - at["RightArm"]
        assert np.degrees(np.abs(np.arctan2(across[:, 2], across[:, 0]))).max() < 1


def test_a_leading_t_pose_does_not_set_the_facing(capture):
    path = capture("cmu_01_14").canonical().trajectory()
    assert np.abs(path[0]).max() > 1 and np.abs(path[1:10]).max(axis=1).min() < 1e-6


def test_a_rig_without_sides_is_refused(far_travel):
    with pytest.raises(tarsus.TarsusError, match="cannot tell which way the rig faces"):
        far_travel.canonical()


def test_a_batch_mirrors_and_turns_its_files(walk, tmp_path):
    (tmp_path / "takes").mkdir()
    for name in ("a", "a_mirrored"):
        walk.save(tmp_path / f"takes/{name}.glb")
    options = {"mirror": "both", "workers": 1}
    results = batch.arrays(tmp_path / "takes", tmp_path / "out", canonical=True, **options)
    assert [(row.source, row.output) for row in results.rows] == [
        ("a.glb", "a.npz"),
        ("a.glb", "a_mirrored_2.npz"),
        ("a_mirrored.glb", "a_mirrored.npz"),
        ("a_mirrored.glb", "a_mirrored_mirrored.npz"),
    ]
    plain, image = (np.load(tmp_path / "out" / row.output) for row in results.rows[:2])
    order = partners(tarsus.Scene.open(tmp_path / "takes/a.glb"))
    assert_allclose(image["positions"], plain["positions"][:, order] * [-1, 1, 1], atol=1e-4)
    assert_allclose(plain["positions"][0, list(plain["joints"]).index("hips"), ::2], 0, atol=1e-6)

    results = batch.arrays(tmp_path / "takes", tmp_path / "out", canonical="per-frame", **options)
    assert results.resumed == 0
    local, hips = np.load(tmp_path / "out/a.npz"), list(plain["joints"]).index("hips")
    assert_allclose(local["positions"][:, hips, ::2], 0, atol=1e-5)
    assert_allclose(local["trajectory"][:, :2], plain["positions"][:, hips, ::2], atol=1e-5)
    assert (local["contacts"] == plain["contacts"]).all() and local["contacts"].any()
    assert_allclose(local["velocities"][:, hips, 2].mean(), 1.1, atol=0.02)
