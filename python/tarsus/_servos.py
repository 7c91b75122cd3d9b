"""A robot's servos on a serial port or an I2C bus."""

import os
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from typing import NoReturn, Self

from numpy.typing import ArrayLike

from . import _core
from ._arguments import Path, floats, positive
from ._motion import Archive
from ._robot import Robot


class Servos:
    """A servo driver. What it sends is always within each servo's limits and its top speed.

    `calibration` is by default the robot's name, ending in .servos.toml; without that file,
    `protocol` picks nominal values, which need `uncalibrated`. Opening sends nothing. Closing, an
    exception and Ctrl-C all leave the servos holding.
    """

    def __init__(
        self,
        robot: Robot,
        port: Path,
        *,
        calibration: Path | None = None,
        protocol: str | None = None,
        uncalibrated: bool = False,
    ) -> None:
        self._joints = len(robot.joints)
        self._lock = threading.Lock()
        file = None if calibration is None else os.fspath(calibration)
        native = _core.Servos(
            robot._native, robot._source, os.fspath(port), file, protocol, uncalibrated
        )
        self._native: _core.Servos | None = native
        #: Seconds from frame to frame.
        self.period: float = native.period()

    def ramp_to(self, angles: ArrayLike) -> None:
        """Switches the servos on if need be, and eases them to `angles`."""
        with self._open() as native:
            native.ramp_to(floats("angles", angles, self._joints))

    def send(self, angles: ArrayLike) -> None:
        """Waits until the next frame is due, and moves as far toward `angles` as is allowed."""
        with self._open() as native:
            native.send(floats("angles", angles, self._joints))

    def play(self, archive: Archive, clip: str | None = None, *, tempo: float = 1) -> None:
        """Checks the whole clip before the first byte, ramps to its start, and plays it."""
        with self._open() as native:
            native.play(archive._native, archive.clip(clip)._index, positive("tempo", tempo))

    def release(self) -> None:
        """Lets every servo go limp: a standing robot falls."""
        with self._open() as native:
            native.release()

    def close(self) -> None:
        """Frees the port. The servos go on holding."""
        with self._lock:
            self._native = None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    @contextmanager
    def _open(self) -> Iterator[_core.Servos]:
        with self._lock:
            if self._native is None:
                raise ValueError("the port is closed")
            yield self._native

    def __reduce__(self) -> NoReturn:
        raise TypeError("Servos hold an open port, which cannot be pickled")
