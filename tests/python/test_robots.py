import os
import pathlib
import pickle
import re
import subprocess
import sys

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import tarsus

HEXAPOD = tarsus.Robot.open("hexapod")


def test_solutions_put_the_feet_on_their_targets_or_say_why_not():
    body, feet = HEXAPOD.stance()
    bodies = np.tile(body, (100, 1))
    bodies[:, :3] += np.random.default_rng(1).uniform(-0.02, 0.02, (100, 3))
    bodies[-1, 2] = -0.01
    solutions = HEXAPOD.solve(bodies, feet)
    assert solutions.outcomes == ["ok"] * 99 + ["body-below-ground"]
    assert np.isnan(solutions.angles[-1]).all()
    assert "below the ground" in HEXAPOD.explain(bodies[-1], feet)
    links = HEXAPOD.place_links(solutions.angles[solutions.solved], bodies[solutions.solved])
    assert_allclose(links[:, [leg.tip for leg in HEXAPOD.legs], :3] - feet, 0, atol=1e-9)


def test_batches_that_do_not_fit_are_explained():
    body, feet = HEXAPOD.stance()
    with pytest.raises(ValueError, match="body has 2, feet has 3"):
        HEXAPOD.solve([body] * 2, [feet] * 3)
    with pytest.raises(ValueError, match="unit quaternion"):
        HEXAPOD.solve(np.zeros(7), feet)


def test_a_walker_gives_the_native_golden_hash():
    table = (pathlib.Path(__file__).parents[1] / "golden/robots/main.cpp").read_text()
    golden = re.search(r'strolls_golden\("hexapod", "ripple", (0x\w+)', table)[1]
    walker = tarsus.Walker(
        HEXAPOD, "ripple", ground=lambda x, y: 0.02 * abs(4 * x - np.floor(4 * x) - 0.5) + 0.03 * y
    )
    digest = 0xCBF29CE484222325
    for cue in np.repeat(range(12), 50):
        command = {"sideways": 0.03 * (cue % 3 - 1), "turn": 0.2 * (cue % 4 - 2)}
        for byte in walker.tick(0.02, forward=0.04 * (cue * 3 % 5 - 1), **command).angles.tobytes():
            digest = (digest ^ byte) * 0x100000001B3 % 2**64
    assert digest == int(golden, 16)


def test_an_exception_in_the_ground_comes_out_of_the_tick():
    heights = [0.0]
    walker = tarsus.Walker(HEXAPOD, ground=lambda x, y: heights[0])
    heights.clear()
    with pytest.raises(IndexError):
        for _ in range(50):
            walker.tick(0.02, forward=0.1)


def test_a_pickled_robot_does_not_need_its_file(tmp_path):
    path = tmp_path / "dog.toml"
    program = pathlib.Path(sys.executable).with_name("tarsus")
    subprocess.run([program, "robot", "init", "quadruped", "-o", path], check=True)
    robot = tarsus.Robot.open(path, stance_height="15cm")
    pickled = pickle.dumps(robot)
    path.unlink()
    assert_array_equal(pickle.loads(pickled).rest_angles, robot.rest_angles)
    assert robot.stance()[0][2] == pytest.approx(0.15)


def test_servos_speak_only_when_calibrated_or_told_to(tmp_path):
    listener, port = os.openpty()
    with pytest.raises(tarsus.TarsusError, match="give 'uncalibrated'"):
        tarsus.Servos(HEXAPOD, os.ttyname(port))
    with tarsus.Servos(HEXAPOD, os.ttyname(port), protocol="ssc32", uncalibrated=True) as servos:
        with pytest.raises(tarsus.TarsusError):
            servos.send(HEXAPOD.rest_angles)
        with pytest.raises(ValueError, match=r"shape \(18\)"):
            servos.ramp_to([0, 0])
        servos.release()
    assert re.match(rb"#0 ?P0", os.read(listener, 4096))
    with pytest.raises(ValueError, match="closed"):
        servos.release()


def test_a_walker_takes_sensors_and_an_offset_of_the_body():
    walker = tarsus.Walker(HEXAPOD)
    for _ in range(200):
        state = walker.tick(0.02, yaw=0.1, shift=(0.01, 0, 0), contacts=np.ones(6, bool))
    assert_allclose(state.body[[0, 5]], [0.01, np.sin(0.05)], atol=1e-6)
    # With its nose down, it believes that its front feet stand lower.
    assert walker.tick(0.02, tilt=(0, 0.1)).feet[0, 2] < -1e-3
    with pytest.raises(ValueError, match="each of the 6 legs"):
        walker.tick(0.02, contacts=[1, 0])
