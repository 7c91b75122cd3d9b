find_package(Python 3.11 REQUIRED COMPONENTS Interpreter Development.Module)
execute_process(COMMAND "${Python_EXECUTABLE}" -m nanobind --cmake_dir
  OUTPUT_VARIABLE nanobind_ROOT OUTPUT_STRIP_TRAILING_WHITESPACE)
find_package(Threads REQUIRED)
find_package(nanobind CONFIG REQUIRED)

nanobind_add_module(tarsus_python NB_SUPPRESS_WARNINGS
  native/archives.cpp native/characters.cpp native/module.cpp native/moving.cpp native/robots.cpp
  native/sampling.cpp native/scenes.cpp native/servos.cpp native/values.cpp native/watching.cpp)
_tarsus_configure(tarsus_python ON)
target_compile_definitions(tarsus_python PRIVATE TARSUS_VERSION="${PROJECT_VERSION}")
target_link_libraries(tarsus_python PRIVATE tarsus::pipeline Threads::Threads)
set_target_properties(tarsus_python PROPERTIES OUTPUT_NAME _core)
set_target_properties(nanobind-static PROPERTIES UNITY_BUILD OFF)

if(SKBUILD)
  install(TARGETS tarsus_python DESTINATION tarsus COMPONENT python)
  # The program lies inside the package, from where it can find the wheel's libraries and the studio.
  install(TARGETS tarsus DESTINATION tarsus/bin COMPONENT python)
  install(FILES _tarsus_program.py DESTINATION . COMPONENT python)
  install(DIRECTORY "${PROJECT_SOURCE_DIR}/build/release/share/tarsus"
    DESTINATION tarsus/share COMPONENT python OPTIONAL)
endif()
