"""Skeletal motion into NumPy and back, characters, and robots with legs.

Lengths are metres, times seconds and angles radians. Quaternions are x, y, z, w. Animation has y
up and robots have z up.
"""

from . import smpl
from ._character import Character, Ground, StageFrame
from ._core import __version__
from ._declared import (
    ClipReport,
    CompressReport,
    ConvertReport,
    Explanation,
    JointPair,
    PackReport,
    PlayReport,
    RetargetReport,
    RobotClip,
    WalkReport,
    WalkState,
)
from ._errors import OptionError, TarsusError
from ._estimates import FitReport, Gap
from ._graph import Graph
from ._jobs import compress, convert, pack, play, retarget, walk
from ._motion import Archive, Scene
from ._rig import Clip, Contact, Event
from ._robot import Leg, Robot, Solutions
from ._robot_motion import RobotMotion
from ._servos import Servos
from ._view import View
from ._walker import Walker

__all__ = [
    "Archive",
    "Character",
    "Clip",
    "ClipReport",
    "CompressReport",
    "Contact",
    "ConvertReport",
    "Event",
    "Explanation",
    "FitReport",
    "Gap",
    "Graph",
    "Ground",
    "JointPair",
    "Leg",
    "OptionError",
    "PackReport",
    "PlayReport",
    "RetargetReport",
    "Robot",
    "RobotClip",
    "RobotMotion",
    "Scene",
    "Servos",
    "Solutions",
    "StageFrame",
    "TarsusError",
    "View",
    "WalkReport",
    "WalkState",
    "Walker",
    "__version__",
    "compress",
    "convert",
    "pack",
    "play",
    "retarget",
    "smpl",
    "walk",
]
