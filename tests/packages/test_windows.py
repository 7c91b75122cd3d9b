"""The Windows program of docs/installing.md, under Wine, beside the program for this machine."""

import re
import shutil

import pytest
from ssc32 import bytes_sent_by

FBX = "/usr/share/assimp/models/FBX/huesitos.fbx"


@pytest.fixture(scope="module")
def folder(user, windows):
    folder = user.folder("program")
    shutil.copy(windows / "bin/tarsus.exe", folder)
    return folder


def test_an_fbx_of_any_name_compresses_to_the_same_bytes(user, prefix, wine, folder):
    # No code page of Windows has all of these letters.
    shutil.copy(FBX, folder / "骨 señor.fbx")
    user.run(f"{prefix}/bin/tarsus compress '骨 señor.fbx' -o linux.tarsus", folder)
    wine("wine tarsus.exe compress '骨 señor.fbx' -o Ж.tarsus", folder, LC_ALL="C.UTF-8")
    assert (folder / "Ж.tarsus").read_bytes() == (folder / "linux.tarsus").read_bytes()


def test_a_com_port_gets_the_same_frames(user, prefix, wine, folder):
    user.run(
        f"{prefix}/bin/tarsus robot walk hexapod --speed 2cm/s --seconds 1 -o a.tarsus", folder
    )
    servo = "robot servo hexapod a.tarsus --protocol ssc32 --uncalibrated --port"

    def on_windows(port):
        wine(f'ln -sf {port} "$WINEPREFIX/dosdevices/com40"; wine tarsus.exe {servo} COM40', folder)

    def frames(run):
        return re.findall(r"[^\r]*T\d+\r", bytes_sent_by(run).decode())

    expected = frames(lambda port: user.run(f"{prefix}/bin/tarsus {servo} {port}", folder))
    assert len(expected) > 50
    assert frames(on_windows) == expected


# Wine cannot ask a Unix pipe what it holds, so a Windows program writes the lines.
NAVIGATOR = r"""
#include <stdio.h>
#include <windows.h>
int main(int count, char** words) {
  FILE* robot = _popen("tarsus.exe robot drive hexapod --protocol ssc32 -o driven.bin", "w");
  for (int i = 0; i < 80; ++i, Sleep(100)) fprintf(robot, "%s\n", words[1]), fflush(robot);
  return _pclose(robot);
}
"""


def test_a_pipe_drives_the_robot(wine, folder):
    (folder / "navigate.c").write_text(NAVIGATOR)
    wine("x86_64-w64-mingw32-gcc-posix navigate.c -o navigate.exe", folder)
    printed = wine("wine navigate.exe speed=5cm/s", folder)
    assert float(re.search(r"Walked (\S+) m", printed)[1]) > 0


def test_every_header_compiles_after_windows_h(user, windows, folder):
    headers = [f"<{path}>" for path in sorted(windows.glob("include/tarsus/*/*"))]
    # libstdc++ would turn off the macros min and max, which Microsoft's library leaves on.
    (folder / "engine.cpp").write_text(
        "#include <bits/stdc++.h>\n#include <tl/expected.hpp>\n#undef NOMINMAX\n"
        + "".join(f"#include {header}\n" for header in ["<windows.h>", *headers])
    )
    options = f"-std=c++20 -fsyntax-only -I{windows}/include -idirafter /usr/include"
    user.run(f"x86_64-w64-mingw32-g++-posix {options} engine.cpp", folder)
