# The libraries of core, anim and bake, as targets that serve native and cross builds alike:
# tarsus_expected, tarsus_highway and tarsus_xxhash. Other modules find their own.

# Gives `target` the named files and folders from the host's include directory, and nothing else
# from there: the host's C library must not shadow the target's.
function(_tarsus_borrow_host_headers target)
  list(GET ARGN 0 first)
  find_path(${target}_INCLUDE_DIR ${first} PATHS /usr/include /usr/local/include
    NO_CMAKE_FIND_ROOT_PATH REQUIRED)
  set(borrowed "${PROJECT_BINARY_DIR}/host-headers")
  file(MAKE_DIRECTORY "${borrowed}")
  foreach(entry IN LISTS ARGN)
    file(CREATE_LINK "${${target}_INCLUDE_DIR}/${entry}" "${borrowed}/${entry}" SYMBOLIC)
  endforeach()
  target_include_directories(${target} INTERFACE "${borrowed}")
endfunction()

# tarsus_header_library(<name> <entry>) makes headers_<name> of a library that is only headers.
function(tarsus_header_library name entry)
  add_library(headers_${name} INTERFACE IMPORTED GLOBAL)
  if(CMAKE_CROSSCOMPILING)
    _tarsus_borrow_host_headers(headers_${name} ${entry})
  else()
    # Not along PATH, where `fmt` is a program.
    find_path(headers_${name}_INCLUDE_DIR ${entry} REQUIRED NO_SYSTEM_ENVIRONMENT_PATH)
    target_include_directories(headers_${name} INTERFACE "${headers_${name}_INCLUDE_DIR}")
  endif()
endfunction()

add_library(tarsus_expected INTERFACE IMPORTED GLOBAL)
add_library(tarsus_highway INTERFACE IMPORTED GLOBAL)
add_library(tarsus_xxhash INTERFACE IMPORTED GLOBAL)

if(CMAKE_CROSSCOMPILING)
  _tarsus_borrow_host_headers(tarsus_expected tl)
  _tarsus_borrow_host_headers(tarsus_highway hwy)
  _tarsus_borrow_host_headers(tarsus_xxhash xxhash.h)
else()
  find_package(tl-expected CONFIG REQUIRED)
  find_package(hwy CONFIG REQUIRED)
  find_package(xxHash MODULE REQUIRED)
  target_link_libraries(tarsus_expected INTERFACE tl::expected)
  target_link_libraries(tarsus_highway INTERFACE hwy::hwy)
  target_include_directories(tarsus_xxhash INTERFACE "${xxHash_INCLUDE_DIR}")
endif()

target_compile_definitions(tarsus_xxhash INTERFACE XXH_INLINE_ALL)

# Only x86 has targets to choose among at run time, which is all that Highway's binary is needed
# for. On ARM its dispatch would ask for AES, which a Raspberry Pi 4 lacks.
if(CMAKE_CROSSCOMPILING OR NOT CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64|AMD64|amd64")
  target_compile_definitions(tarsus_highway INTERFACE HWY_COMPILE_ONLY_STATIC)
endif()
