"""Whole trees of files, on local processes or on a Dask cluster.

Each function reads every BVH, glTF, GLB, VRM, VRMA, FBX and COLLADA file in and below `source`, and
with `smpl=` every AMASS file. It writes one output at the same place below `output`. A bad file
gets a row with its error and stops nothing. Run it again and it does only what is missing, has
failed or has changed. It replaces only its own outputs, which are the same bytes however the work
was shared out.
"""

import os
from typing import Any, Literal

from numpy.typing import ArrayLike

from .. import _core, smpl
from .._arguments import Path, names, positive
from .._declared import CompressOptions, EditOptions, RetargetOptions, RobotOptions, SaveOptions
from .._record import plain
from .._robot import Robot
from ._jobs import Arrays, Retarget, RetargetRobot, Smpl, Write
from ._journal import Results, Row
from ._run import Options, run

__all__ = ["Options", "Results", "Row", "arrays", "compress", "convert", "retarget", "to_smpl"]

_Ending = Literal["glb", "gltf", "bvh"]


def _one_of(name: str, value: str, *allowed: str) -> str:
    if value not in allowed:
        raise ValueError(f"{name} must be one of {', '.join(map(repr, allowed))}, not {value!r}")
    return value


def _take(options: dict[str, Any], kind: type) -> dict[str, Any]:
    """Moves the options of one table out of the rest, and checks them before any file is read."""
    taken: dict[str, Any] = plain(
        {name: options.pop(name) for name in list(options) if name in kind.__annotations__}
    )
    _core.check_options(kind.__name__, taken)
    return taken


def compress(source: Path, output: Path, **options: Any) -> Results:
    """A .tarsus file for each. Takes `Options`, and those of `Scene.compress`.

    A loosened bound is in its row's `notes`.
    """
    job = Write(".tarsus", {}, _take(options, CompressOptions))
    return run(job, source, output, **options)


def convert(source: Path, output: Path, *, to: _Ending = "glb", **options: Any) -> Results:
    """A file of another format for each. Takes `Options`, and those of `Scene.edit` and `save`.

    A BVH holds the first clip. Here the end of a trim is `end`.
    """
    ending = "." + _one_of("to", to, "glb", "gltf", "bvh")
    mirror = options.pop("mirror", False)
    edits = _take(options, EditOptions)
    # Mirroring and facing need y up, so the output's own axes come after them.
    last = {name: edits.pop(name) for name in ("out_up", "flip") if name in edits}
    job = Write(ending, last, _take(options, SaveOptions))
    return run(job, source, output, edits, mirror=mirror, **options)


def _chosen_clips(options: dict[str, Any]) -> dict[str, Any]:
    """For a job that gives each clip an output of its own."""
    chosen = [options.pop(key, None) or [] for key in ("clips", "clip")]
    return {"clips": [name for some in chosen for name in names(some)]}


def _onto_robot(
    source: Path, output: Path, rig: Path | Robot, to: str, options: dict[str, Any]
) -> Results:
    ending = "." + _one_of("to", to, "npz", "csv", "glb", "gltf", "tarsus")
    if options.get("csv") == "trainer" and to != "csv":
        raise ValueError("csv='trainer' needs to='csv'")
    own = {name: options.pop(name) for name in RobotOptions.__annotations__ if name in options}
    name, given = (rig._source, rig._options) if isinstance(rig, Robot) else (os.fspath(rig), {})
    edits = _chosen_clips(options)
    solving = plain({key: options.pop(key) for key in ("slow", "csv") if key in options})
    solving |= _take(options, RetargetOptions)
    solving |= _take(options, CompressOptions if to == "tarsus" else SaveOptions)
    job = RetargetRobot.onto(name, given | plain(own), ending, solving)
    return run(job, source, output, edits, **options)


def retarget(
    source: Path,
    output: Path,
    *,
    rig: Path | Robot,
    to: _Ending | Literal["tarsus", "npz", "csv"] | None = None,
    meshes: bool = False,
    **options: Any,
) -> Results:
    """Each one's clips on the character of the file `rig`, by default as a .glb; or on a robot.

    Takes `Options`, those of `Scene.retarget`, and those of `Scene.save` or `compress`.

    A robot is a `Robot`, or what `Robot.open` takes, with its options. Each clip is verified, gets
    an output of its own, by default a trainer's .npz, and has its report in `Results.reports`.
    `to="csv"` with `csv="trainer"` gives a trainer's CSV.
    """
    if isinstance(rig, Robot) or _core.names_robot(os.fspath(rig)):
        return _onto_robot(source, output, rig, to or "npz", {"meshes": meshes, **options})
    ending = "." + _one_of("to", to or "glb", "glb", "gltf", "bvh", "tarsus")
    moving = _take(options, RetargetOptions)
    writing = _take(options, CompressOptions if to == "tarsus" else SaveOptions)
    job = Retarget.onto(rig, moving, Write(ending, {}, {"meshes": meshes, **writing}))
    return run(job, source, output, **options)


def to_smpl(
    source: Path,
    output: Path,
    *,
    rest: smpl.Rest,
    betas: ArrayLike | None = None,
    gender: str = "neutral",
    **options: Any,
) -> Results:
    """An .npz like AMASS's for each clip, as by `tarsus.smpl.save`.

    Takes `Options`, and those of `Scene.retarget`.
    """
    joints = plain(smpl._rest_joints(rest, betas, gender))
    edits = _chosen_clips(options)
    job = Smpl(".npz", joints, plain(betas), gender, _take(options, RetargetOptions))
    return run(job, source, output, edits, **options)


def arrays(
    source: Path,
    output: Path,
    *,
    rate: float = 30,
    rotations: Literal["quaternion", "6d"] = "quaternion",
    canonical: bool | Literal["per-frame"] = False,
    **options: Any,
) -> Results:
    """An .npz of training arrays for each; docs/python.md lists them. Takes `Options`.

    With `canonical="per-frame"`, each frame's place and heading go into a `trajectory` instead.
    """
    is_6d = _one_of("rotations", rotations, "quaternion", "6d") == "6d"
    job = Arrays(".npz", positive("rate", rate), is_6d, canonical == "per-frame")
    return run(
        job, source, output, canonical=True if canonical == "per-frame" else canonical, **options
    )
