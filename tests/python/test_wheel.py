"""The wheel of `scripts/wheel build` needs no library that a bare system lacks."""

import pathlib
import re
import subprocess

import pytest

import tarsus

PACKAGE = pathlib.Path(tarsus.__file__).parent
# What PEP 599 lets a wheel take from the system, and zlib, which auditwheel adds.
OF_ANY_SYSTEM = {"libc", "libdl", "libgcc_s", "libm", "libpthread", "librt", "libstdc++", "libz"}


@pytest.mark.parametrize("pattern", ["_core.*.so", "bin/tarsus"])
def test_it_carries_its_libraries(pattern):
    (binary,) = PACKAGE.glob(pattern)
    loaded = subprocess.check_output(["ldd", binary], text=True)
    outside = re.findall(r"(\S+)\.so\S* => (?!\S*tarsus_motion\.libs)", loaded)
    assert "libc" in outside
    assert set(outside) <= OF_ANY_SYSTEM
