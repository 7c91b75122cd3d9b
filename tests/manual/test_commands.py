"""Types each `tarsus` command of the manual, in the order of its page."""

import contextlib
import json
import os
import pathlib
import re
import subprocess
import sys
import threading
import urllib.request

import pytest
import stand_ins
from pages import PAGES, ROOT, all_blocks, commands

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")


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
                os.write(device, b"\x70\x17" * request.count(b"\xaa\x0c\x10"))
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
    if not pathlib.Path(sys.prefix, "share/tarsus/studio").exists():
        pytest.skip("the wheel was built before the studio")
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
    if ".urdf" in command and not (ROOT.parent / "shared").exists():
        pytest.skip("there are no URDF files in ../shared")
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
    prepare = getattr(stand_ins, re.sub(r"docs/|\.md", "", page), lambda mannequin: None)
    uses_its_settings = prepare(mannequin) or []
    for command, printed in steps(page):
        if ".urdf" in command:
            continue
        check(command, printed)
    for command in uses_its_settings + [step for step, _ in steps(page) if ".urdf" in step]:
        check(command, None)
