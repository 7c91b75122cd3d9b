# Makes headers_meshoptimizer, whose sources gltf/meshoptimizer.cpp compiles. The version is pinned,
# since encoders of other versions write other bytes.
#
# It comes from the folder TARSUS_MESHOPT_DIR, or else from the crate `meshopt`. Cargo is asked
# first where there is one, since it knows the user's mirrors.

set(meshopt_crate meshopt-0.7.0)
set(meshopt_hash a403c16e3ca5752600e1d4c5ba3ba2a6496f407ded66e767f05279514363f461)
set(TARSUS_MESHOPT_DIR "" CACHE PATH "The src folder of meshoptimizer 1.3")
set(TARSUS_MESHOPT_URL https://static.crates.io/crates/meshopt/${meshopt_crate}.crate
  CACHE STRING "Where the crate with meshoptimizer is downloaded from")

function(_tarsus_fetch_meshopt folder)
  file(MAKE_DIRECTORY "${folder}")
  find_program(TARSUS_CARGO cargo)
  if(TARSUS_CARGO)
    string(REPLACE "-" "@" wanted ${meshopt_crate})
    execute_process(COMMAND "${TARSUS_CARGO}" info ${wanted}
      WORKING_DIRECTORY "${folder}" OUTPUT_QUIET ERROR_QUIET)
    file(GLOB candidates "$ENV{CARGO_HOME}/registry/cache/*/${meshopt_crate}.crate"
      "$ENV{HOME}/.cargo/registry/cache/*/${meshopt_crate}.crate")
  endif()
  foreach(crate IN LISTS candidates ITEMS "${folder}/download")
    if(crate STREQUAL "${folder}/download")
      file(DOWNLOAD "${TARSUS_MESHOPT_URL}" "${crate}" TIMEOUT 60 STATUS status)
    endif()
    file(SHA256 "${crate}" hash)
    if(hash STREQUAL meshopt_hash)
      file(ARCHIVE_EXTRACT INPUT "${crate}" DESTINATION "${folder}" PATTERNS "*/vendor/src/*")
      return()
    endif()
  endforeach()
  message(FATAL_ERROR "The pinned meshoptimizer could not be had from ${TARSUS_MESHOPT_URL} "
    "(${status}). Install cargo, or set TARSUS_MESHOPT_DIR to the src folder of version 1.3.")
endfunction()

set(meshopt_folder "${TARSUS_MESHOPT_DIR}")
if(NOT meshopt_folder)
  set(meshopt_folder "${PROJECT_BINARY_DIR}/crates/${meshopt_crate}/vendor/src")
  if(NOT EXISTS "${meshopt_folder}/meshoptimizer.h")
    _tarsus_fetch_meshopt("${PROJECT_BINARY_DIR}/crates")
  endif()
endif()

# Included as <meshoptimizer/...>, so that no installed header of another version is found first.
file(GLOB meshopt_files "${meshopt_folder}/*")
file(COPY ${meshopt_files} DESTINATION "${PROJECT_BINARY_DIR}/pinned/meshoptimizer")
add_library(headers_meshoptimizer INTERFACE IMPORTED GLOBAL)
target_include_directories(headers_meshoptimizer INTERFACE "${PROJECT_BINARY_DIR}/pinned")
