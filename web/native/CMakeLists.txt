add_custom_target(web_entries)

# An entry of the npm package: a WebAssembly module with no main, and only its own exports.
function(add_web_entry name)
  tarsus_add_program(${name} ${ARGN})
  add_dependencies(web_entries ${name})
  if(CMAKE_SYSTEM_PROCESSOR STREQUAL wasm32)
    target_link_options(${name} PRIVATE -mexec-model=reactor
      -Wl,--strip-all,--compress-relocations,-mllvm,-enable-merge-functions)
  else()
    # Elsewhere it is only there for the linters.
    set_target_properties(${name} PROPERTIES EXCLUDE_FROM_ALL ON)
  endif()
endfunction()

add_web_entry(runtime
  SOURCES bare.cpp bridge.cpp crowds.cpp graphs.cpp memory.cpp poses.cpp tree.cpp USES config)
if(CMAKE_SYSTEM_PROCESSOR STREQUAL wasm32)
  # These passes cost 1.5 KB after Brotli, and the browser's compiler optimises the loops again.
  target_link_options(runtime PRIVATE
    -Wl,-mllvm,-disable-lsr,-mllvm,-enable-pre=false,-mllvm,-enable-load-pre=false)
endif()

file(GLOB entries CONFIGURE_DEPENDS */CMakeLists.txt)
foreach(list IN LISTS entries)
  cmake_path(GET list PARENT_PATH entry)
  add_subdirectory("${entry}")
endforeach()
