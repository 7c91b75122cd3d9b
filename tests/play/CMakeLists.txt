tarsus_add_test(play_test
  SOURCES
    blend_space_test.cpp crowd_test.cpp graph_test.cpp locomotion_test.cpp planting_test.cpp
    playback_test.cpp pose_ik_test.cpp springs_test.cpp
    stride_test.cpp transition_test.cpp
    bodies_test.cpp facing_test.cpp machine_test.cpp matching_test.cpp
    slots_test.cpp stages_test.cpp windows_test.cpp
  USES play
  LIBRARIES mannequin)
