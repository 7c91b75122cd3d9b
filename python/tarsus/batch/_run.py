"""One run over a tree: find its files, settle their unit, do each, and keep the books."""

import hashlib
import itertools
import math
import os
import pathlib
import posixpath
import statistics
import sys
import time
import unicodedata
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import ExitStack, closing
from dataclasses import dataclass
from typing import Any, NamedTuple, TypedDict

from .._arguments import Length, Path, maybe_metres
from .._core import why_not_read
from .._errors import TarsusError
from .._motion import Scene
from ._flags import flags_of, frames_of_t_pose, is_usual, size_of
from ._inputs import digest_of, version_of_tarsus, watching
from ._jobs import Job
from ._journal import TABLE, Journal, Made, Results, Row, draft_of, remove_drafts
from ._spread import spread

_ENDINGS = (".bvh", ".gltf", ".glb", ".vrm", ".vrma", ".fbx", ".dae")
_FILES_SURVEYED = 33


class Options(TypedDict, total=False):
    """What every function of this package takes."""

    #: Of all BVH files. By default the one that is guessed most often for a sample of them;
    #: a file that only its own guess gives the size of the others then keeps that.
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


def _find_files(root: pathlib.Path, skipped: pathlib.Path) -> Iterator[str]:
    def fail(error: OSError) -> None:
        raise TarsusError(f"{error.filename}: {error.strerror}", "io")

    for folder, inner, names in os.walk(root, onerror=fail):
        inner[:] = [
            name for name in inner if name[0] != "." and pathlib.Path(folder, name) != skipped
        ]
        for name in names:
            if name[0] != ".":
                yield pathlib.Path(folder, name).relative_to(root).as_posix()


def _name_outputs(sources: list[str], ending: str) -> Iterator[_File]:
    """No two are alike, even to a disk that ignores case."""

    def key(name: str) -> str:
        return unicodedata.normalize("NFC", name).casefold()

    stems = Counter(key(posixpath.splitext(source)[0]) for source in sources)
    taken = {key(str(up)) for source in sources for up in pathlib.PurePosixPath(source).parents}
    for source in sources:
        stem = posixpath.splitext(source)[0]
        # walk.bvh and walk.fbx must not both become walk.glb.
        base = stem if stems[key(stem)] == 1 else source
        names = (f"{base}_{i}{ending}" if i > 1 else base + ending for i in itertools.count(1))
        output = next(name for name in names if key(name) not in taken)
        taken.add(key(output))
        yield _File(source, output)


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
    is_unit_guessed: bool
    drop_t_pose: bool

    def __call__(self, file: _File) -> Made:
        path = self.output / file.output
        draft = draft_of(path)
        try:
            row, inputs = watching(lambda: self._write(file, draft), self.source)
            inputs = {name: status for name, status in inputs.items() if draft.name not in name}
            return Made(row, inputs, digest_of(draft))
        except (TarsusError, OSError, MemoryError, TypeError) as error:
            message = str(error).replace(str(draft), str(path))
            return Made(Row(*file, error=message or type(error).__name__), {})

    def _open(self, path: pathlib.Path) -> Scene:
        if not _is_bvh(path.name):
            return Scene.open(path)
        scene = Scene.open(path, unit=self.unit)
        if not self.is_unit_guessed or is_usual(size_of(scene), self.usual_size):
            return scene
        # Its unit plainly differs if its own guess gives it the size of the others.
        alone = Scene.open(path)
        return alone if is_usual(size_of(alone), self.usual_size) else scene

    def _write(self, file: _File, draft: pathlib.Path) -> Row:
        scene = self._open(self.source / file.source)
        notes = [note.removeprefix(f"{self.source / file.source}: ") for note in scene.notes]
        flags = flags_of(scene, self.usual_size)
        if self.drop_t_pose and len(scene.clips) == 1 and "t-pose" in flags:
            clip = scene.clip()
            scene = scene.edit(start=clip.frame_times[frames_of_t_pose(clip, size_of(scene))])
        draft.parent.mkdir(parents=True, exist_ok=True)
        notes += [note.removeprefix(f"{draft}: ") for note in self.job.write(scene, str(draft))]
        seconds = round(sum(clip.duration for clip in scene.clips), 6)
        return Row(*file, "", len(scene.clips), seconds, draft.stat().st_size, flags, tuple(notes))

    def stamp(self) -> str:
        """Changes with the settings, and with Tarsus."""
        # Coarsely, so that one more file in the set does not void all the others.
        size = round(3 * math.log2(self.usual_size)) if self.usual_size > 0 else None
        settings = self.job, self.unit, size, self.is_unit_guessed, self.drop_t_pose
        return hashlib.sha256(repr((version_of_tarsus(), settings)).encode()).hexdigest()[:16]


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
    names = sorted(_find_files(root, folder))
    files = list(_name_outputs([n for n in names if n.lower().endswith(_ENDINGS)], job.ending))
    unread = [
        Row(n, "", why) for n in names if (why := why_not_read(n.encode(errors="replace").decode()))
    ]
    if not files and not unread:
        raise TarsusError(f"{root}: no file in or below it ends in {', '.join(_ENDINGS)}", "io")
    folder.mkdir(parents=True, exist_ok=True)
    usual = _survey(root, files, maybe_metres("unit", unit))
    worker = _Worker(job, root, folder, *usual, unit is None, drop_t_pose)
    stamp = worker.stamp()
    tell = _TerminalLine() if progress is True else progress or (lambda done, total: None)

    with ExitStack() as stack:
        stack.callback(remove_drafts, [folder / TABLE, *(folder / file.output for file in files)])
        journal = stack.enter_context(closing(Journal(folder)))
        journal.check_table()
        rows = {file: row for file in files if (row := journal.find(*file, stamp, root))}
        resumed = len(rows)
        tell(resumed, len(files))
        results = spread(worker, [file for file in files if file not in rows], workers, client)
        for file, result in stack.enter_context(closing(results)):
            if isinstance(result, Made):
                rows[file] = journal.accept(stamp, result)
            else:
                rows[file] = Row(*file, f"its worker died: {result!r}")
            tell(len(rows), len(files))
        ordered = tuple(sorted([*rows.values(), *unread]))
        journal.write_table(ordered)
    return Results(ordered, worker.unit, resumed)
