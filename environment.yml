# All that Tarsus and its C++ tests need, from conda-forge, for any system. See docs/installing.md.
name: tarsus
channels: [conda-forge, nodefaults]
dependencies:
  - cxx-compiler
  - cmake
  - git
  - ninja
  # The runtime.
  - cpp-expected
  - libhwy
  - xxhash
  # The program. CMake fetches stb, ufbx and meshoptimizer.
  - assimp
  - cli11
  - cpp-httplib
  - draco
  - fast_float
  - fmt
  - nlohmann_json
  - pugixml
  - rapidjson
  - tbb-devel
  - tinyxml2
  - tomlplusplus
  - urdfdom
  # The tests.
  - benchmark
  - eigen
  - ffmpeg
  - gmock
  - gtest
  - nodejs
  - orocos-kdl
  - python
  - sdl2
