"""Drawings as pictures and videos, through Pillow and PyAV."""

import io
from collections.abc import Iterable, Sequence

import av
import numpy as np
from PIL import Image, ImageDraw, ImageFont

from ._drawing import Layer

#: Pillow's lines have hard edges, so they are drawn larger and reduced.
_SUPERSAMPLING = 3


def square(layers: list[Layer], frame: int, side: int, label: str) -> Image.Image:
    large = side * _SUPERSAMPLING
    image = Image.new("RGB", (large, large), "white")
    pen = ImageDraw.Draw(image)
    for colour, width, lines in layers:
        radius = width * large / 2
        for x0, y0, x1, y1 in (lines[frame].reshape(-1, 4) * large).clip(-1e5, 1e5).tolist():
            pen.line((x0, y0, x1, y1), colour, round(2 * radius))
            for x, y in (x0, y0), (x1, y1):
                pen.ellipse((x - radius, y - radius, x + radius, y + radius), colour)
    image = image.reduce(_SUPERSAMPLING)
    ImageDraw.Draw(image).text((4, 2), label, "#333333", ImageFont.load_default(12))
    return image


def tiled(rows: Sequence[Sequence[Image.Image]]) -> Image.Image:
    side = rows[0][0].width
    image = Image.new("RGB", (side * len(rows[0]), side * len(rows)))
    for y, row in enumerate(rows):
        for x, tile in enumerate(row):
            image.paste(tile, (x * side, y * side))
    return image


def picture(image: Image.Image, ending: str) -> bytes:
    content = io.BytesIO()
    image.save(content, Image.registered_extensions()[ending])
    return content.getvalue()


def gif(frames: Iterable[Image.Image], rate: int) -> bytes:
    content = io.BytesIO()
    rest = iter(frames)
    next(rest).save(content, "GIF", save_all=True, append_images=rest, duration=1000 / rate, loop=0)
    return content.getvalue()


def mp4(frames: Iterable[Image.Image], rate: int) -> bytes:
    content = io.BytesIO()
    with av.open(content, "w", format="mp4") as video:
        stream = video.add_stream("h264", rate)
        for number, frame in enumerate(frames):
            if number == 0:
                stream.width, stream.height = frame.size
                # The one that browsers play.
                stream.pix_fmt = "yuv420p"
            video.mux(stream.encode(av.VideoFrame.from_ndarray(np.asarray(frame), "rgb24")))
        video.mux(stream.encode())
    return content.getvalue()
