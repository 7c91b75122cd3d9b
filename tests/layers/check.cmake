# Fails if MODULE, under ROOT, includes or links (LINKS) anything but itself, the standard library,
# the public headers of MODULES, and LIBRARIES. The last two are regular expressions. Public headers
# may include no library but tl::expected, and no private header. Without a MODULE, checks that the
# faces outside src include no private header.
cmake_minimum_required(VERSION 3.22)

function(check_includes folder allowed)
  file(GLOB_RECURSE files RELATIVE "${ROOT}"
    "${ROOT}/${folder}/*.[ch]pp" "${ROOT}/${folder}/*.h" "${ROOT}/${folder}/*.inc")
  foreach(file IN LISTS files)
    file(STRINGS "${ROOT}/${file}" lines REGEX "^ *# *include *[<\"]")
    foreach(line IN LISTS lines)
      string(REGEX MATCH "[<\"]([^>\"]+)" match "${line}")
      set(header "${CMAKE_MATCH_1}")
      cmake_path(REPLACE_FILENAME file "${header}" OUTPUT_VARIABLE neighbour)
      cmake_path(NORMAL_PATH neighbour)
      if(neighbour IN_LIST files)
        continue()
      elseif(NOT header MATCHES "${allowed}" OR header MATCHES "[.][.]/"
          OR (NOT MODULE AND EXISTS "${ROOT}/src/${header}"))
        message(SEND_ERROR "${file} includes ${header}")
      elseif(header MATCHES "^(thread|future|execution)$" AND MODULE AND NOT MODULE STREQUAL cli)
        message(SEND_ERROR "${file} includes ${header}, but threads are the caller's")
      endif()
    endforeach()
  endforeach()
endfunction()

if(NOT MODULE)
  foreach(face python/native web/native examples)
    check_includes(${face} ".")
  endforeach()
  return()
endif()

set(ours "${MODULE}")
if(MODULES)
  string(APPEND ours "|${MODULES}")
endif()
set(public "^[a-z_]+$|^std(bool|def|int)[.]h$|^tarsus/(${ours})/|^tl/expected.hpp$")
set(private "${public}|^${MODULE}/")
set(linkable "^tarsus::(${ours})$")
if(LIBRARIES)
  string(APPEND private "|^(${LIBRARIES})")
  string(APPEND linkable "|^(${LIBRARIES})")
endif()

check_includes(include/tarsus/${MODULE} "${public}")
check_includes(src/${MODULE} "${private}")

foreach(link IN LISTS LINKS)
  if(link AND NOT link MATCHES "${linkable}")
    message(SEND_ERROR "${MODULE} links ${link}")
  endif()
endforeach()
