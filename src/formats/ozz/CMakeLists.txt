target_sources(tarsus_formats PRIVATE animation.cpp archive.cpp read.cpp skeleton.cpp)
