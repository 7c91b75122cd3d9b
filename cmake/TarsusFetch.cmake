# Where a library comes from if the system lacks it. The versions are those of Debian 13, from whose
# source packages scripts/makers.sh makes the local repositories that the tests fetch from.
include(FetchContent)

# Each has its repository on GitHub, its tag or commit, and the folder of its headers.
set(pin_cli11 CLIUtils/CLI11 v2.4.1 include)
set(pin_expected TartanLlama/expected v1.1.0 include)
set(pin_fast_float fastfloat/fast_float v8.0.0 include)
set(pin_fmt fmtlib/fmt 10.1.1 include)
set(pin_highway google/highway 1.2.0 .)
set(pin_httplib yhirose/cpp-httplib v0.18.7 .)
set(pin_nlohmann nlohmann/json v3.11.3 include)
set(pin_rapidjson Tencent/rapidjson v1.1.0 include)
set(pin_stb nothings/stb 5c205738c191bcb0abc65c4febfa9bd25ff35234 .)
set(pin_toml marzer/tomlplusplus v3.4.0 include)
set(pin_xxhash Cyan4973/xxHash v0.8.3 .)

# Sets `result` to the folder of the library's headers. Its own CMake files are not run, so it adds
# no options, tests or install rules to the user's project.
function(tarsus_fetch name result)
  list(GET pin_${name} 0 repository)
  list(GET pin_${name} 1 version)
  list(GET pin_${name} 2 headers)
  message(STATUS "Tarsus did not find ${name}, and takes ${version} from github.com/${repository}")
  # Only a tag can be cloned without its history.
  string(FIND "${version}" . dot)
  string(COMPARE NOTEQUAL ${dot} -1 is_tag)
  FetchContent_Declare(tarsus_${name}
    GIT_REPOSITORY https://github.com/${repository}.git GIT_TAG ${version} GIT_SHALLOW ${is_tag}
    GIT_SUBMODULES "" UPDATE_DISCONNECTED ON SOURCE_SUBDIR none)
  FetchContent_MakeAvailable(tarsus_${name})
  FetchContent_GetProperties(tarsus_${name} SOURCE_DIR folder)
  get_filename_component(folder "${folder}/${headers}" ABSOLUTE)
  set(${result} "${folder}" PARENT_SCOPE)
  set_property(GLOBAL PROPERTY TARSUS_FETCHED_${name} "${folder}")
endfunction()
