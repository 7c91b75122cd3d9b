target_sources(tarsus_pipeline PRIVATE convert.cpp recipe.cpp save.cpp)
