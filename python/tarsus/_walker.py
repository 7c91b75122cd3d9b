"""The gait controller."""

import math
from collections.abc import Callable
from typing import NamedTuple, NoReturn

import numpy as np
from numpy.typing import NDArray

from ._arguments import Floats, Length, maybe_metres
from ._robot import Robot


class WalkState(NamedTuple):
    """A walker after one tick. Later ticks leave it as it is."""

    #: What to send to the joints.
    angles: Floats
    #: Position and quaternion, in the world.
    body: Floats
    planted: NDArray[np.bool_]
    #: Metres by which the centre of mass is inside the planted feet.
    margin: float
    #: Metres of path so far.
    distance: float
    #: The share of the commanded speeds that the legs can keep up.
    speed_share: float
    #: Whether nothing moves, nor will until the command changes.
    at_rest: bool


class Walker:
    """Walks a robot from the origin, by commands that may change by any amount at any tick.

    Planted feet stay put, no joint passes its limits or its top speed, and a static gait keeps its
    balance. `ground` gives the height at x and y, or NaN where the robot must not step.
    """

    def __init__(
        self,
        robot: Robot,
        gait: str | None = None,
        *,
        step_height: Length | None = None,
        ground: Callable[[float, float], float] | None = None,
    ) -> None:
        self._robot = robot
        errors: list[BaseException] = []
        self._errors = errors

        # A tick must run to its end, so an exception is kept until it has.
        def height_at(x: float, y: float) -> float:
            try:
                return float(ground(x, y)) if ground else 0
            except BaseException as error:
                errors.append(error)
                return math.nan

        try:
            lift = maybe_metres("step_height", step_height)
            self._native = robot._native.walker(gait or "", lift, height_at if ground else None)
        finally:
            self._raise_kept()

    @property
    def state(self) -> WalkState:
        """After the last tick; before any, standing."""
        angles, body, planted, margin, distance, share, at_rest = self._native.state()
        return WalkState(
            np.array(angles), np.array(body), np.array(planted), margin, distance, share, at_rest
        )

    def tick(
        self,
        seconds: float,
        *,
        forward: float = 0,
        sideways: float = 0,
        turn: float = 0,
        height: float | None = None,
        roll: float = 0,
        pitch: float = 0,
        sit: bool = False,
    ) -> WalkState:
        """Moves on by `seconds`, but at most 1 s. Sideways and turn are to the left."""
        self._native.tick(seconds, forward, sideways, turn, height, roll, pitch, sit)
        self._raise_kept()
        return self.state

    def set_gait(self, gait: str) -> None:
        """Takes over once the feet that are in the air have landed."""
        self._native.set_gait(self._robot._native, gait)

    def _raise_kept(self) -> None:
        if self._errors:
            error = self._errors[0]
            self._errors.clear()
            raise error

    def __reduce__(self) -> NoReturn:
        raise TypeError("a Walker is a running controller; pickle its robot or its state instead")
