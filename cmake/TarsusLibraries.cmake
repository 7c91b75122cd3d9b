# Outside libraries, each from the system if it is there and else from its maker. This makes the
# runtime's: tarsus_expected, tarsus_highway and tarsus_xxhash. Other modules ask for their own.
include(TarsusFetch)

# Gives `target` the headers of the library `name`. The entries are its files or folders in an
# include directory.
function(_tarsus_use_headers target name)
  list(GET ARGN 0 first)
  if(CMAKE_CROSSCOMPILING)
    set(on_the_host PATHS /usr/include /usr/local/include NO_CMAKE_FIND_ROOT_PATH)
  endif()
  # Not along PATH, where `fmt` is a program.
  find_path(${target}_INCLUDE_DIR ${first} PATH_SUFFIXES ${name} ${on_the_host}
    NO_SYSTEM_ENVIRONMENT_PATH)
  set(folder "${${target}_INCLUDE_DIR}")
  if(NOT folder)
    tarsus_fetch(${name} folder)
  elseif(CMAKE_CROSSCOMPILING)
    # Only these entries, since the host's C library must not shadow the target's.
    set(folder "${PROJECT_BINARY_DIR}/host-headers")
    file(MAKE_DIRECTORY "${folder}")
    foreach(entry IN LISTS ARGN)
      file(CREATE_LINK "${${target}_INCLUDE_DIR}/${entry}" "${folder}/${entry}" SYMBOLIC)
    endforeach()
  endif()
  target_include_directories(${target} INTERFACE "${folder}")
endfunction()

# tarsus_header_library(<name> <entry>...) makes headers_<name> of a library that is only headers.
function(tarsus_header_library name)
  add_library(headers_${name} INTERFACE IMPORTED GLOBAL)
  _tarsus_use_headers(headers_${name} ${name} ${ARGN})
endfunction()

add_library(tarsus_expected INTERFACE IMPORTED GLOBAL)
add_library(tarsus_highway INTERFACE IMPORTED GLOBAL)
add_library(tarsus_xxhash INTERFACE IMPORTED GLOBAL)

# A project that has one of these targets already shares it with Tarsus.
if(NOT CMAKE_CROSSCOMPILING AND NOT TARGET tl::expected)
  find_package(tl-expected CONFIG QUIET)
endif()
if(NOT CMAKE_CROSSCOMPILING AND NOT TARGET hwy::hwy)
  find_package(hwy 1.0.3 CONFIG QUIET)
endif()

if(TARGET tl::expected)
  target_link_libraries(tarsus_expected INTERFACE tl::expected)
else()
  _tarsus_use_headers(tarsus_expected expected tl)
endif()

_tarsus_use_headers(tarsus_xxhash xxhash xxhash.h)
target_compile_definitions(tarsus_xxhash INTERFACE XXH_INLINE_ALL)

if(TARGET hwy::hwy)
  target_link_libraries(tarsus_highway INTERFACE hwy::hwy)
elseif(CMAKE_CROSSCOMPILING)
  _tarsus_use_headers(tarsus_highway highway hwy)
else()
  # The part of Highway that is compiled tells which instructions the CPU has.
  tarsus_fetch(highway highway_folder)
  set(highway_sources abort.cc per_target.cc targets.cc)
  list(TRANSFORM highway_sources PREPEND "${highway_folder}/hwy/")
  add_library(tarsus_hwy STATIC EXCLUDE_FROM_ALL ${highway_sources})
  set_target_properties(tarsus_hwy PROPERTIES
    CXX_STANDARD 20 CXX_SCAN_FOR_MODULES OFF POSITION_INDEPENDENT_CODE ON UNITY_BUILD OFF)
  target_include_directories(tarsus_hwy SYSTEM PUBLIC "$<BUILD_INTERFACE:${highway_folder}>")
  target_link_libraries(tarsus_highway INTERFACE tarsus_hwy)
endif()

# Only x86 has targets to choose among at run time, which is all that Highway's binary is needed
# for. On ARM its dispatch would ask for AES, which a Raspberry Pi 4 lacks.
if(CMAKE_CROSSCOMPILING OR NOT CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64|AMD64|amd64")
  target_compile_definitions(tarsus_highway INTERFACE HWY_COMPILE_ONLY_STATIC)
endif()
