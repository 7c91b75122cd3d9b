"""Which way a body is up and which way it faces, and clips that are turned or mirrored by that."""

from typing import TYPE_CHECKING, Literal

import numpy as np

from ._arguments import Floats
from ._errors import TarsusError
from ._rig import Clip
from ._rotations import about_y, quaternions_of_matrices
from ._sides import side_pairs
from ._t_pose import frames_of_t_pose, size_of

if TYPE_CHECKING:
    from ._motion import Scene

#: "-y" is a camera's frame, in which estimators work.
Up = Literal["y", "z", "-y", "x"]

#: For each, the rotation that brings it to +y. Its middle row is the axis itself.
TO_Y_UP: dict[Up, Floats] = {
    "y": np.eye(3),
    "z": np.array([[1.0, 0, 0], [0, 0, 1], [0, -1, 0]]),
    "-y": np.diag([1.0, -1, -1]),
    "x": np.array([[0.0, -1, 0], [1, 0, 0], [0, 0, 1]]),
}

#: The cosine within which a body stands along an axis.
_UPRIGHT = 0.7
#: In lengths of a leg: where the lowest joint is if the floor is at 0, or roughly so.
_FLOORS = ((-0.1, 0.2), (-0.4, 0.4))
#: Of 2 for an upright trunk: below this it is too nearly upside down to have a heading.
_LEAST_HEADING = 0.5


def _unit(vectors: Floats) -> Floats:
    unit: Floats = vectors / np.maximum(np.linalg.norm(vectors, axis=-1, keepdims=True), 1e-12)
    return unit


def check_up(up: Up) -> Up:
    if up not in TO_Y_UP:
        raise ValueError(f"up must be 'y', 'z', '-y' or 'x', not {up!r}")
    return up


def up_of(points: Floats, legs: list[list[int]], usual: Up) -> Up:
    """`legs` has the two hips, the two knees and the two ankles. A body that stands along another
    axis than the `usual` one may only be lying, or on its hands: then the floor tells."""
    hips, knees, ankles = (points[:, pair].mean(axis=1) for pair in legs)
    leg = np.median(np.linalg.norm(hips - knees, axis=1) + np.linalg.norm(knees - ankles, axis=1))
    along = _unit(hips - ankles).mean(axis=0)

    # Legs along x are far more often those of one who lies.
    standing = [up for up, turn in TO_Y_UP.items() if up != "x" and along @ turn[1] > _UPRIGHT]
    if standing == [usual]:
        return usual
    likely = [*standing, usual] if standing else [usual]
    # Root-relative data have no floor, but are near 0 along every axis.
    is_centred = np.linalg.norm(hips, axis=1).max() < leg / 2
    for low, high in _FLOORS[: 1 if is_centred else 2]:
        for up in likely:
            lowest = np.quantile((points @ TO_Y_UP[up][1]).min(axis=1), [0.05, 0.5]) / leg
            if low < lowest[0] and lowest[1] < high:
                return up
    return likely[0]


def rest_positions(scene: "Scene") -> Floats:
    bare = type(scene).from_joints(scene.joints, scene.parents, scene.offsets)
    pose = bare.with_clip("rest", 1, [scene.rest_rotations], scales=[scene.rest_scales])
    return pose.clip().positions([0])


class Body:
    """The joints that show where a rig is and how it is turned."""

    def __init__(self, scene: "Scene") -> None:
        pairs = scene.match_joints(scene)
        self._roles = {p.role: scene.joints.index(p.source) for p in pairs if p.role and p.source}
        self.hips = self._roles.get("hips", -1)
        self.legs = [self._both(part) for part in ("thigh", "shin", "foot")]
        self._thighs, self._arms = self.legs[0], self._both("upper_arm")
        #: Left and right joints that are fixed to the trunk.
        self.girdles = [pair for pair in (self._thighs, self._arms) if pair]
        if not self.girdles:
            sides = side_pairs(scene.joints)
            rest = rest_positions(scene)[0]
            apart = {a for a, b in sides if np.abs(rest[a] - rest[b]).max() > 1e-6}
            self.girdles = [
                [a, b] for a, b in sides if a in apart and scene.parents[a] not in apart
            ]
        if self.hips < 0 and self.girdles:
            self.hips = _common_ancestor(scene, [joint for pair in self.girdles for joint in pair])

    def sides(self, joints: tuple[str, ...]) -> list[tuple[int, int]]:
        """Left and right partners, by their names or else by their roles."""
        pairs = side_pairs(joints)
        named = {joint for pair in pairs for joint in pair}
        parts = [role.removeprefix("left_") for role in self._roles if role.startswith("left_")]
        roles = filter(None, map(self._both, parts))
        return pairs + [(a, b) for a, b in roles if named.isdisjoint((a, b))]

    def _both(self, part: str) -> list[int]:
        both = [self._roles.get(f"{side}_{part}", -1) for side in ("left", "right")]
        return both if min(both) >= 0 else []

    def up(self, points: Floats) -> Up:
        return up_of(points, self.legs, "y") if all(self.legs) else "y"

    def trajectory(self, clip: Clip, times: Floats) -> Floats:
        """(times, 3): x and z of the hips, and the heading."""
        if not self.girdles:
            raise TarsusError(
                "cannot tell which way the rig faces: it is no humanoid, and no joints are named "
                "as left and right. Rename a pair so, with edit(rename=...)",
                "no-solution",
            )
        points = clip.positions(times)
        left = _unit(sum(points[:, a] - points[:, b] for a, b in self.girdles) + np.zeros(3))
        forward = np.cross(left, [0, 1, 0])
        if self._thighs and self._arms:
            # The trunk's twist about the vertical, which lying and cartwheels leave defined.
            spine = points[:, self._arms].mean(axis=1) - points[:, self._thighs].mean(axis=1)
            forward += _unit(np.cross(left, spine))
        sizes = np.hypot(forward[:, 0], forward[:, 2])
        known = np.flatnonzero(sizes >= min(_LEAST_HEADING, sizes.max()))
        headings = np.unwrap(np.arctan2(forward[known, 0], forward[known, 2]))
        bridged = np.interp(np.arange(len(points)), known, headings)
        return np.column_stack([points[:, self.hips, ::2], bridged])


def _ancestry(scene: "Scene", joint: int) -> list[int]:
    """From its root down to the joint."""
    chain = []
    while joint >= 0:
        chain.append(joint)
        joint = int(scene.parents[joint])
    return chain[::-1]


def _common_ancestor(scene: "Scene", joints: list[int]) -> int:
    chains = [_ancestry(scene, joint) for joint in joints]
    shared = [level[0] for level in zip(*chains, strict=False) if len(set(level)) == 1]
    return shared[-1] if shared else joints[0]


def _still_above(scene: "Scene", hips: int) -> list[int]:
    """The joints from the root down that only hold the rig, as an exporter's armature does."""
    chain = _ancestry(scene, hips)[:-1]
    is_still = np.ptp(scene.rest_scales[chain], axis=1) < 1e-6 * scene.rest_scales[chain, 0]
    for clip in scene.clips if chain else ():
        off = np.abs(clip._sample(None, 10)[:, chain] - scene._rest[chain])
        is_still &= off.max(axis=(0, 2)) < 1e-6
    return chain[: int(np.cumprod(is_still).sum())]


def _moved(scene: "Scene", hips: int, moves: list[tuple[Floats, Floats]]) -> "Scene":
    """Each clip rotated and then shifted in model space, by (1 or frames, 3, 3) and (.., 3)."""
    still = _still_above(scene, hips)
    joints = [j for j, up in enumerate(scene.parents) if j not in still and up in [-1, *still]]
    frames = np.concatenate([scene.clip().matrices(0), [np.eye(4)]])[scene.parents[joints]]
    locals_ = []
    for turns, shifts in moves:
        move = np.tile(np.eye(4), (len(turns), 1, 1, 1))
        move[:, 0, :3, :3], move[:, 0, :3, 3] = turns, shifts
        local = np.linalg.inv(frames) @ move @ frames
        parts = local[..., :3, 3], quaternions_of_matrices(local[..., :3, :3])
        locals_.append(np.concatenate([*parts, np.ones_like(parts[0])], axis=-1))
    return type(scene)(scene._native.moved(joints, locals_), scene.unit, scene.notes)


def _turned(scene: "Scene", body: Body, up: Up, back: bool = False) -> "Scene":
    """The clips from `up` to y, or back, for a rig that rests with y up, as SMPL's does."""
    if up == "y":
        return scene
    turn = TO_Y_UP[up].T if back else TO_Y_UP[up]
    return _moved(scene, body.hips, [(turn[np.newaxis], np.zeros((1, 3)))] * len(scene.clips))


def _axes_of(scene: "Scene", body: Body, up: Up | None) -> tuple[Up, bool]:
    """The axis that is up in the clips, and whether that is z or x and the rest pose has it too."""
    if not scene.clips:
        raise TarsusError("the scene has no clip", "invalid-argument")
    if up is None:
        poses = [clip.positions(np.linspace(0, clip.duration, 50)) for clip in scene.clips]
        up = body.up(np.concatenate(poses))
        if up == "y" and scene._native.stands_along_x():
            up = "x"
    if check_up(up) in ("y", "-y") or not all(body.legs):
        return up, up in ("z", "x")
    hips, _, ankles = (rest_positions(scene)[0, pair].mean(axis=0) for pair in body.legs)
    return up, bool(abs(hips - ankles).argmax() == "xyz".index(up))


def canonical(scene: "Scene", per_frame: bool, up: Up | None) -> "Scene":
    body = Body(scene)
    found, rests_so = _axes_of(scene, body, up)
    scene = scene.edit(up="x" if found == "x" else "z") if rests_so else _turned(scene, body, found)
    moves = []
    for clip in scene.clips:
        # A calibration pose says nothing of where the motion starts.
        first = 0 if per_frame else frames_of_t_pose(clip, size_of(scene))
        path = body.trajectory(clip, clip.frame_times[first:])[: None if per_frame else 1]
        turns = about_y(-path[:, 2])
        places = np.insert(path[:, :2], 1, 0, axis=1)
        moves.append((turns, -np.einsum("tij,tj->ti", turns, places)))
    scene = _moved(scene, body.hips, moves)
    if up is None and found != "y":
        scene.notes += (f"the body stood along {found}, which was turned to y",)
    return scene


def _mirrored_by_positions(scene: "Scene", up: Up) -> "Scene":
    order = np.arange(len(scene.joints))
    for left, right in side_pairs(scene.joints):
        order[[left, right]] = right, left
    for clip in scene.clips:
        times = clip.frame_times
        rate = (len(times) - 1) / clip.duration if clip.duration else 1
        points = clip.positions()[:, order] * ([1, 1, -1] if up == "x" else [-1, 1, 1])
        native = scene._native.with_fit(clip.name, rate, np.ascontiguousarray(points), False)
        scene = type(scene)(native, scene.unit, scene.notes)
    return scene


def mirrored(scene: "Scene", up: Up | None) -> "Scene":
    body = Body(scene)
    found, rests_so = _axes_of(scene, body, up)
    # A fitted rig may rest in any pose, and has no twist to lose.
    if scene.fit is not None and len(scene.clips) == 1 and side_pairs(scene.joints):
        return _mirrored_by_positions(scene, found)
    # The engine pairs by names. If it cannot, each pair that is known here gets plain ones.
    names = {
        scene.joints[joint]: f"{side}_paired{number}"
        for number, pair in enumerate(body.sides(scene.joints))
        for side, joint in zip(("left", "right"), pair, strict=True)
    }
    axis: Literal["x", "z"] | None = ("x" if found == "x" else "z") if rests_so else None
    turn: Up = "y" if rests_so else found
    upright = _turned(scene, body, turn)
    try:
        image = upright.edit(mirror=True, up=axis, out_up=axis)
    except TarsusError as refusal:
        try:
            image = upright.edit(mirror=True, rename=names, up=axis, out_up=axis)
        except TarsusError:
            raise refusal from None
        image = image.edit(rename={new: old for old, new in names.items()})
    return _turned(image, body, turn, back=True)
