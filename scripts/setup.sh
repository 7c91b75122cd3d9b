# shellcheck shell=bash
# Sourced by the other scripts: installs what they need and builds a preset, from the project's root.

set -euo pipefail
cd "$(dirname "${BASH_SOURCE[0]}")/.."

cores=$(getconf _NPROCESSORS_ONLN)
export CMAKE_BUILD_PARALLEL_LEVEL=${CMAKE_BUILD_PARALLEL_LEVEL:-$cores}
export CTEST_PARALLEL_LEVEL=${CTEST_PARALLEL_LEVEL:-$cores}

# With relative paths, the builds of pip and npm find what the presets have compiled.
export CCACHE_BASEDIR=${CCACHE_BASEDIR:-$PWD}

say() { printf '%s\n' "$*" >&2; }

fail() {
  say "$*"
  exit 1
}

# The Debian and Ubuntu packages for one need. `package:program` is met by any such program on the
# path, wherever it came from.
packages_for() {
  case $1 in
    runtime) echo g++ cmake:cmake ninja-build:ninja libexpected-dev libhwy-dev libxxhash-dev ;;
    tools)
      echo nlohmann-json3-dev libfast-float-dev libcli11-dev libfmt-dev libtbb-dev \
        libtomlplusplus-dev rapidjson-dev liburdfdom-dev libtinyxml2-dev libassimp-dev libdraco-dev \
        libstb-dev libcpp-httplib-dev pkgconf:pkg-config libpugixml-dev
      ;;
    robots) echo nlohmann-json3-dev libcli11-dev libfmt-dev libtomlplusplus-dev rapidjson-dev ;;
    kdl) echo liborocos-kdl-dev libeigen3-dev ;;
    opencv) echo libopencv-calib3d-dev libopencv-features2d-dev ;;
    sample) echo assimp-testmodels ;;
    tests) echo libgtest-dev libgmock-dev libeigen3-dev libbenchmark-dev libsdl2-dev ;;
    video) echo ffmpeg:ffmpeg ;;
    node) echo nodejs:node npm:npm ;;
    aarch64) echo g++-aarch64-linux-gnu qemu-user:qemu-aarch64 ;;
    wasm)
      echo clang-19 lld-19 wasi-libc libc++-19-dev-wasm32 libc++abi-19-dev-wasm32 rapidjson-dev \
        libclang-rt-19-dev-wasm32 nodejs:node
      ;;
    firmware)
      echo gcc-arm-none-eabi libnewlib-arm-none-eabi libstdc++-arm-none-eabi-newlib qemu-system-arm
      ;;
    threads) echo clang-19 libclang-rt-19-dev libtomlplusplus-dev rapidjson-dev nlohmann-json3-dev ;;
    mingw) echo g++-mingw-w64-x86-64-posix libtomlplusplus-dev rapidjson-dev nlohmann-json3-dev wine wine64 ;;
    deb) echo dpkg-dev file:file ;;
    web) echo llvm-19 rapidjson-dev npm:npm nlohmann-json3-dev libfast-float-dev ;;
    browser) echo chromium:chromium ;;
    other_browsers) echo firefox-esr webkit2gtk-driver xvfb xauth ;;
    format) echo git:git clang-format-19:clang-format-19 ;;
    lint) echo clang-tidy-22:clang-tidy-22 shellcheck:shellcheck ;;
    python3) echo python3:python3 ;;
    python) echo python3-venv ;;
    python_headers) echo python3-dev ;;
    cargo) echo cargo-web ;;
    cache) echo ccache:ccache ;;
    docs) echo doxygen:doxygen ;;
    table) echo python3:python3 brotli:brotli ;;
    *) fail "no packages are listed for '$1'" ;;
  esac
}

has() { command -v "$1" >/dev/null; }

is_installed() {
  [[ $1 == *:* ]] && has "${1#*:}" && return
  has dpkg-query && dpkg-query --show --showformat='${db:Status-Status}\n' "${1%:*}" 2>/dev/null |
    grep -x installed >/dev/null
}

# need NEED...: installs whichever of their packages are missing, and says which first.
need() {
  local name entries entry missing=()
  for name in "$@"; do
    entries=$(packages_for "$name")
    for entry in $entries; do
      is_installed "$entry" || [[ " ${missing[*]-} " == *" ${entry%:*} "* ]] ||
        missing+=("${entry%:*}")
    done
  done
  [[ -n ${missing[*]-} ]] || return 0

  [[ ${TARSUS_APT:-ON} != OFF ]] || ! has apt-get ||
    fail "First run: apt-get install ${missing[*]}"
  if ! has apt-get; then
    say "Without apt, nothing is installed for you. This needs what Debian calls: ${missing[*]}"
    return
  fi
  local apt=(env DEBIAN_FRONTEND=noninteractive apt-get -qq)
  if ((EUID != 0)); then
    has sudo || fail "As root, run: apt-get install ${missing[*]}"
    apt=(sudo "${apt[@]}")
  fi
  say "Installing with apt-get: ${missing[*]}"
  "${apt[@]}" update >&2 || say "Some package lists could not be updated; trying those at hand."
  "${apt[@]}" install --yes --no-install-recommends "${missing[@]}" >/dev/null
}

# Debian has no ufbx. Where its maker's repository cannot be reached, a registry's mirror may be.
need_ufbx() {
  local fetch=(cmake -Dufbx_folder="$PWD/build/ufbx" -P cmake/FetchUfbx.cmake)
  "${fetch[@]}" 2>/dev/null || { need cargo && "${fetch[@]}"; }
}

# configure PRESET [CMAKE_ARG...]: quiet unless something is wrong. TARSUS_UNITY=ON compiles each
# target as one file, which needs more memory than a Raspberry Pi has.
configure() {
  local unity=${TARSUS_UNITY:-OFF}
  [[ $1 != robots ]] || unity=OFF
  case $1 in release | sanitize | web) need_ufbx ;; esac
  cmake --preset "$1" -DCMAKE_UNITY_BUILD="$unity" -DCMAKE_UNITY_BUILD_BATCH_SIZE=0 "${@:2}" \
    -DTARSUS_WARNINGS_AS_ERRORS="${TARSUS_WARNINGS_AS_ERRORS:-OFF}" >/dev/null
}

# check_skips REPORT: names the skipped tests of a JUnit report, and fails if ../shared is there.
check_skips() {
  need python3
  python3 scripts/skips.py "$1" ../shared
}

# run_pytest PYTEST [OPTION...]
run_pytest() {
  "$@" --quiet -rfEs -p no:cacheprovider --junit-xml build/pytest.xml
  check_skips build/pytest.xml
}

# files PATTERN...: the project's files, committed or not, one a line.
files() {
  local file
  git ls-files --cached --others --exclude-standard -- "$@" | while read -r file; do
    if [[ -f $file ]]; then printf '%s\n' "$file"; fi
  done
}

# need_from_pip PACKAGE...: what Debian 12 lacks comes from pip, into a folder of its own.
need_from_pip() {
  need python
  [[ -x build/python/bin/pip ]] || python3 -m venv build/python
  build/python/bin/pip install --quiet --disable-pip-version-check "$@"
  PATH=$PWD/build/python/bin:$PATH
}

need_python_tools() {
  need_from_pip ruff==0.8.4 mypy==1.14.0 numpy==2.4.6 pillow==13.0.0 av==18.1.1 mkdocs==1.6.1
}

need_wheel_tools() { need_from_pip nanobind==3.1.0 scikit-build-core==1.2.1; }

need_xacro() { need_from_pip xacro==2.1.1; }

need_physics() { need_from_pip mujoco==4.2.0; }

# need_node_modules FOLDER: installs its locked packages, unless they are up to date.
need_node_modules() {
  need node
  [[ $1/node_modules/.package-lock.json -nt $1/package-lock.json ]] ||
    npm --prefix "$1" ci --ignore-scripts --no-audit --no-fund --loglevel=error >&2
}
