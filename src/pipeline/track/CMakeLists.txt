target_sources(tarsus_pipeline PRIVATE drawing.cpp track.cpp)
