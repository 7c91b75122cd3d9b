"""Walks robots in MuJoCo, by the joint angles that `tarsus robot walk` wrote and nothing else.

usage: physics_test.py TARSUS SHARED_FOLDER CASE
Exits with 77, which CTest takes for a skip, where MuJoCo or the robot's file is absent.
"""

import csv
import importlib
import json
import math
import subprocess
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path
from typing import Any

SKIPPED = 77


@dataclass(frozen=True)
class Case:
    robot: str
    gait: str
    speed: float
    metres: float
    torque: str
    options: tuple[str, ...] = ()


PHANTOMX_FOOT = ("--foot-offset", "0.0015,0.1604,0.0288")

# The torques are those of a 15 kg cm hobby servo, a Dynamixel AX-12A and a Go2's hip.
CASES = {
    "hexapod": Case("hexapod", "tripod", 0.1, 2, "1.5Nm"),
    "phantomx": Case("phantomx.urdf", "tripod", 0.1, 2, "1.5Nm", PHANTOMX_FOOT),
    "quadruped": Case("quadruped", "creep", 0.04, 1.2, "1.5Nm"),
    "go2": Case("go2.urdf", "creep", 0.05, 1.2, "23.7Nm"),
    "go2_trot": Case("go2.urdf", "trot", 0.1, 1.2, "23.7Nm"),
}

SIX_LEGGED = ("tripod", "tetrapod", "ripple", "wave", "creep", "trot")
GAITS = {"hexapod": SIX_LEGGED, "octopod": SIX_LEGGED, "quadruped": ("creep", "wave", "trot")}
# From a crawl to more than any of them can do.
COMMANDS = (
    *(("--speed", speed) for speed in ("2cm/s", "5cm/s", "10cm/s", "1m/s", "-1m/s")),
    ("--sideways", "1m/s"),
    ("--speed", "5cm/s", "--turn", "0.1"),
)

# For each gait, the options that it must refuse.
TWO_JOINT_GAITS: dict[str, dict[str, set[str]]] = {
    "planar_quadruped": {
        "creep": {"--sideways"},
        "wave": {"--sideways"},
        "trot": {"--sideways", "--turn"},
    },
    "swinging_quadruped": {"trot": set()},
    "fixed_knees": {"trot": set()},
    "large_fixed_knees": {"trot": set()},
    "swinging_hexapod": {"tripod": {"--sideways"}},
}
# Ten times the size, with a femur longer than its tibia and strong, quick servos.
LARGE = {
    'coxa = "25mm"': 'coxa = "280mm"',
    'femur = "35mm"': 'femur = "450mm"',
    'tibia = "45mm"': 'tibia = "340mm"',
    '35mm"': '200mm"',
    '"180g"': '"480g"',
    '"18g", "5g", "5g"': '"20g", "20g", "70g"',
    '"2kgcm"': '"150Nm"',
}
SPINS = (("--turn", "0.2"), ("--turn", "-0.25"))


@dataclass(frozen=True)
class Outcome:
    forward: float
    sideways: float
    most_tilt_degrees: float
    least_height_share: float
    yaw: float


def simulate(mujoco: Any, model_path: Path, angles_path: Path) -> Outcome:
    model = mujoco.MjModel.from_xml_path(str(model_path))
    data = mujoco.MjData(model)
    mujoco.mj_resetDataKeyframe(model, data, 0)
    standing = float(data.qpos[2])
    mujoco.mj_step(model, data, 250)

    names = [model.actuator(i).name for i in range(model.nu)]
    start = data.time
    most_tilt = 0.0
    least_height = standing
    with angles_path.open(newline="") as file:
        for row in csv.DictReader(file):
            # Held from frame to frame, as a servo's pulse is.
            data.ctrl[:] = [float(row[name]) for name in names]
            steps = round((start + float(row["time"]) - data.time) / model.opt.timestep)
            mujoco.mj_step(model, data, max(steps, 1))
            _, x, y, _ = data.qpos[3:7]
            most_tilt = max(most_tilt, 2 * math.asin(min(math.hypot(x, y), 1)))
            least_height = min(least_height, data.qpos[2])
    yaw = 2 * math.atan2(data.qpos[6], data.qpos[3])
    return Outcome(
        data.qpos[0], data.qpos[1], math.degrees(most_tilt), least_height / standing, yaw
    )


def walk(mujoco: Any, tarsus: str, robot: str, case: Case) -> Outcome:
    with tempfile.TemporaryDirectory() as folder:
        model, angles = Path(folder, "robot.xml"), Path(folder, "walk.csv")
        source = [robot, *case.options]
        pace = ["--gait", case.gait, "--speed", str(case.speed)]
        seconds = str(case.metres / case.speed)
        for command in (
            ["export", *source, "--torque", case.torque, "-o", str(model)],
            ["walk", *source, *pace, "--seconds", seconds, "-o", str(angles)],
        ):
            subprocess.run([tarsus, "robot", *command], check=True)
        return simulate(mujoco, model, angles)


def try_every_gait(
    mujoco: Any, tarsus: str, robot: str, gaits: tuple[str, ...], *servos: str
) -> int:
    """Against where the walk's report says that the body ended."""
    worst = 0.0
    with tempfile.TemporaryDirectory() as folder:
        model, angles = Path(folder, "robot.xml"), Path(folder, "walk.csv")
        subprocess.run([tarsus, "robot", "export", robot, *servos, "-o", model], check=True)
        for gait in gaits:
            misses = []
            for command in COMMANDS:
                words = ["walk", robot, "--gait", gait, *command, "--seconds", "10", "--json"]
                printed = subprocess.run(
                    [tarsus, "robot", *words, "-o", angles], check=True, capture_output=True
                )
                x, y, _ = json.loads(printed.stdout)["body"]["position"]
                outcome = simulate(mujoco, model, angles)
                misses.append(
                    math.hypot(outcome.forward - x, outcome.sideways - y) / math.hypot(x, y)
                )
            print(f"{robot}, {gait}: off by", ", ".join(f"{miss:.1%}" for miss in misses))
            worst = max(worst, *misses)
    return 0 if worst <= 0.1 else 1


def try_two_joints(mujoco: Any, tarsus: str, examples: str, name: str) -> int:
    """From TOML, and from the URDF that is made of it. A spin is judged by its angle."""
    design = Path(examples, f"{name}.toml")
    passed = True
    with tempfile.TemporaryDirectory() as folder:
        if name.endswith("fixed_knees"):
            # Without its linkage, its feet land on a slant.
            text = Path(examples, "swinging_quadruped.toml").read_text()
            if name.startswith("large"):
                for usual, large in LARGE.items():
                    text = text.replace(usual, large)
            design = Path(folder, "fixed_knees.toml")
            design.write_text(text.replace("linkage = true", "linkage = false"))
        model, urdf, angles = (Path(folder, file) for file in ("r.xml", "r.urdf", "walk.csv"))
        for output in (model, urdf):
            subprocess.run([tarsus, "robot", "export", design, "-o", output], check=True)
        for gait, refused in TWO_JOINT_GAITS[name].items():
            for robot, command in (*((design, c) for c in COMMANDS + SPINS), (urdf, COMMANDS[1])):
                words = ["--gait", gait, *command, "--seconds", "10", "--json"]
                printed = subprocess.run(
                    [tarsus, "robot", "walk", robot, *words, "-o", angles],
                    check=False,
                    capture_output=True,
                )
                if printed.returncode != 0 or refused & set(command):
                    print(robot.name, gait, *command, printed.stderr.decode().strip())
                    passed &= printed.returncode != 0 and bool(refused & set(command))
                    continue
                report = json.loads(printed.stdout)
                subprocess.run([tarsus, "robot", "export", robot, "-o", model], check=True)
                outcome = simulate(mujoco, model, angles)
                tilt = outcome.most_tilt_degrees
                body = report.get("body")
                if name.startswith("planar") and "--turn" in command:
                    # It must turn that way, and claim no heading.
                    asked = float(command[-1]) * report["speed_share"] * 10
                    print(robot.name, gait, *command, f"turned {outcome.yaw / asked:.0%} as far")
                    passed &= body is None and "body_" not in angles.read_text()
                    passed &= 0.5 < outcome.yaw / asked < 1.5 and tilt < 10
                    continue
                x, y, _ = body["position"]
                if command in SPINS:
                    yaw = 2 * math.atan2(*body["rotation"][2:])
                    miss = abs(outcome.yaw / yaw - 1)
                else:
                    miss = math.hypot(outcome.forward - x, outcome.sideways - y) / math.hypot(x, y)
                print(robot.name, gait, *command, f"off by {miss:.1%}, tilt {tilt:.1f} deg")
                passed &= miss <= 0.1 and tilt < 10
    return 0 if passed else 1


def main(tarsus: str, shared: str, name: str) -> int:
    try:
        mujoco = importlib.import_module("mujoco")
    except ModuleNotFoundError:
        return SKIPPED
    if name.startswith("every_gait_of_"):
        preset = name.removeprefix("every_gait_of_")
        return try_every_gait(mujoco, tarsus, preset, GAITS[preset], "--torque", "1.5Nm")
    if name.startswith("two_joints_of_"):
        return try_two_joints(mujoco, tarsus, shared, name.removeprefix("two_joints_of_"))
    case = CASES[name]
    robot = case.robot
    if robot.endswith(".urdf"):
        robot = str(Path(shared, "robots/urdf", robot))
        if not Path(robot).exists():
            return SKIPPED
    if name == "go2_trot" and try_every_gait(mujoco, tarsus, robot, ("trot",)) != 0:
        return 1

    outcome = walk(mujoco, tarsus, robot, case)
    print(
        f"{name}: {outcome.forward:.3f} m of {case.metres} m, {outcome.sideways:.3f} m aside, "
        f"tilt up to {outcome.most_tilt_degrees:.1f} deg, "
        f"never under {outcome.least_height_share:.0%} of its height"
    )
    miss = math.hypot(outcome.forward - case.metres, outcome.sideways)
    upright = outcome.most_tilt_degrees < 10 and outcome.least_height_share > 0.8
    return 0 if upright and miss <= 0.1 * case.metres else 1


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
