"""SMPL, SMPL-H, SMPL-X and AMASS arrays, in and out.

The body models are not Tarsus's to ship, so each function takes `rest`, which is yours:

- the joints' positions in the zero pose, (joints, 3), in the model's own frame, where the pelvis is
  not at the origin; or an .npy file of them;
- the model's .npz file, whose joints are then shaped by the motion's `betas`; or
- a dict of either by gender, as in {"female": "smplh/female/model.npz", "male": ...}.
"""

import functools
import io
import os
import pathlib
import warnings
import zipfile
import zlib
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import Any, Unpack, get_args

import numpy as np
from numpy.typing import ArrayLike

from . import _core
from ._arguments import Floats, Path, floats, positive
from ._declared import RetargetOptions
from ._errors import TarsusError
from ._facing import TO_Y_UP, Up, check_up, up_of
from ._motion import Scene
from ._rotations import Form, in_form, matrices_of, matrices_of_quaternions, quaternions_of_matrices

__all__ = ["Rest", "from_arrays", "load", "rig", "save", "to_arrays"]

Rest = ArrayLike | Path | Mapping[str, ArrayLike | Path]

#: Each joint's name, with its parent's.
_Layout = dict[str, str]


def _both(name: str, parent: str) -> _Layout:
    return {f"{side}_{name}": parent.replace("*", side) for side in ("left", "right")}


_BODY = {
    "pelvis": "",
    **_both("hip", "pelvis"),
    "spine1": "pelvis",
    **_both("knee", "*_hip"),
    "spine2": "spine1",
    **_both("ankle", "*_knee"),
    "spine3": "spine2",
    **_both("foot", "*_ankle"),
    "neck": "spine3",
    **_both("collar", "spine3"),
    "head": "neck",
    **_both("shoulder", "*_collar"),
    **_both("elbow", "*_shoulder"),
    **_both("wrist", "*_elbow"),
}
_FINGERS = {
    f"{side}_{finger}{i}": f"{side}_{finger}{i - 1}" if i > 1 else f"{side}_wrist"
    for side in ("left", "right")
    for finger in ("index", "middle", "pinky", "ring", "thumb")
    for i in (1, 2, 3)
}
_LAYOUTS = {
    22: _BODY,
    24: _BODY | _both("hand", "*_wrist"),
    52: _BODY | _FINGERS,
    55: _BODY | {"jaw": "head"} | _both("eye_smplhf", "head") | _FINGERS,
}
_COUNTS = "22 (the body), 24 (SMPL), 52 (SMPL-H) or 55 (SMPL-X)"
#: The smplx package appends landmarks to a model's joints.
_WITH_LANDMARKS = {45: 24, 73: 52, 127: 55, 144: 55}
_LEGS = [[1, 2], [4, 5], [7, 8]]
#: As a fraction of the pelvis's height above it: how far the ball of the foot is above the sole.
_BALL_HEIGHT = 0.025

_RATES = ("mocap_framerate", "mocap_frame_rate", "fps", "frame_rate", "framerate")
_TRANSLATIONS = ("trans", "transl")
#: The parts of `poses` as AMASS's SMPL-X files and the smplx package name them.
_PARTS = (
    ("root_orient", "pose_body", "pose_jaw", "pose_eye", "pose_hand"),
    (
        "global_orient",
        "body_pose",
        "jaw_pose",
        "leye_pose",
        "reye_pose",
        "left_hand_pose",
        "right_hand_pose",
    ),
)


@contextmanager
def _reading(path: Path) -> Iterator[Any]:
    """What np.load gives, which never runs a pickle. Any failure names the file."""
    name = os.fspath(path)
    content = _core.read_file(name)
    if not content.startswith((b"PK", b"\x93NUMPY")):
        raise TarsusError(
            f"{name}: this is no .npz or .npy file. A pickle can run code, so load one that you "
            "trust yourself, and pass its arrays",
            "unsupported",
        )
    try:
        yield np.load(io.BytesIO(content))
    except (ValueError, TypeError, KeyError, EOFError, zipfile.BadZipFile, zlib.error) as error:
        raise TarsusError(f"{name}: {error}") from None


@functools.lru_cache(maxsize=8)
def _joint_space(path: str, version: tuple[int, int]) -> tuple[Floats, Floats]:
    """A model's joints, (joints, 3), and what each beta adds to them, (joints, 3, betas)."""
    with _reading(path) as model:
        if isinstance(model, np.ndarray):
            joints = floats("rest", model[0] if model.ndim == 3 else model, "joints", 3)
            return joints, np.zeros((len(joints), 3, 0))
        regressor = floats("J_regressor", model["J_regressor"], "joints", "vertices")
        # After 300 come SMPL-X's expressions.
        shapes = np.tensordot(regressor, model["shapedirs"][..., :300], 1)
        return regressor @ model["v_template"], shapes


def _rest_joints(rest: Rest, betas: ArrayLike | None, gender: str) -> Floats:
    if isinstance(rest, Mapping):
        if gender not in rest:
            raise ValueError(f"rest has no model for {gender!r}, only for {', '.join(rest)}")
        rest = rest[gender]
    if isinstance(rest, str | os.PathLike):
        try:
            status = os.stat(rest)
        except OSError as error:
            raise TarsusError(f"{os.fspath(rest)}: {error.strerror}", "io") from None
        joints, shapes = _joint_space(os.path.abspath(rest), (status.st_size, status.st_mtime_ns))
        if betas is not None and np.size(betas) > 0:
            # An estimator gives them for each frame.
            own = floats("betas", np.atleast_2d(betas), "frames", "betas").mean(axis=0)
            joints = joints + shapes[..., : len(own)] @ own[: shapes.shape[2]]
    else:
        given = np.asarray(rest)
        joints = floats("rest", given[0] if given.ndim == 3 else given, "joints", 3)
    joints = joints[: _WITH_LANDMARKS.get(len(joints))]
    if len(joints) not in _LAYOUTS:
        raise ValueError(f"rest must have {_COUNTS} joints, not {len(joints)}")
    standing = joints[15] - joints[7:9].mean(axis=0)
    thigh, shin = joints[[1, 4], 1] - joints[[4, 7], 1]
    if not (0.3 < standing[1] < 3 and 0 < thigh < 2 * shin and joints[1, 0] > joints[2, 0]):
        raise ValueError(
            "rest must be the joints' positions in the zero pose, not their offsets, in the "
            "model's order: in metres, with y up and the left at +x"
        )
    return joints


def _rig_of(joints: Floats, names: list[str]) -> Scene:
    """Of some of a model's joints, standing on the floor."""
    layout = _LAYOUTS[len(joints)]
    places = joints[[list(layout).index(name) for name in names]]
    parents = [-1, *(names.index(layout[name]) for name in names[1:])]
    offsets = places - places[parents]
    offsets[0] = 0, (1 + _BALL_HEIGHT) * (joints[0, 1] - joints[10:12, 1].min()), 0
    return Scene.from_joints(names, parents, offsets)


def rig(rest: Rest, betas: ArrayLike | None = None, gender: str = "neutral") -> Scene:
    """The model's skeleton in its zero pose, standing on the floor, without clips."""
    joints = _rest_joints(rest, betas, gender)
    return _rig_of(joints, list(_LAYOUTS[len(joints)]))


def _check_form(rotations: Form) -> None:
    if rotations not in get_args(Form):
        raise ValueError(f"rotations must be one of {get_args(Form)}, not {rotations!r}")


def _matrices(poses: ArrayLike, rotations: Form | None) -> Floats:
    """(frames, joints, 3, 3)."""
    shape = np.shape(poses)
    values = floats("poses", poses, "frames", *shape[1:])
    values = values.reshape(len(values), -1)
    widths = [n for n in (3, 6, 9) if values.shape[1] / n in _LAYOUTS]
    if not widths or (len(shape) > 2 and shape[1] * widths[0] != values.shape[1]):
        raise ValueError(f"poses must have frames of {_COUNTS} rotations, not the shape {shape}")
    if rotations is None and widths == [6]:
        raise ValueError(
            "6D rotations have three conventions, which the numbers do not tell apart. Give "
            "rotations='6d' for Zhou et al.'s two columns, '6d-rows' for PyTorch3D's, or "
            "'6d-interleaved' for SPIN's"
        )
    form: Form = rotations or ("matrix" if widths == [9] else "axis-angle")
    _check_form(form)
    if widths != [{"axis-angle": 3, "matrix": 9}.get(form, 6)]:
        raise ValueError(f"poses of the shape {shape} are not {form!r} rotations")
    matrices = matrices_of(values.reshape(len(values), -1, widths[0]), form)
    with np.errstate(invalid="ignore"):
        is_rotation = np.abs(np.linalg.det(matrices) - 1) < 0.1
    if not is_rotation.all():
        frame, joint = np.argwhere(~is_rotation)[0]
        raise ValueError(f"poses: joint {joint} of frame {frame} is no rotation")
    return matrices


def _scene(
    name: str,
    rate: float,
    matrices: Floats,
    trans: ArrayLike | None,
    joints: Floats,
    up: Up | None,
    usual: Up,
) -> Scene:
    layout = list(_LAYOUTS[matrices.shape[1]])
    names = [joint for joint in layout if joint in _LAYOUTS[len(joints)]]
    notes = []
    if len(names) < len(layout):
        notes.append(f"{len(layout) - len(names)} joints were left out, since `rest` lacks them")
    skeleton = _rig_of(joints, names)
    turns = quaternions_of_matrices(matrices[:, [layout.index(joint) for joint in names]])
    pelvis = np.tile(joints[0], (len(turns), 1))
    if trans is not None:
        pelvis += floats("trans", trans, len(turns), 3)
    points = skeleton.with_clip(name, rate, turns, pelvis).clip().positions()
    found = up_of(points, _LEGS, usual) if up is None else check_up(up)
    if up is None and found != usual:
        notes.append(f"the body stands along {found}, which is taken as up; `up` can say otherwise")
    turns[:, 0] = quaternions_of_matrices(TO_Y_UP[found] @ matrices[:, 0])
    pelvis = pelvis @ TO_Y_UP[found].T
    if trans is None or found == "-y":
        # Neither has a floor. Without a path, the body stands on it in every frame.
        lowest = (points @ TO_Y_UP[found][1]).min(axis=1)
        floor = lowest if trans is None else np.quantile(lowest, 0.1)
        pelvis[:, 1] += _BALL_HEIGHT * skeleton.offsets[0, 1] - floor
        notes.append("the motion has no floor, so it was stood on one")
    return Scene(skeleton.with_clip(name, rate, turns, pelvis)._native, notes=notes)


def from_arrays(
    poses: ArrayLike,
    trans: ArrayLike | None,
    rate: float,
    rest: Rest,
    *,
    rotations: Form | None = None,
    up: Up | None = None,
    betas: ArrayLike | None = None,
    gender: str = "neutral",
    name: str = "motion",
) -> Scene:
    """A scene of one clip, with y up.

    `poses` has each frame's rotations, flat or one row for each joint: axis-angles, matrices or,
    as `rotations` then has to say, a 6D form. `trans` (frames, 3) is added to the pelvis's rest
    position, as the model adds it. `up` is the world's axis; by default the data tell it.
    """
    joints = _rest_joints(rest, betas, gender)
    return _scene(name, rate, _matrices(poses, rotations), trans, joints, up, "y")


def _poses_in(arrays: Any) -> Any:
    if isinstance(arrays, np.ndarray):
        raise ValueError("it is one array. Give that to tarsus.smpl.from_arrays")
    if "poses" in arrays:
        return arrays["poses"]
    for keys in _PARTS:
        if keys[0] in arrays and keys[1] in arrays:
            frames = len(arrays[keys[0]])
            parts = [arrays[key].reshape(frames, -1) for key in keys if key in arrays]
            whole = np.concatenate(parts, axis=1)
            # Hands may be principal components, which only the model can unfold.
            is_whole = whole.shape[1] / parts[0].shape[1] in (52, 55)
            return whole if is_whole else np.concatenate(parts[:2], axis=1)
    raise ValueError(f"it has no `poses`, only {', '.join(arrays) or 'nothing'}")


def load(
    path: Path,
    rest: Rest,
    *,
    rate: float | None = None,
    rotations: Form | None = None,
    up: Up | None = None,
) -> Scene:
    """Reads an .npz file of AMASS, or one with its keys, as `from_arrays` does.

    z is up unless the data plainly say otherwise. `rate` takes the place of the file's.
    """
    with _reading(path) as arrays:
        matrices = _matrices(_poses_in(arrays), rotations)
        trans = next((arrays[key] for key in _TRANSLATIONS if key in arrays), None)
        if rate is None:
            rate = next((float(arrays[key].item()) for key in _RATES if key in arrays), None)
            if rate is None:
                raise ValueError("it has no `mocap_framerate`, so give its `rate`")
            # AMASS has the single-precision rates of its C3D files, such as 120.00005.
            rate = round(rate) if abs(rate - round(rate)) < 1e-5 * rate else rate
        gender = "neutral"
        if isinstance(rest, Mapping) and "gender" in arrays:
            gender = str(arrays["gender"].astype(str).item()).removeprefix("b").strip("'").lower()
        joints = _rest_joints(rest, arrays.get("betas"), gender)
        return _scene(pathlib.Path(path).stem, rate, matrices, trans, joints, up, "z")


def _is_on(scene: Scene, skeleton: Scene) -> bool:
    """Whether its joints are the skeleton's, or the first of those."""
    count = len(scene.joints)
    return (
        count in _LAYOUTS
        and scene.joints == skeleton.joints[:count]
        and np.allclose(scene._rest[1:], skeleton._rest[1:count], atol=1e-6)
    )


def _arrays(
    scene: Scene, joints: Floats, rate: float | None, form: Form, up: Up, options: Any
) -> tuple[dict[str, Any], tuple[str, ...]]:
    _check_form(form)
    skeleton = rig(joints)
    chosen = options.get("clips") or options.get("clip")
    if _is_on(scene, skeleton) and scene.clips:
        moved = Scene((scene.edit(clips=chosen) if chosen else scene)._native)
    else:
        moved = scene.retarget(skeleton, **options)
    if len(moved.clips) > 1:
        message = f"SMPL's arrays hold one clip, and the scene has {len(moved.clips)}"
        raise TarsusError(f"{message}. Choose with `clip`", "invalid-argument")
    clip = moved.clip()
    if rate is None:
        rate = (len(clip.frame_times) - 1) / clip.duration if clip.duration else 30
        rate = round(rate) if abs(rate - round(rate)) < 1e-4 * rate else rate
    times = np.arange(int(clip.duration * positive("rate", rate) * (1 + 1e-4) + 1e-3) + 1) / rate
    turns = np.tile([0.0, 0, 0, 1], (len(times), len(joints), 1))
    turns[:, : len(moved.joints)] = clip.rotations(times)
    from_y_up = TO_Y_UP[check_up(up)].T
    turns[:, 0] = quaternions_of_matrices(from_y_up @ matrices_of_quaternions(turns[:, 0]))
    poses = in_form(turns, form)
    arrays = {
        "poses": poses.reshape(len(times), -1) if form == "axis-angle" else poses,
        "trans": clip.translations(times)[:, 0] @ from_y_up.T - joints[0],
        "mocap_framerate": np.float64(rate),
    }
    return arrays, moved.notes


def to_arrays(
    scene: Scene,
    rest: Rest,
    *,
    rotations: Form = "axis-angle",
    up: Up = "y",
    betas: ArrayLike | None = None,
    gender: str = "neutral",
    **options: Unpack[RetargetOptions],
) -> dict[str, Any]:
    """A clip on the model, as `poses`, `trans` and `mocap_framerate`.

    Any humanoid is retargeted, with the options of `Scene.retarget`; warns of its notes. `poses` is
    (frames, joints * 3) as in AMASS, (frames, joints, 6) or (frames, joints, 3, 3).
    """
    joints = _rest_joints(rest, betas, gender)
    arrays, notes = _arrays(scene, joints, _rate_in(options), rotations, up, options)
    for note in notes:
        warnings.warn(note, stacklevel=2)
    return arrays


def _rate_in(options: Mapping[str, Any]) -> float | None:
    rate = options.get("rate")
    if isinstance(rate, str):
        raise TypeError(f"rate must be a number of frames a second, not {rate!r}")
    return None if rate is None else float(rate)


def _write(path: Path, arrays: dict[str, Any], betas: ArrayLike | None, gender: str) -> None:
    more = {
        "mocap_frame_rate": arrays["mocap_framerate"],
        "betas": np.zeros(16) if betas is None else np.asarray(betas, float),
        "gender": np.array(gender),
    }
    content = io.BytesIO()
    np.savez(content, **arrays, **more)
    _core.write_file(os.fspath(path), content.getvalue())


def save(
    scene: Scene,
    path: Path,
    rest: Rest,
    *,
    up: Up = "z",
    betas: ArrayLike | None = None,
    gender: str = "neutral",
    **options: Unpack[RetargetOptions],
) -> None:
    """Writes `to_arrays` as AMASS does: axis-angles with z up, `betas` and `gender`."""
    _write(
        path, to_arrays(scene, rest, up=up, betas=betas, gender=gender, **options), betas, gender
    )
