# macOS on ARM with Zig's Clang, which brings the system's headers. `zig` must be on the path.
set(CMAKE_SYSTEM_NAME Darwin)
set(CMAKE_SYSTEM_PROCESSOR arm64)
# std::to_chars takes floating-point numbers since macOS 13.3.
set(CMAKE_CXX_COMPILER zig c++ -target aarch64-macos.13.3)
set(CMAKE_CXX_ARCHIVE_CREATE "zig ar --format=darwin qcs <TARGET> <OBJECTS>")
set(CMAKE_CXX_ARCHIVE_APPEND "zig ar --format=darwin qs <TARGET> <OBJECTS>")
set(CMAKE_CXX_ARCHIVE_FINISH "")
# CMake insists on this tool, though only installing uses it.
set(CMAKE_INSTALL_NAME_TOOL false CACHE FILEPATH "")
set(CMAKE_CXX_COMPILER_LAUNCHER "" CACHE STRING "")
