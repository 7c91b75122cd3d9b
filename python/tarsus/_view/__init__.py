"""A look at clips: in a notebook, as a strip of frames, or as a video."""

import base64
import html
import math
import os
from collections.abc import Iterable

import numpy as np

from .. import _core
from .._arguments import Floats, Path, names
from .._motion import Scene
from .._rig import Clip, Rig
from .._robot_motion import RobotMotion
from ._drawing import Layer, heading_of, layers_of

_Viewable = Rig | Clip | RobotMotion

#: A GIF counts in hundredths of a second, so 30 would play too fast.
_GIF_RATE = 25
_VIDEO_RATE = 30
#: Of all panels together, which keeps a notebook's output to about 2 MB.
_MOST_INLINE_LINES = 100_000
_MOST_INLINE_SECONDS = 20


def _clip_of(item: _Viewable) -> Clip:
    if isinstance(item, RobotMotion):
        item = item.scene()
    if isinstance(item, Rig) and not item.clips:
        bare = Scene.from_joints(item.joints, item.parents, item.offsets)
        item = bare.with_clip("rest pose", 1, [item.rest_rotations], scales=[item.rest_scales])
    if not isinstance(item, Rig | Clip):
        kind = type(item).__name__
        raise TypeError(f"view takes scenes, archives, clips and robots' motions, not a {kind}")
    return item.clip() if isinstance(item, Rig) else item


def _svg(layers: list[Layer], seconds: float) -> str:
    """Animated by SMIL, since notebooks do not run the scripts of a file that is not trusted."""
    paths = []
    for colour, width, lines in layers:
        pattern = "M%d %dL%d %d" * lines.shape[1]
        frames = [pattern % tuple(frame.ravel()) for frame in np.rint(999 * lines)]
        values = f'values="{";".join(frames)}" dur="{seconds:g}s"'
        paths.append(
            f'<path stroke="{colour}" stroke-width="{999 * width:.0f}" d="{frames[0]}">'
            f'<animate attributeName="d" {values} calcMode="discrete" repeatCount="indefinite"/>'
            "</path>"
        )
    return (
        '<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 999 999" stroke-linecap="round">'
        f'<rect width="999" height="999" fill="white"/>{"".join(paths)}</svg>'
    )


class View:
    """Clips side by side, as skeletons whose left is blue and whose right is orange.

    Each item is a `Clip`, a `RobotMotion`, or a `Scene` or `Archive`, which shows its first clip.
    A notebook plays it. `start` and `end` are in seconds, `size` is each square's side in pixels,
    and `azimuth` is the camera's angle from the first clip's front, towards its left.
    """

    def __init__(
        self,
        *items: _Viewable,
        labels: Iterable[str] | None = None,
        start: float = 0,
        end: float | None = None,
        size: int = 280,
        azimuth: float = 0.9,
    ) -> None:
        if not items:
            raise ValueError("there is nothing to view")
        self._clips = [_clip_of(item) for item in items]
        self._labels = [clip.name for clip in self._clips] if labels is None else names(labels)
        if len(self._labels) != len(items):
            raise ValueError(f"there are {len(self._labels)} labels for {len(items)} clips")
        longest = max(clip.duration for clip in self._clips)
        self._start, self._end = start, longest if end is None else min(end, longest)
        if not 0 <= start <= self._end:
            raise ValueError(f"start must be from 0 to {self._end:g} s, not {start}")
        if not 16 <= size <= 2048:
            raise ValueError(f"size must be from 16 to 2048 pixels, not {size}")
        # H.264 needs even sides.
        self._size = 2 * math.ceil(size / 2)
        self._azimuth = azimuth + heading_of(self._clips[0], start)

    def _times(self, rate: int, seconds: float = math.inf) -> Floats:
        count = int(min(self._end - self._start, seconds) * rate + 1e-3) + 1
        return self._start + np.arange(count, dtype=float) / rate

    def _layers(self, times: Floats) -> list[list[Layer]]:
        return [layers_of(clip, times, self._azimuth) for clip in self._clips]

    def save(self, path: Path, *, frames: int = 8) -> None:
        """Writes a .gif or .mp4 video, or a .png or .jpg strip of so many `frames`, with a row for
        each clip. Needs the extra `tarsus-motion[view]`."""
        name = os.fspath(path)
        ending = os.path.splitext(name)[1].lower()
        if ending not in (".png", ".jpg", ".jpeg", ".gif", ".mp4"):
            raise ValueError(f"{name}: end the name in .png, .jpg, .gif or .mp4")
        if not 1 <= frames <= 200:
            raise ValueError(f"frames must be from 1 to 200, not {frames}")
        try:
            from . import _files
        except ModuleNotFoundError as error:
            message = f"saving a view needs {error.name}: pip install 'tarsus-motion[view]'"
            raise ModuleNotFoundError(message, name=error.name) from None
        rate = {".gif": _GIF_RATE, ".mp4": _VIDEO_RATE}.get(ending)
        times = self._times(rate) if rate else np.linspace(self._start, self._end, frames)
        panels = list(zip(self._layers(times), self._labels, self._clips, strict=True))
        moments = (
            [
                _files.square(own, i, self._size, f"{min(time, clip.duration):.2f} s  {label}")
                for own, label, clip in panels
            ]
            for i, time in enumerate(times)
        )
        if rate:
            encode = _files.gif if ending == ".gif" else _files.mp4
            content = encode((_files.tiled([squares]) for squares in moments), rate)
        else:
            content = _files.picture(_files.tiled(list(zip(*moments, strict=True))), ending)
        _core.write_file(name, content)

    def _repr_html_(self) -> str:
        lines = sum(2 * len(clip._rig.joints) + 14 for clip in self._clips)
        seconds = min(_MOST_INLINE_SECONDS, _MOST_INLINE_LINES / lines / _VIDEO_RATE)
        times = self._times(_VIDEO_RATE, seconds)
        figures = []
        for clip, label, layers in zip(self._clips, self._labels, self._layers(times), strict=True):
            image = base64.b64encode(_svg(layers, len(times) / _VIDEO_RATE).encode()).decode()
            span = f"{times[0]:.1f} to {min(times[-1], clip.duration):.1f} of {clip.duration:.1f} s"
            figures.append(
                f'<figure style="display:inline-block;margin:4px;width:{self._size}px">'
                f'<img width="{self._size}" alt="{html.escape(label)}" '
                f'src="data:image/svg+xml;base64,{image}">'
                f"<figcaption>{html.escape(label)}: {span}</figcaption></figure>"
            )
        return f"<div>{''.join(figures)}</div>"
