tarsus_add_module(pipeline SOURCES desktop.cpp recipe.cpp USES formats jobs)
