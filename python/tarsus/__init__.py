"""Skeletal motion into NumPy and back, and robots with legs.

Lengths are metres, times seconds and angles radians. Quaternions are x, y, z, w. Animation has y
up and robots have z up.
"""

from ._core import __version__
from ._errors import TarsusError
from ._motion import Archive, ClipReport, JointPair, Scene
from ._rig import Clip, Contact, Event
from ._robot import Leg, Robot, Solutions
from ._servos import Servos
from ._walker import Walker, WalkState

__all__ = [
    "Archive",
    "Clip",
    "ClipReport",
    "Contact",
    "Event",
    "JointPair",
    "Leg",
    "Robot",
    "Scene",
    "Servos",
    "Solutions",
    "TarsusError",
    "WalkState",
    "Walker",
    "__version__",
]
