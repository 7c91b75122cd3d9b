target_sources(tarsus_pipeline PRIVATE joint_map.cpp retarget_file.cpp)
