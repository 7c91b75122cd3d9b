# Puts the pinned ufbx into `ufbx_folder`. It can be included, or run with `cmake -P`.
#
# Its maker publishes these two files in the crate `ufbx` and in that crate's repository. Cargo is
# asked first where there is one, since it knows the user's mirrors.

set(ufbx_crate 0.11.5)
set(ufbx_hash_h f787be529af577efc04f3e3e735844a08556718dbb613d1211c2b313d72895dc)
set(ufbx_hash_c 4a956c26a708e40d82ecb0aeaee54da709d5ba7c144c9642174970059bda7e1d)
set(TARSUS_UFBX_URL
  https://raw.githubusercontent.com/ufbx/ufbx-rust/856c76840977cd504f053bf17ab4948b675b981a/ufbx
  CACHE STRING "Where ufbx.h and ufbx.c are downloaded from")

function(_tarsus_has_pinned_ufbx folder result)
  set(${result} OFF PARENT_SCOPE)
  foreach(ending h c)
    if(NOT EXISTS "${folder}/ufbx.${ending}")
      return()
    endif()
    file(SHA256 "${folder}/ufbx.${ending}" hash)
    if(NOT hash STREQUAL ufbx_hash_${ending})
      return()
    endif()
  endforeach()
  set(${result} ON PARENT_SCOPE)
endfunction()

function(_tarsus_fetch_ufbx folder)
  _tarsus_has_pinned_ufbx("${folder}" is_there)
  if(is_there)
    return()
  endif()

  file(MAKE_DIRECTORY "${folder}")
  find_program(TARSUS_CARGO cargo)
  if(TARSUS_CARGO)
    execute_process(COMMAND "${TARSUS_CARGO}" info ufbx@${ufbx_crate}
      WORKING_DIRECTORY "${folder}" OUTPUT_QUIET ERROR_QUIET)
    file(GLOB candidates "$ENV{CARGO_HOME}/registry/src/*/ufbx-${ufbx_crate}/ufbx"
      "$ENV{HOME}/.cargo/registry/src/*/ufbx-${ufbx_crate}/ufbx")
  endif()
  foreach(candidate IN LISTS candidates ITEMS "${folder}/download")
    if(candidate STREQUAL "${folder}/download")
      foreach(file ufbx.h ufbx.c)
        file(DOWNLOAD "${TARSUS_UFBX_URL}/${file}" "${candidate}/${file}" TIMEOUT 60 STATUS status)
      endforeach()
    endif()
    _tarsus_has_pinned_ufbx("${candidate}" is_there)
    if(is_there)
      file(COPY "${candidate}/ufbx.h" "${candidate}/ufbx.c" DESTINATION "${folder}")
      return()
    endif()
  endforeach()
  message(FATAL_ERROR "The pinned ufbx could not be had from ${TARSUS_UFBX_URL} (${status}). "
    "Install ufbx or cargo, or set TARSUS_UFBX_DIR to a folder with ufbx.h and ufbx.c.")
endfunction()

_tarsus_fetch_ufbx("${ufbx_folder}")
