"""Measures a robot's motion by MuJoCo's kinematics and contacts, and a BVH file by its own."""

import importlib
import xml.etree.ElementTree as ET
from dataclasses import dataclass
from pathlib import Path
from typing import Any

mujoco: Any = importlib.import_module("mujoco")
np: Any = importlib.import_module("numpy")

TOUCHING = 1e-3


@dataclass(frozen=True)
class Capture:
    """Each joint's position and rotation at each frame, with z up and x to the front."""

    interval: float
    positions: dict[str, Any]
    rotations: dict[str, Any]

    def frames_at(self, times: Any) -> Any:
        last = len(next(iter(self.positions.values()))) - 1
        return np.minimum(np.rint(times / self.interval).astype(int), last)


def read_bvh(path: Path, unit: float) -> Capture:
    head, motion = path.read_text().split("MOTION")
    numbers = motion.split()
    values = np.array(numbers[5:], float).reshape(int(numbers[1]), -1)
    positions, rotations = {}, {}
    stack = [(np.zeros((len(values), 3)), np.tile(np.eye(3), (len(values), 1, 1)))]
    words, columns, name = iter(head.split()), iter(values.T), ""
    z_up = np.array([[0.0, 0, 1], [1, 0, 0], [0, 1, 0]])
    for word in words:
        if word in ("ROOT", "JOINT"):
            name = next(words)
        elif word == "{":
            stack.append(stack[-1])
        elif word == "}":
            stack.pop()
        elif word == "OFFSET":
            offset = np.tile([float(next(words)) for _ in range(3)], (len(values), 1))
        elif word == "CHANNELS":
            origin, above = stack[-1]
            rotation = above
            for channel in [next(words) for _ in range(int(next(words)))]:
                axis, column = "XYZ".index(channel[0]), next(columns)
                if channel.endswith("position"):
                    offset[:, axis] = column
                    continue
                skew, angle = (
                    np.cross(np.eye(3), np.eye(3)[axis]),
                    np.radians(column)[:, None, None],
                )
                rotation = rotation @ (
                    np.eye(3) + np.sin(angle) * skew + (1 - np.cos(angle)) * (skew @ skew)
                )
            stack[-1] = (origin + np.einsum("nij,nj->ni", above, offset), rotation)
            positions[name] = stack[-1][0] @ z_up.T * unit
            rotations[name] = z_up @ rotation @ z_up.T
    return Capture(float(numbers[4]), positions, rotations)


def top_speeds(urdf: Path) -> dict[str, float]:
    return {
        joint.attrib["name"]: float(limit.attrib["velocity"])
        for joint in ET.parse(urdf).findall("joint")
        for limit in joint.findall("limit")
    }


class Judge:
    """A robot on a floor of its own, with every pair of shapes made to collide."""

    def __init__(self, spec: Any, feet: list[str], rest: Any = None) -> None:
        for geom in list(spec.geoms):
            if geom.type == mujoco.mjtGeom.mjGEOM_PLANE:
                geom.contype = geom.conaffinity = 0
            elif geom.contype or geom.conaffinity:
                geom.contype = geom.conaffinity = 1
        spec.worldbody.add_geom(name="judged", type=mujoco.mjtGeom.mjGEOM_PLANE, size=[0, 0, 1])
        self.model = spec.compile()
        self.data = mujoco.MjData(self.model)
        self.floor = self.model.geom("judged").id
        self.joints = [self.model.joint(i).name for i in range(1, self.model.njnt)]
        self.feet = [self.model.body(name).id for name in feet]
        self.soles = [self.sole_of(foot) for foot in self.feet]
        self.pose(np.r_[0, 0, 9, 1, 0, 0, 0, np.zeros(len(self.joints)) if rest is None else rest])
        self.nested = {self.bodies_of(contact) for contact in self.data.contact}

    def pose(self, qpos: Any) -> None:
        self.data.qpos[:] = qpos
        mujoco.mj_kinematics(self.model, self.data)
        mujoco.mj_collision(self.model, self.data)

    def bodies_of(self, contact: Any) -> tuple[int, ...]:
        return tuple(sorted(self.model.body_weldid[self.model.geom_bodyid[contact.geom]]))

    def sole_of(self, foot: int, drawn: bool = False) -> Any:
        """Rows of x, y, z and a radius, in the foot's frame."""
        model, data, rows = self.model, self.data, []
        mujoco.mj_kinematics(model, data)
        for index in np.flatnonzero(
            model.body_weldid[model.geom_bodyid] == model.body_weldid[foot]
        ):
            if not (drawn or model.geom_contype[index]):
                continue
            kind = mujoco.mjtGeom(model.geom_type[index]).name.removeprefix("mjGEOM_")
            size, mesh = model.geom_size[index], model.geom_dataid[index]
            signs = np.array([(x, y, z) for x in (-1, 1) for y in (-1, 1) for z in (-1, 1)])
            if kind == "MESH":
                points = model.mesh_vert[model.mesh_vertadr[mesh] :][: model.mesh_vertnum[mesh]]
            elif kind == "CYLINDER":
                turns = np.linspace(0, 2 * np.pi, 2048)
                rim = np.c_[np.cos(turns), np.sin(turns), np.ones(2048)] * size[[0, 0, 1]]
                points = np.r_[rim, -rim]
            else:
                halves = {"BOX": size, "SPHERE": 0, "CAPSULE": [0, 0, size[1]]}[kind]
                points = np.unique(signs * halves, axis=0)
            world = points @ data.geom_xmat[index].reshape(3, 3).T + data.geom_xpos[index]
            local = (world - data.xpos[foot]) @ data.xmat[foot].reshape(3, 3)
            radius = size[0] if kind in ("SPHERE", "CAPSULE") else 0
            rows.append(np.c_[local, np.full(len(local), radius)])
        return np.concatenate(rows)

    def read_angles(self, path: Path) -> tuple[Any, Any, Any]:
        """The times, MuJoCo's qpos and the feet's contacts, in Tarsus's CSV."""
        headings = path.read_text().split("\n", 1)[0].split(",")
        table = np.loadtxt(path, delimiter=",", skiprows=1, ndmin=2)
        root = [f"body_{part}" for part in ("x", "y", "z", "qw", "qx", "qy", "qz")]
        qpos = table[:, [headings.index(name) for name in root + self.joints]]
        return table[:, 0], qpos, table[:, -len(self.feet) :] > 0

    def measure(self, qpos: Any, planted: Any) -> dict[str, float]:
        """The worst of each, in metres or radians. `sliding` is how far any point of a planted sole
        has gone since it came to touch, or the stillest ones have in all over a footfall."""
        ranges = self.model.jnt_range[1:]
        past = np.maximum(ranges[:, 0] - qpos[:, 7:], qpos[:, 7:] - ranges[:, 1])
        worst = dict.fromkeys(("sinking", "floating", "sliding", "overlap"), 0.0)
        worst["past_limit"] = past[:, self.model.jnt_limited[1:] > 0].max(initial=0)

        def note(name: str, value: float) -> None:
            worst[name] = max(worst[name], value)

        holds: dict[int, Any] = {}
        for frame, down in zip(qpos, planted, strict=True):
            self.pose(frame)
            for contact in self.data.contact:
                if self.floor in contact.geom:
                    note("sinking", -contact.dist)
                elif self.bodies_of(contact) not in self.nested:
                    note("overlap", -contact.dist)
            for foot, sole, is_down in zip(self.feet, self.soles, down, strict=True):
                if not is_down:
                    holds.pop(foot, None)
                    continue
                points = sole[:, :3] @ self.data.xmat[foot].reshape(3, 3).T + self.data.xpos[foot]
                heights, places = points[:, 2] - sole[:, 3], points[:, :2]
                note("floating", heights.min())
                touching = heights < TOUCHING
                before, touched, anchors, slid = holds.get(foot, (places, touching, places, 0))
                held = touching & touched
                moves = (places - before)[held if held.any() else [heights.argmin()]]
                slid = slid + moves[np.linalg.norm(moves, axis=1).argmin()]
                anchors = np.where(held[:, None], anchors, places)
                note("sliding", np.linalg.norm(slid))
                note("sliding", np.linalg.norm(places - anchors, axis=1).max())
                holds[foot] = (places, touching, anchors, slid)
        return worst

    def root_path(self, qpos: Any) -> tuple[Any, Any]:
        """The middle of the legs' first bodies, and the rotation of the body that has both."""
        parents, hips = self.model.body_parentid, self.feet[:2]
        while parents[hips[0]] != parents[hips[1]]:
            hips = list(parents[hips])
        places, turns = [], []
        for frame in qpos:
            self.data.qpos[:] = frame
            mujoco.mj_kinematics(self.model, self.data)
            places.append(self.data.xpos[hips].mean(axis=0))
            turns.append(self.data.xmat[parents[hips[0]]].reshape(3, 3).copy())
        return np.array(places), np.array(turns)

    def lowest_points(self, qpos: Any, bodies: list[str]) -> tuple[Any, Any]:
        """Of all that the bodies are drawn with: at each frame the least height, and how far that
        point has moved over the floor since the frame before."""
        indices = [self.model.body(name).id for name in bodies]
        shapes = [self.sole_of(index, drawn=True) for index in indices]
        heights, moves, before = [], [], None
        for frame in qpos:
            self.data.qpos[:] = frame
            mujoco.mj_kinematics(self.model, self.data)
            points = np.concatenate(
                [
                    shape[:, :3] @ self.data.xmat[index].reshape(3, 3).T
                    + self.data.xpos[index]
                    - np.outer(shape[:, 3], [0, 0, 1])
                    for index, shape in zip(indices, shapes, strict=True)
                ]
            )
            lowest = points[:, 2].argmin()
            heights.append(points[lowest, 2])
            moves.append(0 if before is None else np.linalg.norm((points - before)[lowest, :2]))
            before = points
        return np.array(heights), np.array(moves)

    def places_of(self, qpos: Any, bodies: list[str]) -> Any:
        indices, places = [self.model.body(name).id for name in bodies], []
        for frame in qpos:
            self.data.qpos[:] = frame
            mujoco.mj_kinematics(self.model, self.data)
            places.append(self.data.xpos[indices])
        return np.array(places)


def turns_of(rotations: Any) -> Any:
    """Radians from each matrix along the first axis to the next."""
    return np.arccos((((rotations[1:] * rotations[:-1]).sum(axis=(-2, -1)) - 1) / 2).clip(-1, 1))


def departures(ours: Any, theirs: Any) -> Any:
    """Degrees between the bones of limbs, each of which is three points in a row of a frame."""
    a, b = (np.diff(points.reshape(len(points), -1, 3, 3), axis=2) for points in (ours, theirs))
    return np.degrees(np.arctan2(np.linalg.norm(np.cross(a, b), axis=3), (a * b).sum(axis=3)))
