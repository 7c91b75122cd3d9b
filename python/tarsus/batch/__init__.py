"""Whole trees of files, on local processes or on a Dask cluster.

Each function reads every BVH, glTF, GLB, FBX and COLLADA file in and below `source`, and writes one
output at the same place below `output`. A bad file gets a row with its error and stops nothing.
Run it again and it does only what is missing, has failed or has changed. The outputs are the same
bytes however the work was shared out.
"""

from typing import Literal, Unpack

from .._arguments import Length, Path, maybe_metres, positive
from .._motion import Scene
from ._jobs import Arrays, Compress, Convert, Retarget
from ._journal import Results, Row
from ._run import Options, run

__all__ = ["Options", "Results", "Row", "arrays", "compress", "convert", "retarget"]

_Ending = Literal["glb", "gltf", "bvh"]


def _one_of(name: str, value: str, *allowed: str) -> str:
    if value not in allowed:
        raise ValueError(f"{name} must be one of {', '.join(map(repr, allowed))}, not {value!r}")
    return value


def compress(
    source: Path,
    output: Path,
    *,
    error: Length | None = None,
    meshes: bool = True,
    **options: Unpack[Options],
) -> Results:
    """A .tarsus file for each, as `Scene.compress` makes it. A loosened bound is in its `notes`."""
    job = Compress(".tarsus", maybe_metres("error", error), meshes)
    return run(job, source, output, **options)


def convert(
    source: Path, output: Path, *, to: _Ending = "glb", **options: Unpack[Options]
) -> Results:
    """A file of another format for each. A BVH holds the first clip."""
    return run(Convert("." + _one_of("to", to, "glb", "gltf", "bvh")), source, output, **options)


def retarget(
    source: Path,
    output: Path,
    *,
    rig: Path,
    to: _Ending | Literal["tarsus"] = "glb",
    meshes: bool = False,
    **options: Unpack[Options],
) -> Results:
    """Each one's clips on the rig of the file `rig`."""
    ending = "." + _one_of("to", to, "glb", "gltf", "bvh", "tarsus")
    return run(Retarget.onto(Scene.open(rig), ending, meshes), source, output, **options)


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
