#!/usr/bin/env python3
"""limits.py PROGRAM: what refusals cost, and how time and memory grow with the input.

Writes its own files into a temporary folder. Time is CPU time; memory is the peak resident size,
which starts at this script's own.
"""

import json
import math
import os
import struct
import subprocess
import sys
import tempfile
from pathlib import Path


def measure(label: str, *arguments: str, expect: int = 0) -> None:
    """Runs the program and prints what it took, with the start of its first error."""
    with tempfile.TemporaryFile("w+") as errors:
        child = subprocess.Popen([PROGRAM, *arguments], stdout=subprocess.DEVNULL, stderr=errors)
        _, status, usage = os.wait4(child.pid, 0)
        errors.seek(0)
        message = next((line.strip() for line in errors if line.startswith("error")), "")
    if os.waitstatus_to_exitcode(status) != expect:
        sys.exit(f"{label}: the exit code is not {expect}. {message}")
    seconds = usage.ru_utime + usage.ru_stime
    print(f"{label:42} {seconds:7.2f} s {usage.ru_maxrss / 1024:6.0f} MB  {message[:110]}")


def write_bvh(path: str, joints: int, frames: int, declared: int | None = None) -> str:
    """Limbs of five joints on one root, each swinging at its own pace."""
    with open(path, "w") as file:
        file.write("HIERARCHY\nROOT hips {\nOFFSET 0 0 0\nCHANNELS 0\n")
        for joint in range(joints):
            file.write(
                f"JOINT j{joint} {{\nOFFSET 0 -20 0\nCHANNELS 3 Zrotation Xrotation Yrotation\n"
            )
            file.write("}\n" * 5 if joint % 5 == 4 else "")
        file.write(f"}}\nMOTION\nFrames: {declared or frames}\nFrame Time: 0.025\n")
        for frame in range(frames):
            angles = (30 * math.sin(frame / (9 + column % 17)) for column in range(3 * joints))
            file.write(" ".join(f"{angle:.4f}" for angle in angles) + "\n")
    return path


def write_gltf(path: str, keys: int, clips: int) -> str:
    """Clips that all share accessors with no data behind them."""
    sampler = {"input": 0, "output": 1}
    channel = {"sampler": 0, "target": {"node": 0, "path": "scale"}}
    content = {
        "asset": {"version": "2.0"},
        "nodes": [{}],
        "accessors": [
            {"type": t, "componentType": 5126, "count": keys} for t in ("SCALAR", "VEC3")
        ],
        "animations": [{"samplers": [sampler], "channels": [channel]}] * clips,
    }
    Path(path).write_text(json.dumps(content))
    return path


def refusals() -> None:
    Path("a.ozz").write_bytes(b"\1ozz-skeleton\0" + struct.pack("<II", 2, 2**32 - 1))
    Path("a.dae").write_text(
        '<COLLADA version="1.4.1"><library_geometries><geometry id="g"><mesh><source id="s">'
        '<float_array id="a" count="2000000000">0</float_array>'
        "</source></mesh></geometry></library_geometries></COLLADA>"
    )
    Path("a.fbx").write_text(
        "; FBX 7.4.0 project file\nFBXHeaderExtension: {\nFBXVersion: 7400\n}\nObjects: {\n"
        'Model: 1, "Model::m", "Mesh" {\n}\n'
        'Geometry: 2, "Geometry::g", "Mesh" {\nVertices: *2000000001 {\na: 0\n}\n'
        "PolygonVertexIndex: *2000000001 {\na: 0\n}\n}\n}\n"
        'Connections: {\nC: "OO",1,0\nC: "OO",2,1\n}\n'
    )
    one_channel = "HIERARCHY ROOT a { OFFSET 0 0 0 CHANNELS 1 Xrotation }\nMOTION\n"
    Path("rows.bvh").write_text(one_channel + "Frames: 1\nFrame Time: 1\n" + "1\n" * 5_000_000)
    with open("large.bvh", "wb") as file:
        file.truncate(2**31)
    for label, path in {
        "a file of 2 GiB": "large.bvh",
        "BVH of 100,000 joints": write_bvh("joints.bvh", 100_000, 1),
        "BVH declaring 4,000,000 frames": write_bvh("short.bvh", 8000, 1, 4_000_000),
        "BVH declaring 10^12 frames": write_bvh("frames.bvh", 30, 1, 10**12),
        "BVH of 5,000,000 rows": "rows.bvh",
        "glTF declaring 2 x 10^9 keys": write_gltf("keys.gltf", 2 * 10**9, 1),
        "glTF of 100 clips sharing 10^6 keys": write_gltf("shared.gltf", 10**6, 100),
        "ozz declaring 4 x 10^9 joints": "a.ozz",
        "COLLADA declaring 2 x 10^9 numbers": "a.dae",
        "FBX declaring 2 x 10^9 numbers": "a.fbx",
    }.items():
        measure(label, "inspect", path, expect=1)


def growth() -> None:
    for joints, frames in ((30, 3000), (30, 30_000), (300, 3000)):
        size = f"{joints} joints, {frames} frames"
        measure(f"{size}: BVH to GLB", "convert", write_bvh("a.bvh", joints, frames), "-o", "a.glb")
        measure(f"{size}: GLB to BVH", "convert", "a.glb", "-o", "b.bvh")
        measure(f"{size}: compress", "compress", "a.glb", "--effort", "fast", "-o", "a.tarsus")
    clip = Path(write_bvh("clip.bvh", 30, 60)).read_text()
    for count in (250, 2500):
        folder = Path(str(count))
        folder.mkdir()
        for number in range(count):
            (folder / f"{number}.bvh").write_text(clip)
        (folder / "bad.bvh").write_text(clip[:-100])
        options = ("--keep-going", "--effort", "fast", "-o", "all.tarsus")
        measure(
            f"{count} clips and a bad one: compress", "compress", str(folder), *options, expect=1
        )


if __name__ == "__main__":
    PROGRAM = str(Path(sys.argv[1]).resolve())
    with tempfile.TemporaryDirectory() as scratch:
        os.chdir(scratch)
        refusals()
        growth()
