"""The C and C++ packages of docs/installing.md, each under a project that plays a clip."""

import json
import re

import pytest
from pages import ROOT, block_with

WALK = f"{ROOT}/tests/golden/characters/mannequin.tarsus walk"
# Half a second at 1.1 m/s.
HIPS = re.compile(r"hips: \S+ \S+ 0.550")
C_PROJECT = "find_package(tarsus REQUIRED COMPONENTS c)\ntarget_link_libraries(game tarsus::c)"


def build(user, name, source, cmake, options="", **env):
    folder = user.folder(name, source)
    file, language = source.split("/")[-1], "C" if source.endswith(".c") else "CXX"
    (folder / "CMakeLists.txt").write_text(
        f"cmake_minimum_required(VERSION 3.22)\nproject(Game {language})\n"
        f"add_executable(game {file})\n{cmake}\n"
    )
    user.run(f"cmake -B build {options} && cmake --build build", folder, **env)
    return folder / "build"


def packages_sought(folder):
    cache = (folder / "CMakeCache.txt").read_text()
    return set(re.findall(r"^(?!CMAKE|FETCH)([\w+-]+?)(?:_INCLUDE)?_DIR:PATH", cache, re.MULTILINE))


def fetched_into(folder):
    return {path.name.removesuffix("-src") for path in folder.glob("_deps/*-src")}


def test_find_package_gives_the_runtime_without_the_readers(user, prefix):
    cmake = block_with("docs/installing.md", "find_package")
    folder = build(user, "found", "examples/play.cpp", cmake, f"-DCMAKE_PREFIX_PATH={prefix}")
    assert HIPS.search(user.run(f"./game {WALK}", folder))
    assert packages_sought(folder) == {"tarsus", "tl-expected", "hwy"}


def test_find_package_gives_the_readers_and_no_header_needs_a_private_one(user, prefix):
    headers = " ".join(map(str, prefix.glob("include/tarsus/*/*")))
    assert user.run(f"c++ -std=c++20 -M -I{prefix}/include -x c++ {headers}")
    cmake = "find_package(tarsus 0.1 REQUIRED)\ntarget_link_libraries(game tarsus::pipeline)"
    folder = build(user, "tools", "examples/import.cpp", cmake, f"-DCMAKE_PREFIX_PATH={prefix}")
    fbx = "/usr/share/assimp/models/FBX/huesitos.fbx"
    assert "within 0.1 mm" in user.run(f"./game {fbx} out.tarsus", folder)


def test_fetch_content_needs_only_three_libraries(user):
    cmake = block_with("docs/installing.md", "FetchContent")
    folder = build(user, "fetched", "examples/play.cpp", cmake)
    assert HIPS.search(user.run(f"./game {WALK}", folder))
    assert packages_sought(folder) == {"tl-expected", "hwy", "tarsus_xxhash"}
    assert fetched_into(folder) == {"tarsus"}
    assert {path.name for path in folder.rglob("*.a")} == {"libtarsus_core.a", "libtarsus_anim.a"}


def test_fetch_content_takes_missing_libraries_from_their_makers(user):
    # scripts/packages has git look for them in local repositories.
    cmake = block_with("docs/installing.md", "FetchContent")
    hidden = "'-DCMAKE_IGNORE_PREFIX_PATH=/;/usr;/usr/local'"
    folder = build(user, "bare", "examples/play.cpp", cmake, hidden, CCACHE_STATSLOG="")
    assert HIPS.search(user.run(f"./game {WALK}", folder))
    assert fetched_into(folder) == {"tarsus", "tarsus_expected", "tarsus_highway", "tarsus_xxhash"}
    # The compiler still sees the system's copies, and must not have read them.
    headers = user.run("ninja -t deps", folder)
    assert "tarsus_highway-src/hwy/highway.h" in headers
    assert not re.search(r"/usr/include/(hwy|tl|xxh)", headers)


def test_a_reader_that_is_asked_for_names_its_missing_library(user):
    options = "-DTARSUS_WITH_DRACO=ON -DCMAKE_DISABLE_FIND_PACKAGE_draco=ON"
    printed = user.run(f"! cmake -B {user.home}/no-draco {options} 2>&1")
    assert "not found: draco. Install them, or set TARSUS_WITH_DRACO" in " ".join(printed.split())


@pytest.fixture(scope="module")
def printed_by_c(user, prefix):
    source = "examples/c/play_and_walk.c"
    folder = build(user, "c", source, C_PROJECT, f"-DCMAKE_PREFIX_PATH={prefix}")
    assert packages_sought(folder) == {"tarsus"}
    return user.run(f"./game {WALK}", folder)


def test_a_project_in_c_needs_only_the_one_library(user, prefix, printed_by_c):
    assert HIPS.search(printed_by_c)
    assert "walked 1.0 m" in printed_by_c
    exported = user.run(f"nm -Dj --defined-only {prefix}/lib/libtarsus_c.so").split()
    header = (prefix / "include/tarsus/c/tarsus.h").read_text()
    assert set(exported) == set(re.findall(r"^TARSUS_API .*?(\w+)\(", header, re.MULTILINE))


def test_the_windows_library_prints_the_same_digits_under_wine(user, windows, wine, printed_by_c):
    options = f"--toolchain {ROOT}/cmake/toolchains/mingw.cmake -DCMAKE_PREFIX_PATH={windows}"
    folder = build(user, "windows", "examples/c/play_and_walk.c", C_PROJECT, options)
    user.run(f"cp {windows}/bin/tarsus_c.dll . && cp {WALK.split()[0]} .", folder)
    assert wine("wine game.exe mannequin.tarsus walk", folder) == printed_by_c


def test_apt_takes_the_deb_and_its_program_compresses(user, prefix):
    user.follow("cpack")
    version = json.loads((ROOT / "package.json").read_text())["version"]
    (deb,) = ROOT.glob(f"build/dist/tarsus_{version}_*.deb")
    assert "Inst tarsus" in user.run(f"apt-get install --simulate {deb}")
    assert "libassimp5" in user.run(f"dpkg-deb --field {deb} Depends")
    folder = user.folder("deb")
    user.run(f"dpkg-deb --extract {deb} .", folder)
    assert (folder / "usr/include/tarsus/anim/archive.hpp").exists()
    bvh = "/usr/share/assimp/models/BVH/01_03.bvh"
    report = user.run(f"usr/bin/tarsus compress {bvh} --error 1mm -o a.tarsus --json", folder)
    assert 0 < json.loads(report)["clips"][0]["max_error_mm"] <= 1
