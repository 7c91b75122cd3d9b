# What each module may use. A module's own modules come with it; its libraries do not.
# A library is a pattern that both its CMake target and its headers begin with.
set(core_modules "")
set(core_libraries tarsus_expected tl/ sys/stat.h unistd.h io.h windows.h)
set(anim_modules core)
set(anim_libraries tarsus_highway hwy/ tarsus_xxhash xxhash.h)
set(ik_modules anim ${anim_modules})
set(play_modules ik ${ik_modules})
set(legs_modules ik ${ik_modules})
set(servo_modules legs ${legs_modules})
set(servo_libraries fcntl.h linux/ poll.h sys/ termios.h unistd.h windows.h)
set(config_modules play servo ${servo_modules})
set(config_libraries tomlplusplus toml[+][+]/)
set(c_modules config ${config_modules})
set(vision_modules core)
set(vision_libraries tarsus_highway hwy/)
set(scene_modules anim core)
set(bake_modules scene ik ${ik_modules})
set(bake_libraries Eigen)
set(formats_modules legs bake ${bake_modules})
set(formats_libraries TinyGLTF tiny_gltf.h nlohmann FastFloat fast_float console_bridge tinyxml2 urdf
  stb assimp ZLIB zlib.h draco meshoptimizer emmintrin.h fcntl.h sys/ unistd.h)
set(pipeline_modules vision config play servo formats ${formats_modules})
set(pipeline_libraries "")
set(cli_modules pipeline ${pipeline_modules})
set(cli_libraries httplib PkgConfig::httplib CLI fmt nlohmann TBB oneapi/tbb
  fcntl.h linux/ poll.h sys/ termios.h unistd.h io.h windows.h spawn.h mach-o/)

function(add_layer_test name module links allowed_modules)
  list(JOIN allowed_modules "|" allowed_modules)
  list(JOIN ${module}_libraries "|" allowed_libraries)
  add_test(NAME Layers.${name} COMMAND "${CMAKE_COMMAND}"
    "-DROOT=${PROJECT_SOURCE_DIR}" "-DMODULE=${module}" "-DLINKS=${links}"
    "-DMODULES=${allowed_modules}" "-DLIBRARIES=${allowed_libraries}"
    -P "${CMAKE_CURRENT_SOURCE_DIR}/check.cmake")
endfunction()

foreach(module IN LISTS modules)
  string(REPLACE tarsus_cli tarsus target tarsus_${module})
  set(links "")
  if(TARGET ${target})
    get_property(links TARGET ${target} PROPERTY LINK_LIBRARIES)
  endif()
  # CMake puts such marks round a library that was linked from a sub-folder.
  list(FILTER links EXCLUDE REGEX "^::@")
  add_layer_test(${module}_UsesOnlyWhatItMay ${module} "${links}" "${${module}_modules}")
endforeach()

# The check itself must be able to object.
add_layer_test(AForbiddenIncludeIsCaught anim "" "")
add_layer_test(AForbiddenLinkIsCaught core tarsus::anim "")
set_tests_properties(Layers.AForbiddenIncludeIsCaught PROPERTIES
  PASS_REGULAR_EXPRESSION "includes[ \n]+tarsus/core/")
set_tests_properties(Layers.AForbiddenLinkIsCaught PROPERTIES
  PASS_REGULAR_EXPRESSION "core links tarsus::anim")
