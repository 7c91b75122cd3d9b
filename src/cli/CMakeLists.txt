find_package(CLI11 CONFIG REQUIRED)
find_package(fmt CONFIG REQUIRED)
find_package(nlohmann_json CONFIG REQUIRED)
find_package(TBB CONFIG REQUIRED)

tarsus_add_program(tarsus EXCEPTIONS
  SOURCES
    arguments.cpp bench.cpp compress.cpp edit_options.cpp inspect.cpp json.cpp main.cpp pose.cpp
    terminal.cpp threads.cpp values.cpp
  USES pipeline
  LIBRARIES CLI11::CLI11 fmt::fmt nlohmann_json::nlohmann_json TBB::tbb)

set_property(SOURCE arguments.cpp PROPERTY COMPILE_DEFINITIONS TARSUS_VERSION="${PROJECT_VERSION}")

# These run for a moment and are slow to optimise. Not -O0: the linker would hand their copies of
# std::string's functions to the whole program.
if(NOT MSVC)
  set_property(SOURCE arguments.cpp json.cpp PROPERTY COMPILE_OPTIONS $<$<NOT:$<CONFIG:Debug>>:-O1>)
endif()
