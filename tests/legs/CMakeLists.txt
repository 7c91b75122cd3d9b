tarsus_add_test(legs_test
  SOURCES collision_test.cpp posing_test.cpp quantities_test.cpp retarget_test.cpp
    robot_test.cpp sensors_test.cpp settle_test.cpp two_joints_test.cpp walker_test.cpp
  USES legs)
