"""One run over a tree: find its files, settle their unit, do each, and keep the books."""

import hashlib
import itertools
import os
import pathlib
import statistics
import sys
import time
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import closing
from dataclasses import dataclass
from typing import Any, NamedTuple, TypedDict

from .._arguments import Length, Path, maybe_metres
from .._core import __version__
from .._errors import TarsusError
from .._motion import Scene
from ._flags import flags_of, frames_of_t_pose, size_of
from ._jobs import Job
from ._journal import Journal, Results, Row, write_table
from ._spread import spread

_ENDINGS = (".bvh", ".gltf", ".glb", ".fbx", ".dae")
_FILES_SURVEYED = 33


class Options(TypedDict, total=False):
    """What every function of this package takes."""

    #: Of all BVH files. By default the one that is guessed most often for a sample of them.
    unit: Length | None
    #: Whether a clip that is flagged "t-pose" loses those frames.
    drop_t_pose: bool
    #: Local processes: by default one for each core. With 1, all runs in this process.
    workers: int | None
    #: A `distributed.Client` to use instead. Its workers must see both folders at the same paths.
    client: Any
    #: Told how many are done, and of how many. By default a line on a terminal; False for none.
    progress: Callable[[int, int], object] | bool


class _File(NamedTuple):
    source: str
    output: str


def _find_files(root: pathlib.Path, skipped: pathlib.Path, ending: str) -> Iterator[_File]:
    def fail(error: OSError) -> None:
        raise TarsusError(f"{error.filename}: {error.strerror}", "io")

    for folder, inner, names in os.walk(root, onerror=fail):
        inner[:] = [
            name for name in inner if name[0] != "." and pathlib.Path(folder, name) != skipped
        ]
        paths = [pathlib.Path(folder, name).relative_to(root) for name in names if name[0] != "."]
        paths = [path for path in paths if path.suffix.lower() in _ENDINGS]
        stems = Counter(path.stem.lower() for path in paths)
        for path in paths:
            # walk.bvh and walk.fbx must not both become walk.glb.
            name = path.stem if stems[path.stem.lower()] == 1 else path.name
            yield _File(path.as_posix(), path.with_name(name + ending).as_posix())


def _is_bvh(path: str) -> bool:
    return path.lower().endswith(".bvh")


def _survey(
    root: pathlib.Path, files: list[_File], unit: float | None
) -> tuple[float | None, float]:
    """The set's unit and its rigs' usual size, from files that are spread evenly through it."""

    def readable(some: list[_File], unit: float | None) -> Iterator[Scene]:
        for file in some[:: len(some) // _FILES_SURVEYED + 1]:
            try:
                yield Scene.open(root / file.source, unit=unit if _is_bvh(file.source) else None)
            except TarsusError:
                continue  # Its own row will say why.

    if unit is None:
        guesses = [scene.unit for scene in readable([f for f in files if _is_bvh(f.source)], None)]
        unit = statistics.mode(guesses) if guesses else None
    sizes = [size_of(scene) for scene in readable(files, unit)]
    return unit, statistics.median_low(sizes) if sizes else 0


@dataclass(frozen=True)
class _Worker:
    job: Job
    source: pathlib.Path
    output: pathlib.Path
    unit: float | None
    usual_size: float
    drop_t_pose: bool

    def __call__(self, file: _File) -> Row:
        try:
            return self._write(file)
        except (TarsusError, OSError, MemoryError, TypeError) as error:
            return Row(*file, error=str(error) or type(error).__name__)

    def _write(self, file: _File) -> Row:
        scene = Scene.open(
            self.source / file.source, unit=self.unit if _is_bvh(file.source) else None
        )
        flags = flags_of(scene, self.usual_size)
        if self.drop_t_pose and len(scene.clips) == 1 and "t-pose" in flags:
            clip = scene.clip()
            scene = scene.edit(start=clip.frame_times[frames_of_t_pose(clip, size_of(scene))])
        path = self.output / file.output
        path.parent.mkdir(parents=True, exist_ok=True)
        notes = tuple(note.removeprefix(f"{path}: ") for note in self.job.write(scene, str(path)))
        seconds = round(sum(clip.duration for clip in scene.clips), 6)
        return Row(*file, "", len(scene.clips), seconds, path.stat().st_size, flags, notes)

    def stamp(self, file: _File) -> str:
        """Changes if the file does, or anything that its output depends on."""
        try:
            status = (self.source / file.source).stat()
        except OSError:
            return ""
        facts = (
            __version__,
            self.job,
            self.unit,
            self.drop_t_pose,
            status.st_size,
            status.st_mtime_ns,
        )
        return hashlib.sha256(repr(facts).encode()).hexdigest()[:16]


def _remove_drafts(output: pathlib.Path) -> None:
    """Each writer that was killed has left its draft beside the output, under the next number."""
    for number in itertools.count():
        try:
            os.remove(f"{output}.part{number}")
        except OSError:
            return


class _TerminalLine:
    def __init__(self) -> None:
        self._shown = 0.0

    def __call__(self, done: int, total: int) -> None:
        if sys.stderr.isatty() and (done == total or time.monotonic() > self._shown + 0.1):
            self._shown = time.monotonic()
            print(
                f"\r{done:,} of {total:,} files",
                end="\n" * (done == total),
                file=sys.stderr,
                flush=True,
            )


def run(
    job: Job,
    source: Path,
    output: Path,
    *,
    unit: Length | None = None,
    drop_t_pose: bool = False,
    workers: int | None = None,
    client: Any = None,
    progress: Callable[[int, int], object] | bool = True,
) -> Results:
    root, folder = pathlib.Path(source).resolve(), pathlib.Path(output).resolve()
    if root.is_relative_to(folder):
        raise ValueError(
            f"{folder} holds the sources, which it might replace. Write to another folder."
        )
    files = sorted(_find_files(root, folder, job.ending))
    if not files:
        raise TarsusError(f"{root}: no file in or below it ends in {', '.join(_ENDINGS)}", "io")
    folder.mkdir(parents=True, exist_ok=True)
    worker = _Worker(
        job, root, folder, *_survey(root, files, maybe_metres("unit", unit)), drop_t_pose
    )
    tell = _TerminalLine() if progress is True else progress or (lambda done, total: None)

    with closing(Journal(folder)) as journal:
        stamps = {file: worker.stamp(file) for file in files}
        rows = {file: row for file in files if (row := journal.find(*file, stamps[file]))}
        resumed = len(rows)
        tell(resumed, len(files))
        with closing(
            spread(worker, [f for f in files if f not in rows], workers, client)
        ) as results:
            for file, result in results:
                rows[file] = (
                    result
                    if isinstance(result, Row)
                    else Row(*file, f"its worker died: {result!r}")
                )
                _remove_drafts(folder / file.output)
                journal.add(stamps[file], rows[file])
                tell(len(rows), len(files))
    ordered = tuple(rows[file] for file in files)
    write_table(folder / "results.csv", ordered)
    _remove_drafts(folder / "results.csv")
    return Results(ordered, worker.unit, resumed)
