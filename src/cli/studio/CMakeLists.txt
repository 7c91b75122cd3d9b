target_sources(tarsus PRIVATE studio.cpp)
