tarsus_add_module(pipeline
  SOURCES
    asset.cpp compress_files.cpp folders.cpp gather.cpp inspect.cpp pose.cpp
    robot_scenes.cpp vertices.cpp workloads.cpp
  USES formats config vision)
