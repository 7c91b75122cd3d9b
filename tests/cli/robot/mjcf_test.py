"""Compares how Tarsus reads an MJCF model with how MuJoCo does.

Tarsus's reading is exported again, and MuJoCo poses both at random angles.

usage: mjcf_test.py TARSUS
Exits with 77, which CTest takes for a skip, where MuJoCo is absent.
"""

import importlib
import random
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any

SKIPPED = 77

MODEL = """<mujoco>
<compiler angle="{angle}" eulerseq="{order}" meshdir="parts"/>
<default><geom density="500" size="0.03 0.05 0.07"/><joint range="-1.5 2"/>
  <default class="limb"><joint axis="0 1 1" ref="0.3"/><geom type="capsule" euler="1 2 3"/>
    <default class="tip"><geom type="box" size="0.02"/></default></default></default>
<asset><mesh file="wedge.obj" scale="0.1 -0.2 0.3" refpos="0.1 0 0.2" refquat="1 2 3 4"/></asset>
<worldbody><body name="base" euler="0.4 0.5 0.6">
  <geom type="ellipsoid" pos="0.1 0 0"/><geom type="cylinder" zaxis="1 1 0" mass="0.3"/>
  <body name="a" pos="0.1 0.2 0.3" axisangle="1 2 3 0.7" childclass="limb">
    <joint name="a1" pos="0.05 0 0.02"/><joint name="a2" type="slide" ref="0.1" axis="1 0 0"/>
    <joint name="a3" class="main" pos="0 0.1 0"/>
    <geom quat="1 0 1 0"/><geom class="tip" fromto="0 0 0 0.1 0.2 0"/>
    <include file="more/limb.xml"/>
  </body>
  <frame pos="0 0.3 0" euler="0.3 0 1" childclass="tip">
    <geom pos="0.1 0 0"/>
    <body name="d" zaxis="0 0 -1"><joint name="d1" limited="false"/>
      <inertial pos="0.01 0 0" quat="2 1 0 1" mass="2" diaginertia="0.003 0.004 0.005"/>
      <body name="e" pos="0.2 0 0" quat="1 2 3 4"><joint name="e1" ref="-0.2"/><geom/></body>
    </body>
  </frame>
</body></worldbody>
<equality><joint joint1="e1" joint2="d1" polycoef="0.1 -2 0 0 0"/></equality>
</mujoco>"""

LIMB = """<mujocoinclude><body name="b" pos="0 0 -0.2" xyaxes="1 1 0 0 1 1">
<joint name="b1" range="-0.5 0.25"/><geom class="main" type="mesh" mesh="wedge" pos="0 0.1 0"/>
<geom class="main" size="0.04" contype="0" conaffinity="0"/><geom size="0.1" group="2" mass="0"/>
</body></mujocoinclude>"""

WEDGE = """v 0 0 0\nv 1 0 0\nv 0 1 0\nv 0 0 1\nv 1 0 1\nv 0 1 1
f 1 3 2\nf 4 5 6\nf 1 2 5 4\nf 2 3 6 5\nf 3 1 4 6\n"""


def differences(mujoco: Any, original: Path, exported: Path) -> dict[str, float]:
    numpy = importlib.import_module("numpy")
    models = [mujoco.MjModel.from_xml_path(str(path)) for path in (original, exported)]
    states = [mujoco.MjData(model) for model in models]
    chance = random.Random(1)
    angles = {name: chance.uniform(-1, 1) for name in ("a1", "a2", "a3", "b1", "d1", "e1")}
    for model, state in zip(models, states, strict=True):
        for name, angle in angles.items():
            state.joint(name).qpos = angle
        mujoco.mj_forward(model, state)

    def measures(model: Any, state: Any) -> dict[str, Any]:
        found = {f"range of {name}": model.joint(name).range for name in ("a1", "a2", "a3", "b1")}
        found["equality"] = state.efc_pos[0]
        for name in ("base", "a", "b", "d", "e"):
            body, axes = state.body(name), state.body(name).ximat.reshape(3, 3)
            found[f"position of {name}"] = body.xpos
            found[f"mass of {name}"] = model.body(name).mass
            found[f"centre of {name}"] = body.xipos
            found[f"inertia of {name}"] = axes @ numpy.diag(model.body(name).inertia) @ axes.T
            # The first body's frame becomes the world's.
            if name != "base":
                found[f"rotation of {name}"] = body.xmat
        return found

    theirs, ours = map(measures, models, states)
    return {name: float(numpy.abs(theirs[name] - ours[name]).max()) for name in theirs}


def main(tarsus: str) -> int:
    try:
        mujoco = importlib.import_module("mujoco")
    except ModuleNotFoundError:
        return SKIPPED
    wrong = 0
    with tempfile.TemporaryDirectory() as folder:
        original, exported = Path(folder, "model.xml"), Path(folder, "read.xml")
        for name, text in (("more/limb.xml", LIMB), ("parts/wedge.obj", WEDGE)):
            Path(folder, name).parent.mkdir()
            Path(folder, name).write_text(text)
        for angle, order in (("radian", "xyz"), ("radian", "ZYx"), ("degree", "zxz")):
            original.write_text(MODEL.format(angle=angle, order=order))
            subprocess.run([tarsus, "robot", "export", original, "-o", exported], check=True)
            for name, difference in differences(mujoco, original, exported).items():
                if not difference < 1e-6:
                    print(f"{angle}, {order}: the {name} differs by {difference:.3g}")
                    wrong += 1
    return 1 if wrong else 0


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
