tarsus_add_module(fields SOURCES fields.cpp table.cpp types.cpp value.cpp USES core)
