"""One run over a tree: find its files, settle their unit, do each, and keep the books."""

import hashlib
import itertools
import math
import os
import pathlib
import posixpath
import re
import statistics
import sys
import time
import unicodedata
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import ExitStack, closing
from dataclasses import dataclass
from typing import Any, Literal, NamedTuple, TypedDict

from .._arguments import Length, Path, maybe_metres
from .._core import why_not_read
from .._declared import RobotClip
from .._errors import TarsusError
from .._motion import Scene
from .._record import plain
from .._t_pose import frames_of_t_pose, size_of
from ..smpl import Rest
from ._flags import flags_of, is_usual
from ._inputs import digest_of, version_of_tarsus, watching
from ._jobs import Job
from ._journal import TABLE, Journal, Made, Results, Row, draft_of, remove_drafts
from ._spread import spread
from ._steps import Steps

_FILES_SURVEYED = 33


class Options(TypedDict, total=False):
    """What every function of this package takes."""

    #: Of all BVH files. By default the one that is guessed most often for a sample of them;
    #: a file that only its own guess gives the size of the others then keeps that.
    unit: Length | None
    #: Whether a clip that is flagged "t-pose" loses those frames.
    drop_t_pose: bool
    #: Whether left and right are swapped. "both" writes each output and a NAME_mirrored beside it.
    mirror: bool | Literal["both"]
    #: Whether each clip starts above the origin and faces +z, as by `Scene.canonical`.
    canonical: bool
    #: The `rest` of `tarsus.smpl.load`. With it, .npz files are read as AMASS's are.
    smpl: Rest | None
    #: Local processes: by default one for each core. With 1, all runs in this process.
    workers: int | None
    #: A `distributed.Client` to use instead. Its workers must see both folders at the same paths.
    client: Any
    #: Told how many are done, and of how many. By default a line on a terminal; False for none.
    progress: Callable[[int, int], object] | bool


class _File(NamedTuple):
    source: str
    output: str = ""
    #: The only one to take, if each has an output of its own.
    clip: str | None = None
    is_mirrored: bool = False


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


def _name_outputs(files: list[_File], ending: str) -> Iterator[_File]:
    """No two are alike, even to a disk that ignores case."""
    sources = {file.source for file in files}

    def key(name: str) -> str:
        return unicodedata.normalize("NFC", name).casefold()

    stems = Counter(key(posixpath.splitext(source)[0]) for source in sources)
    taken = {key(str(up)) for source in sources for up in pathlib.PurePosixPath(source).parents}
    # A source that is itself named as a clip or a mirror image would be keeps its own name.
    for file in sorted(files, key=lambda file: (file.is_mirrored, file.clip is not None)):
        source = file.source
        stem = posixpath.splitext(source)[0]
        # walk.bvh and walk.fbx must not both become walk.glb.
        base = stem if stems[key(stem)] == 1 else source
        if file.clip is not None:
            base += "_" + re.sub(r"[^\w-]+", "_", file.clip)[:50]
        base += "_mirrored" * file.is_mirrored
        names = (f"{base}_{i}{ending}" if i > 1 else base + ending for i in itertools.count(1))
        output = next(name for name in names if key(name) not in taken)
        taken.add(key(output))
        yield file._replace(output=output)


def _is_bvh(path: str) -> bool:
    return path.lower().endswith(".bvh")


def _survey(
    root: pathlib.Path, sources: list[str], unit: float | None, steps: Steps
) -> tuple[float | None, float]:
    """The set's unit and its rigs' usual size, from files that are spread evenly through it."""

    def readable(some: list[str], unit: float | None) -> Iterator[Scene]:
        for source in some[:: len(some) // _FILES_SURVEYED + 1]:
            try:
                yield steps.open(root / source, unit)
            except TarsusError:
                continue  # Its own row will say why.

    if unit is None:
        guesses = [scene.unit for scene in readable(list(filter(_is_bvh, sources)), None)]
        unit = statistics.mode(guesses) if guesses else None
    sizes = [size_of(scene) for scene in readable(sources, unit)]
    return unit, statistics.median_low(sizes) if sizes else 0


@dataclass(frozen=True)
class _Worker:
    job: Job
    steps: Steps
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
            (row, report), inputs = watching(lambda: self._write(file, draft), self.source)
            inputs = {name: status for name, status in inputs.items() if draft.name not in name}
            return Made(row, inputs, digest_of(draft), plain(report))
        except (TarsusError, OSError, MemoryError, TypeError) as error:
            message = str(error).replace(str(draft), str(path))
            return Made(Row(*file[:2], error=message or type(error).__name__), {})

    def _open(self, path: pathlib.Path) -> Scene:
        if not _is_bvh(path.name):
            return self.steps.open(path)
        scene = Scene.open(path, unit=self.unit)
        if not self.is_unit_guessed or is_usual(size_of(scene), self.usual_size):
            return scene
        # Its unit plainly differs if its own guess gives it the size of the others.
        alone = Scene.open(path)
        return alone if is_usual(size_of(alone), self.usual_size) else scene

    def _write(self, file: _File, draft: pathlib.Path) -> tuple[Row, RobotClip | None]:
        scene = self._open(self.source / file.source)
        if file.clip is not None:
            scene = scene.edit(clips=[file.clip])
        notes = [note.removeprefix(f"{self.source / file.source}: ") for note in scene.notes]
        flags = flags_of(scene, self.usual_size)
        if self.drop_t_pose and len(scene.clips) == 1 and "t-pose" in flags:
            clip = scene.clip()
            scene = scene.edit(start=clip.frame_times[frames_of_t_pose(clip, size_of(scene))])
        draft.parent.mkdir(parents=True, exist_ok=True)
        changed = self.steps.apply(scene, file.is_mirrored)
        written = self.job.write(changed, str(draft))
        notes += changed.notes[len(scene.notes) :]
        notes += [note.removeprefix(f"{draft}: ") for note in written.notes]
        seconds = round(sum(clip.duration for clip in scene.clips), 6)
        size = draft.stat().st_size
        row = Row(*file[:2], "", len(scene.clips), seconds, size, flags, tuple(notes))
        return row, written.report

    def stamp(self, file: _File) -> str:
        """Changes with the settings, and with Tarsus."""
        # Coarsely, so that one more file in the set does not void all the others.
        size = round(3 * math.log2(self.usual_size)) if self.usual_size > 0 else None
        settings = (
            self.job,
            self.steps,
            file[2:],
            self.unit,
            size,
            self.is_unit_guessed,
            self.drop_t_pose,
        )
        return hashlib.sha256(repr((version_of_tarsus(), settings)).encode()).hexdigest()[:16]


def _clip_names(path: pathlib.Path) -> list[str]:
    try:
        return [clip.name for clip in Scene.open(path).clips]
    except (TarsusError, MemoryError, TypeError):
        return []  # Its own row will say why.


def _split(
    root: pathlib.Path, sources: list[str], wanted: list[str], workers: int | None, client: Any
) -> Iterator[_File]:
    """One for each `wanted` clip; by default, for each clip of a source that has several."""
    paths = [root / name for name in sources if not name.lower().endswith((".bvh", ".npz"))]
    known = dict(spread(_clip_names, paths, workers, client)) if paths and not wanted else {}
    for source in sources:
        found = known.get(root / source)
        clips = found if isinstance(found, list) and len(found) > 1 else wanted
        yield from [_File(source, clip=clip) for clip in clips] or [_File(source)]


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
    edits: dict[str, Any] | None = None,
    /,
    *,
    unit: Length | None = None,
    drop_t_pose: bool = False,
    mirror: bool | Literal["both"] | None = False,
    canonical: bool = False,
    smpl: Rest | None = None,
    workers: int | None = None,
    client: Any = None,
    progress: Callable[[int, int], object] | bool = True,
) -> Results:
    """`edits` come before the other steps. If the job splits, their `clips` choose among files."""
    root, folder = pathlib.Path(source).resolve(), pathlib.Path(output).resolve()
    if root.is_relative_to(folder):
        raise ValueError(
            f"{folder} holds the sources, which it might replace. Write to another folder."
        )
    if mirror not in (None, False, True, "both"):
        raise ValueError(f"mirror must be True, False or 'both', not {mirror!r}")
    if canonical not in (False, True):
        raise ValueError(
            f"canonical must be True or False, not {canonical!r}; only arrays take 'per-frame'"
        )
    edits = dict(edits or {})
    wanted = edits.pop("clips", []) if job.splits else []
    steps = Steps.of(edits, canonical, smpl)
    names = sorted(name for name in _find_files(root, folder) if not steps.ignores(name))
    sources = [name for name in names if name.lower().endswith(steps.endings)]
    unread = [
        Row(name, "", why)
        for name in set(names).difference(sources)
        if (why := why_not_read(name.encode(errors="replace").decode()))
    ]
    if not sources and not unread:
        endings = ", ".join(steps.endings)
        raise TarsusError(f"{root}: no file in or below it ends in {endings}", "io")
    folder.mkdir(parents=True, exist_ok=True)
    takes = _split(root, sources, wanted, workers, client) if job.splits else map(_File, sources)
    sides = (False, True) if mirror == "both" else (False,)
    takes = (take._replace(is_mirrored=side) for take in takes for side in sides)
    files = list(_name_outputs(list(takes), job.ending))
    if mirror != "both" and mirror:
        files = [file._replace(is_mirrored=True) for file in files]
    usual = _survey(root, sources, maybe_metres("unit", unit), steps)
    worker = _Worker(job, steps, root, folder, *usual, unit is None, drop_t_pose)
    tell = _TerminalLine() if progress is True else progress or (lambda done, total: None)

    with ExitStack() as stack:
        stack.callback(remove_drafts, [folder / TABLE, *(folder / file.output for file in files)])
        journal = stack.enter_context(closing(Journal(folder)))
        journal.check_table()
        done = {
            file: made
            for file in files
            if (made := journal.find(file.source, file.output, worker.stamp(file), root))
        }
        resumed = len(done)
        tell(resumed, len(files))
        results = spread(worker, [file for file in files if file not in done], workers, client)
        for file, result in stack.enter_context(closing(results)):
            if isinstance(result, Made):
                done[file] = result._replace(row=journal.accept(worker.stamp(file), result))
            else:
                done[file] = Made(Row(*file[:2], f"its worker died: {result!r}"), {})
            tell(len(done), len(files))
        rows = tuple(sorted([*(made.row for made in done.values()), *unread]))
        reports = {
            row.output: RobotClip._of(report)
            for row, *_, report in sorted(done.values(), key=lambda made: made.row)
            if report and not row.error
        }
        journal.write_table(rows, reports)
    return Results(rows, worker.unit, resumed, reports)
