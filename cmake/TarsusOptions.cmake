# What a build can be asked for. docs/installing.md describes the options that users need.

option(TARSUS_BUILD_TOOLS "Build the file readers and the tarsus program" ${PROJECT_IS_TOP_LEVEL})
option(TARSUS_BUILD_TESTS "Build the tests and the examples" ${PROJECT_IS_TOP_LEVEL})
option(TARSUS_UNITY_TESTS "Compile each test program as one file" OFF)
option(TARSUS_BUILD_CONFIG "Without the tools, build the TOML readers" OFF)
option(TARSUS_BUILD_C "Build the C API" ${TARSUS_BUILD_TOOLS})
option(TARSUS_C_STATIC "Make the C API a static library, as for firmware" OFF)
option(TARSUS_BUILD_BENCH "Build the benchmarks" OFF)
option(TARSUS_BUILD_FUZZER "Build the libFuzzer program; scripts/fuzz sets its flags" OFF)
option(TARSUS_ROBOT_PROGRAM "Without the tools, build a tarsus program for robots alone" OFF)
option(TARSUS_BUILD_WEB "Build the WebAssembly entries of the npm package" OFF)
option(TARSUS_BUILD_PYTHON "Build the Python module, which needs the tools and nanobind" OFF)
option(TARSUS_WARNINGS_AS_ERRORS "Fail the build on a warning" OFF)

set(TARSUS_WITH_URDF AUTO CACHE STRING "Read URDF and MJCF: ON, OFF, or AUTO if urdfdom is found")
set(TARSUS_WITH_ASSIMP AUTO CACHE STRING "Read COLLADA: ON, OFF, or AUTO if Assimp is found")
set(TARSUS_WITH_DRACO AUTO CACHE STRING "Read Draco's meshes: ON, OFF, or AUTO if Draco is found")
