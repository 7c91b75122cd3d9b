"""The program's jobs, from files to files. Each returns what `--json` prints."""

from collections.abc import Callable, Iterable
from typing import Unpack

from . import _core
from ._arguments import Path, Progress
from ._declared import (
    CompressJob,
    CompressReport,
    ConvertJob,
    ConvertReport,
    PackJob,
    PackReport,
    PlayJob,
    PlayReport,
    RetargetJob,
    RetargetReport,
    WalkJob,
    WalkReport,
)
from ._record import Guard, plain, takes

_Table = dict[str, object]


def _run(
    job: Callable[[_Table, Progress], _Table], options: _Table, on_progress: Progress = None
) -> _Table:
    with Guard() as guard:
        return job(plain(options), guard.around(on_progress))


@takes(CompressJob)
def compress(
    inputs: Path | Iterable[Path], *, on_progress: Progress = None, **options: Unpack[CompressJob]
) -> CompressReport:
    """As `tarsus compress`. `on_progress` is told the fraction that is done, on any thread."""
    return CompressReport._of(_run(_core.run_compress, {"inputs": inputs, **options}, on_progress))


@takes(ConvertJob)
def convert(inputs: Path | Iterable[Path], **options: Unpack[ConvertJob]) -> ConvertReport:
    """As `tarsus convert`."""
    return ConvertReport._of(_run(_core.run_convert, {"inputs": inputs, **options}))


@takes(PackJob)
def pack(
    inputs: Path | Iterable[Path], *, on_progress: Progress = None, **options: Unpack[PackJob]
) -> PackReport:
    """As `tarsus pack`."""
    return PackReport._of(_run(_core.run_pack, {"inputs": inputs, **options}, on_progress))


@takes(RetargetJob)
def retarget(
    input: Path, *, on_progress: Progress = None, **options: Unpack[RetargetJob]
) -> RetargetReport:
    """As `tarsus retarget`."""
    return RetargetReport._of(_run(_core.run_retarget, {"input": input, **options}, on_progress))


@takes(WalkJob)
def walk(robot: Path, **options: Unpack[WalkJob]) -> WalkReport:
    """As `tarsus robot walk`."""
    return WalkReport._of(_run(_core.run_walk, {"robot": robot, **options}))


@takes(PlayJob)
def play(archive: Path, **options: Unpack[PlayJob]) -> PlayReport:
    """As `tarsus play`."""
    return PlayReport._of(_run(_core.run_play, {"archive": archive, **options}))
