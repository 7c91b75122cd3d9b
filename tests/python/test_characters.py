"""A character's commands, judged by the program's run of the same ones and by plain geometry."""

import pickle

import numpy as np
import pytest

import tarsus

STATES = {"state": [{"clip": "idle", "windows": {"hit": [0.1, 1]}}, {"clip": "walk"}]}

INPUTS = """
ground.velocity = [1, 0, 0]
input = [
  { time = 0.1, enter = { state = "wave", seconds = 0.3, offset = 0.1, curve = "linear" } },
  { time = 0.2, play = { clip = "run", slot = "arm.L", fade_in = 0.2, speed = 0.5, from = 0.1 } },
  { time = 0.3, play = "hop", warp = { position = [1, 0, 2], at = 0.5 } },
  { time = 0.4, pin = { joint = "hand.R", position = [1, 1, 1], seconds = 0.1 }, wind = [1, 2, 3] },
  { time = 0.5, stop = "arm.L", unpin = "hand.R", inertialize = 0.3 },
  { time = 0.9, teleport.position = [5, 0, 5] },
]
"""


@pytest.fixture
def archive(mannequin_path):
    return tarsus.Archive.open(mannequin_path)


def test_commands_give_the_state_that_the_programs_do(archive, mannequin_path, tmp_path):
    graph = mannequin_path.with_suffix(".toml")
    (tmp_path / "inputs.toml").write_text(INPUTS)
    report = tarsus.play(
        mannequin_path,
        graph=graph,
        inputs=tmp_path / "inputs.toml",
        seconds=1,
        save=tmp_path / "run",
    )
    hero = tarsus.Character(tarsus.Graph.open(graph, archive))
    commands = {
        6: lambda: hero.enter("wave", seconds=0.3, offset=0.1, curve="linear"),
        12: lambda: hero.play("run", slot="arm.L", fade_in=0.2, speed=0.5, start=0.1),
        18: lambda: (hero.play("hop"), hero.warp_to([1, 0, 2], 0, time=0.5)),
        24: lambda: (hero.pin("hand.R", [1, 1, 1], seconds=0.1), hero.set_wind([1, 2, 3])),
        30: lambda: (hero.stop("arm.L"), hero.unpin("hand.R"), hero.inertialize(0.3)),
        54: lambda: hero.teleport([5, 0, 5], 0),
    }
    for frame in range(60):
        commands.get(frame, list)()
        hero.update(1 / 60, lambda x, y, z: tarsus.Ground(0, velocity=(1, 0, 0)))
    assert (tmp_path / "run").read_bytes().endswith(hero.save())
    assert hero.playing() == "hop" == report.trace.slots[-1].clip.name
    assert hero.explain().transitions[0].by_code
    assert "'down' -> 'wave', entered by code" in str(hero)


def test_the_game_owns_the_root_and_a_ragdolls_pose_shows_first(archive):
    hero = tarsus.Character(tarsus.Graph(archive, {"state": {"clip": "walk"}}))
    for frame in range(10):
        hero.move_to([0, frame / 10, 0])
        hero.update(0.02, lambda x, y, z: 0)
    assert hero.is_airborne
    assert hero.root.position == (0, 0.9, 0)
    assert hero.root_motion.position[2] == pytest.approx(1.1 * 0.02, rel=0.02)
    waving = archive.clip("wave").matrices(0.3)
    hero.fade_from(waving)
    hero.update(1e-4)
    np.testing.assert_allclose(hero.matrices, waving, atol=1e-4)


def lift(frame):
    frame.state.view(np.float64)[0] += frame.seconds
    frame.locals[0, 1] += frame.state.view(np.float64)[0]


def test_a_stage_changes_the_pose_and_its_state_is_saved(archive):
    hero = tarsus.Character(tarsus.Graph(archive, STATES))
    standing = hero.locals[0, 1]
    hero.add_stage("lift", lift, state_bytes=8)
    hero.update(0.5)
    copy = pickle.loads(pickle.dumps(hero))
    copy.update(0.25)
    assert copy.matrices[0, 1, 3] == pytest.approx(standing + 0.75, abs=1e-4)

    hero.add_stage("again", lambda frame: hero.update(0))
    with pytest.raises(tarsus.TarsusError, match="during the character's update"):
        hero.update(0.1)
    copy.add_stage("spoil", lambda frame: frame.locals.fill(np.nan))
    with pytest.raises(ValueError, match="'spoil' left a number"):
        copy.update(0.1)
    assert np.isfinite(copy.matrices).all()


def test_archives_lend_clips_and_a_reload_closes_windows(archive):
    graph = tarsus.Graph(archive, STATES)
    assert "'walk' is unreachable" in graph.warnings[0]
    hero = tarsus.Character(graph)
    assert hero.update(0.5) == ["hit_on"]
    both = tarsus.Graph(archive, {"state": {"clip": "2:run"}}, clips=[archive])
    assert hero.reload(pickle.loads(pickle.dumps(both))) == ["hit_off"]
    assert hero.state() == "2:run"
    with pytest.raises(tarsus.TarsusError, match="as in '1:walk'"):
        hero.play("walk")


def test_motion_matching_meets_a_velocity_and_says_what_plays(archive):
    state = {"name": "move", "match": ["idle", "walk", "run"], "velocity": ["x", "z"]}
    hero = tarsus.Character(tarsus.Graph(archive, {"state": state}))
    hero.set("x", 3)
    for _ in range(120):
        hero.update(1 / 60)
    start = hero.root.position
    hero.update(1)
    np.testing.assert_allclose(np.subtract(hero.root.position, start), [3, 0, 0], atol=0.1)
    assert hero.explain().candidates[0].clip == "run"
    assert any("backwards" in command for command in hero.explain().no_motion_for)
