add_web_entry(robots
  SOURCES ../bare.cpp ../bridge.cpp ../tree.cpp models.cpp solvers.cpp shown_pose.cpp walkers.cpp
  USES config)
target_include_directories(robots PRIVATE ..)
