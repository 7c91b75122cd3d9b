tarsus_add_program(example_bake SOURCES bake.cpp USES bake)
tarsus_add_program(example_play SOURCES play.cpp USES anim)

add_test(NAME Example.BakesAnArm COMMAND example_bake arm.tarsus)
add_test(NAME Example.PlaysWhatWasBaked COMMAND example_play arm.tarsus wave)
set_tests_properties(Example.BakesAnArm PROPERTIES FIXTURES_SETUP arm)
# Half-way through a quarter turn, a hand 0.3 m out is at 0.3 / sqrt(2) on both axes.
set_tests_properties(Example.PlaysWhatWasBaked PROPERTIES FIXTURES_REQUIRED arm
  PASS_REGULAR_EXPRESSION "hand: 0.212 0.212 -?0.000")

if(TARSUS_BUILD_TOOLS)
  tarsus_add_program(example_import SOURCES import.cpp USES pipeline)
  add_test(NAME Example.ImportsAnyFile COMMAND example_import arm.tarsus imported.tarsus)
  set_tests_properties(Example.ImportsAnyFile PROPERTIES FIXTURES_REQUIRED arm
    PASS_REGULAR_EXPRESSION "wave: [0-9]+ bytes, within 0.[01] mm")
endif()
