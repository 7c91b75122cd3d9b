"""Types each `tarsus` command of the manual, in the order of its page."""

import contextlib
import json
import os
import pathlib
import re
import shutil
import subprocess
import sys
import threading
import urllib.request

import pytest
import stand_ins
from pages import PAGES, all_blocks, commands

import tarsus

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")

# Tarsus tells a format by its bytes, so it would read a misnamed file without complaint.
SIGNATURES = {
    ".bvh": b"HIERARCHY",
    ".fbx": b"Kaydara FBX Binary",
    ".glb": b"glTF",
    ".jpg": b"\xff\xd8\xff",
    ".ozz": b"\1ozz-",
    ".png": b"\x89PNG",
}


def misnamed_files(folder: pathlib.Path) -> list[str]:
    return [
        path.name
        for suffix, signature in SIGNATURES.items()
        for path in folder.rglob(f"*{suffix}")
        if not path.read_bytes().startswith(signature)
    ]


def steps(page):
    """Each command, with what the page says that it prints, if anything."""
    for language, text in all_blocks(page):
        if text.startswith("$ tarsus "):
            yield tuple(text[2:].split("\n", 1))
        elif language == "sh":
            yield from ((line, None) for line in commands(text) if line.startswith("tarsus "))


@contextlib.contextmanager
def maestro():
    """A pseudo-terminal that answers as a Pololu Maestro with its servos at 1500 microseconds."""
    device, port = os.openpty()

    def answer():
        with contextlib.suppress(OSError):
            while request := os.read(device, 4096):
                os.write(device, b"\x70\x17" * request.count(b"\x90"))
                os.write(device, b"\0\0" * request.count(b"\xaa\x0c\x21"))

    listener = threading.Thread(target=answer)
    listener.start()
    try:
        yield os.ttyname(port)
    finally:
        os.close(port)
        listener.join()
        os.close(device)


def run(command, keys=""):
    return subprocess.run(
        command, shell=True, input=keys, capture_output=True, text=True, timeout=120
    )


def visit_studio(command):
    with subprocess.Popen([*command.split(), "--port", "0", "--json"], stdout=-1) as server:
        try:
            url = json.loads(server.stdout.readline())["url"]
            direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))
            assert b"Tarsus" in direct.open(url).read()
        finally:
            server.terminate()


def check(command, printed):
    if command.startswith("tarsus studio"):
        return visit_studio(command)
    with maestro() as port:
        done = run(command.replace("/dev/ttyACM0", port), "q" * ("calibrate" in command))
    if printed is None:
        assert done.returncode == 0, f"{command}\n{done.stdout}{done.stderr}"
    else:
        assert done.stdout + done.stderr == printed


@pytest.mark.parametrize("page", [page for page in PAGES if any(steps(page))])
def test_the_commands_of(page, mannequin, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("PATH", f"{sys.prefix}/bin", os.pathsep)
    stand_ins.for_every_page(mannequin)
    name = re.sub(r"docs/|\.md", "", page).lower().replace("-", "_")
    uses_its_settings = getattr(stand_ins, name, lambda mannequin: None)(mannequin) or []
    assert not misnamed_files(tmp_path)

    left_out = []
    for command, printed in [*steps(page), *((command, None) for command in uses_its_settings)]:
        if stand_ins.needs_shared(page, command) and not stand_ins.SHARED.exists():
            left_out.append(command)
        else:
            check(command, printed)
    if left_out:
        pytest.skip(f"the rest passed, but these need ../shared: {left_out}")


def test_a_renamed_glb_is_noticed(mannequin: tarsus.Scene, tmp_path: pathlib.Path) -> None:
    mannequin.save(tmp_path / "hero.glb")
    shutil.copy(tmp_path / "hero.glb", tmp_path / "hero.fbx")
    assert misnamed_files(tmp_path) == ["hero.fbx"]
