"""What became of each file: a journal to resume from, and a table for people."""

import csv
import io
import json
import pathlib
from collections.abc import Iterable
from dataclasses import dataclass
from typing import NamedTuple

from .. import _core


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
    #: What the output could not hold, such as the default error bound.
    notes: tuple[str, ...] = ()


@dataclass(frozen=True)
class Results:
    """A row for each file, in order of their paths. `results.csv` in the output has the same."""

    rows: tuple[Row, ...]
    #: Metres for each unit of the set's BVH files.
    unit: float | None
    #: How many were not done again.
    resumed: int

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


class Journal:
    """A line is added as each file is done, so a run may be killed at any moment."""

    def __init__(self, folder: pathlib.Path) -> None:
        self._folder = folder
        self._done: dict[str, tuple[str, Row]] = {}
        self._file = (folder / ".tarsus-journal.jsonl").open(
            "a+", encoding="utf-8", errors="replace"
        )
        self._file.seek(0)
        for line in self._file:
            try:
                stamp, (*plain, flags, notes) = json.loads(line)
                row = Row(*plain)._replace(flags=tuple(flags), notes=tuple(notes))
            except (ValueError, TypeError):
                continue  # Cut short by a kill; that file is done again.
            self._done[row.source] = stamp, row

    def find(self, source: str, output: str, stamp: str) -> Row | None:
        """Its row, if it was written under this stamp and is still there."""
        known, row = self._done.get(source, ("", None))
        if row is None or known != stamp or row.error or row.output != output:
            return None
        path = self._folder / output
        return row if path.is_file() and path.stat().st_size == row.bytes else None

    def add(self, stamp: str, row: Row) -> None:
        self._file.write("\n" + json.dumps([stamp, row]))
        self._file.flush()

    def close(self) -> None:
        self._file.close()


def _cell(value: object) -> object:
    """A spreadsheet takes text that starts with a sign for a formula."""
    text = "; ".join(value) if isinstance(value, tuple) else value
    return "'" + text if isinstance(text, str) and text.startswith(tuple("=+-@\t\r")) else text


def write_table(path: pathlib.Path, rows: Iterable[Row]) -> None:
    text = io.StringIO()
    table = csv.writer(text)
    table.writerow(Row._fields)
    table.writerows(map(_cell, row) for row in rows)
    _core.write_file(str(path), text.getvalue().encode(errors="replace"))
