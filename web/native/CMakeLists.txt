set(clips_sources clips/packed.cpp clips/sampler.cpp)
set(clips_uses anim)
set(runtime_sources
  ${clips_sources} runtime/crowds.cpp runtime/figures.cpp runtime/graphs.cpp runtime/poses.cpp)
set(runtime_uses graph_config)
set(robots_sources robots/models.cpp robots/shown_pose.cpp robots/solvers.cpp robots/walkers.cpp)
set(robots_uses robot_config)
set(compressor_sources compressor/jobs.cpp compressor/scenes.cpp)
set(compressor_uses pack_job bvh_format fbx_format gltf_format)
set(fbx_sources fbx/parsing.cpp)
set(fbx_uses fbx_format)
set(ar_sources ar/tracking.cpp)
set(ar_uses vision)

if(NOT CMAKE_SYSTEM_PROCESSOR STREQUAL wasm32)
  # Here each export only says what it is, for the program that writes their TypeScript types.
  add_library(web_exports OBJECT
    bridge.cpp handles.cpp
    ${runtime_sources} ${robots_sources} ${compressor_sources} ${fbx_sources} ${ar_sources})
  _tarsus_configure(web_exports OFF)
  target_include_directories(web_exports PUBLIC .)
  target_link_libraries(web_exports PUBLIC tarsus::pipeline)
  target_compile_options(web_exports PRIVATE $<$<NOT:$<CXX_COMPILER_ID:MSVC>>:-O0>)
  return()
endif()

# An entry of the npm package is a WebAssembly module with no main, and only its own exports.
add_custom_target(web_entries)
foreach(entry clips runtime robots compressor fbx ar)
  tarsus_add_program(${entry} SOURCES bare.cpp handles.cpp ${${entry}_sources} USES ${${entry}_uses})
  if(entry MATCHES "^(clips|ar)$")
    foreach(overload i j m y)
      target_link_options(${entry} PRIVATE -Wl,--wrap=_ZNSt3__29to_stringE${overload})
    endforeach()
  else()
    target_sources(${entry} PRIVATE bridge.cpp)
  endif()
  target_include_directories(${entry} PRIVATE .)
  target_link_options(${entry} PRIVATE -mexec-model=reactor
    -Wl,--strip-all,--compress-relocations,-mllvm,-enable-merge-functions)
  add_dependencies(web_entries ${entry})
endforeach()

target_link_libraries(clips PRIVATE tarsus_clips_only)
# The C library's usual printf reports a long double on standard error, which a page does not have.
target_link_libraries(compressor PRIVATE c-printscan-long-double)
target_link_libraries(fbx PRIVATE c-printscan-long-double)

# For scripts/bench springs, with the package's flags.
tarsus_add_program(springs_solver SOURCES "${PROJECT_SOURCE_DIR}/bench/springs/solver.cpp" USES play)
target_link_options(springs_solver PRIVATE -mexec-model=reactor)
set_target_properties(springs_solver PROPERTIES EXCLUDE_FROM_ALL ON)
