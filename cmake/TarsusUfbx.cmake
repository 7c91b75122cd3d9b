# Makes headers_ufbx. ufbx comes from the first of these that has it: the folder TARSUS_UFBX_DIR, an
# installed library, or its maker. Only a library sets ufbx_LIBRARY; otherwise ufbx.c is compiled.

set(TARSUS_UFBX_DIR "" CACHE PATH "A folder with ufbx.h and ufbx.c")
add_library(headers_ufbx INTERFACE IMPORTED GLOBAL)

set(ufbx_folder "${TARSUS_UFBX_DIR}")
if(NOT ufbx_folder AND NOT CMAKE_CROSSCOMPILING)
  find_path(ufbx_INCLUDE_DIR ufbx.h PATH_SUFFIXES ufbx)
  if(ufbx_INCLUDE_DIR)
    set(ufbx_folder "${ufbx_INCLUDE_DIR}")
    find_library(ufbx_LIBRARY ufbx)
  endif()
endif()
# Where the scripts keep it, so that every build of this checkout shares one copy.
if(NOT ufbx_folder AND EXISTS "${PROJECT_SOURCE_DIR}/build/ufbx/ufbx.c")
  set(ufbx_folder "${PROJECT_SOURCE_DIR}/build/ufbx")
endif()
if(NOT ufbx_folder)
  set(ufbx_folder "${PROJECT_BINARY_DIR}/ufbx")
  include(FetchUfbx)
endif()

if(ufbx_LIBRARY AND NOT TARSUS_UFBX_DIR)
  target_link_libraries(headers_ufbx INTERFACE "${ufbx_LIBRARY}")
elseif(EXISTS "${ufbx_folder}/ufbx.c")
  unset(ufbx_LIBRARY CACHE)
else()
  message(FATAL_ERROR "${ufbx_folder} has no ufbx.c. Set TARSUS_UFBX_DIR to a folder that has.")
endif()
target_include_directories(headers_ufbx INTERFACE "${ufbx_folder}")
