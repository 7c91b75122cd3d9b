"""Each job has the options and the report that the program has."""

import dataclasses
import json
import pathlib
import pickle
import re
import subprocess
import sys

import numpy as np
import pytest

import tarsus
from tarsus import _declared

PROGRAM = pathlib.Path(sys.executable).with_name("tarsus")


def flags(options):
    for name, value in options.items():
        if value is False:
            yield "--no-" + name.replace("_", "-")
            continue
        yield "--" + name.replace("_", "-")
        if isinstance(value, dict):
            yield ",".join(f"{key}={member}" for key, member in value.items())
        elif value is not True:
            yield ",".join(value) if isinstance(value, list) else str(value)


def as_json(report):
    members = dataclasses.asdict(report)
    return json.loads(json.dumps({name: v for name, v in members.items() if v is not None}))


@pytest.fixture
def cases(mannequin_path):
    folder = mannequin_path.parent
    edits = {"clips": ["walk", "run"], "rename": {"run": "jog"}, "end": "500ms"}
    return {
        "compress": (mannequin_path, "a.tarsus", {**edits, "clip_errors": {"jog": "1mm"}}),
        "convert": (mannequin_path, "{clip}.bvh", {**edits, "order": "xyz", "out_unit": "mm"}),
        "pack": (mannequin_path, "a.glb", {"graph": folder / "mannequin.toml", "error": "2mm"}),
        "retarget": (mannequin_path, "a.tarsus", {"to": mannequin_path, "meshes": False}),
        "walk": ("hexapod", "a.tarsus", {"seconds": 2, "step_height": "2cm", "seated": True}),
        "play": (mannequin_path, None, {"graph": folder / "mannequin.toml", "seconds": 3}),
    }


@pytest.mark.parametrize("job", ["compress", "convert", "pack", "retarget", "walk", "play"])
def test_keywords_and_flags_give_one_report_and_the_same_files(job, cases, tmp_path):
    source, output, options = cases[job]
    if output:
        options["output"] = tmp_path / output

    def written():
        files = {path.name: path.read_bytes() for path in tmp_path.iterdir()}
        for path in tmp_path.iterdir():
            path.unlink()
        return files

    command = ["robot", "walk"] if job == "walk" else [job]
    printed = subprocess.check_output([PROGRAM, *command, source, *flags(options), "--json"])
    by_program = written()
    assert bool(by_program) == bool(output)
    report, expected = as_json(getattr(tarsus, job)(source, **options)), json.loads(printed)
    assert len(report.pop("notes", [])) == len(expected.pop("notes", []))
    assert report == expected
    assert written() == by_program


@pytest.mark.parametrize("job", ["compress", "convert", "pack", "retarget", "walk", "play"])
def test_every_flag_is_a_keyword_with_the_same_help(job):
    command = ["robot", "walk"] if job == "walk" else [job]
    text = subprocess.check_output([PROGRAM, *command, "--help"], text=True).split("Examples")[0]
    listed = re.findall(r"^  (?:-\w,)?--(?:no-)?([\w-]+)", text, re.MULTILINE)
    names = {name.replace("-", "_").replace("from", "start") for name in listed} - {"help", "json"}
    assert len(names) > 5
    assert names <= set(getattr(_declared, job.title() + "Job").__annotations__)
    assert all(name in getattr(tarsus, job).__doc__ for name in names)


def test_a_clip_goes_onto_a_robot_as_the_program_puts_it(mannequin_path, tmp_path):
    def leg(name, y):
        return (
            f'<body pos="0 {y} 0"><joint axis="1 0 0"/><joint axis="0 1 0"/><geom size=".03"/>'
            '<body pos="0 0 -.3"><joint axis="0 1 0" range="0 150"/><geom size=".03"/>'
            f'<body name="{name}" pos="0 0 -.3"><joint axis="0 1 0"/>'
            '<geom type="box" size=".08 .03 .01" pos="0 0 -.04"/></body></body></body>'
        )

    robot, ours, theirs = (tmp_path / name for name in ("legs.xml", "ours.npz", "theirs.npz"))
    legs = leg("left_foot", 0.1) + leg("right_foot", -0.1)
    robot.write_text(
        f'<mujoco><worldbody><body><geom size=".05"/>{legs}</body></worldbody></mujoco>'
    )
    options = {"to": robot, "clips": ["walk"], "joint_speed": "200deg/s", "slow": True}
    (clip,) = tarsus.retarget(mannequin_path, output=ours, **options).robot_clips
    subprocess.check_output([PROGRAM, "retarget", mannequin_path, "-o", theirs, *flags(options)])
    assert ours.read_bytes() == theirs.read_bytes()
    assert isinstance(clip, tarsus.RobotClip)
    assert clip.speed.value <= 1 < clip.speed_asked.value


def test_a_packed_file_opens_as_an_archive(mannequin_path, tmp_path):
    report = tarsus.pack(mannequin_path, output=tmp_path / "a.glb")
    packed, source = (tarsus.Archive.open(path) for path in (report.output, mannequin_path))
    assert packed.joints == source.joints
    assert bytes(packed).startswith(b"\x89TARSUS")


def test_an_error_names_the_keyword_and_no_flag(mannequin, tmp_path):
    with pytest.raises(TypeError, match="'clip_error' has no meaning here; did you mean"):
        mannequin.compress(clip_error={"walk": "1mm"})
    with pytest.raises(tarsus.TarsusError, match="'feet' and 'foot_offset' are for URDF"):
        tarsus.Robot.open("hexapod", foot_offset=[0, 0, 0.1])
    with pytest.warns(UserWarning, match="Choose with 'clips'"):
        mannequin.save(tmp_path / "a.bvh")


def test_a_scene_takes_each_clips_bound_and_tells_its_progress(mannequin):
    told = []
    archive = mannequin.compress(
        clips=["walk", "run"], clip_errors={"run": "5mm"}, on_progress=told.append
    )
    assert [report.error_bound for report in archive.reports] == [1e-4, 5e-3]
    assert max(told) == 1
    with pytest.raises(ZeroDivisionError):
        mannequin.compress(clips=["walk"], on_progress=lambda fraction: 1 / 0)


@pytest.fixture
def graph(mannequin_path):
    return tarsus.Graph.open(
        mannequin_path.with_suffix(".toml"), tarsus.Archive.open(mannequin_path)
    )


def test_a_character_goes_where_the_program_takes_it(graph, mannequin_path, tmp_path):
    (tmp_path / "inputs.toml").write_text("input = [{ time = 0, set = { speed = 1.2 } }]")
    report = tarsus.play(
        mannequin_path,
        graph=mannequin_path.with_suffix(".toml"),
        inputs=tmp_path / "inputs.toml",
        seconds=3,
        save=tmp_path / "run",
    )
    character = tarsus.Character(graph)
    character.set("speed", 1.2)
    events = [name for _ in range(180) for name in character.update(1 / 60, lambda x, y, z: 0)]
    assert report.root.position[2] > 2
    assert (character.root, character.state()) == (report.root, report.states[0])
    assert events == [event.name for event in report.events]
    assert (tmp_path / "run").read_bytes().endswith(character.save())


def test_a_character_plays_its_clip_and_rolls_back(mannequin_path):
    archive = tarsus.Archive.open(mannequin_path)
    character = tarsus.Character(tarsus.Graph(archive, {"state": {"clip": "idle"}}))
    character.update(0.25)
    np.testing.assert_allclose(character.matrices, archive.clip("idle").matrices(0.25), atol=1e-5)
    copy = pickle.loads(pickle.dumps(character))
    for each in (character, copy):
        each.update(0.5)
    np.testing.assert_array_equal(copy.matrices, character.matrices)


def test_a_graphs_faults_have_their_paths(graph):
    with pytest.raises(tarsus.TarsusError, match=r"graph.state\[0\].clip: .*did you mean 'walk'"):
        tarsus.Graph(graph.archive, {"state": [{"clip": "wlak"}]})
    with pytest.raises(tarsus.TarsusError, match="did you mean 'speed'"):
        tarsus.Character(graph).set("sped", 1)
    with pytest.raises(ZeroDivisionError):
        tarsus.Character(graph).update(0.1, lambda x, y, z: 1 / 0)


def test_a_walkers_state_has_its_feet_where_its_angles_put_them():
    robot = tarsus.Robot.open("hexapod")
    walker = tarsus.Walker(robot, step_height="2cm")
    state = [walker.tick(0.02, forward=0.1) for _ in range(40)][-1]
    links = robot.place_links(state.angles, state.body)[0]
    np.testing.assert_allclose(state.feet, links[[leg.tip for leg in robot.legs], :3], atol=1e-6)
    assert 0 < state.planted.sum() < 6
    assert (state.seated, state.at_rest) == (False, False)


def test_a_graph_mirrors_as_the_edit_does_and_refuses_what_it_refuses(mannequin_path):
    scene = tarsus.Scene.open(mannequin_path).edit(clips=["walk"])
    state = {"clip": "walk", "root_motion": False}

    def played(source, **more):
        character = tarsus.Character(tarsus.Graph(source.compress(), {"state": state | more}))
        character.update(0.3)
        return character.matrices

    assert np.abs(played(scene, mirror=True) - played(scene)).max() > 0.1
    np.testing.assert_allclose(
        played(scene, mirror=True), played(scene.edit(mirror=True)), atol=0.01
    )

    names = ["hips", "LeftArm", "RightArm", "LeftHand", "RightHand"]
    offsets = [[0, 1, 0], [0.2, 0.4, 0], [-0.2, 0.4, 0], [0.5, 0, 0], [0, -0.5, 0]]
    still = np.tile([0.0, 0, 0, 1], (2, 5, 1))
    waving = tarsus.Scene.from_joints(names, [-1, 0, 0, 1, 2], offsets).with_clip("walk", 30, still)
    hands = [[0.2, 0.9, 0], [-0.7, 1.4, 0]]
    np.testing.assert_allclose(played(waving, mirror=True)[3:, :3, 3], hands, atol=1e-3)
    offsets[4] = [0, -0.1, 0]
    uneven = tarsus.Scene.from_joints(names, [-1, 0, 0, 1, 2], offsets).with_clip("walk", 30, still)
    for attempt in (lambda: uneven.edit(mirror=True), lambda: played(uneven, mirror=True)):
        with pytest.raises(tarsus.TarsusError, match="two sides of the rest pose differ"):
            attempt()
