# scripts/fuzz builds the libFuzzer program. Every other build with tests gets the seeded one.
if(TARSUS_BUILD_FUZZER)
  set(program tarsus_fuzz)
  set(main libfuzzer_main.cpp)
else()
  set(program fuzz_seeded)
  set(main seeded_main.cpp)
endif()

tarsus_add_program(${program} EXCEPTIONS
  SOURCES archive.cpp settings.cpp sources.cpp targets.cpp ${main}
  USES pipeline)
target_include_directories(${program} PRIVATE "${PROJECT_SOURCE_DIR}/tests")
target_compile_definitions(${program} PRIVATE
  TARSUS_GOLDEN_DIR="${PROJECT_SOURCE_DIR}/tests/golden")

if(TARSUS_BUILD_FUZZER)
  target_link_options(${program} PRIVATE -fsanitize=fuzzer)
  return()
endif()

if(NOT MSVC)
  target_compile_options(${program} PRIVATE $<IF:$<CONFIG:Debug>,-O0,-O1>)
endif()
foreach(target archive bvh fbx gltf ozz settings)
  add_test(NAME Fuzz.${target} COMMAND ${program} ${target} 2000)
  set_tests_properties(Fuzz.${target} PROPERTIES LABELS ${program})
endforeach()
