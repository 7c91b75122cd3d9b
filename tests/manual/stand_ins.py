"""The files that the manual's commands name, made from the mannequin.

Tarsus tells a format by its bytes, so a GLB stands in for FBX and ozz, which it cannot write.
Those readers have tests of their own.
"""

import pathlib
import shutil
import subprocess

import numpy as np
from pages import ROOT, block_with, blocks

import tarsus

Path = pathlib.Path


def repeated(mannequin, **sources):
    """The mannequin with a clip of each name: its source three times over."""
    scene = mannequin.edit(clips=[])
    for name, source in sources.items():
        clip = mannequin.clip(source)
        laps, times = np.divmod(np.arange(0, 3 * clip.duration, 1 / 30), clip.duration)
        travel = clip.translations(clip.duration) - clip.translations(0)
        moves = clip.translations(times) + laps[:, None, None] * travel
        scene = scene.with_clip(name, 30, clip.rotations(times), moves)
    return scene


def for_every_page(mannequin):
    still = dict.fromkeys(["Breathe", "Flinch", "AimUp", "AimDown", "AimAhead"], "wave")
    figure = mannequin.edit(rename={"hand.R": "RightHand"})
    repeated(figure, Walk="walk", **still).save("hero.glb")
    for name in ("fox.glb", "hero.fbx", "skeleton.ozz"):
        shutil.copy("hero.glb", name)
    tarsus.Scene.open("hero.glb").compress("1mm", effort="fast").save("fox.tarsus")
    shutil.copy("fox.tarsus", "hero.tarsus")
    Path("takes").mkdir()
    repeated(figure, run="run").save("takes/Fast Run.bvh")
    for name in ("dance.bvh", "take.bvh", "walk.glb", "run.glb"):
        repeated(figure, **{Path(name).stem: "walk"}).save(name)
    for name in ("walk", "run"):
        shutil.copy(f"{name}.glb", f"{name}.ozz")


def ar(mannequin):
    squares = np.random.default_rng(1).integers(0, 256, (24, 32), np.uint8)
    picture = b"P5 320 240 255\n" + np.kron(squares, np.ones((10, 10), np.uint8)).tobytes()
    Path("frames").mkdir()
    for name in ("poster.jpg", "frames/1.png", "frames/2.png"):
        Path(name).write_bytes(picture)


def characters(mannequin):
    repeated(mannequin, Idle="idle", Walking_A="walk", Running_B="run").save("Knight.glb")
    Path("knight.toml").write_text(*blocks("docs/characters.md", "toml"))
    return ["tarsus play knight.tarsus --graph knight.toml --seconds 1"]


def converting(mannequin):
    Path("hero.toml").write_text(*blocks("docs/converting.md", "toml"))


def graphs(mannequin):
    parameters, inputs = blocks("docs/graphs.md", "toml")
    Path("hero.toml").write_text(parameters + '[[state]]\nclip = "Walk"\n')
    Path("stroll.toml").write_text(inputs)


def retargeting(mannequin):
    source = {"hips": "Hips", "foot.L": "LeftFoot", "toe.L": "LeftToeBase", "hand.L": "Tail"}
    walk = mannequin.edit(clips=["walk"])
    walk.edit(rename=source).save("source.glb")
    walk.edit(rename={"hips": "Body", "foot.L": "FootL", "hand.L": "tail_01"}).save("rig.glb")
    others = ["left_thigh", "left_shin", "right_thigh", "right_shin", "right_foot"]
    rest = [pair for pair in walk.match_joints(walk) if pair.role in others]
    lines = [f'{role} = ["{joint}", "{joint}"]\n' for role, joint, _ in rest]
    Path("map.toml").write_text("".join(blocks("docs/retargeting.md", "toml") + lines))
    return ["tarsus retarget source.glb --to rig.glb --map map.toml -o mapped.glb"]


def robots(mannequin):
    for urdf in (ROOT.parent / "shared/robots/urdf").glob("*.urdf"):
        shutil.copy(urdf, ".")
    Path("one_leg.toml").write_text(block_with("docs/robots.md", "[body]"))
    hexapod = (ROOT / "examples/hexapod/hexapod.toml").read_text()
    Path("ambler.toml").write_text(hexapod + block_with("docs/robots.md", "[gait.amble]"))
    Path("tour.jsonl").write_text(*blocks("docs/robots.md", "json"))
    return [
        "tarsus robot inspect one_leg.toml",
        "tarsus robot walk ambler.toml --gait amble --commands tour.jsonl --seconds 15 -o tour.csv",
    ]


def servos(mannequin):
    subprocess.run("tarsus robot init hexapod -o mine.toml", shell=True, check=True)
    others = [
        f'[[servo]]\njoint = "{joint}"\nchannel = {channel}\n'
        'points = [[600, "-90deg"], [2400, "90deg"]]\nlimits = ["-60deg", "60deg"]\n'
        for channel, joint in enumerate(tarsus.Robot.open("mine.toml").joints)
    ]
    Path("own.toml").write_text("".join(blocks("docs/servos.md", "toml") + others[1:]))
    return ["tarsus robot calibrate mine.toml --calibration own.toml"]
