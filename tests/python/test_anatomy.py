"""Finding the legs and the arms of humanoid robots whose links' names say little."""

import numpy as np
import pytest

import tarsus

X, Y, Z = "1 0 0", "0 1 0", "0 0 1"
# Each joint's axis, and how far it is below the one before.
LEG = [(Z, 0.1), (X, 0), (Y, 0), (Y, 0.38), (Y, 0.36), (X, 0)]
SHOULDER = [(Y, -0.45), (X, 0), (Z, 0), (Y, 0.27)]


def humanoid(folder, wrist, arm="arm", leg="leg"):
    """With its arms first in the file, and with no shapes but its soles."""
    parts = ['<link name="base"/>']
    for name, joints, width in ((arm, SHOULDER + wrist, 0.25), (leg, LEG, 0.1)):
        for side, y in (("left", width), ("right", -width)):
            parent = "base"
            for i, (axis, drop) in enumerate(joints, 1):
                link, inside = f"{name}_{side}_{i}", ""
                if i == len(joints) and joints is LEG:
                    inside = (
                        '<collision><origin xyz="0.03 0 -0.05"/>'
                        '<geometry><box size="0.2 0.1 0.02"/></geometry></collision>'
                    )
                elif i == len(joints):
                    inside = (
                        '<inertial><origin xyz="0 0 -0.12"/><mass value="1"/><inertia ixx="1" '
                        'iyy="1" izz="1" ixy="0" ixz="0" iyz="0"/></inertial>'
                    )
                low = -0.05 if joints is LEG and i == 4 else -2.5
                parts.append(
                    f'<link name="{link}">{inside}</link><joint name="{link}" type="revolute">'
                    f'<parent link="{parent}"/><child link="{link}"/><axis xyz="{axis}"/>'
                    f'<origin xyz="0 {y if i == 1 else 0} {-drop}"/>'
                    f'<limit lower="{low}" upper="2.5" effort="99" velocity="20"/></joint>'
                )
                parent = link
    (folder / "robot.urdf").write_text(f'<robot name="robot">{"".join(parts)}</robot>')
    return tarsus.Robot.open(folder / "robot.urdf")


@pytest.mark.parametrize(
    ("arm", "leg", "wrist_joints"), [("arm", "leg", 3), ("arm", "leg", 2), ("a", "b", 3)]
)
def test_arms_are_not_taken_for_legs(tmp_path, arm, leg, wrist_joints):
    robot = humanoid(tmp_path, [(Z, 0.26), (X, 0), (Y, 0)][:wrist_joints], arm, leg)
    assert sorted(own.name for own in robot.legs) == [f"{leg}_left_6", f"{leg}_right_6"]


def test_an_arm_whose_only_wrist_joint_is_at_its_elbow_is_followed(tmp_path, capture):
    robot = humanoid(tmp_path, [(Z, 0.06)])
    run = capture("accad_C03_Run")
    motion = run.retarget(robot)
    joints = [run.joints.index(name) for name in ("LeftArm", "LeftForeArm", "LeftHand")]
    upper, lower = np.diff(run.clip().positions()[:, joints], axis=1).swapaxes(0, 1)
    bends = np.arctan2(np.linalg.norm(np.cross(upper, lower), axis=1), (upper * lower).sum(axis=1))
    elbow = motion.angles[:, list(robot.joints).index("arm_left_4")]
    assert bends.mean() > 0.5
    assert np.abs(elbow).mean() == pytest.approx(bends.mean(), abs=0.1)
