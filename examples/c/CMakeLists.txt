if(NOT TARSUS_BUILD_C)
  return()
endif()

enable_language(C)
add_executable(example_c play_and_walk.c)
set_target_properties(example_c PROPERTIES C_STANDARD 99 C_EXTENSIONS OFF LINKER_LANGUAGE CXX)
target_compile_options(example_c PRIVATE $<$<NOT:$<BOOL:${MSVC}>>:-Wall -Wextra -pedantic-errors>)
target_link_libraries(example_c PRIVATE tarsus::c)

add_test(NAME Example.PlaysAndWalksFromC COMMAND example_c ../arm.tarsus wave)
set_tests_properties(Example.PlaysAndWalksFromC PROPERTIES FIXTURES_REQUIRED arm
  PASS_REGULAR_EXPRESSION "hand: 0.212 0.212 -?0.000.*walked 1.0 m")
