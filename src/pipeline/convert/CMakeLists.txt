target_sources(tarsus_pipeline PRIVATE save.cpp)
