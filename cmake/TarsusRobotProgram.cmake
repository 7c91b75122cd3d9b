# A `tarsus` program with only its robot commands, for small computers. It takes the parts of
# formats, pipeline and cli that those need, whose libraries are all headers: so it cross-compiles.

add_library(robot_program_headers INTERFACE IMPORTED GLOBAL)
_tarsus_borrow_host_headers(robot_program_headers CLI fmt nlohmann)
target_compile_definitions(robot_program_headers INTERFACE FMT_HEADER_ONLY)

tarsus_add_module(formats USES bake legs)
tarsus_add_module(pipeline USES formats config)
target_compile_definitions(tarsus_pipeline PRIVATE TARSUS_ROBOTS_ONLY)

# The other commands are declared by the program, and here add nothing to it.
set(declarations "${PROJECT_SOURCE_DIR}/src/cli/commands.hpp")
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS "${declarations}")
file(STRINGS "${declarations}" lines REGEX "^void add_")
string(REGEX MATCHALL "add_[a-z_]+" absent "${lines}")
list(REMOVE_ITEM absent add_robot_commands)
list(TRANSFORM absent REPLACE ".+" "void \\0(Command&) {}")
list(JOIN absent "\n" absent)
file(CONFIGURE OUTPUT absent_commands.cpp
  CONTENT "#include \"cli/commands.hpp\"\nnamespace tarsus::cli {\n${absent}\n}\n")

tarsus_add_program(tarsus EXCEPTIONS
  SOURCES
    src/cli/arguments.cpp src/cli/main.cpp src/cli/terminal.cpp src/cli/values.cpp
    "${PROJECT_BINARY_DIR}/absent_commands.cpp"
  USES pipeline
  LIBRARIES robot_program_headers)
target_compile_definitions(tarsus PRIVATE TARSUS_ROBOTS_ONLY TARSUS_VERSION="${PROJECT_VERSION}")
# Nothing in the program itself is worth the memory that optimising harder takes.
if(NOT MSVC)
  target_compile_options(tarsus PRIVATE -O1)
endif()

foreach(part formats/csv formats/simulators formats/urdf pipeline/robot pipeline/servo cli/robot
    cli/servo)
  tarsus_add_folder(src/${part})
endforeach()

if(TARSUS_BUILD_TESTS)
  add_test(NAME RobotProgram.WalksAndCompresses
    COMMAND tarsus robot walk hexapod --speed 10cm/s --seconds 5 -o walk.tarsus)
  set_tests_properties(RobotProgram.WalksAndCompresses PROPERTIES
    PASS_REGULAR_EXPRESSION "Walked 0.49.*slip: 0.000 mm.*Wrote walk.tarsus")
endif()
