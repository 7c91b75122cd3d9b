"""The exported library under QEMU, against the desktop and the limits of a small board."""

import csv
import json
import random
import re
import subprocess

import numpy as np
import pytest
from emulator import HERE, M0, M4F, ROOT, TARSUS, Firmware, compiled, order, run

RATE = 50
MOST_INSTRUCTIONS = 600_000
MOST_FLASH = 256_000
MOST_RAM = 48_000
MOST_DEGREES = 0.05

# Its servos cannot tell where they are, so they start at the seat, and one frame finds them there.
BEGIN = [order("begin", flag=True), order(sit=True)]
STAND = [*BEGIN, order(repeats=5 * RATE)]


@pytest.fixture(scope="module")
def hexapod(tmp_path_factory):
    return Firmware(tmp_path_factory.mktemp("hexapod"), "hexapod")


def tour(seed, seconds, holds, size=1.0, gaits=(), without=()):
    """Commands at random, each with the ticks that it lasts."""
    chance, cues = random.Random(seed), []

    def some(most):
        return round(chance.uniform(-most, most) * size, 4) if chance.random() < 0.7 else 0

    while sum(ticks for ticks, _ in cues) < seconds * RATE:
        command = dict(speed=some(0.15), sideways=some(0.1), turn=some(0.6), roll=some(0.3))
        command |= dict(pitch=some(0.3), yaw=some(0.3), shift=[some(0.03), some(0.03), some(0.06)])
        command |= dict(sit=chance.random() < 0.03) | dict.fromkeys(without, 0)
        if gaits and chance.random() < 0.2:
            command["gait"] = chance.choice(gaits)
        cues.append((chance.choice(holds), command))
    return cues


def desktop_angles(folder, robot, cues):
    tick, lines = 0, []
    for ticks, command in cues:
        lines.append(json.dumps({"time": tick / RATE, **command}))
        tick += ticks
    (folder / "tour.jsonl").write_text("\n".join(lines))
    walk = ["--seated", "--commands", folder / "tour.jsonl", "--seconds", tick / RATE]
    run(TARSUS, "robot", "walk", robot, *walk, "-o", folder / "tour.csv")
    header, _, *rows = csv.reader((folder / "tour.csv").read_text().splitlines())
    return np.array(rows, float)[:, 1 : header.index("body_x")]


def walked(firmware, cues):
    """The run, and the results of its ticks."""
    orders, ticks = list(BEGIN), []
    for count, command in cues:
        if "gait" in command:
            orders.append(order("gait", name=command["gait"]))
        ticks += range(len(orders), len(orders) + count)
        orders += [order(**{key: command[key] for key in command if key != "gait"})] * count
    played = firmware.play(orders)
    assert {result.fault for result in played.results} == {None}
    assert sum(result.heap_calls for result in played.results[1:]) == 0
    return played, [played.results[tick] for tick in ticks]


def degrees_apart(firmware, robot, cues, ticks):
    desktop = desktop_angles(firmware.folder, robot, cues)
    assert np.ptp(desktop, axis=0).max() > 0.3
    return np.degrees(np.abs(np.array([tick.goals for tick in ticks]) - desktop).max())


TOURS = {
    "a_new_command_each_second": tour(1, 60, [25, 50, 100]),
    "one_in_every_tick": tour(3, 30, [1]),
    "absurd_ones": tour(4, 60, [1, 5, 40], size=4),
    "every_gait": tour(6, 60, [25, 50, 100], gaits=["tripod", "ripple", "wave", "tetrapod"]),
}


@pytest.mark.parametrize("name", TOURS)
def test_a_hexapod_fits_a_cortex_m4f_and_walks_as_on_the_desktop(hexapod, name):
    played, ticks = walked(hexapod, TOURS[name])
    spent = [result.instructions for result in played.results[1:]]
    apart = degrees_apart(hexapod, "hexapod", TOURS[name], ticks)
    ram = sum(played.memory.values())
    print(f"\n{name}: median {np.median(spent):.0f}, worst {max(spent)}, {apart:.4f} deg")
    print(f"flash {hexapod.flash()}, RAM {ram}: {played.memory}")
    assert 10_000 < max(spent) < MOST_INSTRUCTIONS
    assert apart < MOST_DEGREES
    assert hexapod.flash() < MOST_FLASH
    assert ram < MOST_RAM


def test_sensors_that_make_no_sense_cost_no_more(hexapod):
    chance, orders = random.Random(1), list(BEGIN)
    for ticks, command in tour(2, 60, [25, 50, 100]):
        for _ in range(ticks // 5):
            tilt = (chance.gauss(0, 0.1), chance.gauss(0, 0.1))
            contacts = chance.getrandbits(6) | chance.getrandbits(6)
            orders.append(order(repeats=5, tilt=tilt, contacts=contacts, **command))
    results = hexapod.play(orders).results[1:]
    print(f"\nsensors: worst {max(result.instructions for result in results)}")
    assert max(result.instructions for result in results) < MOST_INSTRUCTIONS
    assert {result.fault for result in results} <= {None, "brink"}
    assert sum(result.heap_calls for result in results) == 0
    assert np.isfinite([result.goals for result in results]).all()


def test_it_is_as_steady_far_from_home(hexapod):
    def after(seconds):
        orders = [order(repeats=seconds * RATE, speed=0.15), *[order(speed=0.15)] * 1500]
        return hexapod.play([*STAND, *orders]).results[-1500:]

    played, later = after(10), after(900)

    def roughness(results):
        return np.abs(np.diff([result.goals for result in results], 3, axis=0)).mean()

    def speed(results):
        return (results[-1].odometry[3] - results[0].odometry[3]) * RATE / 1499

    assert later[-1].odometry[0] == pytest.approx(930 * speed(played), rel=2e-3)
    assert roughness(later) == pytest.approx(roughness(played), rel=0.02)
    assert speed(later) == pytest.approx(speed(played), rel=1e-3)


def test_the_wire_has_the_pulses_of_the_calibration_within_the_top_speeds(hexapod):
    played, ticks = walked(hexapod, TOURS["absurd_ones"][:60])
    frames = re.findall(rb"((?:#\d+P\d+){18})T20\r", played.wire)[-len(ticks) :]
    pulses = np.array([re.findall(rb"P(\d+)", frame) for frame in frames], float)
    # A nominal servo turns by half a turn in 2000 microseconds.
    moved = (pulses - pulses[0]) * np.pi / 2000
    goals = np.array([tick.goals for tick in ticks])
    assert np.abs(moved - (goals - goals[0])).max() < np.radians(0.3)
    joints = json.loads(run(TARSUS, "robot", "inspect", "hexapod", "--json"))["joints"]
    assert (np.abs(np.diff(moved, axis=0)) * RATE <= [j["max_speed"] for j in joints]).all()


def test_a_pose_is_that_of_the_desktop_and_walking_goes_on_after_it(hexapod):
    pose = dict(pitch=0.1, shift=(0.01, 0, -0.015))
    orders = [*STAND, *[order("pose", **pose)] * 60, *[order(speed=0.05)] * 200]
    results = hexapod.play(orders).results[len(STAND) :]
    solved = run(
        TARSUS, "robot", "ik", "hexapod", "--tilt=0,0.1,0", "--shift=0.01,0,-0.015", "--json"
    )
    wanted = list(json.loads(solved)["angles"].values())
    assert results[59].at_rest and not results[1].at_rest
    assert np.degrees(np.abs(results[59].goals - wanted).max()) < MOST_DEGREES
    # At half a leg a second, its 21 mm take ten frames each way.
    angles = np.array([result.angles for result in results[:70]])
    assert np.abs(np.diff(angles, axis=0)).max() < np.ptp(angles, axis=0).max() / 8
    assert results[-1].odometry[3] > 0.1
    assert {(result.fault, result.heap_calls) for result in results} == {(None, 0)}
    assert max(result.instructions for result in results) < MOST_INSTRUCTIONS


@pytest.mark.parametrize(
    ("pose", "words"),
    [
        (dict(foot=(0, 0, 0.5)), "left_front"),
        (dict(shift=(0, 0, -0.2)), "in the ground"),
        (dict(foot=(0, 0, -0.03)), "below the ground"),
        (dict(pitch=float("nan")), "not finite"),
        (dict(yaw=1e30), "not finite"),
    ],
)
def test_an_impossible_pose_moves_nothing_and_says_why(hexapod, pose, words):
    played = hexapod.play([*STAND, order("pose", repeats=20, **pose), order("message")])
    standing, refused, _ = played.results[-3:]
    assert (refused.fault, refused.heap_calls) == ("pose", 0)
    assert (refused.angles == standing.angles).all()
    assert words in played.messages[0]


def test_servos_that_were_not_measured_get_no_byte(hexapod):
    played = hexapod.play([order("begin"), order(speed=0.1), order("message")])
    assert [result.fault for result in played.results] == ["not started"] * 3
    assert played.wire == b""
    assert "robot calibrate" in played.messages[0]


@pytest.mark.parametrize(("loss", "words"), [("silence", "stopped answering"), ("cut", "failed")])
def test_a_lost_board_ends_the_frames_without_the_heap(hexapod, loss, words):
    start = [order("begin", flag=True, contacts=0), order(repeats=200, speed=0.05), order(loss)]
    lost = hexapod.play([*start, order(repeats=200, speed=0.05), order("message")])
    assert (lost.results[1].fault, lost.results[3].fault) == (None, "port")
    assert lost.results[3].heap_calls == 0
    assert words in lost.messages[0]
    assert hexapod.play([*start, order(repeats=400, speed=0.05)]).wire == lost.wire


def test_a_board_that_is_silent_from_the_start_is_refused(hexapod):
    played = hexapod.play(
        [order("silence"), order("begin", flag=True, contacts=0), order("message")]
    )
    assert played.results[1].fault == "not started"
    assert "SSC-32U does not answer" in played.messages[0]
    assert b"#" not in played.wire


def sketch_run(firmware):
    sketch = firmware.folder / "Spider/examples/Walk/Walk.ino"
    sketch.write_text(sketch.read_text().replace("uncalibrated = false", "uncalibrated = true"))
    flags = ["-std=gnu++11", "-DARDUINO=10819", "-I", HERE / "arduino", "-I", firmware.source]
    parts = [
        compiled(source, firmware.folder / f"{source.stem}.o", firmware.cpu, *flags)
        for source in (sketch, HERE / "arduino/core.inc")
    ]
    firmware.emulate(firmware.linked(*parts))
    assert (firmware.folder / "messages").read_text() == ""
    return (firmware.folder / "wire").read_bytes()


def test_the_example_walks_as_cxx11(hexapod):
    frames = re.findall(rb"#0P(\d+)[^\r]*T20\r", sketch_run(hexapod))
    assert 300 < len(frames) < 8 * RATE
    assert np.ptp(np.array(frames, int)) > 100


def test_on_a_cortex_m0_it_walks_the_same_and_reaches_every_channel_of_a_pca9685(tmp_path):
    firmware = Firmware(tmp_path, "hexapod", "--protocol", "pca9685", "--rate", RATE, cpu=M0)
    attributes = run("arm-none-eabi-readelf", "-A", firmware.program)
    assert "v6S-M" in attributes and "VFP" not in attributes
    cues = TOURS["a_new_command_each_second"][:8]
    played, ticks = walked(firmware, cues)
    spent = [tick.instructions for tick in ticks]
    print(f"\nM0+: median {np.median(spent):.0f}, worst {max(spent)}, flash {firmware.flash()}")
    assert degrees_apart(firmware, "hexapod", cues, ticks) < MOST_DEGREES

    wire, registers = sketch_run(firmware), {}
    while wire:
        (address, first, *data), wire = wire[1 : 1 + wire[0]], wire[1 + wire[0] :]
        for at, byte in enumerate(data, first):
            registers.setdefault((address, at), set()).add(byte)
    for channel in range(18):
        assert len(registers[0x40 + channel // 16, 8 + 4 * (channel % 16)]) > 3


BUS = ["--protocol", "dynamixel", "--baud", 1_000_000, "--rate", RATE]
OTHERS = {
    "planar_quadruped": ("examples/robots/planar_quadruped.toml", ["sideways", "turn"]),
    "go2": ("../shared/robots/urdf/go2.urdf", []),
}


@pytest.mark.parametrize("name", OTHERS)
def test_other_robots_walk_as_on_the_desktop(tmp_path, name):
    robot, without = ROOT / OTHERS[name][0], OTHERS[name][1]
    if not robot.exists():
        pytest.skip("../shared is not there")
    firmware = Firmware(tmp_path, robot, *BUS)
    cues = tour(5, 30, [50, 100], size=0.3, without=without)
    played, ticks = walked(firmware, cues)
    apart = degrees_apart(firmware, robot, cues, ticks)
    print(f"\n{name}: worst {max(tick.instructions for tick in ticks)}, {apart:.4f} deg")
    print(f"flash {firmware.flash()}, RAM {sum(played.memory.values())}")
    assert apart < MOST_DEGREES


def test_an_older_standard_is_told_what_to_do(hexapod):
    command = ["arm-none-eabi-g++", *M4F, "-std=gnu++17", "-fsyntax-only", "-I", hexapod.source]
    done = subprocess.run([*command, hexapod.source / "Tarsus.cpp"], capture_output=True, text=True)
    assert done.stderr.count("error:") == 1
    assert "platform.local.txt" in done.stderr


def test_no_arithmetic_but_the_clocks_and_the_odometers_is_in_double_precision(hexapod):
    calls = run("arm-none-eabi-objdump", "-drC", hexapod.library).split("\n\n")
    users = [re.search(r"<(.*)>:", call)[1] for call in calls if "__aeabi_d" in call]
    assert users
    assert [
        user
        for user in users
        if not re.search("Servo|PortLink|Pca9685|Walker|Robot::|Random", user)
    ] == []


def test_it_needs_nothing_compiled_of_the_cxx_library_but_new_and_delete(hexapod):
    needed = run("arm-none-eabi-nm", "-uC", hexapod.library)
    assert "operator new" in needed
    assert "std::" not in needed


def test_the_echo_of_a_frame_does_not_crowd_a_reply_out_of_a_small_buffer(hexapod):
    flags = ["-I", HERE / "arduino", "-I", hexapod.source]
    run("g++", "-x", "c++", HERE / "echo.inc", *flags, "-o", hexapod.folder / "echo")
    assert run(hexapod.folder / "echo").split() == ["50"] * 3
