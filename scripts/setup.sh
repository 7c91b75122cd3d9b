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
# path, wherever it came from. `?package` may be absent from a release, as from Ubuntu 22.04, since
# CMake then fetches the library.
packages_for() {
  case $1 in
    runtime) echo g++ cmake:cmake ninja-build:ninja git:git '?'{libexpected,libhwy,libxxhash}-dev ;;
    tools)
      packages_for robots
      echo libtbb-dev liburdfdom-dev libtinyxml2-dev libassimp-dev libdraco-dev libpugixml-dev \
        pkgconf:pkg-config '?'{libstb,libcpp-httplib}-dev
      ;;
    robots) echo '?'{nlohmann-json3,libcli11,libfast-float,libfmt,libtomlplusplus,rapidjson}-dev ;;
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
    threads) echo clang-19 libclang-rt-19-dev '?'{libtomlplusplus,rapidjson,nlohmann-json3}-dev ;;
    mingw) echo g++-mingw-w64-x86-64-posix wine wine64 ;;
    deb) echo dpkg-dev file:file ;;
    web) echo llvm-19 npm:npm '?'{rapidjson,nlohmann-json3,libfast-float}-dev ;;
    browser) echo chromium:chromium ;;
    other_browsers) echo firefox-esr webkit2gtk-driver xvfb xauth ;;
    format) echo git:git clang-format-19:clang-format-19 ;;
    lint) echo clang-tidy-22:clang-tidy-22 shellcheck:shellcheck ;;
    python3) echo python3:python3 ;;
    python) echo python3-venv ;;
    python_headers) echo python3-dev ;;
    cargo) echo '?cargo-web' ;;
    gcc12) echo g++-12 ;;
    cache) echo ccache:ccache ;;
    docs) echo doxygen:doxygen ;;
    git) echo git:git ;;
    debootstrap) echo debootstrap:debootstrap ;;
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

# is_offered PACKAGE...: whether apt's lists have any of them.
is_offered() { [[ $(LC_ALL=C apt-cache policy "$@" 2>/dev/null) =~ Candidate:\ [0-9] ]]; }

# A new container has no package lists yet.
has_package_lists() { [[ -n $(apt-get indextargets 'Identifier: Packages') ]]; }

# install_packages ENTRY...: fails, and says what to do, if this release lacks one that is needed.
install_packages() {
  local entry offered=() lacking=() apt=(env DEBIAN_FRONTEND=noninteractive apt-get -qq)
  if ((EUID != 0)); then
    has sudo || fail "As root, run: apt-get install ${*#\?}"
    apt=(sudo "${apt[@]}")
  fi
  "${apt[@]}" update >&2 || say "Some package lists could not be updated; trying those at hand."
  for entry in "$@"; do
    if is_offered "${entry#\?}"; then
      offered+=("${entry#\?}")
    elif [[ $entry != \?* ]]; then
      lacking+=("$entry")
    fi
  done
  [[ -z ${lacking[*]-} ]] || fail "This system's apt does not offer: ${lacking[*]}
docs/installing.md tells how to build with conda-forge's packages, and how to get the npm package."
  [[ -n ${offered[*]-} ]] || return 0
  say "Installing with apt-get: ${offered[*]}"
  "${apt[@]}" install --yes --no-install-recommends "${offered[@]}" >/dev/null
}

# need NEED...: installs whichever of their packages are missing, and says which first.
need() {
  local name entries entry missing=() needed=()
  for name in "$@"; do
    entries=$(packages_for "$name")
    while read -r entry; do
      if is_installed "${entry#\?}" || [[ " ${missing[*]-} " == *" ${entry%:*} "* ]]; then continue; fi
      [[ $entry == \?* ]] || needed+=("${entry%:*}")
      missing+=("${entry%:*}")
    done < <(tr ' ' '\n' <<<"$entries")
  done
  [[ -n ${missing[*]-} ]] || return 0

  if ! has apt-get; then
    say "Without apt, nothing is installed for you. This may need what Debian calls: ${missing[*]#\?}"
  elif [[ ${TARSUS_APT:-ON} == OFF ]]; then
    [[ -z ${needed[*]-} ]] || fail "First run: apt-get install ${needed[*]}"
  elif [[ -n ${needed[*]-} ]] || is_offered "${missing[@]#\?}" || ! has_package_lists; then
    install_packages "${missing[@]}"
  fi
}

# Debian has no ufbx. Where its maker's repository cannot be reached, a registry's mirror may be.
need_ufbx() {
  local fetch=(cmake -Dufbx_folder="$PWD/build/ufbx" -P cmake/FetchUfbx.cmake)
  "${fetch[@]}" 2>/dev/null || { need cargo && "${fetch[@]}"; }
}

# Ubuntu 22.04's own compiler is GCC 11, and it offers 12 beside that.
choose_compiler() {
  if [[ -z ${CXX-} ]] && has apt-get && (($(c++ -dumpversion | cut -d. -f1) < 12)); then
    need gcc12
    export CC=gcc-12 CXX=g++-12
  fi
}

# configure PRESET [CMAKE_ARG...]: quiet unless something is wrong. TARSUS_UNITY=ON compiles each
# target as one file, which needs more memory than a Raspberry Pi has. A folder keeps that choice.
configure() {
  local options=(-DCMAKE_UNITY_BUILD_BATCH_SIZE=0)
  if [[ -n ${TARSUS_UNITY-} && $1 != robots ]]; then options+=(-DCMAKE_UNITY_BUILD="$TARSUS_UNITY"); fi
  case $1 in release | robots) choose_compiler ;; esac
  case $1 in release | sanitize | web | conda | macos) need_ufbx ;; esac
  cmake --preset "$1" "${options[@]}" "${@:2}" \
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
  python3 -c 'import ensurepip' 2>/dev/null || need python
  local folder=${python_folder:-build/python}
  [[ -x $folder/bin/pip ]] || python3 -m venv "$folder"
  "$folder/bin/pip" install --quiet --disable-pip-version-check "$@"
  PATH=$PWD/$folder/bin:$PATH
}

need_python_tools() {
  need_from_pip ruff==0.8.4 mypy==1.14.0 numpy==2.4.6 pillow==13.0.0 av==18.1.1 mkdocs==1.6.1
}

need_wheel_tools() { need_from_pip nanobind==3.1.0 scikit-build-core==1.2.1; }

need_wheel_repair() { need_from_pip auditwheel==6.8.2 patchelf==0.19.3.0; }

need_xacro() { need_from_pip xacro==2.1.1; }

need_physics() { need_from_pip mujoco==4.2.0; }

# Vite runs on Node.js 20.19, and on 22.12 or later. Debian 12 and Ubuntu 24.04 have 18.
need_node_for_vite() {
  need node
  node -e 'const [major, minor] = process.versions.node.split(".").map(Number);
    process.exit(major > 22 || minor >= { 20: 19, 22: 12 }[major] ? 0 : 1)' ||
    fail "The studio needs Node.js 20.19, or 22.12 or later, and this is $(node --version).
Install one from https://nodejs.org, or with 'micromamba install -c conda-forge nodejs', put it
first on the path, and run this again."
}

# need_node_modules FOLDER: installs its locked packages, unless they are up to date.
need_node_modules() {
  need node
  [[ $1/node_modules/.package-lock.json -nt $1/package-lock.json ]] ||
    npm --prefix "$1" ci --ignore-scripts --no-audit --no-fund --loglevel=error >&2
}
