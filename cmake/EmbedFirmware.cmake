# Run as a script. Writes OUTPUT, a C++ file that holds the text of the library for microcontrollers,
# and DEPFILE, which names what it was made from. Takes ROOT, the project, and EXPECTED, the path of
# tl/expected.hpp.
cmake_minimum_required(VERSION 3.22)

# Sets `result` to the file's text, with each quoted include replaced by its own, or by nothing if it
# has been seen.
function(amalgamate file result)
  get_property(seen GLOBAL PROPERTY seen)
  set(${result} "" PARENT_SCOPE)
  if(file IN_LIST seen)
    return()
  endif()
  set_property(GLOBAL APPEND PROPERTY seen "${file}")
  file(READ "${file}" text)
  string(REPLACE "#pragma once\n" "" text "${text}")
  string(REGEX REPLACE "#ifndef TARSUS_FIRMWARE\n(#include [^\n]*\n)+#endif\n" "" text "${text}")
  string(REPLACE "#include \"library/Tarsus.h\"" "#include <Tarsus.h>" text "${text}")
  string(REGEX MATCHALL "#include \"[^\"]+\"" lines "${text}")
  foreach(line IN LISTS lines)
    string(REGEX REPLACE "#include \"(.*)\"" "\\1" name "${line}")
    foreach(folder firmware src include)
      if(EXISTS "${ROOT}/${folder}/${name}")
        amalgamate("${ROOT}/${folder}/${name}" inner)
        string(REPLACE "${line}\n" "${inner}" text "${text}")
      endif()
    endforeach()
  endforeach()
  set(${result} "${text}" PARENT_SCOPE)
endfunction()

set(arrays "")
set(entries "")
function(embed name text)
  string(MAKE_C_IDENTIFIER "k_${name}" array)
  string(HEX "${text}" hex)
  string(REGEX REPLACE "(................................................)" "\\1\n" hex "${hex}")
  string(REGEX REPLACE "([0-9a-f][0-9a-f])" "0x\\1," hex "${hex}")
  set(arrays "${arrays}const unsigned char ${array}[] = {\n${hex}};\n" PARENT_SCOPE)
  set(entries "${entries}  if (name == \"${name}\") return {reinterpret_cast<const char*>(${array}), sizeof ${array}};\n"
    PARENT_SCOPE)
endfunction()

amalgamate("${ROOT}/firmware/engine.inc" engine)
embed(Tarsus.cpp "${engine}")
file(GLOB plain "${ROOT}/firmware/library/*")
foreach(file IN LISTS plain EXPECTED)
  file(READ "${file}" text)
  cmake_path(GET file FILENAME name)
  embed(${name} "${text}")
endforeach()

file(WRITE "${OUTPUT}" "// NOLINTBEGIN\n#include \"jobs/robots/firmware/source.hpp\"\n"
  "namespace {\n${arrays}}\n"
  "std::string_view tarsus::detail::firmware_file(std::string_view name) {\n${entries}  return {};\n}\n"
  "// NOLINTEND\n")
get_property(seen GLOBAL PROPERTY seen)
set(paths "${OUTPUT}:" ${seen} ${plain} "${EXPECTED}")
list(TRANSFORM paths REPLACE " " "\\\\ ")
list(JOIN paths " " paths)
file(WRITE "${DEPFILE}" "${paths}\n")
