# shellcheck shell=bash
# Sourced after setup.sh. Lets CMake fetch its pinned libraries with no network but apt's: Debian 13's
# source of each becomes a local repository, whose tag is the version that Debian gives.

# Debian's source package, the repository on GitHub, and what the maker puts before a version.
makers=(
  "cli11 CLIUtils/CLI11 v"
  "cpp-httplib yhirose/cpp-httplib v"
  "fast-float fastfloat/fast_float v"
  "fmtlib fmtlib/fmt"
  "highway google/highway"
  "nlohmann-json3 nlohmann/json v"
  "rapidjson Tencent/rapidjson v"
  "tl-expected TartanLlama/expected v"
  "tomlplusplus marzer/tomlplusplus v"
  "xxhash Cyan4973/xxHash v"
)

# Works in the current folder, with package lists of its own.
make_repositories() {
  local maker package repository prefix archive version
  local apt=(apt-get -qq -o Dir::Etc::SourceList="$PWD/sources.list" -o Dir::Etc::SourceParts=/dev/null
    -o Dir::State::Lists="$PWD/lists" -o Dir::Cache="$PWD" -o APT::Sandbox::User="$(id -un)")
  mkdir lists
  echo "deb-src http://deb.debian.org/debian trixie main" >sources.list
  "${apt[@]}" update
  "${apt[@]}" source --download-only --only-source "${makers[@]%% *}" libstb
  for maker in "${makers[@]}"; do
    read -r package repository prefix <<<"$maker"
    archive=$(echo "$package"_*.orig.tar.?z)
    version=$(sed -E 's/.*_([0-9.]*[0-9]).*/\1/' <<<"$archive")
    git init --quiet --initial-branch main "$repository.git"
    tar -xf "$archive" -C "$repository.git" --strip-components 1 --no-same-owner
    git -C "$repository.git" add --force .
    git -C "$repository.git" -c user.name=Debian -c user.email= commit --quiet --message "$version"
    git -C "$repository.git" tag "$prefix$version"
  done
  # stb has no tags, and no local repository can hold its pinned commit. It is found as installed.
  mkdir -p include/stb
  tar -xf libstb_*.orig.tar.?z -C include/stb --strip-components 1 --no-same-owner
}

# From here on, git and CMake take those libraries from build/makers.
use_local_makers() {
  local folder=$PWD/build/makers
  if [[ ! -f $folder/include/stb/stb_image.h ]]; then
    need git
    rm -rf "$folder"
    mkdir -p "$folder"
    (cd "$folder" && make_repositories >&2)
  fi
  export GIT_CONFIG_COUNT=1 GIT_CONFIG_KEY_0="url.file://$folder/.insteadOf" \
    GIT_CONFIG_VALUE_0=https://github.com/
}
