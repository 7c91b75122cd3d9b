# The C++ tests on hosted machines. This file has never run: see docs/installing.md.
name: tests

on:
  push:
    branches: [main]
  pull_request:
  workflow_dispatch:

permissions:
  contents: read

jobs:
  readme:
    name: The README's commands on ${{ matrix.os }}
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-22.04, ubuntu-24.04]
    runs-on: ${{ matrix.os }}
    steps:
      - uses: actions/checkout@v4
      # The tests' NumPy and MuJoCo need a newer Python than Ubuntu 22.04's.
      - uses: actions/setup-python@v5
        with:
          python-version: "3.12"
      - run: scripts/demo
      - run: scripts/test

  conda:
    name: conda-forge on ${{ matrix.os }}
    strategy:
      fail-fast: false
      matrix:
        os: [macos-15, ubuntu-24.04]
    runs-on: ${{ matrix.os }}
    defaults:
      run:
        shell: bash -el {0}
    steps:
      - uses: actions/checkout@v4
      - uses: mamba-org/setup-micromamba@v2
        with:
          environment-file: environment.yml
      - run: scripts/test conda

  windows:
    name: MSVC and vcpkg
    runs-on: windows-2022
    defaults:
      run:
        shell: bash
    steps:
      - uses: actions/checkout@v4
      - run: >
          cmake -B build --toolchain "$VCPKG_INSTALLATION_ROOT/scripts/buildsystems/vcpkg.cmake"
          -DVCPKG_MANIFEST_FEATURES=tests -DTARSUS_UNITY_TESTS=ON
      - run: cmake --build build --config Release --parallel
      - run: ctest --test-dir build --build-config Release --output-on-failure --parallel 4

  fetched:
    name: Only a compiler and CMake on ${{ matrix.os }}
    strategy:
      fail-fast: false
      matrix:
        os: [macos-15, ubuntu-24.04, windows-2022]
    runs-on: ${{ matrix.os }}
    defaults:
      run:
        shell: bash
    steps:
      - uses: actions/checkout@v4
      - run: cmake -B build -DTARSUS_BUILD_TESTS=OFF
      - run: cmake --build build --config Release --parallel 3
      - run: cmake --install build --config Release --prefix installed
      - run: installed/bin/tarsus robot walk hexapod --speed 10cm/s --seconds 20 -o walk.tarsus
