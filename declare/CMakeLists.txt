# Writes what other languages and the manual say of each table of fields, and of each export.
tarsus_add_program(tarsus_declare
  SOURCES main.cpp markdown.cpp python.cpp typescript.cpp
  USES pipeline
  LIBRARIES web_exports)
target_compile_options(tarsus_declare PRIVATE $<$<NOT:$<CXX_COMPILER_ID:MSVC>>:-O0>)

add_custom_target(declarations COMMAND tarsus_declare write "${PROJECT_SOURCE_DIR}")
add_test(NAME Declarations.AreThoseOfTheTables COMMAND tarsus_declare check "${PROJECT_SOURCE_DIR}")
add_test(NAME Declarations.AStaleOneIsCaught COMMAND tarsus_declare check "${CMAKE_CURRENT_BINARY_DIR}")
set_tests_properties(Declarations.AStaleOneIsCaught PROPERTIES
  PASS_REGULAR_EXPRESSION "docs/options.md is out of date")
