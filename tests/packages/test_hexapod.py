"""examples/hexapod, on the installed libraries and on pip's and npm's installs of the git URL."""

import csv
import functools
import http.server
import math
import os
import re
import shutil
import sys
import threading

import pytest
from pages import ROOT, blocks
from ssc32 import bytes_sent_by

MAKE, PLAY = blocks("examples/hexapod/README.md", "sh")
MICROSECONDS_A_DEGREE = 10


@pytest.fixture(scope="module")
def folder(user):
    return shutil.copytree(ROOT / "examples/hexapod", user.home / "hexapod")


@pytest.fixture(scope="module")
def pose_hash(user, prefix, folder):
    printed = user.run(MAKE, folder, CMAKE_PREFIX_PATH=str(prefix))
    assert float(re.search(r"within (\S+) mm", printed)[1]) <= 0.02
    return re.search(r"pose hash \w{8}\n", printed)[0]


@pytest.fixture(scope="module")
def python(user, folder):
    user.run(f"{sys.executable} -m venv {user.home}/venv")
    path = f"{user.home}/venv/bin:{os.environ['PATH']}"
    user.follow("pip install", PATH=path)
    return functools.partial(user.run, folder=folder, PATH=path)


def test_python_gives_the_same_hash(python, pose_hash):
    assert python(PLAY) == pose_hash


def test_chromium_gives_the_same_hash(user, folder, pose_hash):
    (folder / "package.json").write_text("{}")
    user.follow("npm install", folder, CCACHE_BASEDIR="")
    files = functools.partial(http.server.SimpleHTTPRequestHandler, directory=folder)
    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), files) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        url = f"http://127.0.0.1:{server.server_port}/"
        try:
            assert user.run(f"node web/test/read_output.js {url} build/hexapod.png") == pose_hash
        finally:
            server.shutdown()


def test_the_servos_get_the_walk_and_the_wave(python, folder, pose_hash):
    python("tarsus robot walk hexapod.toml --gait wave --speed 4cm/s --seconds 6 -o walk.csv")
    walk = list(csv.DictReader((folder / "walk.csv").read_text().splitlines()))
    joints = [name for name in walk[0] if name.endswith(("alpha", "beta", "gamma"))]
    (folder / "hexapod.servos.toml").write_text(
        '[controller]\nprotocol = "ssc32"\n'
        + "".join(
            f'[[servo]]\njoint = "{joint}"\nchannel = {channel}\nlimits = ["-90deg", "90deg"]\n'
            'points = [[600, "-90deg"], [2400, "90deg"]]\n'
            for channel, joint in enumerate(joints)
        )
    )
    sent = bytes_sent_by(lambda port: python(f"{PLAY.strip()} {port}")).decode()

    # An SSC-32's frame is "#CHANNELPPULSE" for each servo, then "T" and the milliseconds.
    moves = [re.findall(r"#(\d+)P(\d+)", line) for line in sent.split("\r") if line.endswith("T20")]
    frames = [{int(channel): int(pulse) for channel, pulse in move} for move in moves[-301:]]
    for frame in range(100, 201):
        # The example ticks once before its first frame.
        expected = [float(walk[frame + 1][joint]) for joint in joints]
        expected[:3] = 0.4 * math.sin(2 * math.pi * frame / 50), 1.1, 1.2
        pulses = [1500 + MICROSECONDS_A_DEGREE * math.degrees(angle) for angle in expected]
        assert frames[frame] == pytest.approx(dict(enumerate(pulses)), abs=1.5), frame
