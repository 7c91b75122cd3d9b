"""The files that the manual's commands name, each in the format that its name says.

FBX, motion capture and photographs come from Debian's assimp-testmodels, or from ../shared where
Debian has none that fits. The rest are written from the mannequin.
"""

import pathlib
import shutil
import subprocess

import numpy as np
import ozz_files
from pages import ROOT, block_with, blocks
from PIL import Image

import tarsus

Path = pathlib.Path

DEBIAN = Path("/usr/share/assimp/models")
SHARED = ROOT.parent / "shared"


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
    repeated(mannequin, Walk="walk", **still).save("hero.glb")
    shutil.copy("hero.glb", "fox.glb")
    tarsus.Scene.open("hero.glb").compress("1mm", effort="fast").save("fox.tarsus")
    shutil.copy("fox.tarsus", "hero.tarsus")
    for name in ("walk", "run"):
        repeated(mannequin, **{name: name}).save(f"{name}.glb")
    for name in ("dance.bvh", "take.bvh"):
        shutil.copy(DEBIAN / "BVH/01_01.bvh", name)
    use_as_hero(DEBIAN / "FBX/animation_with_skeleton.fbx")


def use_as_hero(model: Path, motion: Path | None = None) -> None:
    """Makes hero.fbx, and a folder of takes for its rig."""
    shutil.copyfile(model, "hero.fbx")
    scene = tarsus.Scene.open(motion or model)
    Path("takes").mkdir(exist_ok=True)
    for name in ("Fast Run", "Breathe"):
        scene.edit(clips=[scene.clip().name]).save(f"takes/{name}.bvh")


def use_a_humanoid_hero() -> None:
    """Debian has no humanoid in FBX."""
    folder = SHARED / "corpus/fbx"
    if SHARED.exists():
        use_as_hero(folder / "pab_arnaud.fbx", folder / "pab_walk.fbx")


def needs_shared(page: str, command: str) -> bool:
    humanoid = {"README.md": "--to hero.fbx", "docs/converting.md": "hero.toml"}
    return ".urdf" in command or (page in humanoid and humanoid[page] in command)


def readme(mannequin: tarsus.Scene) -> None:
    use_a_humanoid_hero()


def sources(mannequin: tarsus.Scene) -> None:
    ozz_files.write_skeleton(mannequin, Path("skeleton.ozz"))
    for name in ("walk", "run"):
        ozz_files.write_animation(mannequin, name, Path(f"{name}.ozz"))


def ar(mannequin):
    shutil.copy(DEBIAN / "MS3D/jeep1.jpg", "poster.jpg")
    Path("frames").mkdir()
    with Image.open("poster.jpg") as poster:
        for frame in (1, 2):
            poster.rotate(2 * frame).save(f"frames/{frame}.png")


def characters(mannequin):
    repeated(mannequin, Idle="idle", Walking_A="walk", Running_B="run").save("Knight.glb")
    Path("knight.toml").write_text(*blocks("docs/characters.md", "toml"))
    return ["tarsus play knight.tarsus --graph knight.toml --seconds 1"]


def converting(mannequin):
    use_a_humanoid_hero()
    Path("hero.toml").write_text(*blocks("docs/converting.md", "toml"))


def graphs(mannequin):
    parameters, inputs = blocks("docs/graphs.md", "toml")
    Path("hero.toml").write_text(parameters + '[[state]]\nclip = "Walk"\n')
    Path("stroll.toml").write_text(inputs)


def motion_matching(mannequin):
    Path("captures").mkdir()
    for name in ("idle", "walk", "run"):
        mannequin.edit(clips=[name]).save(f"captures/{name}.bvh")
    move, tagged = blocks("docs/motion-matching.md", "toml")
    Path("move.toml").write_text(move)
    Path("tagged.toml").write_text(tagged)
    return ["tarsus play moves.tarsus --graph tagged.toml --seconds 1"]


def springs(mannequin):
    mannequin.edit(rename={"hand.L": "ponytail"}).save("hero.glb")
    graph = "".join(blocks("docs/springs.md", "toml"))
    Path("hero.toml").write_text('[[state]]\nclip = "walk"\n' + graph)
    return ["tarsus play hero.tarsus --graph hero.toml --seconds 1"]


def retargeting(mannequin):
    shutil.copy("hero.glb", "wolf.glb")
    if SHARED.exists():
        shutil.copyfile(SHARED / "corpus/gltf/m2m_fox.glb", "fox.glb")
        shutil.copyfile(SHARED / "corpus/gltf/Fox.glb", "wolf.glb")
    source = {"hips": "Hips", "foot.L": "LeftFoot", "toe.L": "LeftToeBase", "hand.L": "Tail"}
    walk = mannequin.edit(clips=["walk"])
    walk.edit(rename=source).save("source.glb")
    walk.edit(rename={"hips": "Body", "foot.L": "FootL", "hand.L": "tail_01"}).save("rig.glb")
    others = ["left_thigh", "left_shin", "right_thigh", "right_shin", "right_foot"]
    rest = [pair for pair in walk.match_joints(walk) if pair.role in others]
    lines = [f'{role} = ["{joint}", "{joint}"]\n' for role, joint, _ in rest]
    Path("map.toml").write_text("".join(blocks("docs/retargeting.md", "toml") + lines))
    return ["tarsus retarget source.glb --to rig.glb --map map.toml -o mapped.glb"]


def copy_urdf_files():
    for urdf in (SHARED / "robots/urdf").glob("*.urdf"):
        shutil.copy(urdf, ".")


def retargeting_robots(mannequin):
    copy_urdf_files()
    if SHARED.exists():
        Path("meshes").symlink_to(SHARED / "robots/g1/meshes")
        shutil.copyfile(SHARED / "robots/g1/g1_29dof_rev_1_0.urdf", "g1.urdf")
        shutil.copyfile(SHARED / "corpus/bvh/accad_B03_Walk1.bvh", "dance.bvh")
        shutil.copyfile(SHARED / "corpus/gltf/m2m_fox.glb", "fox.glb")


def robot_files(mannequin):
    copy_urdf_files()
    subprocess.run("tarsus robot export quadruped -o scene.xml", shell=True, check=True)


def robots(mannequin):
    copy_urdf_files()
    Path("one_leg.toml").write_text(block_with("docs/robots.md", "[body]"))
    hexapod = (ROOT / "examples/hexapod/hexapod.toml").read_text()
    Path("ambler.toml").write_text(hexapod + block_with("docs/robots.md", "[gait.amble]"))
    Path("tour.jsonl").write_text(*blocks("docs/robots.md", "json"))
    return [
        "tarsus robot inspect one_leg.toml",
        "tarsus robot walk ambler.toml --gait amble --commands tour.jsonl --seconds 15 -o tour.csv",
    ]


def moves(mannequin):
    for name, text in zip(("wave", "swagger"), blocks("docs/moves.md", "toml"), strict=True):
        Path(f"{name}.toml").write_text(text)
    return []


def collision(mannequin):
    shapes, pairs = blocks("docs/collision.md", "toml")
    hexapod = (ROOT / "examples/hexapod/hexapod.toml").read_text()
    radii, tables = shapes.removeprefix("[defaults]\n").split("\n", 1)
    hexapod = hexapod.replace("[defaults]", f"[defaults]\n{radii}")
    Path("solid.toml").write_text(hexapod + tables + pairs)
    return ["tarsus robot walk solid.toml --seconds 2"]


def servos(mannequin):
    subprocess.run("tarsus robot init hexapod -o mine.toml", shell=True, check=True)
    others = [
        f'[[servo]]\njoint = "{joint}"\nchannel = {channel}\n'
        'points = [[600, "-90deg"], [2400, "90deg"]]\nlimits = ["-60deg", "60deg"]\n'
        for channel, joint in enumerate(tarsus.Robot.open("mine.toml").joints)
    ]
    Path("own.toml").write_text("".join(blocks("docs/servos.md", "toml") + others[1:]))
    return ["tarsus robot calibrate mine.toml --calibration own.toml"]
