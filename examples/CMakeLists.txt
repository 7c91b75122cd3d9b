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

# Poses

tarsus_add_program(example_figure SOURCES poses/figure.cpp USES bake)
add_test(NAME Example.BuildsAFigureFromArrays COMMAND example_figure figure.tarsus)
set_tests_properties(Example.BuildsAFigureFromArrays PROPERTIES FIXTURES_SETUP poses_figure)

# `expected` follows from the figure's measurements by the reasoning in each program's comments.
function(add_pose_example name test expected)
  tarsus_add_program(example_${name} SOURCES poses/${name}.cpp USES anim)
  add_test(NAME Example.${test} COMMAND example_${name} figure.tarsus)
  set_tests_properties(Example.${test} PROPERTIES FIXTURES_REQUIRED poses_figure
    PASS_REGULAR_EXPRESSION "${expected}")
endfunction()

add_pose_example(layers BlendsLayersThroughMasks "hand: 0.20 1.50 0.00")
add_pose_example(additive AddsAShrug "hand: 0.70 1.05 0.00")
add_pose_example(mirror MirrorsAPose "right hand: -0.20 1.90 0.00")
add_pose_example(attachment AttachesASword "tip: 0.20 2.70 0.00")
add_pose_example(ragdoll LetsPhysicsPlaceAnArm "hand: 0.20 0.90 0.00.*getting up: 0.55 1.05 0.00")
add_pose_example(tracks ReadsTracks "grip: 0.50.*look: 0.00 1.00 2.00.*lamp: 0.71 0.00 0.71")
add_pose_example(skinning SkinsAMesh
  "linear: 0.15 1.45 0.00.*dual: 0.13 1.47 0.00.*GPU: 0.20 1.90 0.00.*in bounds: yes")
add_pose_example(morph MorphsAMesh "puffed: 0.70 1.40 0.05")
add_pose_example(allocator UsesTheEnginesMemory "[1-9][0-9]* bytes to load, 0 to play")

# Characters

find_package(Threads REQUIRED)

tarsus_add_program(example_make_mannequin
  SOURCES characters/make_mannequin.cpp USES bake LIBRARIES mannequin)
add_test(NAME Example.BakesAMannequin COMMAND example_make_mannequin mannequin.tarsus)
set_tests_properties(Example.BakesAMannequin PROPERTIES FIXTURES_SETUP mannequin)

# `expected` follows from the mannequin's measurements by the reasoning in each program's comments.
function(add_character_example name test expected)
  tarsus_add_program(example_${name}
    SOURCES characters/${name}.cpp USES graph_config LIBRARIES Threads::Threads)
  add_test(NAME Example.${test} COMMAND example_${name} mannequin.tarsus ${ARGN})
  set_tests_properties(Example.${test} PROPERTIES FIXTURES_REQUIRED mannequin
    PASS_REGULAR_EXPRESSION "${expected}")
endfunction()

set(graph "${CMAKE_CURRENT_SOURCE_DIR}/characters/mannequin.toml")
add_character_example(character WalksUpStairs "turned by 1.00, standing at 0.4 m" "${graph}")
add_character_example(hero PlaysAHero "3 hits, sword safe. jumped 1.1 m. ended at 1.00 1.00 9.00"
  "${CMAKE_CURRENT_SOURCE_DIR}/characters/hero.toml")
add_character_example(playback PlaysOneClip "8 footsteps, 2.20 m.*ankle at 0.20 m")
add_character_example(rollback RollsBack "in sync, 2.20 m")
add_character_example(matching MatchesMotion "walk at 1.0 m/s.*run at 2.5 m/s.*idle at -?0.0 m/s")
add_character_example(ik SolvesIk "near: 0.000.*far: 0.460.*look: 0.000.*reach: 0.000")
add_character_example(crowd PlaysACrowd "38000 matrices; the farthest walked 1.10 m" "${graph}")

# Robots

tarsus_add_program(example_walk SOURCES robots/walk.cpp USES legs)
add_test(NAME Example.WalksAHexapodUpARamp COMMAND example_walk)
# Ten seconds at 0.1 m/s up a slope of 1 in 10, with the body 0.0975 m above it.
set_tests_properties(Example.WalksAHexapodUpARamp PROPERTIES
  PASS_REGULAR_EXPRESSION "1.00 m along and 0.20 m up")

tarsus_add_program(example_servos SOURCES servo/control_loop.cpp USES servo)
add_test(NAME Example.SendsAWalkToServos COMMAND example_servos)
set_tests_properties(Example.SendsAWalkToServos PROPERTIES
  PASS_REGULAR_EXPRESSION "250 frames took 5.00 s")

# Image targets

if(TARSUS_BUILD_TOOLS)
  tarsus_add_program(example_follow SOURCES ar/follow.cpp USES formats vision)
  # Seen head on, a head above the middle of a picture of 800 x 640 pixels is in that middle.
  set(picture "${PROJECT_SOURCE_DIR}/../shared/vision/oxford/graf/img1.png")
  add_test(NAME Example.FollowsAPicture COMMAND example_follow "${picture}" "${picture}")
  set_tests_properties(Example.FollowsAPicture PROPERTIES
    PASS_REGULAR_EXPRESSION "the head is at 400, 320" SKIP_REGULAR_EXPRESSION "img1.png: cannot")
endif()

# C

if(TARSUS_BUILD_C)
  enable_language(C)
  function(add_c_example name source)
    add_executable(${name} c/${source})
    set_target_properties(${name} PROPERTIES C_STANDARD 99 C_EXTENSIONS OFF LINKER_LANGUAGE CXX)
    target_compile_options(${name} PRIVATE
      $<$<NOT:$<BOOL:${MSVC}>>:-Wall -Wextra -pedantic-errors>)
    target_link_libraries(${name} PRIVATE tarsus::c)
  endfunction()

  add_c_example(example_c play_and_walk.c)
  add_test(NAME Example.PlaysAndWalksFromC COMMAND example_c arm.tarsus wave)
  set_tests_properties(Example.PlaysAndWalksFromC PROPERTIES FIXTURES_REQUIRED arm
    PASS_REGULAR_EXPRESSION "hand: 0.212 0.212 -?0.000.*walked 1.0 m")

  add_c_example(example_c_skin_and_crowd skin_and_crowd.c)
  add_test(NAME Example.SkinsFromC COMMAND example_c_skin_and_crowd skin figure.tarsus)
  set_tests_properties(Example.SkinsFromC PROPERTIES FIXTURES_REQUIRED poses_figure
    PASS_REGULAR_EXPRESSION "grip: 0.50.*sleeve 1: 0.55. 1.75. 0.025")
  add_test(NAME Example.PlaysACrowdFromC COMMAND example_c_skin_and_crowd crowd mannequin.tarsus)
  set_tests_properties(Example.PlaysACrowdFromC PROPERTIES FIXTURES_REQUIRED mannequin
    PASS_REGULAR_EXPRESSION "1900 matrices; the farthest walked 1.10 m; .* misses by 0.000 m")
endif()
