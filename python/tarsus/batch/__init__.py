"""Whole trees of files, on local processes or on a Dask cluster.

Each function reads every BVH, glTF, GLB, VRM, VRMA, FBX and COLLADA file in and below `source`, and
writes one output at the same place below `output`. A bad file gets a row with its error and stops
nothing. Run it again and it does only what is missing, has failed or has changed. It replaces only
its own outputs, which are the same bytes however the work was shared out.
"""

from typing import Any, Literal, Unpack

from .. import _core
from .._arguments import Path, positive
from .._declared import CompressOptions, EditOptions, RetargetOptions, SaveOptions
from .._record import plain
from ._jobs import Arrays, Retarget, Write
from ._journal import Results, Row
from ._run import Options, run

__all__ = ["Options", "Results", "Row", "arrays", "compress", "convert", "retarget"]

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
    job = Write(ending, _take(options, EditOptions), _take(options, SaveOptions))
    return run(job, source, output, **options)


def retarget(
    source: Path,
    output: Path,
    *,
    rig: Path,
    to: _Ending | Literal["tarsus"] = "glb",
    meshes: bool = False,
    **options: Any,
) -> Results:
    """Each one's clips on the rig of the file `rig`.

    Takes `Options`, those of `Scene.retarget`, and those of `Scene.save` or `compress`.
    """
    if str(rig).lower().endswith((".urdf", ".xacro", ".xml", ".mjcf", ".toml")):
        raise ValueError(f"{rig} is a robot, whose hinges only tarsus.retarget keeps to")
    ending = "." + _one_of("to", to, "glb", "gltf", "bvh", "tarsus")
    moving = _take(options, RetargetOptions)
    writing = _take(options, CompressOptions if to == "tarsus" else SaveOptions)
    job = Retarget.onto(rig, moving, Write(ending, {}, {"meshes": meshes, **writing}))
    return run(job, source, output, **options)


def arrays(
    source: Path,
    output: Path,
    *,
    rate: float = 30,
    rotations: Literal["quaternion", "6d"] = "quaternion",
    **options: Unpack[Options],
) -> Results:
    """An .npz of training arrays for each; docs/python.md lists them."""
    is_6d = _one_of("rotations", rotations, "quaternion", "6d") == "6d"
    return run(Arrays(".npz", positive("rate", rate), is_6d), source, output, **options)
