# layer(<folder> [USES <folder>...] [LIBRARIES <pattern>...]) says what the code in src/<folder> may
# include and link. What a used folder uses comes with it; its libraries do not. A library is a
# pattern that both its CMake target and its headers begin with.
function(layer name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "USES;LIBRARIES")
  set(uses ${arg_USES})
  foreach(used IN LISTS arg_USES)
    list(APPEND uses ${${used}_uses})
  endforeach()
  set(${name}_uses ${uses} PARENT_SCOPE)

  set(links "")
  if(name IN_LIST modules)
    get_property(targets DIRECTORY "${PROJECT_SOURCE_DIR}/src/${name}" PROPERTY BUILDSYSTEM_TARGETS)
    foreach(target IN LISTS targets)
      links_of(${target} links)
    endforeach()
  endif()
  add_layer_test(${name}_UsesOnlyWhatItMay "${PROJECT_SOURCE_DIR}" ${name} "${links}" "${uses}"
    "${arg_LIBRARIES}")
endfunction()

# Appends what a target links, with each of Tarsus's own libraries as tarsus::<its folder>.
function(links_of target list)
  get_property(own TARGET ${target} PROPERTY LINK_LIBRARIES)
  foreach(link IN LISTS own)
    if(link MATCHES "^tarsus::")
      get_property(folder TARGET ${link} PROPERTY SOURCE_DIR)
      cmake_path(GET folder FILENAME folder)
      set(link tarsus::${folder})
    endif()
    list(APPEND ${list} ${link})
  endforeach()
  set(${list} "${${list}}" PARENT_SCOPE)
endfunction()

function(add_layer_test name root module links uses libraries)
  list(JOIN uses "|" uses)
  list(JOIN libraries "|" libraries)
  add_test(NAME Layers.${name} COMMAND "${CMAKE_COMMAND}"
    "-DROOT=${root}" "-DMODULE=${module}" "-DLINKS=${links}" "-DMODULES=${uses}"
    "-DLIBRARIES=${libraries}" -P "${CMAKE_CURRENT_SOURCE_DIR}/check.cmake")
endfunction()

set(system fcntl.h io.h linux/ poll.h sys/ termios.h unistd.h windows.h)
layer(core LIBRARIES tarsus_expected tl/ sys/stat.h unistd.h fcntl.h io.h windows.h)
layer(anim USES core LIBRARIES tarsus_highway hwy/ tarsus_xxhash xxhash.h)
layer(ik USES anim)
layer(play USES ik LIBRARIES tarsus_highway hwy/)
layer(scene USES anim)
layer(bake USES scene ik)
layer(legs USES ik)
layer(servo USES legs LIBRARIES asm/termbits.h ${system})
layer(teleop USES servo LIBRARIES dl conio.h ${system})
layer(vision USES core LIBRARIES tarsus_highway hwy/ tarsus_xxhash xxhash.h)
layer(fields USES core)
layer(text USES fields LIBRARIES headers_ toml[+][+]/ rapidjson/ nlohmann/)
layer(config USES text play servo)
layer(c USES config)
layer(formats USES text scene legs LIBRARIES headers_ ufbx fast_float/
  console_bridge tinyxml2 urdf stb assimp pugixml draco meshoptimizer emmintrin.h spawn.h
  process.h ${system})
layer(jobs USES bake config formats vision)
layer(pipeline USES jobs)
layer(cli USES pipeline teleop LIBRARIES headers_ CLI/ fast_float/ fmt httplib TBB oneapi/tbb Threads
  shellapi.h spawn.h mach-o/ ${system})

# The faces outside src may include no private header either.
add_layer_test(FacesUseOnlyPublicHeaders "${PROJECT_SOURCE_DIR}" "" "" "" "")

# Fails if linking `target` would build any of the others.
function(never_links name target)
  set(all ${target})
  set(index 0)
  list(LENGTH all count)
  while(index LESS count)
    list(GET all ${index} next)
    get_property(links TARGET ${next} PROPERTY INTERFACE_LINK_LIBRARIES)
    string(REGEX MATCHALL "tarsus::[a-z_]+" links "${links}")
    list(APPEND all ${links})
    list(REMOVE_DUPLICATES all)
    list(LENGTH all count)
    math(EXPR index "${index} + 1")
  endwhile()
  list(JOIN ARGN "|" others)
  add_test(NAME Layers.${name} COMMAND "${CMAKE_COMMAND}" -E echo ${all} "")
  set_tests_properties(Layers.${name} PROPERTIES FAIL_REGULAR_EXPRESSION "tarsus::(${others}) ")
endfunction()

never_links(AGameBuildsNothingOfRobots tarsus::graph_config legs servo)
if(TARSUS_BUILD_TOOLS)
  never_links(NoReaderBuildsTheCompressor tarsus::formats bake)
endif()

# The checks themselves must be able to object.
never_links(AnUnwantedLibraryIsCaught tarsus::config legs)
set_tests_properties(Layers.AnUnwantedLibraryIsCaught PROPERTIES WILL_FAIL ON)
add_layer_test(AForbiddenIncludeIsCaught "${PROJECT_SOURCE_DIR}" anim "" "" "")
add_layer_test(AForbiddenLinkIsCaught "${PROJECT_SOURCE_DIR}" core tarsus::anim "" "")
file(WRITE "${CMAKE_CURRENT_BINARY_DIR}/bad/src/anim/secret.hpp" "")
file(WRITE "${CMAKE_CURRENT_BINARY_DIR}/bad/src/ik/a.cpp" "#include \"anim/secret.hpp\"\n")
file(WRITE "${CMAKE_CURRENT_BINARY_DIR}/bad/python/native/b.cpp" "#include \"anim/secret.hpp\"\n")
add_layer_test(APrivateHeaderIsCaught "${CMAKE_CURRENT_BINARY_DIR}/bad" ik "" anim "")
add_layer_test(APrivateHeaderInAFaceIsCaught "${CMAKE_CURRENT_BINARY_DIR}/bad" "" "" "" "")
set_tests_properties(Layers.AForbiddenIncludeIsCaught PROPERTIES
  PASS_REGULAR_EXPRESSION "includes[ \n]+tarsus/core/")
set_tests_properties(Layers.AForbiddenLinkIsCaught PROPERTIES
  PASS_REGULAR_EXPRESSION "core links tarsus::anim")
set_tests_properties(Layers.APrivateHeaderIsCaught Layers.APrivateHeaderInAFaceIsCaught PROPERTIES
  PASS_REGULAR_EXPRESSION "includes[ \n]+anim/secret.hpp")
