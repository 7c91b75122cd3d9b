# How modules, programs and tests are declared. All three functions take
#   SOURCES    the files to compile
#   USES       Tarsus modules, by their short names
#   LIBRARIES  outside libraries, which stay private to the target

if(CMAKE_CXX_COMPILER_ID STREQUAL MSVC AND MSVC_VERSION LESS 1930)
  message(FATAL_ERROR "Tarsus needs Visual Studio 2022 or later. Earlier ones fuse multiplies and "
    "adds, which changes the results.")
endif()

function(_tarsus_configure target exceptions)
  target_compile_features(${target} PUBLIC cxx_std_20)
  set_target_properties(${target} PROPERTIES CXX_EXTENSIONS OFF CXX_SCAN_FOR_MODULES OFF)
  target_include_directories(${target} PRIVATE "${PROJECT_SOURCE_DIR}/src")

  # Fusing a multiply and an add changes the bits. The setting is public because core's math is
  # inline: the linker may keep a caller's copy of a function and hand it to Tarsus.
  if(MSVC)
    # Since Visual Studio 2022, /fp:precise does not fuse. With clang-cl it does.
    target_compile_options(${target}
      PUBLIC /fp:precise $<$<CXX_COMPILER_ID:Clang>:/clang:-ffp-contract=off>
      PRIVATE /W4 /permissive- /utf-8 /bigobj /Zc:__cplusplus
        $<$<CXX_COMPILER_ID:MSVC>:/Zc:preprocessor>)
    target_compile_definitions(${target} PRIVATE _CRT_SECURE_NO_WARNINGS)
    # Microsoft's standard library has no supported mode without exceptions.
    set(no_exceptions "")
    set(warnings_as_errors /WX)
  else()
    target_compile_options(${target} PUBLIC -ffp-contract=off PRIVATE
      -fno-math-errno -Wall -Wextra -Wpedantic -Wshadow -Wconversion -Wno-sign-conversion
      -Wold-style-cast -Wnon-virtual-dtor -Wimplicit-fallthrough -Wno-missing-field-initializers)
    if(CMAKE_CXX_COMPILER_ID STREQUAL GNU AND CMAKE_CXX_COMPILER_VERSION VERSION_LESS 13)
      # GCC 12 sees overlapping copies in "text" + std::string(...), where there are none.
      target_compile_options(${target} PRIVATE -Wno-restrict)
    endif()
    set(no_exceptions -fno-exceptions)
    set(warnings_as_errors -Werror)
  endif()

  if(WIN32)
    target_compile_definitions(${target} PRIVATE NOMINMAX WIN32_LEAN_AND_MEAN)
  endif()

  # These do little arithmetic, so under the sanitizers optimising them costs more than it saves.
  if(NOT MSVC AND target MATCHES "^tarsus($|.*_(config|formats?|jobs?|json|text|fields|servo)$)")
    target_compile_options(${target} PRIVATE $<$<CONFIG:Debug>:-O0>)
  endif()
  if(NOT exceptions)
    target_compile_options(${target} PRIVATE ${no_exceptions})
  endif()
  if(TARSUS_WARNINGS_AS_ERRORS)
    target_compile_options(${target} PRIVATE ${warnings_as_errors})
  endif()
endfunction()

# tarsus_add_module(<name> [EXCEPTIONS] ...) makes the static library tarsus::<name>.
function(tarsus_add_module name)
  cmake_parse_arguments(PARSE_ARGV 1 arg EXCEPTIONS "" "SOURCES;USES;LIBRARIES")
  set(target tarsus_${name})
  add_library(${target} STATIC ${arg_SOURCES})
  add_library(tarsus::${name} ALIAS ${target})
  _tarsus_configure(${target} ${arg_EXCEPTIONS})
  if(CMAKE_CURRENT_SOURCE_DIR MATCHES "/src/[a-z]+$")
    set_property(GLOBAL APPEND PROPERTY TARSUS_LIBRARIES ${name})
  endif()
  # Another project builds only what it links.
  if(NOT Tarsus_IS_TOP_LEVEL)
    set_target_properties(${target} PROPERTIES EXCLUDE_FROM_ALL ON)
  endif()
  # So that it links into plug-ins and the Python module.
  if(NOT CMAKE_SYSTEM_PROCESSOR STREQUAL wasm32)
    set_target_properties(${target} PROPERTIES POSITION_INDEPENDENT_CODE ON)
    target_compile_options(${target} PRIVATE $<$<CXX_COMPILER_ID:GNU>:-fno-semantic-interposition>)
  endif()
  target_include_directories(${target} PUBLIC "$<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>")
  list(TRANSFORM arg_USES PREPEND tarsus::)
  target_link_libraries(${target} PUBLIC ${arg_USES} PRIVATE ${arg_LIBRARIES})
endfunction()

# tarsus_add_group(<name> <module>...) makes tarsus::<name>, which links them all.
function(tarsus_add_group name)
  add_library(tarsus_${name} INTERFACE)
  add_library(tarsus::${name} ALIAS tarsus_${name})
  list(TRANSFORM ARGN PREPEND tarsus:: OUTPUT_VARIABLE parts)
  target_link_libraries(tarsus_${name} INTERFACE ${parts})
  set_property(GLOBAL APPEND PROPERTY TARSUS_LIBRARIES ${name})
endfunction()

# For a file that wraps a library that throws.
function(tarsus_allow_exceptions file)
  set_source_files_properties(${file} PROPERTIES
    COMPILE_OPTIONS $<IF:$<CXX_COMPILER_ID:MSVC>,/EHsc,-fexceptions> SKIP_UNITY_BUILD_INCLUSION ON)
endfunction()

# For a file that runs for a moment and is slow to optimise.
function(tarsus_optimise_lightly file)
  if(NOT MSVC)
    set_property(SOURCE ${file} PROPERTY COMPILE_OPTIONS $<$<NOT:$<CONFIG:Debug>>:-O1>)
  endif()
endfunction()

# tarsus_add_program(<name> [EXCEPTIONS] ...) makes the executable bin/<name>.
function(tarsus_add_program name)
  cmake_parse_arguments(PARSE_ARGV 1 arg EXCEPTIONS "" "SOURCES;USES;LIBRARIES")
  add_executable(${name} ${arg_SOURCES})
  _tarsus_configure(${name} ${arg_EXCEPTIONS})
  list(TRANSFORM arg_USES PREPEND tarsus::)
  target_link_libraries(${name} PRIVATE ${arg_USES} ${arg_LIBRARIES})
endfunction()

# tarsus_add_test(<name> ...) makes the GoogleTest program bin/<name>. Each of its cases is a CTest
# test of its own, labelled <name>, so that a case that skips is shown as skipped.
function(tarsus_add_test name)
  tarsus_add_program(${name} EXCEPTIONS ${ARGN})
  target_link_libraries(${name} PRIVATE GTest::gmock_main)
  target_include_directories(${name} PRIVATE "${PROJECT_SOURCE_DIR}/tests")
  target_compile_definitions(${name} PRIVATE TARSUS_SHARED_DIR="${PROJECT_SOURCE_DIR}/../shared")
  if(TARSUS_UNITY_TESTS)
    set_target_properties(${name} PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)
  endif()
  # Tests take far longer to optimise than to run, and instrumented ones most of all.
  if(NOT MSVC)
    target_compile_options(${name} PRIVATE $<IF:$<CONFIG:Debug>,-O0,-O1>)
  endif()
  gtest_discover_tests(${name} DISCOVERY_MODE PRE_TEST DISCOVERY_TIMEOUT 60 NO_PRETTY_VALUES
    PROPERTIES LABELS ${name})
endfunction()
