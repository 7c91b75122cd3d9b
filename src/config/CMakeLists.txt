tarsus_add_module(graph_config
  SOURCES graph/explanation.cpp graph/read_graph.cpp graph/read_script.cpp graph/read_springs.cpp
  USES play text)

tarsus_add_module(robot_config
  SOURCES
    robot/move.cpp robot/read.cpp robot/walker.cpp robot/write.cpp
    servo/read_calibration.cpp servo/write_calibration.cpp
  USES servo text)

tarsus_add_group(config graph_config robot_config)
