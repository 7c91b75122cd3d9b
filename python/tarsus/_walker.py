"""The gait controller."""

import math
from collections.abc import Callable, Iterable, Sequence
from typing import NoReturn, Unpack

from ._declared import WalkerSettings, WalkState
from ._record import Guard, plain, takes
from ._robot import Robot


@takes(WalkerSettings)
class Walker:
    """A gait controller. It walks a robot from the origin, by commands that may jump at any tick.

    Planted feet stay put, no joint passes its limits or its top speed, and a static gait keeps its
    balance. `ground` gives the height at x and y, or NaN where the robot must not step.
    """

    def __init__(
        self,
        robot: Robot,
        gait: str | None = None,
        *,
        ground: Callable[[float, float], float] | None = None,
        **options: Unpack[WalkerSettings],
    ) -> None:
        self._robot = robot
        self._guard = Guard()
        height_at = (lambda x, y: float(ground(x, y))) if ground else None
        with self._guard as guard:
            query = guard.around(height_at, math.nan)
            self._native = robot._native.walker(gait or "", plain(options), query)

    @property
    def state(self) -> WalkState:
        """After the last tick; before any, standing. Later ticks leave it as it is."""
        state = WalkState._of(self._native.state())
        return state._replace(planted=state.planted != 0, feet=state.feet.reshape(-1, 3))

    @property
    def is_static(self) -> bool:
        """Whether the gait keeps the robot balanced without momentum, as a trot does not."""
        return self._native.is_static()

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
        yaw: float = 0,
        shift: Sequence[float] = (0, 0, 0),
        tilt: Sequence[float] | None = None,
        contacts: Iterable[object] | None = None,
    ) -> WalkState:
        """Moves on by `seconds`, but at most 1 s. Sideways, turn and yaw are to the left.

        `shift` is forward, left and up. The sensors are `tilt`, which is an IMU's roll and pitch,
        and `contacts`, which says for each leg whether its foot touches something.
        """
        sensed = (math.nan, math.nan) if tilt is None else tilt
        if (len(shift), len(sensed)) != (3, 2):
            raise ValueError("shift is forward, left and up, and tilt is a roll and a pitch")
        parts = (forward, sideways, turn, height, roll, pitch, yaw, *shift, *sensed)
        if any(isinstance(part, str) for part in parts):
            raise TypeError("a command's parts are numbers, in metres, radians and seconds")
        bits = None if contacts is None else self._bits_of(list(contacts))
        ahead, left, up = shift
        command = (forward, sideways, turn, height, roll, pitch, sit, yaw, ahead, left, up)
        with self._guard:
            self._native.tick(seconds, *command, sensed[0], sensed[1], bits)
        return self.state

    def set_gait(self, gait: str) -> None:
        """Takes over once the feet that are in the air have landed."""
        self._native.set_gait(self._robot._native, gait)

    def _bits_of(self, contacts: list[object]) -> int:
        legs = len(self._robot.legs)
        if len(contacts) != legs or any(contact not in (0, 1) for contact in contacts):
            raise ValueError(f"contacts needs True or False for each of the {legs} legs")
        return sum(1 << leg for leg, contact in enumerate(contacts) if contact)

    def __reduce__(self) -> NoReturn:
        raise TypeError("a Walker is a running controller; pickle its robot or its state instead")
