tarsus_header_library(cli11 CLI)
if(TARSUS_BUILD_TOOLS)
  find_package(fmt CONFIG REQUIRED)
  set(fmt fmt::fmt)
else()
  tarsus_header_library(fmt fmt)
  target_compile_definitions(headers_fmt INTERFACE FMT_HEADER_ONLY)
  set(fmt headers_fmt)
endif()

# Both products have the robot commands.
tarsus_add_program(tarsus EXCEPTIONS
  SOURCES kinematics.cpp program.cpp robot.cpp servos.cpp terminal.cpp
  USES firmware_job robot_jobs teleop
  LIBRARIES headers_cli11 ${fmt})
set_property(SOURCE program.cpp PROPERTY COMPILE_DEFINITIONS TARSUS_VERSION="${PROJECT_VERSION}")
# It only reads arguments and prints. Not -O0: the linker would hand its copies of std::string's
# functions to the whole program.
if(NOT MSVC)
  target_compile_options(tarsus PRIVATE $<$<NOT:$<CONFIG:Debug>>:-O1>)
endif()

if(TARSUS_BUILD_TOOLS)
  find_package(TBB CONFIG REQUIRED)
  find_package(PkgConfig REQUIRED)
  pkg_check_modules(httplib REQUIRED IMPORTED_TARGET GLOBAL cpp-httplib)
  target_sources(tarsus PRIVATE
    tarsus.cpp bench.cpp clips.cpp inspect.cpp play.cpp track.cpp
    studio/desktop.cpp studio/jobs.cpp studio/parcel.cpp studio/server.cpp studio/site.cpp
    studio/studio.cpp)
  target_link_libraries(tarsus PRIVATE tarsus::pipeline TBB::tbb PkgConfig::httplib)
else()
  target_sources(tarsus PRIVATE tarsus_robots.cpp)
endif()
