# Made-up scenes and the judges that need no GoogleTest. The tests of anim and compress use them too;
# they are declared here because only this folder is built for every target.
add_library(test_support STATIC
  ../anim/reference/compare.cpp ../anim/reference/decode.cpp ../anim/reference/parse.cpp
  ../anim/bodies.cpp ../compress/exact.cpp ../compress/scenes.cpp)
_tarsus_configure(test_support OFF)
target_include_directories(test_support PUBLIC "${PROJECT_SOURCE_DIR}/tests")
target_link_libraries(test_support PUBLIC tarsus::bake PRIVATE tarsus_xxhash)

tarsus_add_program(tarsus_golden
  SOURCES compression.cpp main.cpp playback.cpp posing.cpp
  LIBRARIES test_support)
add_test(NAME Golden.FrozenArchivesPlayTheSameBits
  COMMAND tarsus_golden play "${CMAKE_CURRENT_SOURCE_DIR}")
add_test(NAME Golden.PosingAndSkinningGiveTheSameBits
  COMMAND tarsus_golden pose "${CMAKE_CURRENT_SOURCE_DIR}")
add_test(NAME Golden.CompressionGivesTheSameBytes COMMAND tarsus_golden compress)

tarsus_add_program(core_golden SOURCES math/main.cpp USES core)
target_include_directories(core_golden PRIVATE "${PROJECT_SOURCE_DIR}/tests")
add_test(NAME Core.MathGivesTheGoldenBits COMMAND core_golden)

tarsus_add_program(robots_golden SOURCES allocations.cpp robots/main.cpp USES legs)
target_include_directories(robots_golden PRIVATE "${PROJECT_SOURCE_DIR}/tests")
add_test(NAME Golden.RobotsMoveWithTheSameBitsAndDoNotAllocate COMMAND robots_golden)

tarsus_add_program(springs_golden SOURCES allocations.cpp springs/main.cpp USES play)
target_include_directories(springs_golden PRIVATE "${PROJECT_SOURCE_DIR}/tests")
add_test(NAME Golden.SpringsSwingWithTheSameBitsAndDoNotAllocate
  COMMAND springs_golden "${CMAKE_CURRENT_SOURCE_DIR}/springs/hairy.tarsus")

# The examples and the tests of `play` share this figure.
add_library(mannequin STATIC "${PROJECT_SOURCE_DIR}/examples/characters/mannequin.cpp")
_tarsus_configure(mannequin OFF)
target_include_directories(mannequin PUBLIC "${PROJECT_SOURCE_DIR}/examples/characters")
target_link_libraries(mannequin PUBLIC tarsus::bake)

# In WebAssembly, which reads no TOML, the npm package's tests check the same hash.
if(NOT CMAKE_SYSTEM_PROCESSOR STREQUAL wasm32)
  tarsus_add_program(characters_golden SOURCES characters/main.cpp USES play_job)
  add_test(NAME Golden.TenScriptedMinutesGiveOneHash
    COMMAND characters_golden "${CMAKE_CURRENT_SOURCE_DIR}/characters"
      "${CMAKE_CURRENT_BINARY_DIR}/half-way")
endif()

if(TARSUS_ROBOT_PROGRAM AND NOT TARSUS_BUILD_TOOLS)
  add_test(NAME RobotProgram.WalksAndCompresses
    COMMAND tarsus robot walk hexapod --speed 10cm/s --seconds 5 -o walk.tarsus)
  set_tests_properties(RobotProgram.WalksAndCompresses PROPERTIES
    PASS_REGULAR_EXPRESSION "Walked 0.49.*slip: 0.000 mm.*Wrote walk.tarsus")
endif()
