"""scripts/setup.sh, on stand-ins for the apt and the Node.js of Ubuntu's releases."""

import os
import shutil
import subprocess

import pytest
from pages import ROOT


@pytest.fixture
def run(tmp_path):
    def run(command, **programs):
        stand_ins = {
            "dpkg-query": "exit 1",
            "sudo": 'exec "$@"',
            "apt-get": f'echo "$*" >>{tmp_path}/apt.log',
            "apt-cache": '[[ $2 =~ fast-float|clang-19 ]] || echo "  Candidate: 1.0"',
        }
        for name, text in (stand_ins | programs).items():
            (tmp_path / name).write_text(f"#!/bin/bash\n{text}\n")
            (tmp_path / name).chmod(0o755)
        env = os.environ | {"PATH": f"{tmp_path}:{os.environ['PATH']}", "TARSUS_APT": "ON"}
        script = f"source {ROOT}/scripts/setup.sh; {command}"
        return subprocess.run(["bash", "-c", script], env=env, capture_output=True, text=True)

    return run


def test_a_library_that_cmake_can_fetch_may_be_absent(run, tmp_path):
    assert run("need runtime tools").returncode == 0
    installed = (tmp_path / "apt.log").read_text().split()
    assert "libfmt-dev" in installed
    assert "libfast-float-dev" not in installed


def test_any_other_absent_package_is_named(run):
    done = run("need wasm")
    assert done.returncode == 1
    assert "does not offer: clang-19\n" in done.stderr


@pytest.mark.parametrize(
    ("version", "fits"),
    [
        ("18.19.1", False),
        ("20.18.0", False),
        ("20.19.2", True),
        ("22.11.0", False),
        ("24.0.0", True),
    ],
)
def test_the_studio_asks_for_a_node_that_vite_runs_on(run, version, fits):
    pretend = f"Object.defineProperty(process.versions, 'node', {{value: '{version}'}});"
    node = f'[[ $1 != -e ]] || exec {shutil.which("node")} -e "{pretend} $2"'
    done = run("need_node_for_vite", node=node)
    assert (done.returncode == 0) == fits
    assert ("needs Node.js 20.19" in done.stderr) != fits
