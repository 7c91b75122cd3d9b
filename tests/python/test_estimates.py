"""Fitting a pose estimator's positions, judged against the clean positions that they came from."""

import pickle

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import tarsus

# Along each axis, which moves a joint by 24 mm in the mean.
NOISE = 0.015
TARGET = 0.012
CLASSES = {
    "walks": ["accad_B03_Walk1", "cmu_02_01"],
    "runs": ["accad_C03_Run", "accad_C18_RunChangeDirection", "accad_C20_RunToJumpToWalk"],
    "dances": ["cmu_05_06", "cmudaz_pirouette"],
}


def positions_of(scene, rate=30):
    """Of up to 4 s, after the T-pose that CMU's files begin with."""
    return scene.clip().positions(np.arange(0.1, min(scene.clip().duration, 4), 1 / rate))


def noisy(points, deviations=NOISE):
    return points + np.random.default_rng(1).normal(size=points.shape) * deviations


def gaps(shape, frames):
    random, missing = np.random.default_rng(2), np.zeros(shape[:2], bool)
    while missing.mean() < 0.05:
        first = random.integers(shape[0])
        missing[first : first + frames, random.integers(shape[1])] = True
    return missing


def errors(fitted, clean):
    return np.linalg.norm(fitted.clip("fit").positions() - clean, axis=-1)


@pytest.fixture(scope="module")
def walk(capture):
    scene = capture("accad_B03_Walk1")
    return scene, positions_of(scene)


@pytest.mark.filterwarnings("ignore:.*too long to fill")
@pytest.mark.parametrize("gap", [0, 0.2])
@pytest.mark.parametrize("rate", [30, 120])
@pytest.mark.parametrize("kind", CLASSES)
def test_24_mm_of_noise_and_a_twentieth_missing_come_out_within_12_mm(capture, kind, rate, gap):
    means = []
    for scene in map(capture, CLASSES[kind]):
        clean = positions_of(scene, rate)
        seen, missing = noisy(clean), gaps(clean.shape, max(1, round(gap * rate)))
        assert_allclose(np.linalg.norm(seen - clean, axis=-1).mean(), 0.024, atol=1e-3)
        seen[missing] = np.nan
        bare = tarsus.Scene.from_joints(scene.joints, scene.parents)
        fitted = bare.fit_rotations("fit", rate, seen)
        assert_allclose(fitted.fit.noise, NOISE, rtol=0.15)
        assert_array_equal(fitted.fit.missing, missing)
        means.append(errors(fitted, clean).mean())
    assert np.mean(means) <= TARGET


@pytest.mark.parametrize("name", ["accad_C03_Run", "accad_D6_CartWheel", "cmudaz_02_02"])
def test_a_clean_capture_stays_exact_even_across_its_cuts(capture, name):
    scene = capture(name)
    clean = scene.clip().positions()
    clean = np.concatenate([clean, clean[:10] * [-1, 1, -1], clean])
    fitted = scene.fit_rotations("fit", 30, clean)
    assert errors(fitted, clean).max() < 1e-4
    assert fitted.fit.noise == 0 and fitted.notes == ()


def test_gaps_in_clean_positions_are_filled_and_the_rest_is_kept(walk):
    scene, clean = walk
    missing = gaps(clean.shape, 1)
    off = errors(scene.fit_rotations("fit", 30, np.where(missing[..., None], np.nan, clean)), clean)
    assert off[missing].mean() < 0.005
    assert off[~missing.any(axis=1)].max() < 1e-4


def test_zeros_nan_and_no_confidence_all_mean_missing(walk):
    scene, clean = walk
    missing = gaps(clean.shape, 3)
    missing[40:43] = True
    fits = [
        scene.fit_rotations("fit", 30, np.where(missing[..., None], mark, noisy(clean)), scores)
        for mark, scores in [(np.nan, None), (0, None), (7, ~missing)]
    ]
    for fitted in fits:
        assert_array_equal(fitted.fit.missing, missing)
        assert_allclose(errors(fitted, clean), errors(fits[0], clean), atol=1e-5)
    assert errors(fits[0], clean).mean() <= TARGET
    assert f"{missing.sum()} missing positions were filled" in fits[0].notes
    assert_array_equal(pickle.loads(pickle.dumps(fits[0])).fit.missing, missing)


def test_a_root_at_the_origin_is_not_missing(walk):
    scene, clean = walk
    for moved in (clean - clean[:, :1], clean - clean[0, 0]):
        fitted = scene.fit_rotations("fit", 30, moved)
        assert not fitted.fit.missing.any()
        assert errors(fitted, moved).max() < 1e-4


def test_confidences_that_go_with_the_noise_lower_the_error(walk):
    scene, clean = walk
    scores = np.random.default_rng(3).uniform(0.15, 1, clean.shape[:2])
    seen = noisy(clean, (NOISE / 2 / scores)[..., None])
    with_them, without = (
        errors(scene.fit_rotations("fit", 30, seen, given), clean).mean()
        for given in (scores, None)
    )
    assert with_them < 0.9 * without


@pytest.mark.parametrize("rate", [30, 120])
@pytest.mark.parametrize("deviation", [0, NOISE])
def test_outliers_and_swapped_limbs_are_mended_and_reported(walk, deviation, rate):
    scene, clean = walk[0], positions_of(walk[0], rate)
    seen, random = noisy(clean, deviation), np.random.default_rng(4)
    swaps = {20: ["UpLeg", "Leg", "Foot", "ToeBase"], 50: ["Foot", "ToeBase"], 80: ["Hand"]}
    swapped = np.zeros(clean.shape[:2], bool)
    for first, parts in swaps.items():
        for part in parts:
            both = [scene.joints.index(side + part) for side in ("Left", "Right")]
            seen[first : first + 6, both] = seen[first : first + 6, both[::-1]]
            swapped[first : first + 6, both] = True
    wild = random.random(clean.shape[:2]) < 0.02
    jumps = random.normal(size=(wild.sum(), 3))
    seen[wild] += 0.4 * jumps / np.linalg.norm(jumps, axis=1, keepdims=True)
    fitted = scene.fit_rotations("fit", rate, seen)
    assert errors(fitted, clean).mean() <= TARGET
    assert errors(fitted, clean).max() < 0.08
    assert (fitted.fit.swapped != swapped).sum() <= 0.1 * swapped.sum()
    assert_allclose(fitted.fit.outliers.sum(), wild.sum(), rtol=0.15)


def test_swaps_can_be_left_as_they_are(walk):
    scene, clean = walk
    seen, hands = noisy(clean), [scene.joints.index(side + "Hand") for side in ("Left", "Right")]
    seen[50:56, hands] = seen[50:56, hands[::-1]]
    assert scene.fit_rotations("fit", 30, seen).fit.swapped.any()
    kept = scene.fit_rotations("fit", 30, seen, swaps=False).fit
    assert kept.noise > 0 and not kept.swapped.any()


@pytest.mark.parametrize("end", [40, 120])
def test_feet_that_pass_close_by_each_other_are_not_swapped(end):
    names = ["hips", *(s + part for s in ("Left", "Right") for part in ("Hip", "Knee", "Ankle"))]
    points = np.zeros((200, 7, 3))
    points[:, 0] = 0, 0.9, 0
    # The ankles are 4 cm apart, and an estimator's depth flips between them for a while.
    depth = np.where((np.arange(200) < 10) | (np.arange(200) >= end), 0.12, -0.12)
    for first, side in ((1, 1), (4, -1)):
        points[:, first : first + 3] = [[0.1, 0.9, 0], [0.03, 0.5, 0], [0.02, 0.1, 0]]
        points[:, first + 2, 2] = depth
        points[:, first : first + 3] *= side, 1, side
    rig = tarsus.Scene.from_joints(names, [-1, 0, 1, 2, 0, 4, 5])
    fitted = rig.fit_rotations("fit", 30, noisy(points, 0.002))
    assert not fitted.fit.swapped.any()
    result = fitted.clip().positions()
    assert (result[:, 3, 0] > result[:, 6, 0]).all()


def test_a_cut_is_not_smoothed_over(walk):
    scene, clean = walk
    clean = np.concatenate([clean[:60], clean[20:] * [-1, 1, -1] + [1, 0, 2]])
    fitted = scene.fit_rotations("fit", 30, noisy(clean))
    assert errors(fitted, clean)[58:62].mean() < 0.024 and not fitted.fit.swapped.any()


def test_a_long_gap_is_named_and_spoils_no_other_joint(walk):
    scene, clean = walk
    seen, hand = noisy(clean), scene.joints.index("LeftHand")
    seen[30:91, hand] = np.nan
    with pytest.warns(UserWarning, match="'LeftHand' was not seen from 1.00 to 3.00 s"):
        fitted = scene.fit_rotations("fit", 30, seen)
    assert fitted.fit.long_gaps == (tarsus.Gap("LeftHand", 1, 3),)
    assert np.delete(errors(fitted, clean), hand, axis=1).mean() <= TARGET


def test_a_joint_that_is_never_seen_stays_at_rest_or_is_refused(walk):
    scene, clean = walk
    seen = clean.copy()
    seen[:, scene.joints.index("LeftHand")] = 0
    with pytest.warns(UserWarning, match="'LeftHand' was not seen from 0.00"):
        turns = scene.fit_rotations("fit", 30, seen).clip("fit").rotations()
    assert_allclose(np.abs(turns[:, scene.joints.index("LeftForeArm"), 3]), 1, atol=1e-6)
    for name in ("LeftLeg", "Hips"):
        seen = clean.copy()
        seen[:, scene.joints.index(name)] = np.nan
        with pytest.raises(tarsus.TarsusError, match=f"'{name}' is seen in no frame"):
            scene.fit_rotations("fit", 30, seen)


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("frames", [1, 2, 5, 6, 7, 12])
def test_a_few_frames_are_fitted_without_harm(mannequin, frames):
    clean = mannequin.clip("idle").positions(np.arange(frames) / 30)
    fitted = mannequin.fit_rotations("fit", 30, noisy(clean))
    assert errors(fitted, clean).mean() < 0.03


def test_hips_whose_children_lie_on_them_turn_with_the_body(capture):
    scene = capture("cmu_05_06")
    fitted = scene.fit_rotations("fit", 120, scene.clip().positions())
    ours, theirs = (clip.rotations()[:, 0] for clip in (fitted.clip("fit"), scene.clip()))
    # The dancer turns right round. The lower back bends at the hips, which positions cannot show.
    off = np.degrees(2 * np.arccos(np.abs((ours * theirs).sum(axis=1)).clip(0, 1)))
    assert off.mean() < 15 and off.max() < 45
