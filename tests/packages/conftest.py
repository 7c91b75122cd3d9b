"""A new user's home outside the checkout, and a git URL of the files as they are now."""

import functools
import os
import pathlib
import shutil
import subprocess

import pytest
from pages import ROOT, block_with


class User:
    def __init__(self, home):
        self.home = home
        self.env = {
            **os.environ,
            "TARSUS": f"file://{home}/tarsus",
            "TMPDIR": str(home),
            "CMAKE_GENERATOR": "Ninja",
            # With relative paths, ccache knows what the checkout's own builds have compiled.
            "CCACHE_BASEDIR": str(home),
            "CXX": os.environ.get("CXX", "c++"),
        }

    def run(self, script, folder=ROOT, **env):
        done = subprocess.run(
            ["bash", "-ec", script], cwd=folder, env=self.env | env, capture_output=True, text=True
        )
        assert done.returncode == 0, f"{script}\n{done.stdout[-3000:]}{done.stderr[-3000:]}"
        return done.stdout

    def follow(self, words, folder=ROOT, **env):
        """Runs the block of docs/installing.md that has these words, with this user's home."""
        block = block_with("docs/installing.md", words)
        return self.run(block.replace("$HOME", str(self.home)), folder, **env)

    def folder(self, name, *files):
        path = self.home / name
        path.mkdir()
        for file in files:
            shutil.copy(ROOT / file, path)
        return path


@pytest.fixture(scope="session")
def user(tmp_path_factory):
    user = User(tmp_path_factory.mktemp("home"))
    copy = user.folder("tarsus")
    for name in user.run("git ls-files --cached --others --exclude-standard").splitlines():
        if (ROOT / name).is_file():
            (copy / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(ROOT / name, copy / name)
    commit = "git -c user.name=Tarsus -c user.email= commit --quiet --message Copy"
    user.run(f"git init --quiet --initial-branch main && git add . && {commit}", copy)
    yield user
    shutil.rmtree(user.home)


@pytest.fixture(scope="session")
def prefix(user) -> pathlib.Path:
    user.follow('--prefix "$HOME/.local"')
    return user.home / ".local"


@pytest.fixture(scope="session")
def windows(user) -> pathlib.Path:
    # No other build uses this compiler, so .ci/run's count of recompiled files leaves it out.
    user.follow("--preset mingw", user.home / "tarsus", CCACHE_STATSLOG="")
    return user.home / "tarsus-windows"


@pytest.fixture(scope="session")
def wine(user):
    """Runs a script whose Wine has a drive of its own, and stays up until the tests end."""
    env = {"WINEPREFIX": f"{user.home}/wine", "WINEDLLOVERRIDES": "mscoree,mshtml=", "DISPLAY": ""}
    user.run('mkdir "$WINEPREFIX"; (wineserver --persistent; wineboot) >/dev/null 2>&1', **env)
    yield functools.partial(user.run, **env)
    user.run("wineserver --kill; wineserver --wait", **env)
