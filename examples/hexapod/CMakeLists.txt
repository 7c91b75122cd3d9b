cmake_minimum_required(VERSION 3.22)
project(Hexapod CXX)

# This folder is a project by itself, and also a part of Tarsus's own build.
if(PROJECT_IS_TOP_LEVEL)
  find_package(tarsus REQUIRED COMPONENTS bake config)
endif()

add_executable(hello hello.cpp)
target_link_libraries(hello PRIVATE tarsus::bake tarsus::config)
