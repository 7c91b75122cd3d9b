"""What became of each file: a journal to resume from, and a table for people."""

import csv
import hashlib
import io
import json
import os
import pathlib
import shutil
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from .. import _core
from .._declared import RobotClip
from .._errors import TarsusError
from ._inputs import Inputs, are_unchanged, digest_of, status_of

TABLE = "results.csv"
_DRAFT = ".tarsus-draft-"


class Row(NamedTuple):
    """What became of one file."""

    #: Relative to the source folder, and to the output folder.
    source: str
    output: str
    #: Empty if it was written.
    error: str = ""
    clips: int = 0
    seconds: float = 0
    bytes: int = 0
    #: "size": its rig is 1.5 times larger or smaller than the set's. "t-pose": its first frame is
    #: a pose of its own. "jump": a joint moves faster than a body can.
    flags: tuple[str, ...] = ()
    #: How it was read, and what the output could not hold, such as the default error bound.
    notes: tuple[str, ...] = ()


@dataclass(frozen=True)
class Results:
    """A row for each file, in order of their paths. `results.csv` in the output has the same."""

    rows: tuple[Row, ...]
    #: Metres for each unit of the set's BVH files, but for those whose notes give their own.
    unit: float | None
    #: How many were not done again.
    resumed: int
    #: Onto a robot: what was verified of each clip, by its row's `output`.
    reports: Mapping[str, RobotClip] = field(default_factory=dict)

    @property
    def failed(self) -> list[Row]:
        """The rows that have an error."""
        return [row for row in self.rows if row.error]

    @property
    def flagged(self) -> list[Row]:
        """The rows that have flags."""
        return [row for row in self.rows if row.flags]

    def __repr__(self) -> str:
        counts = f"{len(self.failed)} failed, {len(self.flagged)} flagged, {self.resumed} resumed"
        return f"<Results: {len(self.rows)} files, {counts}>"


class Made(NamedTuple):
    """What a worker made of a file. Its output is still a draft."""

    row: Row
    inputs: Inputs
    digest: str = ""
    #: A RobotClip, as a table.
    report: dict[str, Any] | None = None


class _Entry(NamedTuple):
    stamp: str
    row: Row
    inputs: Inputs = {}  # noqa: RUF012 - never changed
    #: Of the output. Where its status is still this, its digest need not be taken again.
    digest: str = ""
    status: Sequence[int] = ()
    report: dict[str, Any] | None = None

    def describes(self, path: pathlib.Path) -> bool:
        status = status_of(path)
        if self.row.error or not path.is_file() or status[0] != self.row.bytes:
            return False
        # The first journals knew an output only by its size.
        return status == self.status or not self.digest or digest_of(path) == self.digest


def draft_of(output: pathlib.Path) -> pathlib.Path:
    """A hidden name beside it."""
    name = hashlib.sha256(os.fsencode(output.name)).hexdigest()[:16]
    return output.with_name(f"{_DRAFT}{name}{output.suffix}")


def remove_drafts(outputs: Iterable[pathlib.Path]) -> None:
    """Also what a writer that was killed has left of one."""
    for folder, ending in {(output.parent, output.suffix) for output in outputs}:
        for draft in folder.glob(f"{_DRAFT}*{ending}*"):
            draft.unlink(missing_ok=True)


def _not_ours(path: pathlib.Path) -> str:
    return (
        f"{path}: tarsus.batch did not write this, or it has changed since, so it is not replaced. "
        "Move it away, or write to another folder."
    )


class Journal:
    """Which outputs are the batch's own, and what they were made from.

    A line is added before a draft takes its output's place, so a run may be killed at any moment.
    """

    def __init__(self, folder: pathlib.Path) -> None:
        self._folder = folder
        self._entries: dict[str, list[_Entry]] = defaultdict(list)
        self._file = (folder / ".tarsus-journal.jsonl").open(
            "a+", encoding="utf-8", errors="replace"
        )
        self._file.seek(0)
        for line in self._file:
            try:
                stamp, (*plain, flags, notes), *rest = json.loads(line)
                row = Row(*plain)._replace(flags=tuple(flags), notes=tuple(notes))
                self._entries[row.output].append(_Entry(stamp, row, *rest))
            except (ValueError, TypeError):
                continue  # Cut short by a kill; that file is done again.

    def _entry_of(self, output: str) -> _Entry | None:
        path = self._folder / output
        return next((e for e in reversed(self._entries[output]) if e.describes(path)), None)

    def find(self, source: str, output: str, stamp: str, root: pathlib.Path) -> Made | None:
        """What is there, if it was made under this stamp, from files that have not changed."""
        entry = self._entry_of(output)
        if entry is None or (entry.stamp, entry.row.source) != (stamp, source):
            return None
        made = Made(entry.row, entry.inputs, entry.digest, entry.report)
        return made if are_unchanged(entry.inputs, root) else None

    def accept(self, stamp: str, made: Made) -> Row:
        """Moves the draft to its place, unless something of the user's is there."""
        row, path = made.row, self._folder / made.row.output
        if row.error:
            return row
        entry = _Entry(stamp, row, made.inputs, made.digest, status_of(draft_of(path)), made.report)
        try:
            if os.path.lexists(path) and not (self._entry_of(row.output) or entry.describes(path)):
                return Row(row.source, row.output, _not_ours(path))
            self._put_in_place(entry)
        except OSError as error:
            return Row(row.source, row.output, str(error))
        return row

    def check_table(self) -> None:
        """Fails if the table is the user's. Where none is on record, its header tells."""
        path = self._folder / TABLE
        if not os.path.lexists(path) or self._entry_of(TABLE):
            return
        if self._entries[TABLE] or not path.read_bytes().startswith(",".join(Row._fields).encode()):
            raise TarsusError(_not_ours(path), "io")

    def write_table(self, rows: Iterable[Row], reports: Mapping[str, RobotClip]) -> None:
        self.check_table()
        text = io.StringIO()
        table = csv.writer(text)
        columns = _measures(next(iter(reports.values()), None))
        table.writerow([*Row._fields, *columns])
        for row in rows:
            measures = _measures(reports.get(row.output))
            table.writerow(map(_cell, [*row, *(measures.get(name, "") for name in columns)]))
        draft = draft_of(self._folder / TABLE)
        _core.write_file(str(draft), text.getvalue().encode(errors="replace"))
        status = status_of(draft)
        self._put_in_place(
            _Entry("", Row("", TABLE, bytes=status[0]), {}, digest_of(draft), status)
        )

    def _put_in_place(self, entry: _Entry) -> None:
        self._file.write("\n" + json.dumps(entry))
        self._file.flush()
        path = self._folder / entry.row.output
        if path.exists():
            shutil.copymode(path, draft_of(path))
        draft_of(path).replace(path)

    def close(self) -> None:
        self._file.close()


def _measures(report: RobotClip | None) -> dict[str, object]:
    """Its numbers, without the times and the parts that the worst ones were found at."""
    fields = report._asdict() if report else {}
    return {
        name: getattr(value, "value", value) for name, value in fields.items() if name != "name"
    }


def _cell(value: object) -> object:
    """A spreadsheet takes text that starts with a sign for a formula."""
    text = "; ".join(value) if isinstance(value, tuple) else value
    return "'" + text if isinstance(text, str) and text.startswith(tuple("=+-@\t\r")) else text
