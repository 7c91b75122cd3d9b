tarsus_header_library(cli11 CLI)
if(TARSUS_BUILD_TOOLS AND NOT CMAKE_CROSSCOMPILING)
  find_package(fmt CONFIG QUIET)
endif()
if(TARGET fmt::fmt)
  set(fmt fmt::fmt)
else()
  tarsus_header_library(fmt fmt)
  # Clang 20 and later refuse the way in which fmt 10 checks its own format strings.
  target_compile_definitions(headers_fmt INTERFACE
    FMT_HEADER_ONLY $<$<CXX_COMPILER_ID:Clang,AppleClang>:FMT_CONSTEVAL=>)
  set(fmt headers_fmt)
endif()

# Both products have the robot commands.
tarsus_add_program(tarsus EXCEPTIONS
  SOURCES kinematics.cpp program.cpp robot.cpp servos.cpp terminal.cpp
  USES firmware_job robot_jobs teleop
  LIBRARIES headers_cli11 headers_fast_float ${fmt})
set_property(SOURCE program.cpp PROPERTY COMPILE_DEFINITIONS TARSUS_VERSION="${PROJECT_VERSION}")
# It only reads arguments and prints. Not -O0: the linker would hand its copies of std::string's
# functions to the whole program.
if(NOT MSVC)
  target_compile_options(tarsus PRIVATE $<$<NOT:$<CONFIG:Debug>>:-O1>)
endif()

if(WIN32)
  target_sources(tarsus PRIVATE windows_console.cpp)
  set_property(SOURCE windows_console.cpp PROPERTY SKIP_UNITY_BUILD_INCLUSION ON)
  # The 8 MB of stack that Linux gives, where Windows gives 1 MB.
  if(MSVC)
    target_link_options(tarsus PRIVATE /STACK:8388608)
  elseif(MINGW)
    target_link_options(tarsus PRIVATE LINKER:--stack,8388608 -static)
  endif()
endif()

if(NOT TARSUS_BUILD_TOOLS)
  target_sources(tarsus PRIVATE tarsus_robots.cpp)
  return()
endif()

include(TarsusHttplib)
find_package(Threads REQUIRED)
target_sources(tarsus PRIVATE
  tarsus.cpp bench.cpp clips.cpp inspect.cpp play.cpp track.cpp
  studio/desktop.cpp studio/jobs.cpp studio/parcel.cpp studio/server.cpp studio/site.cpp
  studio/studio.cpp)
target_link_libraries(tarsus PRIVATE tarsus::pipeline headers_httplib Threads::Threads)
# These include the system's headers, whose macros must not reach the other files.
if(WIN32)
  set_property(SOURCE studio/desktop.cpp studio/server.cpp PROPERTY SKIP_UNITY_BUILD_INCLUSION ON)
endif()

if(NOT CMAKE_CROSSCOMPILING)
  find_package(TBB 2021 CONFIG QUIET)
endif()
if(TARGET TBB::tbb)
  target_link_libraries(tarsus PRIVATE TBB::tbb)
else()
  set_property(SOURCE tarsus.cpp PROPERTY COMPILE_DEFINITIONS TARSUS_WITHOUT_TBB)
endif()
