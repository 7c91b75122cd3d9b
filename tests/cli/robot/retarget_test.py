"""Retargets clips onto robots, and has MuJoCo judge the files that `tarsus retarget` wrote.

usage: retarget_test.py TARSUS SHARED_FOLDER CASE
       retarget_test.py TARSUS SHARED_FOLDER every_capture [MJCF LEFT_FOOT RIGHT_FOOT]
Exits with 77, which CTest takes for a skip, where MuJoCo or ../shared is needed and absent.
"""

import importlib.util
import json
import re
import struct
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any

SKIPPED = 77
if importlib.util.find_spec("mujoco") is None:
    print("skipped: MuJoCo is not installed")
    sys.exit(SKIPPED)
sys.dont_write_bytecode = True

from motion_judge import Judge, departures, mujoco, np, read_bvh, top_speeds, turns_of  # noqa: E402

TARSUS, SHARED = sys.argv[1], Path(sys.argv[2])
MANNEQUIN = Path(__file__).parents[2] / "golden/characters/mannequin.tarsus"
G1 = SHARED / "robots/g1/g1_29dof_rev_1_0.urdf"


def on_both_sides(names: str, left: str, right: str) -> list[str]:
    return [name.replace("@", side) for side in (left, right) for name in names.split()]


G1_FEET = on_both_sides("@_ankle_roll_link", "left", "right")
G1_LIMBS = on_both_sides(
    "@_hip_roll_link @_knee_link @_ankle_pitch_link @_shoulder_roll_link @_elbow_link"
    " @_wrist_yaw_link",
    "left",
    "right",
)
CAPTURE_LIMBS = on_both_sides("@UpLeg @Leg @Foot @Arm @ForeArm @Hand", "Left", "Right")

# GMR's mean degrees from the source's bones, measured as docs/benchmarks.md says.
GMR_DEPARTURES = {
    "accad_B03_Walk1": 1.84,
    "accad_A08_CrouchToLie": 5.23,
    "accad_D6_CartWheel": 4.2,
    "accad_C18_RunChangeDirection": 7.51,
    "cmu_02_01": 1.78,
}


def need_shared() -> None:
    if not G1.exists():
        print("skipped: ../shared is absent")
        sys.exit(SKIPPED)


def tarsus(*arguments: Any) -> subprocess.CompletedProcess[str]:
    command = [TARSUS, *map(str, arguments)]
    return subprocess.run(command, capture_output=True, text=True, check=False)


def retarget(source: Path, robot: Any, output: Path, *options: Any) -> Any:
    done = tarsus("retarget", source, "--to", robot, "-o", output, "--json", *options)
    assert done.returncode == 0, done.stderr
    return json.loads(done.stdout)


def judged(judge: Judge, csv: Path, speeds: Any = None) -> tuple[Any, Any, Any, dict[str, float]]:
    times, qpos, planted = judge.read_angles(csv)
    worst = judge.measure(qpos, planted)
    assert planted.any(), csv
    assert worst["past_limit"] == 0, (csv, worst)
    for name in ("sinking", "floating", "sliding", "overlap"):
        assert worst[name] < 1e-3, (csv, worst)
    top = np.array([speeds[name] for name in judge.joints]) if speeds else 20
    worst["speed"] = (np.abs(np.diff(qpos[:, 7:], axis=0)) / times[1] / top).max()
    assert worst["speed"] <= 1, (csv, worst)
    return times, qpos, planted, worst


def check_no_flips(judge: Judge, capture: Any, times: Any, qpos: Any) -> None:
    """No joint moves much while no part of the source turns, or a bone of it swings, as much."""
    turns = np.stack([turns[capture.frames_at(times)] for turns in capture.rotations.values()], 1)
    source = turns_of(turns).max(axis=1)
    steps = np.abs(np.diff(qpos[:, 7:], axis=0)).max(axis=1)
    assert (steps <= 7 * times[1] + 3 * source).all(), times[(steps - 3 * source).argmax()]

    # No robot here has legs of more than 0.9 m, or 1.25 times a source's. Hips are near its root.
    places, rotations = judge.root_path(qpos)
    assert (turns_of(rotations) <= 3 * times[1] + 1.5 * source).all()
    root = next(iter(capture.positions.values()))[capture.frames_at(times)]
    theirs, ours = (np.linalg.norm(np.diff(path, axis=0), axis=1) for path in (root, places))
    assert (ours <= 2 * 0.9 * times[1] + 1.5 * 1.25 * (theirs + 0.1 * source)).all()


def unit_of(capture: Path) -> float:
    return 0.056444 if capture.name.startswith("cmu_") else 0.01


def captures_keep_the_guarantees_on_the_g1(folder: Path) -> None:
    need_shared()
    judge = Judge(mujoco.MjSpec.from_file(str(G1.with_suffix(".xml"))), G1_FEET)
    for name, most_departure in GMR_DEPARTURES.items():
        source, csv = SHARED / f"corpus/bvh/{name}.bvh", folder / f"{name}.csv"
        retarget(source, G1, csv, "--rate", 30)
        times, qpos, planted, _ = judged(judge, csv, top_speeds(G1))
        capture = read_bvh(source, unit_of(source))
        check_no_flips(judge, capture, times, qpos)
        frames = capture.frames_at(times)
        theirs = np.stack([capture.positions[joint][frames] for joint in CAPTURE_LIMBS], axis=1)
        departure = departures(judge.places_of(qpos, G1_LIMBS), theirs).mean()
        assert departure <= most_departure, (name, departure)
        for side, toe in enumerate(("LeftToeBase", "RightToeBase")):
            path = capture.positions[toe][frames]
            above = path[:, 2] - np.percentile(path[:, 2], 10)
            speed = np.linalg.norm(np.gradient(path, times, axis=0), axis=1)
            assert planted[(above < 0.02) & (speed < 0.15), side].all(), (name, toe)
            assert not planted[speed > 1.5, side].any(), (name, toe)


def every_capture(folder: Path, *model: str) -> None:
    """Too long for CI. It prints the figures of docs/benchmarks.md."""
    robot, *feet = model or (str(G1), *G1_FEET)
    judge = Judge(mujoco.MjSpec.from_file(str(Path(robot).with_suffix(".xml"))), feet)
    sources = [*SHARED.glob("corpus/bvh/*.bvh"), *SHARED.glob("corpus/locomotion/*.bvh")]
    overall: dict[str, float] = {}
    for source in sorted(sources):
        csv = folder / f"{source.stem}.csv"
        retarget(source, robot, csv)
        times, qpos, _, worst = judged(judge, csv, None if model else top_speeds(G1))
        check_no_flips(judge, read_bvh(source, unit_of(source)), times, qpos)
        overall = {name: max(value, overall.get(name, 0)) for name, value in worst.items()}
    print(len(sources), "clips:", *(f"{name} {value:.5f}" for name, value in overall.items()))


BOX_FOOT = '<geom type="box" pos=".03 0 -.04" size=".1 .04 .01"/>'
ROUND_FOOT = (
    '<geom type="cylinder" pos=".09 0 -.04" size=".04 .01"/>'
    '<geom type="cylinder" pos="-.03 0 -.04" size=".04 .01"/>'
)


def write_humanoid(path: Path, foot: str = BOX_FOOT, hips: str = "-60 60") -> Judge:
    """Unlike the G1: its root is its chest, its arms are out at zero, its feet are boxes, it has a
    neck, and its names say nothing. Links 7 and 13 are its feet, and 17 is its left forearm."""
    numbers = iter(range(99))

    def chain(*joints: tuple[str, str, str, str]) -> str:
        text = ""
        for position, axis, limits, inside in joints:
            name = f"p{next(numbers) + 2}"
            text += (
                f'<body name="{name}" pos="{position}">'
                f'<inertial pos="0 0 0" mass="1" diaginertia=".01 .01 .01"/>'
                f'<joint name="{name}_joint" axis="{axis}" range="{limits}"/>{inside}'
            )
        return text + "</body>" * len(joints)

    def rod(end: str, radius: float) -> str:
        return f'<geom type="capsule" fromto="0 0 0 {end}" size="{radius}"/>'

    legs = [
        chain(
            (f"0 {side * 0.09} -.1", "0 0 1", hips, ""),
            ("0 0 0", "1 0 0", "-50 50", ""),
            ("0 0 0", "0 1 0", "-130 60", rod("0 0 -.22", 0.05)),
            ("0 0 -.32", "0 1 0", "0 140", rod("0 0 -.22", 0.04)),
            ("0 0 -.32", "0 1 0", "-55 45", ""),
            ("0 0 0", "1 0 0", "-25 25", foot),
        )
        for side in (1, -1)
    ]
    arms = [
        chain(
            (f"0 {side * 0.17} .2", "0 1 0", "-170 170", ""),
            ("0 0 0", "1 0 0", "-110 110", ""),
            ("0 0 0", "0 1 0", "-130 130", rod(f"0 {side * 0.15} 0", 0.03)),
            (f"0 {side * 0.22} 0", f"0 0 {-side}", "0 140", rod(f"0 {side * 0.24} 0", 0.03)),
        )
        for side in (1, -1)
    ]
    head = chain(("0 0 .35", "0 0 1", "-80 80", '<geom size=".07"/>'))
    path.write_text(
        '<mujoco><worldbody><body name="p0" pos="0 0 1"><freejoint/>'
        '<geom type="cylinder" size=".11 .12" pos="0 0 .1"/>'
        '<body name="p1" pos="0 0 -.1"><joint name="p1_joint" range="-80 80"/><geom size=".05"/>'
        f'{"".join(legs)}</body>{"".join(arms)}{head}</body></worldbody></mujoco>'
    )
    return Judge(mujoco.MjSpec.from_file(str(path)), ["p7", "p13"])


FEET = ("--feet", "p7", "--feet", "p13")


def a_humanoid_is_found_by_its_shape(folder: Path) -> None:
    judge = write_humanoid(folder / "robot.xml")
    report = retarget(MANNEQUIN, folder / "robot.xml", folder / "{clip}.csv", *FEET)
    links = {pair["role"]: pair["target"] for pair in report["map"]}
    expected = {"hips": "p1", "chest": "p0", "head": "p22", "left_thigh": "p4", "left_shin": "p5"}
    expected |= {"right_foot": "p13", "left_upper_arm": "p16", "right_forearm": "p21"}
    assert {role: links[role] for role in expected} == expected
    for clip in ("walk", "run", "wave"):
        judged(judge, folder / f"{clip}.csv")
    _, walk, _ = judge.read_angles(folder / "walk.csv")
    assert walk[-1, 0] - walk[0, 0] > 0.5, "it walks to its front"


def slowing_follows_with_slow_joints(folder: Path) -> None:
    judge = write_humanoid(folder / "robot.xml")
    clips = []
    for more in ((), ("--slow",)):
        options = (*FEET, "--clip", "run", "--joint-speed", "3", *more)
        report = retarget(MANNEQUIN, folder / "robot.xml", folder / "run.csv", *options)
        judged(judge, folder / "run.csv", dict.fromkeys(judge.joints, 3))
        assert any("times its top speed" in note for note in report["notes"])
        clips += report["robot_clips"]
    hurried, slowed = clips
    assert hurried["added_time"] == 0
    assert slowed["frames"] > 1.5 * hurried["frames"]
    assert slowed["mean_departure"] < hurried["mean_departure"] / 2

    free = retarget(MANNEQUIN, folder / "robot.xml", folder / "run.csv", *FEET, "--clip", "run")
    times, qpos, _ = judge.read_angles(folder / "run.csv")
    fastest = np.abs(np.diff(qpos[:, 7:], axis=0)).max() / times[1]
    assert abs(hurried["speed_asked"]["value"] * 3 / fastest - 1) < 0.25, (hurried, fastest)
    # Without a top speed in the file, the report counts against the 20 rad/s that are assumed.
    (clip,) = free["robot_clips"]
    assert abs(clip["speed"]["value"] - fastest / 20) < 1e-4, (clip, fastest)
    assert abs(clip["speed_asked"]["value"] * 20 - hurried["speed_asked"]["value"] * 3) < 1e-4


BOWING = np.sin(np.linspace(-1, 2, 91).clip(0, 1) * np.pi / 2) ** 2


def write_bow(path: Path, degrees: float, shoulders: float = 18, clasps: bool = False) -> Path:
    """A person in centimetres, who stands and then bows from the hips with a straight back. The
    arms are out to the sides, or in front with the wrists 6 cm apart."""

    def chain(*joints: tuple[str, float, float, float], inside: str = "") -> str:
        channels = "CHANNELS 3 Zrotation Xrotation Yrotation"
        text = "".join(f"JOINT {n}\n{{\nOFFSET {x} {y} {z}\n{channels}\n" for n, x, y, z in joints)
        return text + (inside or "End Site\n{\nOFFSET 0 0 0\n}\n") + "}\n" * len(joints)

    legs, arms = "", ""
    for side, x in (("Left", 1), ("Right", -1)):
        leg = ("UpLeg", 9 * x, 0, 0), ("Leg", 0, -42, 0), ("Foot", 0, -42, 0), ("Toe", 0, -6, 14)
        arm = ("Arm", shoulders * x, 0, 0), ("ForeArm", 28 * x, 0, 0), ("Hand", 26 * x, 0, 0)
        legs += chain(*((side + name, x, y, z) for name, x, y, z in leg))
        arms += chain(*((side + name, x, y, z) for name, x, y, z in arm))
    head = chain(("Neck", 0, 6, 0), ("Head", 0, 10, 0))
    trunk = chain(("Spine", 0, 15, 0), ("Chest", 0, 33, 0), inside=arms + head)
    rows = np.zeros((91, 18, 3))
    rows[:, 0, 1] = 90
    rows[:, 1, 1] = degrees * BOWING
    rows[:, [2, 6], 1] = -rows[:, 1:2, 1]
    if clasps:
        elbow = 90 + np.degrees(np.arcsin((shoulders - 3) / 26))
        rows[:, [12, 13, 15, 16], 2] = -90, 90 - elbow, 90, elbow - 90
    path.write_text(
        "HIERARCHY\nROOT Hips\n{\nOFFSET 0 90 0\n"
        "CHANNELS 6 Xposition Yposition Zposition Zrotation Xrotation Yrotation\n"
        f"{legs}{trunk}}}\nMOTION\nFrames: 91\nFrame Time: 0.0333333\n"
        + "".join(" ".join(map(str, row.ravel())) + " 0" * 6 + "\n" for row in rows)
    )
    return path


def rewrite(robot: Path, *changes: tuple[str, str], feet: Any = ("p7", "p13")) -> Judge:
    text = robot.read_text()
    for pattern, replacement in changes:
        text, count = re.subn(pattern, replacement, text)
        assert count > 0, pattern
    robot.write_text(text)
    return Judge(mujoco.MjSpec.from_file(str(robot)), feet)


def the_trunk_bows_or_a_note_says_how_far_it_is_off(folder: Path) -> None:
    robot, csv = folder / "robot.xml", folder / "bow.csv"

    def bow(degrees: float, judge: Judge) -> tuple[float, list[str]]:
        report = retarget(write_bow(folder / "bow.bvh", degrees), robot, csv, *FEET)
        places = judge.places_of(judged(judge, csv)[1], ["p14", "p18", "p2", "p8"])
        spine = places[:, :2].sum(axis=1) - places[:, 2:].sum(axis=1)
        miss = np.abs(degrees * BOWING - np.degrees(np.arctan2(spine[:, 0], spine[:, 2]))).max()
        reported = report["robot_clips"][0]["trunk_departure"]
        assert abs(np.degrees(reported["value"]) - miss) < 2, (reported, miss)
        return miss, [note for note in report["notes"] if "its trunk" in note]

    # As in ToddlerBot, a link without shapes swings through the pelvis's shape as the hip bends.
    write_humanoid(robot)
    judge = rewrite(
        robot,
        (r'(name="p[28]_joint") axis="0 0 1" range="-60 60"', r'\1 axis="0 1 0" range="-130 60"'),
        (r'(name="p(4|10)_joint") axis="0 1 0"', r'\1 axis="0 0 1"'),
        (r'(name="p(4|10)") pos="0 0 0"', r'\1 pos="0 0 -.18"'),
        (r'(name="p(5|11)") pos="0 0 -.32"', r'\1 pos="0 0 -.14"'),
        (r'0 0 -.22" size="0.05"', r'0 0 -.05" size="0.05"'),
        ('<geom size=".05"/>', '<geom type="box" pos=".05 0 -.17" size=".01 .12 .01"/>'),
    )
    miss, notes = bow(40, judge)
    assert miss < 2, miss
    assert not notes

    write_humanoid(robot)
    miss, notes = bow(80, rewrite(robot, ('range="-130 60"', 'range="-10 60"')))
    assert miss > 20
    assert abs(int(re.findall(r"its trunk (\d+) degrees", notes[0])[0]) - miss) < 2, (notes, miss)


def a_sole_may_be_on_a_link_inside_the_ankle(folder: Path) -> None:
    """As in the Fourier GR3's right foot."""
    need_shared()
    robot, csv = folder / "robot.xml", folder / "dance.csv"
    write_humanoid(robot)
    drawn = BOX_FOOT.replace("<geom", '<geom contype="0" conaffinity="0"')
    move = rf'(<body name="p13".*?){re.escape(BOX_FOOT)}', rf"{BOX_FOOT}\1{drawn}"
    judge = rewrite(robot, move, feet=["p7", "p12"])
    report = retarget(SHARED / "corpus/bvh/cmu_94_01.bvh", robot, csv, *FEET, "--rate", 30)
    assert any("p13_joint stays at rest" in note for note in report["notes"])
    assert not any("p7_joint stays" in note for note in report["notes"])
    assert np.abs(judged(judge, csv)[1][:, 7 + judge.joints.index("p13_joint")]).max() < 1e-3


def fitting_arms_has_both_flags(folder: Path) -> None:
    source = write_bow(folder / "clasp.bvh", 10, clasps=True)
    rig = write_bow(folder / "wide.bvh", 0, shoulders=26)
    # Arms that only point as the source's do are as much further apart as the shoulders are.
    for flags, fits in {
        (): True,
        ("--no-fit-arms",): False,
        ("--no-plant-feet",): False,
        ("--no-plant-feet", "--fit-arms"): True,
    }.items():
        retarget(source, rig, folder / "out.bvh", *flags)
        places = read_bvh(folder / "out.bvh", 1).positions
        gap = np.linalg.norm(places["LeftHand"][-1] - places["RightHand"][-1])
        assert abs(gap - (6 if fits else 6 + 2 * 8)) < 1, (flags, gap)


def round_soles_step_where_the_source_turns(folder: Path) -> None:
    need_shared()
    source, csv = SHARED / "corpus/bvh/cmudaz_pirouette.bvh", folder / "turn.csv"
    for foot in (BOX_FOOT, ROUND_FOOT):
        judge = write_humanoid(folder / "robot.xml", foot)
        (clip,) = retarget(source, folder / "robot.xml", csv, *FEET)["robot_clips"]
        worst = judged(judge, csv)[3]
        assert abs(clip["sliding"]["value"] - worst["sliding"]) < 2e-4, (clip, worst)
        assert (clip["turning_steps"] > 0) == (foot == ROUND_FOOT)


def stiff_hips_do_not_jerk_the_root(folder: Path) -> None:
    need_shared()
    source, csv = SHARED / "corpus/bvh/cmu_94_01.bvh", folder / "dance.csv"
    judge = write_humanoid(folder / "robot.xml", ROUND_FOOT, hips="-35 35")
    report = retarget(source, folder / "robot.xml", csv, *FEET, "--rate", 30)
    times, qpos, _, _ = judged(judge, csv)
    capture = read_bvh(source, unit_of(source))
    check_no_flips(judge, capture, times, qpos)
    assert 0 < report["robot_clips"][0]["root_flip"]["value"] <= 1

    # Past the capture's T-pose, the root accelerates at most twice as hard as the source's does.
    frames, root = capture.frames_at(times[3:]), next(iter(capture.positions))
    theirs = capture.positions[root][frames], capture.rotations[root][frames]
    for own, other in zip(judge.root_path(qpos[3:]), theirs, strict=True):
        hardest = [
            np.linalg.norm(np.diff(path.reshape(len(path), -1), 2, axis=0), axis=1).max()
            for path in (own, other)
        ]
        assert hardest[0] < 2 * hardest[1], hardest


def hands_and_knees_rest_where_the_sources_do(folder: Path) -> None:
    need_shared()
    judge = Judge(mujoco.MjSpec.from_file(str(G1.with_suffix(".xml"))), G1_FEET)
    hand, knee = "@_wrist_yaw_link", "@_hip_yaw_link @_knee_link"
    for name, joint, links in (
        ("accad_A08_CrouchToLie", "Hand", hand),
        ("accad_A11_CrawlForward", "Leg", knee),
    ):
        source, csv = SHARED / f"corpus/bvh/{name}.bvh", folder / f"{name}.csv"
        (clip,) = retarget(source, G1, csv)["robot_clips"]
        times, qpos, _, _ = judged(judge, csv, top_speeds(G1))
        capture, rests = read_bvh(source, 0.01), 0
        for side in ("Left", "Right"):
            heights, moves = judge.lowest_points(qpos, links.replace("@", side.lower()).split())
            assert heights.min() > -1e-3, (name, side)
            path = capture.positions[side + joint]
            still = np.linalg.norm(np.gradient(path, times, axis=0), axis=1) < 0.2
            still &= path[:, 2] < 0.11
            if joint == "Leg":
                still &= capture.positions[f"{side}UpLeg"][:, 2] - path[:, 2] > 0.15
            still[1:] &= still[:-1].copy()
            rests += still.sum()
            assert (heights[still] < 1e-3).all(), (name, side, heights[still].max())
            crept = np.linalg.norm(np.diff(path, axis=0), axis=1)[still[1:]].sum()
            assert moves[still].sum() <= crept / 2, (name, side, moves[still].sum(), crept)
        assert rests > 0, name
        assert 0 < clip["support_sliding"]["value"] < 0.03
        assert clip["support_floating"]["value"] < 1e-3


def a_capture_that_drifts_upwards_stays_on_the_floor(folder: Path) -> None:
    need_shared()
    judge, source = write_humanoid(folder / "robot.xml"), SHARED / "corpus/bvh/accad_B03_Walk1.bvh"
    head, motion = source.read_text().split("Frame Time:")
    interval, *rows = motion.splitlines()
    values = np.loadtxt(rows)
    values[:, 1] += np.linspace(0, 18, len(values))
    rows = [" ".join(map(str, row)) for row in values]
    (folder / "drifts.bvh").write_text("\n".join([f"{head}Frame Time:{interval}", *rows, ""]))
    motions = []
    for clip in (source, folder / "drifts.bvh"):
        notes = retarget(clip, folder / "robot.xml", folder / "walk.csv", *FEET)["notes"]
        assert any("lowered onto its floor" in note for note in notes) == (clip != source)
        motions.append(judged(judge, folder / "walk.csv")[1:3])
    (level, planted), (drifting, also_planted) = motions
    assert np.abs(level[:, 2] - drifting[:, 2]).max() < 0.02
    assert (planted == also_planted).mean() > 0.95


def read_glb(path: Path) -> Any:
    glb = path.read_bytes()
    return json.loads(glb[20:][: struct.unpack_from("<I", glb, 12)[0]])


def colours_of(gltf: Any) -> list[tuple[Any, int]]:
    """Each primitive's colour in sRGB, and its number of triangles."""
    colours = []
    for part in (part for mesh in gltf["meshes"] for part in mesh["primitives"]):
        material = gltf["materials"][part["material"]]["pbrMetallicRoughness"]
        linear = np.array(material.get("baseColorFactor", [1, 1, 1, 1]))
        colour = np.r_[np.maximum(1.055 * linear[:3] ** (1 / 2.4) - 0.055, 0), linear[3]]
        colours.append((tuple(colour.round(2)), gltf["accessors"][part["indices"]]["count"] // 3))
    return colours


def simple_shapes_have_their_colours(folder: Path) -> None:
    robot, glb = folder / "robot.xml", folder / "walk.glb"
    write_humanoid(robot)
    text = robot.read_text().replace('type="box"', 'type="box" material="red"')
    text = text.replace('type="cylinder"', 'type="cylinder" material="red" rgba="0 0 .8 .5"')
    material = '<asset><material name="red" rgba=".6 0 0 1"/></asset>'
    robot.write_text(text.replace("<worldbody>", material + "<worldbody>"))
    retarget(MANNEQUIN, robot, glb, *FEET, "--clip", "walk")
    colours = [colour for colour, _ in colours_of(read_glb(glb))]
    assert colours.count((0.6, 0, 0, 1)) == 2, colours
    assert colours.count((0, 0, 0.8, 0.5)) == 1, colours
    assert (0.5, 0.5, 0.5, 1) in colours


def a_source_may_stand_along_z(folder: Path) -> None:
    judge = write_humanoid(folder / "robot.xml")
    motions = []
    for up in ("y", "z"):
        source = folder / f"{up}.glb"
        tarsus("convert", MANNEQUIN, "--clip", "walk", "--out-up", up, "-o", source)
        notes = retarget(source, folder / "robot.xml", folder / "walk.csv", *FEET)["notes"]
        assert any("stands along z" in note for note in notes) == (up == "z")
        motions.append(judged(judge, folder / "walk.csv")[1])
    assert np.allclose(*motions, atol=2e-3)


def the_sources_up_axis_can_be_given(folder: Path) -> None:
    robot, upright = folder / "robot.xml", write_bow(folder / "y.bvh", 30)
    judge, rig = write_humanoid(robot), write_bow(folder / "rig.bvh", 0, shoulders=22)

    def results(source: Path, *options: str) -> tuple[Any, Any]:
        retarget(source, rig, folder / "out.bvh", *options)
        head = read_bvh(folder / "out.bvh", 0.01).positions["Head"]
        retarget(source, robot, folder / "out.csv", *FEET, *options)
        return head, judge.read_angles(folder / "out.csv")[1]

    expected = results(upright)
    for name in ("z.bvh", "z.glb"):
        source = folder / name
        tarsus("convert", upright, "--out-up", "z", "-o", source)
        for own, other in zip(results(source, "--source-up", "z"), expected, strict=True):
            assert np.allclose(own, other, atol=2e-3), name
        for target in ((rig,), (robot, *FEET)):
            assert "unless --source-up is" in tarsus("retarget", source, "--to", *target).stderr

        # What is given overrules what the data show: the body then lies along the floor.
        retarget(source, rig, folder / "out.bvh", "--source-up", "y")
        places = read_bvh(folder / "out.bvh", 0.01).positions
        assert abs(places["Head"][0, 2] - places["Hips"][0, 2]) < 0.2, name
        retarget(source, robot, folder / "out.csv", *FEET, "--source-up", "y")
        hips, neck = judge.places_of(judge.read_angles(folder / "out.csv")[1], ["p1", "p22"])[0]
        assert abs(neck[2] - hips[2]) < 0.2, name

    source = folder / "z.bvh"
    assert "unless --up is given" in tarsus("convert", source, "-o", folder / "out.glb").stderr
    for axis in "yz":
        done = tarsus("retarget", source, "--to", rig, "--up", axis)
        assert done.returncode != 0
        assert "--source-up gives the source's" in done.stderr
    done = tarsus("retarget", source, "--to", robot, *FEET, "--up", "z", "-o", folder / "out.csv")
    assert "--up is the robot's axis" in done.stderr


def check_npz(judge: Judge, path: Path, qpos: Any) -> None:
    model, data, npz = judge.model, judge.data, dict(np.load(path))
    assert npz["fps"].tolist() == [50]
    assert npz["joint_names"].astype(str).tolist() == judge.joints
    assert npz["body_names"].astype(str).tolist() == [model.body(i + 1).name for i in range(30)]
    assert np.allclose(npz["joint_pos"], qpos[:, 7:], atol=1e-6)
    assert np.allclose(npz["joint_vel"], np.gradient(qpos[:, 7:], 0.02, axis=0), atol=1e-4)
    assert np.allclose(
        npz["body_lin_vel_w"], np.gradient(npz["body_pos_w"], 0.02, axis=0), atol=1e-4
    )
    turn, velocity = np.zeros(4), np.zeros(3)
    for i in range(1, len(qpos) - 1):
        quats = []
        for frame in (i - 1, i + 1, i):
            judge.pose(qpos[frame])
            quats.append(data.xquat[1:].copy())
        assert np.allclose(npz["body_pos_w"][i], data.xpos[1:], atol=2e-5)
        assert np.allclose(np.abs((npz["body_quat_w"][i] * quats[2]).sum(axis=1)), 1)
        for before, after, ours in zip(*quats[:2], npz["body_ang_vel_w"][i], strict=True):
            mujoco.mju_mulQuat(turn, after, before * [1, -1, -1, -1])
            mujoco.mju_quat2Vel(velocity, turn, 0.04)
            assert np.allclose(ours, velocity, atol=1e-3)


def every_output_is_the_same_motion(folder: Path) -> None:
    need_shared()
    source, mjcf = SHARED / "corpus/bvh/cmu_02_01.bvh", G1.with_suffix(".xml")
    judge = Judge(mujoco.MjSpec.from_file(str(mjcf)), G1_FEET)
    for robot in (G1, mjcf):
        retarget(source, robot, folder / "angles.csv", "--rate", 50)
        _, qpos, _ = judge.read_angles(folder / "angles.csv")
        retarget(source, robot, folder / "motion.npz")
        check_npz(judge, folder / "motion.npz", qpos)

        retarget(source, robot, folder / "motion.glb", "--rate", 50)
        model = judge.model
        drawn = np.flatnonzero((model.geom_group == 1) & (model.geom_dataid >= 0))
        expected = [
            (
                tuple(model.geom_rgba[i].astype(float).round(2)),
                model.mesh_facenum[model.geom_dataid[i]],
            )
            for i in drawn
        ]
        assert sorted(colours_of(read_glb(folder / "motion.glb"))) == sorted(expected)

    retarget(source, mjcf, folder / "motion.tarsus", "--rate", 50, "--no-meshes")
    for name in ("motion.glb", "motion.tarsus"):
        assert (
            tarsus("convert", folder / name, "--out-unit", "m", "-o", folder / "m.bvh").returncode
            == 0
        )
        back = read_bvh(folder / "m.bvh", 1)
        ours = np.stack([back.positions[link] for link in G1_LIMBS], axis=1)
        assert np.allclose(ours, judge.places_of(qpos, G1_LIMBS), atol=1e-4), name

    retarget(source, G1, folder / "angles.csv", "--rate", 30)
    retarget(source, G1, folder / "trainer.csv", "--csv", "trainer")
    _, qpos, _ = judge.read_angles(folder / "angles.csv")
    rows = np.loadtxt(folder / "trainer.csv", delimiter=",")
    assert np.allclose(rows[:, [0, 1, 2, 6, 3, 4, 5, *range(7, 36)]], qpos, atol=1e-7)


def a_fox_walks_as_a_go2(folder: Path) -> None:
    need_shared()
    urdf = SHARED / "robots/urdf/go2.urdf"
    spec = mujoco.MjSpec.from_file(str(urdf))
    spec.worldbody.first_body().add_freejoint()
    feet = [f"{leg}_calf" for leg in ("FL", "FR", "RL", "RR")]
    judge = Judge(spec, feet, rest=[0, 0.8, -1.6] * 4)
    report = retarget(SHARED / "corpus/gltf/m2m_fox.glb", urdf, folder / "{clip}.csv")
    assert {"role": "left_front_foot", "source": "Front_Leg_Foot_L", "target": "FL_foot"} in report[
        "map"
    ]
    for clip in ("Walk", "Run", "Sneak", "Jump", "Sit", "Death"):
        judged(judge, folder / f"{clip}.csv", top_speeds(urdf))
    _, walk, planted = judge.read_angles(folder / "Walk.csv")
    assert walk[-1, 0] - walk[0, 0] > 0.3, "a walk on the spot travels"
    assert planted.any(axis=0).all()
    assert not planted.all(axis=0).any()

    # The preset's upper legs cannot reach the floor while it lies on its side, and need not.
    retarget(SHARED / "corpus/gltf/m2m_fox.glb", "quadruped", folder / "d.csv", "--clip", "Death")
    _, death, planted = judge.read_angles(folder / "Death.csv")
    assert planted[0].all()
    assert not planted[-1].any()
    assert death[-1, 2] < 0.2


def mistakes_are_refused(folder: Path) -> None:
    robot, csv = folder / "robot.xml", folder / "out.csv"
    write_humanoid(robot)
    (folder / "map.toml").write_text('left_shin = ["shin.L", "p3"]')
    walk = ("--to", robot, *FEET, "--clip", "walk")
    for words, options in {
        "put {clip} in the name": ("--to", robot, *FEET, "-o", csv),
        "this one has 6": ("--to", "hexapod", "-o", csv),
        "the source stands on 2": ("--to", "quadruped", "-o", csv),
        "end the name in .csv, .npz": (*walk, "-o", folder / "out.bvh"),
        "--csv is only for": (*walk, "--csv", "trainer", "-o", folder / "out.npz"),
        "--slow is only for a robot": ("--to", MANNEQUIN, "--slow", "-o", folder / "out.glb"),
        "name its hips, thighs": (*walk, "--map", folder / "map.toml", "-o", csv),
    }.items():
        done = tarsus("retarget", MANNEQUIN, *options)
        assert done.returncode != 0, words
        assert words in done.stderr, done.stderr
    bvh = folder / "stump.bvh"
    tarsus("convert", MANNEQUIN, "--clip", "walk", "-o", bvh)
    bvh.write_text(re.sub(r"(JOINT hand.L\s*{\s*OFFSET).*", r"\1 0 0 0", bvh.read_text()))
    assert "has no length" in tarsus("retarget", bvh, "--to", robot, *FEET, "-o", csv).stderr
    assert not list(folder.glob("out.*"))

    # A clip that moves nothing gets a note.
    tarsus("convert", MANNEQUIN, "--clip", "walk", "-o", bvh)
    head, rows = bvh.read_text().split("Frame Time:")
    interval, first, *rest = rows.splitlines()
    bvh.write_text("\n".join([f"{head}Frame Time:{interval}", *[first] * (len(rest) + 1), ""]))
    assert "stands still" in tarsus("retarget", bvh, "--to", robot, *FEET, "-o", csv).stderr
    assert "stands still" not in tarsus("retarget", MANNEQUIN, *walk, "-o", csv).stderr

    # The map that is printed can be given back, but not with other links.
    printed = tarsus("retarget", MANNEQUIN, *walk).stdout
    for text, code in ((printed, 0), (printed.replace('"p5"', '"p3"'), 1)):
        (folder / "map.toml").write_text(text)
        done = tarsus("retarget", MANNEQUIN, *walk, "--map", folder / "map.toml", "-o", csv)
        assert done.returncode == code, done.stderr


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        globals()[sys.argv[3]](Path(scratch), *sys.argv[4:])
