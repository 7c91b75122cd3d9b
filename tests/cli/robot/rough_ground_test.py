"""Walks a robot blind over rough ground in MuJoCo, by noisy sensors, through the C API.

usage: rough_ground_test.py TARSUS LIBRARY ROBOT
Exits with 77, which CTest takes for a skip, where MuJoCo is absent.
"""

import ctypes
import math
import random
import subprocess
import sys
import tempfile
from ctypes import POINTER, Structure, byref, c_bool, c_double, c_void_p
from pathlib import Path

try:
    import mujoco
except ModuleNotFoundError:
    sys.exit(77)

TARSUS, LIBRARY, ROBOT = sys.argv[1:]
NAME = Path(ROBOT).stem
# A leg's length, and the metres of rough ground to cross. The examples have legs of two joints.
LEG, WAY = {
    "hexapod": (0.21, 2),
    "quadruped": (0.22, 2),
    "planar_quadruped": (0.096, 1),
    "swinging_quadruped": (0.08, 1),
    "swinging_hexapod": (0.057, 1),
}[NAME]
IS_PRESET = NAME == ROBOT
TICK = 0.02
# The level floor ends here, and rough ground begins.
START = 0.35


class Command(Structure):
    _fields_ = (("numbers", c_double * 6), ("flags", c_bool * 2))


class Sensors(Structure):
    _fields_ = (("tilt", c_double * 2), ("has_tilt", c_bool), ("contacts", POINTER(c_bool)))


class Options(Structure):
    _fields_ = (("pointers", c_void_p * 3), ("step_height", c_double), ("start_seated", c_bool))


api = ctypes.CDLL(LIBRARY)
api.tarsus_robot_from_preset.restype = api.tarsus_walker_create.restype = c_void_p
api.tarsus_robot_from_toml.restype = c_void_p
api.tarsus_walker_tick.restype = POINTER(POINTER(c_double))


def box(position, size, pitch=0.0):
    position, size = (" ".join(map(str, numbers)) for numbers in (position, size))
    return f'<geom type="box" conaffinity="1" pos="{position}" size="{size}" euler="0 {pitch} 0"/>'


def slope(_):
    angle = math.radians(10)
    sine, cosine = math.sin(angle), math.cos(angle)
    return box(
        (START + 2 * cosine + 0.05 * sine, 0, 2 * sine - 0.05 * cosine), (2, 2, 0.05), -angle
    )


def blocks(chance):
    squares = [(START + 0.1 + 0.13 * i, 0.13 * j + 0.065) for i in range(22) for j in range(-6, 6)]
    size = (0.065, 0.065, 0.15 * LEG)
    return "".join(box((x, y, 0), size) for x, y in squares if chance.random() < 0.4)


def read_sensors(data, feet, chance):
    """Half a degree of noise, and a switch that is wrong in one reading of fifty."""
    w, x, y, z = data.qpos[3:7]
    roll = math.atan2(2 * (w * x + y * z), 1 - 2 * (x * x + y * y))
    pitch = math.asin(max(-1, min(2 * (w * y - z * x), 1)))
    touching = set(data.contact.geom.flat)
    contacts = (c_bool * len(feet))(
        *((foot in touching) != (chance.random() < 0.02) for foot in feet)
    )
    tilt = tuple(angle + chance.gauss(0, math.radians(0.5)) for angle in (roll, pitch))
    return Sensors(tilt, True, contacts)


def walk(xml, ground, seed, senses, step_height=0.0, feels=True):
    """Returns the metres of rough ground that it crossed, and the RMS of its tilt in degrees."""
    chance = random.Random(seed)
    model = mujoco.MjModel.from_xml_string(
        xml.replace("<worldbody>", "<worldbody>" + ground(chance))
    )
    data = mujoco.MjData(model)
    mujoco.mj_resetDataKeyframe(model, data, 0)
    mujoco.mj_step(model, data, 250)
    feet = [
        i for i, body in enumerate(model.geom_bodyid) if model.body(body).name.endswith("_foot")
    ]
    robot = c_void_p(
        api.tarsus_robot_from_preset(ROBOT.encode(), None)
        if IS_PRESET
        else api.tarsus_robot_from_toml(Path(ROBOT).read_bytes(), None)
    )
    walker = c_void_p(
        api.tarsus_walker_create(robot, byref(Options(step_height=step_height)), None)
    )
    squares = [0.0]
    sensors = Sensors()
    for _ in range(round((150 if senses else 60) / TICK)):
        # A reading reaches the walker one tick late.
        api.tarsus_walker_sense(walker, byref(sensors))
        if senses:
            sensors = read_sensors(data, feet, chance)
            if not feels:
                sensors.contacts = None
        state = api.tarsus_walker_tick(walker, byref(Command((0.1,))), c_double(TICK))
        data.ctrl[:] = state[0][: model.nu]
        mujoco.mj_step(model, data, round(TICK / model.opt.timestep))
        tilt = math.degrees(2 * math.asin(min(math.hypot(*data.qpos[4:6]), 1)))
        if data.qpos[0] > START:
            squares.append(tilt**2)
        if tilt > 45 or data.qpos[0] > START + WAY:
            break
    return data.qpos[0] - START, math.sqrt(sum(squares) / len(squares))


with tempfile.TemporaryDirectory() as folder:
    path = Path(folder, "robot.xml")
    torque = ("--torque", "1.5Nm") if IS_PRESET else ()
    subprocess.run([TARSUS, "robot", "export", ROBOT, *torque, "-o", path], check=True)
    XML = path.read_text()

for terrain, seed in ((slope, 1), (blocks, 1), (blocks, 2), (blocks, 3)):
    # Neither planar legs nor a trot use contacts.
    if NAME.endswith("_quadruped") and terrain is blocks:
        break
    feels = IS_PRESET or terrain is blocks
    if not feels:
        # With contacts, legs of two joints level out only a part of a slope, but must climb it.
        metres, tilt = walk(XML, terrain, seed, senses=True)
        print(f"{NAME}, slope with contacts: {metres:.2f} m at {tilt:.2f} deg RMS")
        assert metres >= WAY
        assert tilt < 8
    metres, tilt = walk(XML, terrain, seed, senses=True, feels=feels)
    # With its usual step it would only push against the first block.
    blind_metres, blind_tilt = walk(XML, terrain, seed, senses=False, step_height=0.22 * LEG)
    print(
        f"{NAME}, {terrain.__name__} {seed}: {metres:.2f} m at {tilt:.2f} deg RMS; "
        f"without sensors {blind_metres:.2f} m at {blind_tilt:.2f} deg"
    )
    assert metres >= WAY
    assert tilt < (min(2, blind_tilt / 3) if IS_PRESET else 0.6 * blind_tilt)
